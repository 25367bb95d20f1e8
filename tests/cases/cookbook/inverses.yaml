title: Inverses
about: Identities of the kind in the Matrix Cookbook's third chapter, restated, with near misses.
let:
  m, n: size
  b, c: real[n]
  A, B: real[n, n]
  U: real[n, m]
  V: real[m, n]
  C: real[m, m]
  P: posdef[n]
  R: posdef[m]
derivations:
  - name: the definition
    steps:
      - A @ inv(A) = inv(A) @ A = eye(n)
      - inv(inv(A)) = A
      - inv(2 * A) = inv(A) / 2
      - inv(2 * A) = 2 * inv(A)  # wrong: factor
  - name: Woodbury, Kailath and Sherman-Morrison
    steps:
      - inv(A + U @ C @ U.T) = inv(A) - inv(A) @ U @ inv(inv(C) + U.T @ inv(A) @ U) @ U.T @ inv(A)
      - inv(A + U @ C @ V) = inv(A) - inv(A) @ U @ inv(inv(C) + V @ inv(A) @ U) @ V @ inv(A)
      - inv(A + U @ C @ V) = inv(A) - inv(A) @ U @ inv(C + V @ inv(A) @ U) @ V @ inv(A)  # wrong: inverse
      - inv(inv(P) + V.T @ inv(R) @ V) @ V.T @ inv(R) = P @ V.T @ inv(V @ P @ V.T + R)
      - inv(A + U @ V) = inv(A) - inv(A) @ U @ inv(I + V @ inv(A) @ U) @ V @ inv(A)
      - inv(A + b @ c.T) = inv(A) - inv(A) @ b @ c.T @ inv(A) / (1 + c.T @ inv(A) @ b)
      - inv(A + b @ c.T) = inv(A) - inv(A) @ b @ c.T @ inv(A) / (1 + b.T @ inv(A) @ c)  # wrong
  - name: Searle's identities
    steps:
      - inv(I + inv(A)) = A @ inv(A + I)
      - inv(A + U @ U.T) @ U = inv(A) @ U @ inv(I + U.T @ inv(A) @ U)
      - inv(inv(A) + inv(B)) = A @ inv(A + B) @ B = B @ inv(A + B) @ A
      - inv(inv(A) + inv(B)) = A @ B @ inv(A + B)  # wrong: order
      - A - A @ inv(A + B) @ A = B - B @ inv(A + B) @ B
      - inv(A) + inv(B) = inv(A) @ (A + B) @ inv(B)
      - inv(I + U @ V) = I - U @ inv(I + V @ U) @ V
      - inv(I + U @ V) = I + U @ inv(I + V @ U) @ V  # wrong: sign
      - inv(I + U @ V) @ U = U @ inv(I + V @ U)
  - name: a finite Neumann series
    steps:
      - inv(I - A) = I + A + A^2 + A^3 @ inv(I - A)
      - inv(I + A) = I - A + A^2  # wrong
  - name: the pseudo-inverse of a tall matrix
    assume:
      - n >= m
    define:
      G: inv(U.T @ U) @ U.T
    steps:
      - G @ U = eye(m)
      - U @ G = eye(n)  # wrong
      - U @ G @ U = U
      - G @ U @ G = G
      - (U @ G).T = U @ G
      - (U @ G)^2 = U @ G
      - tr(U @ G) = m
      - G @ G.T = inv(U.T @ U)
  - name: the pseudo-inverse of a broad matrix
    assume:
      - n >= m
    define:
      G: V.T @ inv(V @ V.T)
    steps:
      - V @ G = eye(m)
      - (G @ V).T = G @ V
      - V @ (I - G @ V) = 0
