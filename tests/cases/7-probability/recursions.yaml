title: Closed forms of recursions
let:
  T, n: size
  t: 1..T
derivations:
  - name: a moving average
    let:
      b: probability
      g(t): real
    define:
      m(0): 0
      m(t): b * m(t-1) + (1 - b) * g(t)
    steps:
      - m(t) = (1 - b) * sum(b^(t-i) * g(i), i=1..t)
      - m(T) = (1 - b) * sum(b^(T-i) * g(i), i=1..T)
      - m(t) = (1 - b) * sum(b^k * g(t-k), k=0..t-1)
      - m(t) = (1 - b) * sum(b^(t-i+1) * g(i), i=1..t)   # wrong
  - name: momentum, with any decay
    let:
      b: real
      g(t): real[n]
      v0: real[n]
    define:
      v(0): v0
      v(t): b * v(t-1) + g(t)
    steps:
      - v(t) = b^t * v0 + sum(b^(t-i) * g(i), i=1..t)
      - v(t) = sum(b^(t-i) * g(i), i=1..t)   # wrong
  - name: a random walk
    let:
      s: positive
      e(t): normal(0, s^2)
    assume:
      - independent(e)
    define:
      x(0): 0
      x(t): x(t-1) + e(t)
    steps:
      - x(t) = sum(e(i), i=1..t)
      - E(x(t)) = 0
      - Var(x(t)) = t * s^2
      - E(x(T)^2) = T * s^2
      - Cov(x(t), x(T)) = t * s^2
      - Cov(x(t-1), e(t)) = 0
      - Cov(x(t), e(t)) = 0   # wrong
      - Var(x(t)) = t^2 * s^2   # wrong
  - name: steps that may depend on each other
    let:
      e(t): normal(0, 1)
    define:
      x(0): 0
      x(t): x(t-1) + e(t)
    steps:
      - E(x(t)) = 0
      - Var(x(t)) = t   # wrong
      - E(x(t)) = x(t)   # wrong
  - name: an autoregression
    let:
      a: probability
      c: real
      e(t): random real
      x0: real
    assume:
      - independent(e)
      - E(e(k)) = 0 for k=1..T
      - E(e(k)^2) = 1 for k=1..T
    define:
      x(0): x0
      x(t): c + a * x(t-1) + e(t)
    steps:
      - E(x(t)) = a^t * x0 + c * (1 - a^t) / (1 - a)
      - Var(x(t)) = a^2 * Var(x(t-1)) + 1
      - Var(x(t)) = (1 - a^(2*t)) / (1 - a^2)
      - Var(x(t)) = (1 - a^t) / (1 - a)   # wrong
  - name: diffusion
    let:
      alpha(t): probability
      x0: real
      e(t): normal(0, 1)
    assume:
      - independent(e)
    define:
      x(0): x0
      x(t): sqrt(alpha(t)) * x(t-1) + sqrt(1 - alpha(t)) * e(t)
      abar(t): prod(alpha(k), k=1..t)
    steps:
      - E(x(t)) = sqrt(abar(t)) * x0
      - Var(x(t)) = 1 - abar(t)
      - Var(x(T)) = 1 - abar(T)
      - Var(x(t)) = 1 - alpha(t)   # wrong
  - name: a discounted return
    let:
      g: probability
      r(t): random real
    define:
      G(T): r(T)
      G(t=1..T-1): r(t) + g * G(t+1)
    steps:
      - G(t) = sum(g^(k-t) * r(k), k=t..T)
      - E(G(1)) = sum(g^(k-1) * E(r(k)), k=1..T)
      - G(t) = sum(g^k * r(k), k=t..T)   # wrong
  - name: a running mean
    let:
      y(t): real
    define:
      m(0): 0
      m(t): m(t-1) + (y(t) - m(t-1)) / t
    steps:
      - m(t) = sum(y(i), i=1..t) / t
  - name: growth by random factors
    let:
      u(t): random real
      m: real
    assume:
      - independent(u)
      - E(u(k)) = m for k=1..T
    define:
      w(0): 1
      w(t): u(t) * w(t-1)
    steps:
      - w(t) = prod(u(i), i=1..t)
      - E(w(t)) = m^t
      - E(w(t)^2) = m^(2*t)   # wrong
  - name: a linear system
    let:
      A: real[n, n]
      x0: real[n]
      e(t): random real[n]
    assume:
      - independent(e)
      - E(e(k)) = zeros(n) for k=1..T
    define:
      x(0): x0
      x(t): A @ x(t-1) + e(t)
    steps:
      - E(x(t)) = A @ E(x(t-1))
      - E(x(t)) = A^t @ x0
      - Var(x(t)) = A @ Var(x(t-1)) @ A.T + Var(e(t))
      - Var(x(t)) = A.T @ Var(x(t-1)) @ A + Var(e(t))   # wrong
  - name: a decay of either sign
    let:
      a: real
      q: positive
      e(t): normal(0, q)
    assume:
      - independent(e)
    define:
      x(0): 0
      x(t): a * x(t-1) + e(t)
    steps:
      - Var(x(t)) = q * sum(a^(2*k), k=0..t-1)
