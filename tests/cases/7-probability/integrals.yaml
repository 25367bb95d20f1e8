title: Integrals over all values, and means under named distributions
let:
  D, K: size
  j: 1..D
  m, r: real
  s, tau: positive
  p, q: probability
  mu, b: real[D]
  S: posdef[D]
  Q: symmetric[D]
  w: simplex[K]
  C(k=1..K): posdef[D]
  c(k=1..K): real[D]
derivations:
  - name: closed forms
    steps:
      - integrate(tau * exp(-s*tau), tau) = 1/s^2
      - integrate(p^2 * (1 - p), p) = 1/12
      - integrate(sum(w[k] * gaussian(z, c(k), C(k)), k=1..K) * z, z in real[D]) = sum(w[k] * c(k), k=1..K)
      - E(z[j]^2, z ~ normal(mu, S)) = mu[j]^2 + S[j, j]
      - E(y^2, x ~ normal(m, s), y ~ normal(2*x, tau)) = 4*m^2 + 4*s + tau
      - E(y @ y.T, x ~ normal(mu, S), y ~ normal(x, s*I)) = mu @ mu.T + S + s*I
      - E(grad(log(gaussian(z, mu, S)), mu), z ~ normal(mu, S)) = 0
      - -E(hessian(log(gaussian(z, mu, S)), mu), z ~ normal(mu, S)) = inv(S)
      - E(norm(grad(log(gaussian(z, mu, s*I)), z))^2, z ~ normal(mu, s*I)) = D / s
      - KL(bernoulli(p), bernoulli(q)) = p*log(p/q) + (1 - p)*log((1 - p)/(1 - q))
      - E(k * mu, k ~ poisson(s)) = s * mu
      - KL(normal(mu, S), normal(0, I)) >= 0
      - integrate(tau * exp(-s*tau), tau) = 1/s  # wrong
      - E(y^2, x ~ normal(m, s), y ~ normal(2*x, tau)) = 4*m^2 + 2*s + tau  # wrong
      - E(z[1] * z[j], z ~ normal(mu, S)) = mu[1] * mu[j]  # wrong
      - entropy(normal(mu, s*I)) = log(2*pi*e*s) / 2  # wrong
  - name: integrals that diverge
    steps:
      - integrate(exp(-z.T @ Q @ z / 2), z in real[D]) = sqrt((2*pi)^D / det(Q))  # must-fail
      - integrate(exp(-dot(b, z)^2), z in real[D]) = sqrt(pi) / norm(b)  # must-fail
      - integrate(exp(-z[1]^2), z in real[D]) = sqrt(pi)  # must-fail
      - integrate(z[1] * exp(-z[D]^2), z in real[D]) = 0  # must-fail
      - 0 = integrate(sum(z), z in real[D])  # must-fail
      - E(exp(r * z^2), z ~ normal(0, 1)) = 1 / sqrt(1 - 2*r)  # must-fail
      - 0 = 0 * E(exp(dot(z, z)), z ~ normal(mu, I))  # must-fail
      - E(1/z, z ~ normal(0, 1)) = 0  # must-fail
      - KL(normal(m, s), exponential(s)) >= 0  # must-fail
  - name: forms that have no meaning
    steps:
      - integrate(z, z) = 0  # ill-formed
      - integrate(gaussian(mu, b, S), S) = 1  # ill-formed
      - E(m, m ~ normal(m, 1)) = m  # ill-formed
      - E(z, z ~ normal(0, I)) = 0  # ill-formed
      - KL(normal(mu, S), normal(m, s)) = 0  # ill-formed
      - KL(normal(m, s), poisson(s)) = 0  # ill-formed
      - E(z[j + 1], z ~ normal(mu, S)) = 0  # must-fail
      - E(sum(z[k + 1], k=1..D), z ~ normal(zeros(D), S)) = 0  # must-fail
  - name: an antiderivative is not meant
    steps:
      - integrate(exp(-m^2), m) = sqrt(pi) * erf(m) / 2  # not-false
      - m^2 = integrate(2*m, m)  # not-false
      - exp(-m^2) / integrate(exp(-m^2), m) = gaussian(m, 0, 1/2)
      - exp(-m^2) / integrate(exp(-m^2), m) = gaussian(m, 0, 1)  # wrong
  - name: a covariance with a root, and a flat prior
    let:
      N: size
      L: real[D, D]
      X: real[N, D]
      y: real[N]
      F: real[D] -> real
      eps: normal(zeros(D), I)
    steps:
      - E(F(z), z ~ normal(mu, L @ L.T)) = E(F(mu + L @ eps))
      - E(dot(z, b)^2, z ~ normal(0, L @ L.T)) = E(dot(L.T @ eps, b)^2)  # wrong
      - assume: det(X.T @ X) != 0
      - integrate(b * gaussian(y, X @ b, s*I), b) / integrate(gaussian(y, X @ b, s*I), b) = inv(X.T @ X) @ X.T @ y
