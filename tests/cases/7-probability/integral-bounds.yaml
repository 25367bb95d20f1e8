title: Means of arbitrary functions under a normal distribution, and bounds on integrals
let:
  D: size
  mu, r: real
  s: positive
  m: real[D]
  sig: positive[D]
  S: posdef[D]
  f, g: function
  F: real[D] -> real
  p, q: real -> positive
  d: real -> probability
  eps: normal(0, 1)
derivations:
  - name: reparameterisation, and the lemmas of Stein, Bonnet and Price
    steps:
      - E(f(mu - s*eps)) = E(f(z), z ~ normal(mu, s^2))
      - E(f(z), z ~ normal(mu, r^2)) = E(f(mu + r*u), u ~ normal(0, 1))
      - E(sigmoid(z), z ~ normal(mu, s^2)) = E(sigmoid(mu + s*u), u ~ normal(0, 1))
      - E(eps * f(eps)) = E(f'(eps))
      - diff(E(f(z), z ~ normal(mu, s)), s) = E(f''(z), z ~ normal(mu, s)) / 2
      - grad(E(F(z), z ~ normal(m, S)), m) = E(grad(F(z), z), z ~ normal(m, S))
      - E(f(z), z ~ normal(mu, s)) = E(f(mu + s*eps))  # wrong
      - E(F(z), z ~ normal(m, diag(sig))) = E(F(m + sig*u), u ~ normal(zeros(D), I))  # wrong
      - diff(E(f(z), z ~ normal(mu, s)), s) = E(f''(z), z ~ normal(mu, s))  # wrong
  - name: results of functions
    steps:
      - log(1 - d(mu)) < 0
      - log(p(mu) * q(r)) = log(p(mu)) + log(q(r))
      - p(mu) < 1  # wrong
      - p'(mu) > 0  # wrong
      - integrate(p(u), u in real) = 1  # wrong
  - name: bounds
    steps:
      - integrate(f(u) + g(u), u in real) = integrate(f(u), u in real) + integrate(g(u), u in real)
      - E(f(z)^2, z ~ normal(mu, s)) >= E(f(z), z ~ normal(mu, s))^2
      - E(exp(F(z)), z ~ normal(m, S)) >= exp(E(F(z), z ~ normal(m, S)))
      - integrate(f(u)^2 + g(u)^2, u in real) >= 2 * integrate(f(u) * g(u), u in real)
      - integrate(f(u)^2, u=0..1) >= integrate(f(u), u=0..1)^2
      - integrate(f(u)^2, u=0..2) >= integrate(f(u), u=0..2)^2  # wrong
      - integrate(f(u)^2, u in real) >= integrate(f(u), u in real)^2  # wrong
      - integrate(f(u)^2, u=mu..r) >= 0  # wrong
      - integrate(f(u)^2, u in real) > 0  # must-fail
      - E(log(p(z)), z ~ normal(mu, s)) >= log(E(p(z), z ~ normal(mu, s)))  # wrong
      - E(log(p(z)), z ~ normal(mu, s)) < log(E(p(z), z ~ normal(mu, s)))  # must-fail
      - integrate(q(u) * log(q(u) / p(u)), u in real) >= 0  # wrong
      - integrate(1 + p(u), u in real) >= 0  # must-fail
      - integrate(p(u) + 1/p(u), u in real) >= 0  # must-fail
      - integrate(q(u) * log(q(u) / p(u)), u in real) >= integrate(q(u) - p(u), u in real)
  - name: a divergence is never negative
    let:
      a, b: positive
    steps:
      - KL(normal(mu, s), laplace(r, b)) >= 0
      - KL(gamma(a, b), gamma(s, 1)) >= 0
      - KL(normal(m, S), normal(0, I)) > 0  # wrong
      - E(log(gaussian(u, mu, s) / (2 * gaussian(u, r, b))), u ~ normal(mu, s)) >= 0  # wrong
      - KL(beta(a, b), normal(mu, s)) >= 0
