title: Named distributions, as textbooks use them
let:
  N, K, n: size
  i: 1..N
  k: 1..K
  a, b, c, d, r, s: positive
  m, mu: real
  p, q: probability
  u, v: positive[K]
  w, w2: simplex[K]
derivations:
  - name: entropies and divergences
    steps:
      - entropy(bernoulli(p)) = -p*log(p) - (1 - p)*log(1 - p)
      - entropy(categorical(w)) <= log(K)
      - entropy(exponential(r)) = 1 - log(r)
      - entropy(uniform(m, m + b)) = log(b)
      - entropy(laplace(m, b)) = 1 + log(2*b)
      - entropy(gamma(a, b)) = lgamma(a) - (a - 1)*digamma(a) - log(b) + a
      - entropy(beta(a, b)) = log(betafn(a, b)) - (a - 1)*digamma(a) - (b - 1)*digamma(b) + (a + b - 2)*digamma(a + b)
      - KL(bernoulli(p), bernoulli(q)) = p*log(p/q) + (1 - p)*log((1 - p)/(1 - q))
      - KL(categorical(w), categorical(w2)) >= 0
      - KL(poisson(r), poisson(s)) = r*log(r/s) + s - r
      - KL(exponential(r), exponential(s)) = log(r/s) + s/r - 1
      - KL(binomial(n, p), binomial(n, q)) = n * KL(bernoulli(p), bernoulli(q))
      - KL(gamma(a, b), gamma(c, d)) = (a - c)*digamma(a) - lgamma(a) + lgamma(c) + c*log(b/d) + a*(d - b)/b
      - KL(dirichlet(u), dirichlet(v)) = log(betafn(v)/betafn(u)) + sum((u[k] - v[k])*(digamma(u[k]) - digamma(sum(u))), k)
      - KL(laplace(m, a), laplace(mu, b)) = log(b/a) + abs(m - mu)/b + a/b*exp(-abs(m - mu)/a) - 1
      - entropy(exponential(r)) = 1 + log(r)  # wrong
      - entropy(laplace(m, b)) = 1 + log(b)  # wrong
      - KL(poisson(r), poisson(s)) = s*log(s/r) + r - s  # wrong
      - KL(bernoulli(p), bernoulli(q)) = KL(bernoulli(q), bernoulli(p))  # wrong
      - entropy(beta(a, b)) >= 0  # wrong
      - KL(uniform(0, 2), uniform(0, 1)) = -log(2)  # must-fail
  - name: posteriors and predictions
    let:
      y: binary[N]
      t: positive[N]
      x: real[N]
      Z: onehot[N, K]
      j: natural
    steps:
      - prod(pdf(y[i], bernoulli(p)), i) * pdf(p, beta(a, b)) propto pdf(p, beta(a + sum(y), b + N - sum(y))) wrt p
      - prod(pdf(t[i], exponential(r)), i) * pdf(r, gamma(a, b)) propto pdf(r, gamma(a + N, b + sum(t))) wrt r
      - prod(gaussian(x[i], mu, 1/r), i) * pdf(r, gamma(a, b)) propto pdf(r, gamma(a + N/2, b + sum((x[i] - mu)^2, i)/2)) wrt r
      - prod(pdf(Z[i, :], categorical(w)), i) * pdf(w, dirichlet(u)) propto pdf(w, dirichlet(u + Z.T @ ones(N))) wrt w
      - integrate(pdf(j, poisson(r)) * pdf(r, gamma(a, b)), r=0..inf) = gamma(a + j)/(gamma(a)*factorial(j)) * (b/(b + 1))^a * (b + 1)^(-j)
      - integrate(gaussian(m, mu, 1/r) * pdf(r, gamma(a, b)), r=0..inf) = b^a/gamma(a) / sqrt(2*pi) * (b + (m - mu)^2/2)^(-a - 1/2) * gamma(a + 1/2)
      - E(pdf(1, bernoulli(p)), p ~ beta(a, b)) = a/(a + b)
      - diff(sum(log(pdf(t[i], exponential(r))), i), r) = N/r - sum(t)
      - -E(diff(diff(log(pdf(j, poisson(r))), r), r), j ~ poisson(r)) = 1/r
      - sum(pdf(l, poisson(r)) * pdf(j - l, poisson(s)), l=0..j) = pdf(j, poisson(r + s))
      - -sum(log(pdf(x[i], laplace(0, b))), i) = norm(x, 1)/b + N*log(2*b)
      - prod(pdf(y[i], bernoulli(p)), i) * pdf(p, beta(a, b)) propto pdf(p, beta(b + N - sum(y), a + sum(y))) wrt p  # wrong: parameter
      - prod(pdf(t[i], exponential(r)), i) * pdf(r, gamma(a, b)) propto pdf(r, gamma(a + N, 1/(b + sum(t)))) wrt r  # wrong: parameter
      - prod(gaussian(x[i], mu, 1/r), i) * pdf(r, gamma(a, b)) propto pdf(r, gamma(a + N, b + sum((x[i] - mu)^2, i)/2)) wrt r  # wrong
      - pdf(r, gamma(a, b)) = r^(a - 1) * exp(-r/b) / (gamma(a) * b^a)  # wrong
      - pdf(j, binomial(n, p)) = p^j * (1 - p)^(n - j)  # wrong
      - pdf(m, uniform(0, b)) = 1/b  # wrong
      - E(log(r), r ~ gamma(a, b)) = log(a/b)  # wrong
      - E(log(w[k]), w ~ dirichlet(u)) = digamma(u[k]) - digamma(sum(v))  # wrong
      - integrate(p^(m - 1) * (1 - p)^(b - 1), p=0..1) = betafn(m, b)  # must-fail
