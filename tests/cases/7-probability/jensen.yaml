title: Jensen's inequality and Gibbs', however they are spelt
let:
  K, N: size
  k: 1..K
derivations:
  - name: means
    let:
      W: random real
      V: uniform(1, 2)
      Z: normal(0, 1)
    steps:
      - log(E(exp(W))) >= E(W)
      - E(exp(W)) >= exp(E(W))
      - -log(E(exp(-W))) <= E(W)
      - E(W^2) >= E(W)^2
      - E(abs(W)) >= abs(E(W))
      - sqrt(E(W^2)) >= E(W)
      - E(log(V)) <= log(E(V))
      - E(1/V) >= 1/E(V)
      - log(E(exp(W))) <= E(W)   # wrong
  - name: weights
    let:
      p, q: simplex[K]
      a, b: real[K]
      x, w: positive[K]
    define:
      s: softmax(a)
      r: softmax(b)
    steps:
      - sum(p * log(p / q)) >= 0
      - sum(s * log(s / r)) >= 0
      - sum(s * log(s / q)) >= 0
      - sum(p * log(p / r)) >= 0
      - -sum(s * log(r)) >= -sum(s * log(s))
      - log(sum(s * x)) >= sum(s * log(x))
      - log(sum(p * exp(b))) >= sum(p * b)
      - log(sum(s * exp(b))) >= sum(s * b)
      - logsumexp(a) >= sum(p * a) - sum(p * log(p))
      - log(mean(x)) >= mean(log(x))
      - log(mean(exp(a))) >= mean(a)
      - log(sum(w * x) / sum(w)) >= sum(w * log(x)) / sum(w)
      - sum(x * log(x / w)) >= sum(x) * log(sum(x) / sum(w))
      - -sum(p * log(p)) <= log(K)
      - -sum(s * log(s)) <= log(K)
      - exp(sum(p * a)) <= sum(p * exp(a))
      - exp(sum(s * b)) <= sum(s * exp(b))
      - prod(x[k]^p[k], k) <= sum(p * x)
      - sum(p / x) >= 1 / sum(p * x)
      - sqrt(sum(p * x)) >= sum(p * sqrt(x))
      - sum(p * x * log(x)) >= sum(p * x) * log(sum(p * x))
      - sum(p * softplus(a)) >= softplus(sum(p * a))
      - sum(p * a^4) >= sum(p * a)^4
      - sum(s * log(r / s)) >= 0   # wrong
      - sum(w * log(w / x)) >= 0   # wrong
      - log(sum(w * x)) >= sum(w * log(x))   # wrong
      - sum(p * a^3) >= sum(p * a)^3   # wrong
  - name: many samples
    let:
      Q: simplex[N, K]
      J: positive[N, K]
      i: 1..N
    steps:
      - sum(log(sum(J[i, k], k)), i) >= sum(sum(Q[i, k] * log(J[i, k] / Q[i, k]), k), i)
  - name: two outcomes
    let:
      x, y: outcome
      z: outcome real
      q(x, y): distribution
      u(z): distribution
      f: outcome -> real
    steps:
      - KL(q(x, y), P(x, y), x, y) >= 0
      - sum(P(x, y) * log(P(x, y) / (P(x) * P(y))), x, y) >= 0
      - entropy(P(x), x) >= -sum(P(x, y) * log(P(x | y)), x, y)
      - KL(q(x, y), P(x, y), x, y) >= KL(q(x), P(x), x)
      - log(E(exp(f(z)), z ~ P(z))) >= E(f(z), z ~ u(z)) - KL(u(z), P(z), z)
      - E(KL(P(z | x), u(z), z), x ~ P(x)) >= 0
      - KL(q(x, y), P(x, y), x, y) <= KL(q(x), P(x), x)   # wrong
