title: Matrix powers, chains of products, and whole turns
let:
  n, p: size
  i: 1..n
  x: real
  s: positive
  u, v: real[n]
  A, B: real[n, n]
derivations:
  - name: powers
    steps:
      - (I - x*A)^p @ (I - x*A) = (I - x*A)^(p+1)
      - (I - x*A)^p @ (I + x*A) = (I - x*A)^(p+1)  # wrong
      - diag(u)^p = diag(u**p)
      - diag(u)^(p-1) @ v = u**(p-1) * v
      - diag(u)^p = diag(abs(u)**p)  # wrong
      - sum(diag(u)^k, k=1..n)[i, i] = sum(u[i]^k, k=1..n)
      - sum(diag(u)^k, k=1..n)[i, i] = n * u[i]^i  # wrong
  - name: one matrix, used again and again
    define:
      twice(M): M @ M
    steps:
      - twice(A @ B) = A @ B @ A @ B
      - twice(A @ B) = twice(A) @ twice(B)  # wrong
      - A * (A @ A).T = (A.T * A^2).T
      - A * (A @ A).T = A * A^2  # wrong
      - u.T @ (u * (u.T @ A @ u)) = norm(u)^2 * tr(A @ u @ u.T)
      - sum(sum(A[k, j] * u[j], j=1..k) * u[k], k=1..n) = u.T @ A @ u  # wrong
  - name: a scale inside a maximum
    steps:
      - max(s*u) = s*max(u)
      - max(x*u) = x*max(u)  # wrong
      - max(s*u + v) = s*max(u) + max(v)  # wrong
  - name: whole turns
    steps:
      - cos(pi*n) = (-1)^n
      - sin(2*pi*n + x) = sin(x)
      - sin(pi*n + x) = sin(x)  # wrong
      - sin(pi*n/2) = 0  # wrong
  - name: a ratio that may be 0
    assume: abs(x) < 1
    steps:
      - sum(x^k, k=0..inf) = 1/(1 - x)
      - sum(x^k, k=1..inf) = 1/(1 - x)  # wrong
