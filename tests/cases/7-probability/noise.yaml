title: More steps about normal and conditional moments
let:
  n, m, N, T: size
derivations:
  - name: gradients through noise
    let:
      mu, w, y: real[n]
      s: positive[n]
      sigma: positive
      A: real[n, n]
      f: real[n] -> real
      g: function
      eps: normal(zeros(n), I)
      e: normal(0, 1)
      i, j: 1..n
    define:
      z: mu + s * eps
    steps:
      - grad(E(f(z)), s) = E(grad(f(z), z) * eps)
      - grad(E(norm(z - y)^2), mu) = 2 * (mu - y)
      - E(norm(z)^2) = norm(mu)^2 + sum(s^2)
      - E(log(gaussian(z, zeros(n), I))) = -n / 2 * log(2 * pi) - sum(mu^2 + s^2) / 2
      - E(log(gaussian(z, mu, diag(s^2)))) = -n / 2 * log(2 * pi) - sum(1 + log(s^2)) / 2
      - E(e * g(e)) = E(g'(e))
      - E(eps * f(mu + sigma * eps)) / sigma = grad(E(f(mu + sigma * eps)), mu)
      - E(abs(eps[i])) = sqrt(2 / pi)
      - E(relu(sigma * eps[i])^2) = sigma^2 / 2
      - P(eps[i] > 0) = 1/2
      - E(relu(w.T @ eps)^2) = norm(w)^2 / 2
      - Cov(eps[i], eps[j]) = delta(i, j)
      - E(eps @ eps.T @ A @ eps @ eps.T) = A + A.T + tr(A) * I
      - E(exp(-norm(eps)^2 / 2)) = 2^(-n / 2)
      - E(f(z)) = f(mu)   # wrong
      - E(eps @ eps.T @ A @ eps @ eps.T) = 3 * A   # wrong
  - name: a state space model
    let:
      t: 1..T
      F: real[n, n]
      Q: posdef[n]
      m0: real[n]
      a: real
      q: positive
      w(t): normal(0, Q)
      v(t): normal(0, q)
    define:
      x(0): m0
      x(t): F @ x(t-1) + w(t)
      y(0): 0
      y(t): a * y(t-1) + v(t)
    assume:
      - independent(w)
      - independent(v)
    steps:
      - E(x(t)) = F @ E(x(t-1))
      - Var(x(t)) = F @ Var(x(t-1)) @ F.T + Q
      - x(t) - F @ x(t-1) ~ normal(0, Q)
      - E(x(t) | x(t-1)) = F @ x(t-1)
      - Var(x(t) | x(t-1)) = Q
      - E(y(t) | y(t-1)) = a * y(t-1)
      - Cov(y(t), y(t-1)) = a * Var(y(t-1))
      - y(t) ~ normal(0, q * sum(a^(2*k), k=0..t-1))
      - Var(x(t)) = F.T @ Var(x(t-1)) @ F + Q   # wrong
      - E(y(t) | y(t-1)) = y(t-1)   # wrong
  - name: one step of diffusion, given the last
    let:
      b: probability
      u: random real[n]
      X: random real
      eps: normal(zeros(n), I)
    define:
      v: sqrt(1 - b) * u + sqrt(b) * eps
    assume:
      - independent(u, eps)
    steps:
      - E(v | u) = sqrt(1 - b) * u
      - Var(v | u) = b * I
      - Var(v) = (1 - b) * Var(u) + b * I
      - E(norm(v)^2) = (1 - b) * E(norm(u)^2) + b * n
      - E(u | v) = (v - sqrt(b) * E(eps | v)) / sqrt(1 - b)
      - v ~ normal(0, I)   # wrong
      - E(eps | v) = 0   # wrong
  - name: samples
    let:
      i, j: 1..N
      X(i): random real
      Z(i): normal(0, 1)
      mu: real
    assume:
      - independent(X)
      - independent(Z)
      - E(X(k)) = mu for k=1..N
      - i != j
    steps:
      - E(X(i) | X(j)) = mu
      - E(X(i) * X(j) | X(j)) = mu * X(j)
      - E(Z(i) | sum(Z(k), k=1..N)) = sum(Z(k), k=1..N) / N
      - E(sum(X(k), k=1..N) | X(i)) = X(i) + (N - 1) * mu
      - E(X(i) | X(i)) = mu   # wrong
  - name: a bivariate normal
    let:
      mu: real[2]
      S: posdef[2]
      x: normal(mu, S)
      r: probability
      u: normal([0, 0], [[1, r], [r, 1]])
    steps:
      - E(x[1] | x[2]) = mu[1] + S[1, 2] / S[2, 2] * (x[2] - mu[2])
      - Var(x[1] | x[2]) = S[1, 1] - S[1, 2]^2 / S[2, 2]
      - u[1] + u[2] ~ normal(0, 2 + 2 * r)
      - E(u[1]^2 * u[2]^2) = 1 + 2 * r^2
      - "[u[1] + u[2], u[1] - u[2]] ~ normal(0, [[2 + 2*r, 0], [0, 2 - 2*r]])"
      - Var(x[1] | x[2]) = S[1, 1]   # wrong
      - u[1] + u[2] ~ normal(0, 2)   # wrong
