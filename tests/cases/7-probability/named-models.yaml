title: Named distributions in models, scores and optima
let:
  N, K, n, D: size
  i: 1..N
  k, l: 1..K
  a, b, c, r, s, nu: positive
  m, eta: real
  p, q: probability
  u: positive[K]
  w: simplex[K]
  z: real[K]
  y: binary
  h: onehot[K]
  cnt: natural[K]
  j: natural
  x: real[D]
  X: real[N, D]
  lab: binary[N]
  U: positive[N, K]
steps:
  - pdf(y, bernoulli(sigmoid(eta))) = exp(eta*y - softplus(eta))
  - pdf(y, bernoulli(sigmoid(eta))) = sigmoid((2*y - 1)*eta)
  - -log(pdf(h, categorical(softmax(z)))) = logsumexp(z) - dot(h, z)
  - grad(log(pdf(k, categorical(softmax(z)))), z) = unit(k, K) - softmax(z)
  - grad(log(pdf(h, categorical(softmax(z)))), z) = h - softmax(z)
  - grad(sum(log(pdf(lab[i], bernoulli(sigmoid(X[i, :] @ x)))), i), x) = X.T @ (lab - sigmoid(X @ x))
  - diff(log(pdf(j, poisson(exp(eta)))), eta) = j - exp(eta)
  - diff(entropy(bernoulli(p)), p) = log((1 - p)/p)
  - diff(entropy(gamma(a, b)), b) = -1/b
  - diff(E(t, t ~ gamma(a, b)), a) = 1/b
  - E(diff(log(pdf(r, gamma(a, b))), a), r ~ gamma(a, b)) = 0
  - E(diff(log(pdf(r, gamma(a, b))), a)^2, r ~ gamma(a, b)) = trigamma(a)
  - entropy(categorical(softmax(z))) = logsumexp(z) - dot(softmax(z), z)
  - KL(categorical(w), categorical(ones(K)/K)) = log(K) - entropy(categorical(w))
  - KL(bernoulli(p), bernoulli(q)) >= 0
  - KL(exponential(r), exponential(s)) >= 0
  - pdf(w, dirichlet(ones(K))) = gamma(K)
  - pdf(w, dirichlet(a*ones(K))) = gamma(K*a)/gamma(a)^K * prod(w[k]^(a-1), k)
  - E(prod(w[k]^cnt[k], k), w ~ dirichlet(u)) = betafn(u + cnt)/betafn(u)
  - E(w[k], w ~ dirichlet(u + cnt)) = (u[k] + cnt[k])/(sum(u) + sum(cnt))
  - betafn(a, 1) = 1/a
  - betafn(1/2, 1/2) = pi
  - betafn(j + 1, n + 1) = factorial(j)*factorial(n)/factorial(j + n + 1)
  - lgamma(a + 1) = lgamma(a) + log(a)
  - lgamma(n + 1) = sum(log(t), t=1..n)
  - gamma(a + n)/gamma(a) = prod(a + t, t=0..n-1)
  - digamma(a + n) - digamma(a) = sum(1/(a + t), t=0..n-1)
  - digamma(n + 1) = digamma(1) + sum(1/t, t=1..n)
  - trigamma(a) > 0
  - integrate(pdf(t, exponential(r)), t=0..a) = 1 - exp(-r*a)
  - integrate(pdf(m, laplace(t, b)), t=-inf..inf) = 1
  - integrate(pdf(t, gamma(a, r)) * pdf(s - t, gamma(b, r)), t=0..s) = pdf(s, gamma(a + b, r))
  - pdf(1/s, gamma(a, b))/s^2 = b^a/gamma(a) * s^(-a-1) * exp(-b/s)
  - argmax(pdf(p, beta(a + 1, b + 1)), p) = a/(a + b)
  - argmax(log(pdf(r, gamma(a + 1, b))), r) = a/b
  - sum(pdf(t, bernoulli(p)), t=0..1) = 1
  - pdf(j + 1, poisson(r)) = r/(j + 1) * pdf(j, poisson(r))
  - pdf(j, binomial(n, p)) = binomial(n, j) * p^j * (1 - p)^(n - j)
  - E(t^2, t ~ uniform(m, m + b)) = m^2 + m*b + b^2/3
  - diff(log(pdf(h, categorical(w))), w[k]) = h[k]/w[k]
  - h[k]/w[k] = diff(log(pdf(h, categorical(w))), w[k])
  - E(w[k]^a, w ~ dirichlet(u)) = gamma(u[k] + a)*gamma(sum(u)) / (gamma(u[k])*gamma(sum(u) + a))
  - E(pdf(h, categorical(w)), w ~ dirichlet(u)) = dot(h, u)/sum(u)
  - E(w[k]*w[l], w ~ dirichlet(u)) = u[k]*(u[l] + delta(k, l))/(sum(u)*(sum(u) + 1))
  - E(sum(w[k]^2, k), w ~ dirichlet(u)) = sum(u[k]*(u[k] + 1), k)/(sum(u)*(sum(u) + 1))
  - E(log(w[k])*w[l], w ~ dirichlet(u)) = u[l]/sum(u)*(digamma(u[k] + delta(k,l)) - digamma(sum(u) + 1))
  - E(prod(w[k]^cnt[k], k), w ~ dirichlet(u)) = prod((u[k]/sum(u))^cnt[k], k)  # wrong
  - E(w[k]^a, w ~ dirichlet(u)) = (u[k]/sum(u))^a  # wrong
  - diff(integrate(t^(a-1)*exp(-t), t=0..inf), a) = gamma(a)*digamma(a)
  - integrate(log(t)*t^(a-1)*(s-t)^(b-1), t=0..s) = s^(a+b-1)*betafn(a,b)*(digamma(a) - digamma(a+b) + log(s))
  - argmax(log(pdf(a, exponential(r))), r) = 1/a
  - argmax(prod(pdf(U[i, 1], exponential(r)), i), r) = N / sum(U[i, 1], i)
  - argmax(pdf(r, gamma(a + 1, b)), r) = (a + 1)/b  # wrong
  - argmax(-(m - 1)^2 if m > 0 else 5, m) = 1  # must-fail
