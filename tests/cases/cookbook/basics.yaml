title: Transposes, traces and determinants
about: Identities of the kind that open the Matrix Cookbook, restated, with near misses.
let:
  m, n: size
  c: real
  a, u, v: real[n]
  A, B, C: real[n, n]
  U: real[n, m]
  V: real[m, n]
derivations:
  - name: transposes and inverses
    steps:
      - inv(A @ B) = inv(B) @ inv(A)
      - inv(A @ B) = inv(A) @ inv(B)  # wrong: order
      - inv(A @ B @ C) = inv(C) @ inv(B) @ inv(A)
      - inv(A.T) = inv(A).T
      - inv(A.T) = inv(A)  # wrong
      - (A + B).T = A.T + B.T
      - (U @ V).T = V.T @ U.T
      - (A @ B @ C).T = C.T @ B.T @ A.T
      - (A @ B @ C).T = C.T @ A.T @ B.T  # wrong: order
  - name: traces
    steps:
      - tr(A) = sum(A[i, i], i=1..n)
      - tr(A) = tr(A.T)
      - tr(U @ V) = tr(V @ U)
      - tr(A + B) = tr(A) + tr(B)
      - tr(A @ B) = tr(A) * tr(B)  # wrong
      - tr(A @ B @ C) = tr(B @ C @ A) = tr(C @ A @ B)
      - tr(A @ B @ C) = tr(B @ A @ C)  # wrong: order
      - a.T @ a = tr(a @ a.T)
  - name: determinants
    steps:
      - det(c * A) = c^n * det(A)
      - det(-A) = -det(A)  # wrong
      - det(A.T) = det(A)
      - det(A @ B) = det(A) * det(B)
      - det(A + B) = det(A) + det(B)  # wrong
      - det(inv(A)) = 1 / det(A)
      - det(A^3) = det(A)^3
      - det(A^m) = det(A)^m
      - det(I + u @ v.T) = 1 + u.T @ v
      - det(I + u @ v.T) = 1 - u.T @ v  # wrong: sign
      - det(A + u @ v.T) = det(A) * (1 + v.T @ inv(A) @ u)
      - det(I + U @ V) = det(I + V @ U)
  - name: two by two
    let:
      A: real[2, 2]
    steps:
      - det(A) = A[1, 1] * A[2, 2] - A[1, 2] * A[2, 1]
      - tr(A) = A[1, 1] + A[2, 2]
      - det(I + A) = 1 + det(A) + tr(A)
      - det(A - c * I) = c^2 - c * tr(A) + det(A)
      - inv(A) = [[A[2, 2], -A[1, 2]], [-A[2, 1], A[1, 1]]] / det(A)
      - inv(A) = [[A[2, 2], -A[2, 1]], [-A[1, 2], A[1, 1]]] / det(A)  # wrong: transpose
  - name: three by three
    let:
      A: real[3, 3]
    steps:
      - det(I + A) = 1 + det(A) + tr(A) + tr(A)^2 / 2 - tr(A^2) / 2
      - det(I + A) = 1 + det(A) + tr(A)  # wrong
  - name: four by four
    let:
      A: real[4, 4]
    steps:
      - det(I + A) = 1 + det(A) + tr(A) + tr(A)^2/2 - tr(A^2)/2 + tr(A)^3/6 - tr(A)*tr(A^2)/2 + tr(A^3)/3
