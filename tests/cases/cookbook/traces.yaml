title: Derivatives of traces
about: Identities of the kind in the Matrix Cookbook's second chapter, restated, with near misses.
let:
  n, p: size
  A, B, C, X: real[n, n]
  S, Q: symmetric[n]
derivations:
  - name: first order
    steps:
      - grad(tr(X), X) = eye(n)
      - grad(tr(X @ A), X) = A.T
      - grad(tr(X @ A), X) = A  # wrong: transpose
      - grad(tr(A @ X @ B), X) = A.T @ B.T
      - grad(tr(A @ X.T @ B), X) = B @ A
      - grad(tr(A @ X.T @ B), X) = A @ B  # wrong: order
      - grad(tr(X.T @ A), X) = A
      - grad(tr(A @ X.T), X) = A
  - name: second order
    steps:
      - grad(tr(X^2), X) = 2 * X.T
      - grad(tr(X^2), X) = 2 * X  # wrong: transpose
      - grad(tr(X^2 @ B), X) = (X @ B + B @ X).T
      - grad(tr(X.T @ B @ X), X) = B @ X + B.T @ X
      - grad(tr(B @ X @ X.T), X) = B @ X + B.T @ X
      - grad(tr(X @ X.T @ B), X) = B @ X + B.T @ X
      - grad(tr(X @ B @ X.T), X) = X @ B.T + X @ B
      - grad(tr(B @ X.T @ X), X) = X @ B.T + X @ B
      - grad(tr(X.T @ X @ B), X) = 2 * X @ B  # wrong: assumption
      - grad(tr(A @ X @ B @ X), X) = A.T @ X.T @ B.T + B.T @ X.T @ A.T
      - grad(tr(X.T @ X), X) = 2 * X
      - grad(tr(B.T @ X.T @ C @ X @ B), X) = C.T @ X @ B @ B.T + C @ X @ B @ B.T
      - grad(tr(X.T @ B @ X @ C), X) = B @ X @ C + B.T @ X @ C.T
      - grad(tr(A @ X @ B @ X.T @ C), X) = A.T @ C.T @ X @ B.T + C @ A @ X @ B
      - grad(tr(A @ X @ B @ X.T @ C), X) = A.T @ C.T @ X @ B.T + A @ C @ X @ B  # wrong: order
      - grad(tr((A @ X @ B + C) @ (A @ X @ B + C).T), X) = 2 * A.T @ (A @ X @ B + C) @ B.T
      - grad(tr(X) * tr(X), X) = 2 * tr(X) * eye(n)
  - name: higher order
    steps:
      - grad(tr(X^4), X) = 4 * (X^3).T
      - grad(tr(X^p), X) = p * (X^(p - 1)).T
      - grad(tr(X^p), X) = p * (X^p).T  # wrong: exponent
      - grad(tr(A @ X^p), X) = sum((X^r @ A @ X^(p - r - 1)).T, r=0..p-1)  # tested
      - grad(tr(B.T @ X.T @ C @ X @ X.T @ C @ X @ B), X) = C @ X @ X.T @ C @ X @ B @ B.T + C.T @ X @ B @ B.T @ X.T @ C.T @ X + C @ X @ B @ B.T @ X.T @ C @ X + C.T @ X @ X.T @ C.T @ X @ B @ B.T
  - name: with inverses
    let:
      m: size
      X: real[n, m]
      A: real[m, m]
      R: symmetric[m]
    assume:
      - n >= m
    steps:
      - grad(tr(inv(X.T @ S @ X) @ A), X) = -S @ X @ inv(X.T @ S @ X) @ (A + A.T) @ inv(X.T @ S @ X)
      - grad(tr(inv(X.T @ S @ X) @ X.T @ Q @ X), X) = -2 * S @ X @ inv(X.T @ S @ X) @ X.T @ Q @ X @ inv(X.T @ S @ X) + 2 * Q @ X @ inv(X.T @ S @ X)
      - grad(tr(inv(R + X.T @ S @ X) @ X.T @ Q @ X), X) = -2 * S @ X @ inv(R + X.T @ S @ X) @ X.T @ Q @ X @ inv(R + X.T @ S @ X) + 2 * Q @ X @ inv(R + X.T @ S @ X)
      - grad(tr(inv(X.T @ S @ X) @ X.T @ Q @ X), X) = 2 * Q @ X @ inv(X.T @ S @ X)  # wrong
