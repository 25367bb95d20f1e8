title: Textbook steps about normal vectors and distributions of sums
let:
  n, m, N, T: size
derivations:
  - name: linear Gaussian models
    let:
      mu, w: real[n]
      b: real[m]
      Lambda: posdef[n]
      L: posdef[m]
      A: real[m, n]
      s: positive
      x: normal(mu, inv(Lambda))
      e: normal(0, inv(L))
    define:
      y: A @ x + b + e
    assume:
      - independent(x, e)
    steps:
      - y ~ normal(A @ mu + b, inv(L) + A @ inv(Lambda) @ A.T)
      - Cov(y, x) = A @ inv(Lambda)
      - w.T @ x ~ normal(w.T @ mu, w.T @ inv(Lambda) @ w)
      - x[1] ~ normal(mu[1], inv(Lambda)[1, 1])
      - Lambda @ (x - mu) ~ normal(0, Lambda)
      - E(x | y) = mu + inv(Lambda) @ A.T @ inv(inv(L) + A @ inv(Lambda) @ A.T) @ (y - A @ mu - b)
      - Var(x | y) = inv(Lambda + A.T @ L @ A)
      - y ~ normal(A @ mu + b, A @ inv(Lambda) @ A.T)   # wrong
      - y ~ normal(A @ mu, inv(L) + A @ inv(Lambda) @ A.T)   # wrong: term
      - Lambda @ (x - mu) ~ normal(0, I)   # wrong
  - name: least squares
    let:
      X: real[N, n]
      beta: real[n]
      sigma: positive
      eps: normal(zeros(N), sigma^2 * I)
    define:
      y: X @ beta + eps
      bhat: inv(X.T @ X) @ X.T @ y
      H: X @ inv(X.T @ X) @ X.T
    assume:
      - det(X.T @ X) != 0
    steps:
      - bhat ~ normal(beta, sigma^2 * inv(X.T @ X))
      - y - X @ bhat ~ normal(0, sigma^2 * (I - H))
      - Cov(bhat, y - X @ bhat) = 0
      - E(norm(y - X @ bhat)^2) = (N - n) * sigma^2
      - bhat ~ normal(beta, sigma^2 * X.T @ X)   # wrong
      - y - X @ bhat ~ normal(0, sigma^2 * I)   # wrong
  - name: probabilistic PCA and whitening
    let:
      W: real[n, m]
      mu: real[n]
      C: real[n, n]
      Q: orthogonal[n]
      sigma: positive
      z: normal(zeros(m), I)
      eps: normal(zeros(n), I)
    assume:
      - independent(z, eps)
    steps:
      - W @ z + mu + sigma * eps ~ normal(mu, W @ W.T + sigma^2 * I)
      - Q @ eps ~ normal(0, I)
      - mu + C @ eps ~ normal(mu, C @ C.T)
      - E(eps.T @ C @ eps) = tr(C)
      - E((mu.T @ eps) * eps) = mu
      - mu + C @ eps ~ normal(mu, C.T @ C)   # wrong: order
      - eps * eps ~ normal(ones(n), 2 * I)   # wrong
  - name: samples and walks
    let:
      t: 1..T
      mu, a: real
      sigma, q: positive
      X(i=1..N): normal(mu, sigma^2)
      w(t): normal(0, q)
    define:
      Xbar: sum(X(i), i=1..N) / N
      S(0): 0
      S(t): S(t-1) + w(t)
      R(0): 1
      R(t): R(t-1) * w(t)
    steps:
      - Xbar ~ normal(mu, sigma^2 / N)   # wrong
      - assume: independent(X) and independent(w)
      - Xbar ~ normal(mu, sigma^2 / N)
      - sqrt(N) * (Xbar - mu) / sigma ~ normal(0, 1)
      - S(t) ~ normal(0, t * q)
      - S(t) - S(t-1) ~ normal(0, q)
      - E(S(t) | S(t-1)) = S(t-1)
      - Xbar ~ normal(mu, sigma^2 / N^2)   # wrong
      - R(t) ~ normal(0, q^t)   # wrong
      - X(1) + w(1) ~ normal(mu, sigma^2 + q)   # wrong
  - name: normal, but not jointly
    let:
      X, Y: normal(0, 1)
      B: bernoulli(1/2)
    assume:
      - independent(X, B)
    steps:
      - (2 * B - 1) * X ~ normal(0, 1)
      - X + (2 * B - 1) * X ~ normal(0, 2)   # wrong
      - assume: E(X * Y) = 0
      - X + Y ~ normal(0, 2)   # wrong
  - name: only two moments
    let:
      R: random real
    assume:
      - E(R) = 0 and E(R^2) = 1
    steps:
      - R ~ normal(0, 1)   # wrong
  - name: other distributions
    let:
      a, b, r, c: positive
      p: probability
      J: poisson(a)
      K: poisson(b)
      G: gamma(a, r)
      W(i=1..N): exponential(r)
      B(i=1..N): bernoulli(p)
      U: uniform(0, 1)
      Z: normal(0, 1)
    assume:
      - independent(J, K)
      - independent(B)
      - independent(W)
    steps:
      - J + K ~ poisson(a + b)
      - c * G ~ gamma(a, r / c)
      - sum(B(i), i=1..N) ~ binomial(N, p)
      - sum(W(i), i=1..N) ~ gamma(N, r)
      - 1 - B(1) ~ bernoulli(1 - p)
      - a + b * U ~ uniform(a, a + b)
      - -log(U) / r ~ exponential(r)
      - Z^2 ~ gamma(1/2, 1/2)
      - 2 * J ~ poisson(2 * a)   # wrong
      - U^2 ~ uniform(0, 1)   # wrong
      - (a - b) * U ~ uniform(0, a - b)   # wrong
  - name: what cannot be claimed
    let:
      c: real
      mu: real[n]
      X, Y: normal(0, 1)
      x: normal(mu, I)
    steps:
      - c ~ normal(0, 1)   # ill-formed
      - X ~ normal(Y, 1)   # ill-formed
      - X ~ Y   # ill-formed
      - x ~ normal(mu, 1)   # ill-formed
      - X ~ normal(mu, I)   # ill-formed
      - x @ x.T ~ normal(0, I)   # ill-formed
      - X ~ normal(0)   # ill-formed
      - 2 * X ~ normal(0, 2^2) = normal(0, 4)
      - c * X ~ normal(0, c^2)
      - x.T ~ normal(mu, I)
