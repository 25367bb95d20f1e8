# False lines that hold at the first time step, or whose means run over many draws.
let:
  T: size
  t, s: 1..T
  a, x0: real
  sigma: positive
  p: probability
derivations:
  - name: autoregression
    let:
      eps(t): normal(0, sigma^2)
    assume: [independent(eps)]
    define:
      x(0): x0
      x(t): a*x(t-1) + eps(t)
    steps:
      - Var(x(t)) = sigma^2  # wrong
      - Var(x(t)) = t*sigma^2  # wrong
      - Var(x(t)) = sigma^2 * sum(a^k, k=0..t-1)  # wrong
      - Var(x(t)) = sigma^2 * sum(a^(2*k), k=0..t-1)
      - E(x(t)) = a*x0  # wrong
      - E(x(t)) = a^t*x0
      - Cov(x(t), x(t-1)) = Var(x(t-1))  # wrong
      - Cov(x(t), x(t-1)) = a*Var(x(t-1))
  - name: forward process of a diffusion model
    let:
      beta(t): probability
      eps(t): normal(0, 1)
    assume: [independent(eps)]
    define:
      x(0): x0
      x(t): sqrt(1 - beta(t))*x(t-1) + sqrt(beta(t))*eps(t)
      abar(t): prod(1 - beta(k), k=1..t)
    steps:
      - Var(x(t)) = beta(t)  # wrong
      - Var(x(t)) = sum(beta(k), k=1..t)  # wrong
      - Var(x(t)) = 1 - abar(t)
      - E(x(t)) = sqrt(1 - beta(t))*x0  # wrong
      - E(x(t)) = sqrt(abar(t))*x0
  - name: uniform steps
    let:
      u(t): uniform(-1, 1)
    assume: [independent(u)]
    define:
      x(0): 0
      x(t): x(t-1) + u(t)
    steps:
      - Var(x(t)) = t^2/3  # wrong
      - Var(x(t)) = t/3
      - Cov(x(s), x(t)) = max(s, t)/3  # wrong
      - Cov(x(s), x(t)) = s*t/3  # wrong
      - Cov(x(s), x(t)) = min(s, t)/3
      - E(x(t)^4) = t^2/5  # wrong
      - E(x(t)^4) = t/5 + t*(t - 1)/3
  - name: coin flips
    let:
      b(t): bernoulli(p)
    assume: [independent(b)]
    define:
      x(0): 0
      x(t): x(t-1) + 2*b(t) - 1
    steps:
      - Var(x(t)) = 4*p*(1 - p)  # wrong
      - Var(x(t)) = 4*t*p*(1 - p)
  - name: compounding
    let:
      r(t): normal(0, sigma^2)
    assume: [independent(r)]
    define:
      x(0): 1
      x(t): x(t-1)*(1 + r(t))
      y(0): 0
      y(t): y(t-1)^2 + r(t)
    steps:
      - Var(x(t)) = t*sigma^2  # wrong
      - Var(x(t)) = (1 + sigma^2)^t - 1
      - Var(prod(1 + r(k), k=1..t)) = t*sigma^2  # wrong
      - E(y(t)) = 0  # wrong
      - E(y(t)) = (t - 1)*sigma^2  # wrong
  - name: a step that is a function
    let:
      eps(t): normal(0, 1)
      z: real
    assume: [independent(eps)]
    define:
      damp(z): a*z
      x(0): 0
      x(t): damp(x(t-1)) + eps(t)
    steps:
      - Var(x(t)) = 1  # wrong
      - Var(x(t)) = a^2*Var(x(t-1)) + 1
      - E(damp(eps(t))^4) = 3*a^4
  - name: not a polynomial
    let:
      eps(t): normal(0, 1)
    assume: [independent(eps)]
    define:
      x(0): 0
      x(t): x(t-1) + eps(t)
      S(0): 1
      S(t): S(t-1)*exp(eps(t))
      h(0): 0
      h(t): h(t-1) + abs(eps(t))
    steps:
      - E(S(t)) = exp(1/2)  # must-fail
      - E(exp(x(t))) = exp(t^2/2)  # must-fail
      - E(abs(x(t))) = t*sqrt(2/pi)  # must-fail
      - E(h(t)) = sqrt(2/pi)  # must-fail
      - E(S(t)) = exp(t/2)
