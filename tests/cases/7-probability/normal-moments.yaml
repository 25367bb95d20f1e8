title: Moments of normal vectors
let:
  n, m, N: size
  i, j, k, l: 1..n
  mu, a: real[n]
  Sigma: posdef[n]
  A: real[n, n]
  B: real[m, n]
  s: positive
derivations:
  - name: one vector
    let:
      x: normal(mu, Sigma)
      u: normal(0, Sigma)
      e: normal(zeros(n), I)
    steps:
      - E(x) = mu
      - Sigma = Var(x)
      - Var(B @ x) = B @ Sigma @ B.T
      - E(x.T @ A @ x) = tr(A @ Sigma) + mu.T @ A @ mu
      - E((x - mu).T @ inv(Sigma) @ (x - mu)) = n
      - E(u[i] * u[j] * u[k]) = 0
      - E(u[i] * u[j] * u[k] * u[l]) = Sigma[i, j] * Sigma[k, l] + Sigma[i, k] * Sigma[j, l] + Sigma[i, l] * Sigma[j, k]
      - Var(norm(e)^2) = 2 * n
      - Var(u.T @ A @ u) = tr(A @ Sigma @ A @ Sigma) + tr(A @ Sigma @ A.T @ Sigma)
      - E(exp(a.T @ x)) = exp(a.T @ mu + a.T @ Sigma @ a / 2)
      - E(x * exp(a.T @ x)) = (mu + Sigma @ a) * exp(a.T @ mu + a.T @ Sigma @ a / 2)
      - E(exp(x)) = exp(mu + diag(Sigma) / 2)
      - E(exp(a.T @ x)) = exp(a.T @ mu + a.T @ Sigma @ a)   # wrong
      - E(norm(e)^4) = 3 * n^2   # wrong
      - Var(u.T @ A @ u) = 2 * tr(A @ Sigma @ A @ Sigma)   # wrong
      - Var(A @ x) = A.T @ Sigma @ A   # wrong
      - Cov(x, u) = 0   # wrong
  - name: a sample
    let:
      x(r=1..N): normal(mu, s^2 * I)
    define:
      xbar: sum(x(r), r=1..N) / N
    steps:
      - E(xbar) = mu
      - Var(xbar) = s^2 / N * I   # wrong
      - assume: independent(x)
      - Var(xbar) = s^2 / N * I
      - E(sum(norm(x(r) - xbar)^2, r=1..N)) = (N - 1) * n * s^2
      - E(exp(a.T @ xbar)) = exp(a.T @ mu + s^2 * a.T @ a / (2 * N))
      - E(sum(norm(x(r) - xbar)^2, r=1..N)) = N * n * s^2   # wrong
