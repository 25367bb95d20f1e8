title: Densities, and the gamma function's relatives
let:
  a, b, r: positive
  u: positive[K]
  K: size
  k: 1..K
  n: natural
  x: real
  s: probability
  y: binary
  h: onehot[K]
  p, w: simplex[K]
steps:
  - diff(lgamma(a), a) = digamma(a)
  - diff(digamma(a), a) = trigamma(a)
  - digamma(a + 1) = digamma(a) + 1/a
  - trigamma(a + 1) = trigamma(a) - 1/a^2
  - digamma(a + 1) = digamma(a) - 1/a  # wrong
  - betafn(a + 1, b) = betafn(a, b) * a/(a + b)
  - diff(log(betafn(u)), u[k]) = digamma(u[k]) - digamma(sum(u))
  - integrate(log(t) * pdf(t, gamma(a, b)), t=0..inf) = digamma(a) - log(b)
  - integrate(log(t) * log(1 - t) * pdf(t, beta(a, b)), t=0..1) = (digamma(a) - digamma(a+b)) * (digamma(b) - digamma(a+b)) - trigamma(a+b)
  - integrate(t^(-a-1) * exp(-b/t), t=0..inf) = gamma(a) / b^a
  - integrate(pdf(t, exponential(a)), t=-inf..inf) = 1
  - integrate(pdf(t, laplace(x, a)), t=-inf..inf) = 1
  - sum(pdf(j, poisson(a)), j=0..inf) = 1
  - sum(j * pdf(j, binomial(n, s)), j=0..n) = n*s
  - pdf(x, gamma(1, b)) = pdf(x, exponential(b))
  - pdf(x, beta(1, 1)) = pdf(x, uniform(0, 1))
  - pdf(x, exponential(b)) = b * exp(-b*x)  # wrong
  - log(pdf(y, bernoulli(s))) = y*log(s) + (1-y)*log(1-s)
  - log(pdf(h, categorical(p))) = sum(h[k]*log(p[k]), k)
  - pdf(h, categorical(p)) * pdf(p, dirichlet(u)) propto pdf(p, dirichlet(u + h)) wrt p
  - pdf(k, categorical(p)) = p[k]
  - pdf(a, gamma(-1, b)) = 0  # must-fail
  - pdf(a, exponential(x)) = x * exp(-x*a)
  - x * exp(-x*a) = pdf(a, exponential(x))  # must-fail
  - diff(log(pdf(n, poisson(r))), r) = n/r - 1
  - diff(log(pdf(y, bernoulli(s))), s) = y/s - (1-y)/(1-s)
  - diff(log(pdf(w, dirichlet(u))), u[k]) = digamma(sum(u)) - digamma(u[k]) + log(w[k])
  - diff(log(pdf(r, gamma(a, b))), a) = log(b) - digamma(a) + log(r)
  - diff(log(pdf(r, gamma(a, b))), r) = (a-1)/r - b
  - $\mathrm{Gamma}(r \mid a, b) = \frac{b^a}{\Gamma(a)} r^{a-1} e^{-b r}$
  - $Beta(s; a, b) = s^{a-1} (1-s)^{b-1} / B(a, b)$
  - $\text{Exp}(r | a) = a \mathrm{Exp}(-a r)$
  - $\frac{\partial}{\partial a} \ln\Gamma(a) = \psi(a)$
  - $\psi'(a) = \psi_1(a)$
  - $\ln \operatorname{Dir}(w | u) = \sum_k (u_k - 1) \ln w_k - \ln B(u)$
  - $\ln \mathrm{Bern}(y | s)^2 = 2 \ln \mathrm{Bin}(y | 1, s)$
  - $\mathcal{U}(s | 0, 2) = 1/2$
