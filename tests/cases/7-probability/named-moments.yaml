title: Moments of named distributions
derivations:
  - name: scalars
    let:
      a, b, c, d, r: positive
      m: real
      n, N: size
      p, q: probability
      G: gamma(a, b)
      G2: gamma(c, b)
      B: beta(a, b)
      K: poisson(r)
      M: binomial(n, p)
      T: exponential(r)
      L: laplace(m, b)
      C: bernoulli(p)
      X(i=1..N): poisson(r)
    steps:
      - Var(B) = a*b / ((a+b)^2 * (a+b+1))
      - Var(log(G)) = trigamma(a)
      - E(G * log(G)) = a/b * (digamma(a+1) - log(b))
      - E(exp(-c*G)) = (b/(b+c))^a
      - E(G^c) = gamma(a+c) / (gamma(a) * b^c)
      - E(sqrt(T)) = sqrt(pi/r)/2
      - Var(K) = r
      - E(exp(m*K)) = exp(r*(exp(m) - 1))
      - E(1/(K+1)) = (1 - exp(-r))/r
      - Var(M) = n*p*(1-p)
      - E(exp(m*M)) = (1 - p + p*exp(m))^n
      - E(abs(L - m)) = b
      - E(L) = m
      - P(T > c) = exp(-r*c)
      - P(K = 0) = exp(-r)
      - P(M = n) = p^n
      - P(K > 0) = 1 - exp(-r)
      - C^2 = C
      - -E(log(pdf(G, gamma(a, b)))) = a - log(b) + lgamma(a) + (1-a)*digamma(a)
      - E(diff(log(pdf(K, poisson(c))), c)) = r/c - 1
      - E(sum(k, k=1..K)) = r^2/2 + r
      - E(sum(1, k=1..K)) = K  # wrong
      - E(G*G2) = E(G)*E(G2)  # wrong
      - E(1/T) = E(1/T)  # must-fail
      - b/(a-1) = E(1/G)  # must-fail
      - E(log(K)) = log(r)  # must-fail
      - Var(L) = b^2  # wrong
      - Var(mean(X(i), i=1..N)) = r/N  # wrong
      - assume: independent(X)
      - Var(mean(X(i), i=1..N)) = r/N
      - assume: independent(G, G2)
      - Var(G + G2) = (a+c)/b^2
      - assume: a > 1
      - E(1/G) = b/(a-1)
  - name: vectors
    let:
      K: size
      i, j: 1..K
      u: positive[K]
      v: real[K]
      p: simplex[K]
      W: dirichlet(u)
      Z: categorical(p)
    steps:
      - E(log(W[i])) = digamma(u[i]) - digamma(sum(u))
      - Var(W[i]) = u[i]*(sum(u) - u[i]) / (sum(u)^2 * (sum(u)+1))
      - Cov(W[i], W[j]) = (delta(i,j)*u[i]*sum(u) - u[i]*u[j]) / (sum(u)^2 * (sum(u)+1))
      - Cov(W[i], W[j]) = -u[i]*u[j] / (sum(u)^2 * (sum(u)+1))  # wrong
      - E(log(W[i])) = log(u[i]/sum(u))  # wrong
      - sum(W) = 1
      - E(v[Z]) = dot(p, v)
      - P(Z = i) = p[i]
      - E(unit(Z, K)) = p
      - Var(unit(Z, K)) = diag(p) - p @ p.T
      - -E(log(pdf(W, dirichlet(u)))) = log(betafn(u)) + (sum(u) - K)*digamma(sum(u)) - sum((u[j]-1)*digamma(u[j]), j)
  - name: sums of independent members
    let:
      a, b, r: positive
      s: real
      N: size
      p: probability
      T(i=1..N): exponential(r)
      C(i=1..N): bernoulli(p)
      K(i=1..N): poisson(u[i])
      X(i=1..N): random real
      u: positive[N]
    steps:
      - E(exp(s*sum(C(i), i=1..N))) = (1 - p + p*exp(s))^N  # wrong
      - assume: [independent(T), independent(C), independent(K), independent(X)]
      - sum(T(i), i=1..N) ~ gamma(N, r)
      - sum(C(i), i=1..N) ~ binomial(N, p)
      - sum(K(i), i=1..N) ~ poisson(sum(u))
      - E(exp(s*sum(C(i), i=1..N))) = (1 - p + p*exp(s))^N
      - E(exp(s*sum(X(i), i=1..N))) = prod(E(exp(s*X(i))), i=1..N)
      - E(prod(X(i), i=1..N)) = prod(E(X(i)), i=1..N)
      - E(prod(C(i), i=1..N)) = p^N
      - E(prod(X(1), i=1..N)) = prod(E(X(1)), i=1..N)  # wrong
      - E(prod(X(i)*X(N+1-i), i=1..N)) = prod(E(X(i)*X(N+1-i)), i=1..N)  # wrong
      - E(exp(sum(X(i), i=1..N)^2)) = prod(E(exp(X(i)^2)), i=1..N)  # wrong
  - name: numbers
    let:
      M: binomial(10, 0.3)
      Z: categorical([0.2, 0.5, 0.3])
      Z0: categorical([0.5, 0.5, 0])
      W: dirichlet([1, 2, 3])
      C: bernoulli(0)
      M1: binomial(5, 1)
      G: gamma(0.5, 0.5)
    steps:
      - E(M) = 3
      - Var(M) = 2.1
      - Var(M) = 3  # wrong
      - E(Z) = 2.1
      - E(Z0) = 1.5
      - E(W[2]) = 1/3
      - E(W[1]*W[3]) = 1/14
      - E(W[1]*W[3]) = 1/12  # wrong
      - E(log(W[1])) = -137/60
      - E(log(W[1])) = -2  # wrong
      - E(M1) = 5
      - M1 = 5  # not-false
      - Z0 <= 2  # not-false
      - Var(G) = 2
      - entropy(categorical([1/2, 1/2, 0])) = log(2)
      - entropy(bernoulli(1)) = 0
      - KL(bernoulli(1), bernoulli(1/2)) = log(2)
      - KL(bernoulli(1/2), bernoulli(1)) = 0  # must-fail
      - pdf(2, categorical([0.2, 0.2])) = 0.2  # must-fail
      - pdf(7, binomial(5, 1/2)) = 0
      - pdf(-1, poisson(2)) = 0
      - pdf(4, categorical([0.2, 0.5, 0.3])) = 0
      - pdf([1/2, 1/4], dirichlet([1, 1])) = 0
      - pdf(1/2, poisson(1)) = 0  # ill-formed
      - digamma(0) = 0  # must-fail
      - digamma(3) - digamma(1) = 3/2
