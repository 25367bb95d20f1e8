title: Derivatives of determinants, inverses, forms and norms
about: Identities of the kind in the Matrix Cookbook's second chapter, restated, with near misses.
let:
  m, n, p: size
  i, j, k, l: 1..n
  s, c: real
  a, b, d, x: real[n]
  A, B, C, D, X: real[n, n]
  S: symmetric[n]
derivations:
  - name: matrices that depend on a scalar
    let:
      F, G: real -> real[n, n]
    define:
      Y: F(s)
      Z: G(s)
    steps:
      - diff(A, s) = 0
      - diff(c * Y, s) = c * diff(Y, s)
      - diff(Y + Z, s) = diff(Y, s) + diff(Z, s)
      - diff(tr(Y), s) = tr(diff(Y, s))
      - diff(Y.T, s) = diff(Y, s).T
      - diff(Y @ Z, s) = diff(Y, s) @ Z + Y @ diff(Z, s)
      - diff(Y @ Z, s) = diff(Y, s) @ Z + diff(Z, s) @ Y  # wrong: order
      - diff(Y * Z, s) = diff(Y, s) * Z + Y * diff(Z, s)
      - diff(inv(Y), s) = -inv(Y) @ diff(Y, s) @ inv(Y)
      - diff(inv(Y), s) = -inv(Y) @ inv(Y) @ diff(Y, s)  # wrong: order
      - diff(det(Y), s) = det(Y) * tr(inv(Y) @ diff(Y, s))
      - diff(log(det(Y)), s) = tr(inv(Y) @ diff(Y, s))
      - diff(diff(det(Y), s), s) = det(Y) * (tr(inv(Y) @ diff(diff(Y, s), s)) + tr(inv(Y) @ diff(Y, s))^2 - tr((inv(Y) @ diff(Y, s))^2))
  - name: determinants
    steps:
      - grad(det(X), X) = det(X) * inv(X).T
      - grad(det(X), X) = det(X) * inv(X)  # wrong: transpose
      - sum(diff(det(X), X[i, k]) * X[j, k], k) = delta(i, j) * det(X)
      - grad(det(A @ X @ B), X) = det(A @ X @ B) * inv(X).T
      - grad(det(X.T @ A @ X), X) = 2 * det(X.T @ A @ X) * inv(X).T
      - grad(log(abs(det(X))), X) = inv(X).T
      - grad(det(X^3), X) = 3 * det(X^3) * inv(X).T
      - grad(det(X^3), X) = det(X^3) * inv(X).T  # wrong: factor
  - name: determinants with a tall matrix
    let:
      X: real[n, m]
    assume:
      - n >= m
    steps:
      - grad(det(X.T @ S @ X), X) = 2 * det(X.T @ S @ X) * S @ X @ inv(X.T @ S @ X)
      - grad(det(X.T @ A @ X), X) = det(X.T @ A @ X) * (A @ X @ inv(X.T @ A @ X) + A.T @ X @ inv(X.T @ A.T @ X))
      - grad(det(X.T @ A @ X), X) = 2 * det(X.T @ A @ X) * A @ X @ inv(X.T @ A @ X)  # wrong: assumption
      - grad(log(det(X.T @ X)), X) = 2 * X @ inv(X.T @ X)
  - name: inverses
    steps:
      - diff(inv(X)[k, l], X[i, j]) = -inv(X)[k, i] * inv(X)[j, l]
      - diff(inv(X)[k, l], X[i, j]) = -inv(X)[k, j] * inv(X)[i, l]  # wrong: index
      - grad(a.T @ inv(X) @ b, X) = -inv(X).T @ a @ b.T @ inv(X).T
      - grad(det(inv(X)), X) = -det(inv(X)) * inv(X).T
      - grad(tr(A @ inv(X) @ B), X) = -(inv(X) @ B @ A @ inv(X)).T
      - grad(tr(A @ inv(X) @ B), X) = -(inv(X) @ A @ B @ inv(X)).T  # wrong: order
      - grad(tr(inv(X + A)), X) = -(inv(X + A) @ inv(X + A)).T
  - name: a function of an inverse
    let:
      f: real[n, n] -> real
    define:
      W: inv(X)
      J: f(W)
    steps:
      - grad(J, X) = -W.T @ grad(J, W) @ W.T
      - diff(J, X[i, j]) = tr(grad(J, W).T @ diff(W, X[i, j]))
  - name: first order
    steps:
      - grad(x.T @ a, x) = a
      - grad(a.T @ X @ b, X) = a @ b.T
      - grad(a.T @ X.T @ b, X) = b @ a.T
      - grad(a.T @ X.T @ b, X) = a @ b.T  # wrong: transpose
      - grad(a.T @ X @ a, X) = a @ a.T
      - diff(X[k, l], X[i, j]) = delta(i, k) * delta(l, j)
      - diff(X, X[i, j]) = unit(i, n) @ unit(j, n).T
      - diff((X @ A)[i, j], X[k, l]) = delta(i, k) * A[l, j]
      - diff((X.T @ A)[i, j], X[k, l]) = delta(i, l) * A[k, j]
  - name: second order
    steps:
      - diff(sum(X)^2, X[i, j]) = 2 * sum(X)
      - grad(a.T @ X.T @ X @ b, X) = X @ (a @ b.T + b @ a.T)
      - grad((B @ x + b).T @ C @ (D @ x + d), x) = B.T @ C @ (D @ x + d) + D.T @ C.T @ (B @ x + b)
      - grad((B @ x + b).T @ C @ (D @ x + d), x) = B.T @ C @ (D @ x + d) + D.T @ C @ (B @ x + b)  # wrong: transpose
      - diff((X.T @ B @ X)[k, l], X[i, j]) = delta(l, j) * (X.T @ B)[k, i] + delta(k, j) * (B @ X)[i, l]
      - diff(X.T @ B @ X, X[i, j]) = X.T @ B @ unit(i, n) @ unit(j, n).T + unit(j, n) @ unit(i, n).T @ B @ X
      - grad(x.T @ B @ x, x) = (B + B.T) @ x
      - grad(a.T @ X.T @ D @ X @ b, X) = D.T @ X @ a @ b.T + D @ X @ b @ a.T
      - grad((X @ a + b).T @ D @ (X @ a + b), X) = (D + D.T) @ (X @ a + b) @ a.T
      - grad((x - A @ b).T @ S @ (x - A @ b), b) = -2 * A.T @ S @ (x - A @ b)
      - grad((x - A @ b).T @ S @ (x - A @ b), x) = 2 * S @ (x - A @ b)
      - grad((x - A @ b).T @ S @ (x - A @ b), A) = -2 * S @ (x - A @ b) @ b.T
      - grad((x - A @ b).T @ S @ (x - A @ b), A) = 2 * S @ (x - A @ b) @ b.T  # wrong: sign
      - hessian(x.T @ A @ x + b.T @ x, x) = A + A.T
  - name: higher order
    steps:
      - grad(a.T @ X^3 @ b, X) = a @ b.T @ (X^2).T + X.T @ a @ b.T @ X.T + (X^2).T @ a @ b.T
      - grad(a.T @ X^p @ b, X) = sum((X^r).T @ a @ b.T @ (X^(p - 1 - r)).T, r=0..p-1)
      - grad(a.T @ X^3 @ b, X) = 3 * a @ b.T @ (X^2).T  # wrong
      - grad(norm(A @ x)^2 / norm(B @ x)^2, x) = 2 * A.T @ A @ x / norm(B @ x)^2 - 2 * norm(A @ x)^2 * B.T @ B @ x / norm(B @ x)^4
  - name: norms
    steps:
      - grad(norm(x - a), x) = (x - a) / norm(x - a)
      - jacobian((x - a) / norm(x - a), x) = eye(n) / norm(x - a) - (x - a) @ (x - a).T / norm(x - a)^3
      - jacobian((x - a) / norm(x - a), x) = eye(n) / norm(x - a) - (x - a) @ (x - a).T / norm(x - a)^2  # wrong: exponent
      - grad(norm(x)^2, x) = 2 * x
      - grad(norm(X)^2, X) = 2 * X
  - name: structure, built from a free matrix
    define:
      Y: X + X.T - diag(diag(X))
    steps:
      - grad(tr(A @ Y), X) = A + A.T - A * eye(n)
      - grad(log(abs(det(Y))), X) = 2 * inv(Y) - inv(Y) * eye(n)
      - grad(tr(A @ diag(diag(X))), X) = A * eye(n)
