# More recursions of random variables: of second order, of vectors, and with moments that are only assumed.
let:
  T, n: size
  t: 1..T
  a, b, mu, w0: real
  eta, sigma: positive
  beta, p: probability
derivations:
  - name: moving average
    let:
      g(t): normal(mu, sigma^2)
    assume: [independent(g)]
    define:
      m(0): 0
      m(t): beta*m(t-1) + (1 - beta)*g(t)
      avg(0): 0
      avg(t): avg(t-1) + (g(t) - avg(t-1))/t
    steps:
      - E(m(t)) = (1 - beta)*mu  # wrong
      - E(m(t)) = (1 - beta^t)*mu
      - Var(m(t)/(1 - beta^t)) = sigma^2  # wrong
      - Var(avg(t)) = sigma^2/t^2  # wrong
      - Var(avg(t)) = sigma^2/t
  - name: momentum
    let:
      xi(t): normal(0, 1)
    assume: [independent(xi)]
    define:
      v(0): 0
      w(0): w0
      v(t): beta*v(t-1) + w(t-1) + xi(t)
      w(t): w(t-1) - eta*v(t)
    steps:
      - Var(w(t)) = t*eta^2  # wrong
      - E(w(t)) = (1 - eta)^t*w0  # wrong
      - Cov(w(t), xi(t)) = -eta  # tested
  - name: second order
    let:
      eps(t): normal(0, 1)
      q: 2..T
    assume: [independent(eps)]
    define:
      x(0): 0
      x(1): eps(1)
      x(q): a*x(q-1) + b*x(q-2) + eps(q)
    steps:
      - Var(x(q)) = a^2*Var(x(q-1)) + b^2*Var(x(q-2)) + 1  # wrong
      - Var(x(q)) = a^2*Var(x(q-1)) + b^2*Var(x(q-2)) + 2*a*b*Cov(x(q-1), x(q-2)) + 1  # tested
  - name: a state vector
    let:
      A: real[n, n]
      u: real[n]
      eps(t): normal(0, 1)
    assume: [independent(eps)]
    define:
      x(0): 0*u
      x(t): A @ x(t-1) + eps(t)*u
    steps:
      - Var(x(t)) = u @ u.T  # wrong
      - Var(x(t)) = A.T @ Var(x(t-1)) @ A + u @ u.T  # wrong
      - Var(x(t)) = A @ Var(x(t-1)) @ A.T + u @ u.T
  - name: assumed moments
    let:
      e(t): random real
    assume: [independent(e), "E(e(k)) = 0 for k=1..T", "Var(e(k)) = 1 for k=1..T"]
    define:
      x(0): 0
      x(t): x(t-1) + e(t)
    steps:
      - Var(x(t)) = 1  # wrong
      - Var(x(t)) = t^2  # wrong
      - Var(x(t)) = t
  - name: independence is not assumed
    let:
      eps(t): normal(0, 1)
    define:
      x(0): 0
      x(t): x(t-1) + eps(t)
    steps:
      - Var(x(t)) = t  # wrong
      - E(x(t)) = 0
  - name: noise that is switched on and off
    let:
      eps(t): normal(0, 1)
      keep(t): bernoulli(p)
    assume: [independent(eps), independent(keep), "independent(eps, keep)"]
    define:
      x(0): 0
      x(t): x(t-1) + keep(t)*eps(t)
    steps:
      - Var(x(t)) = p  # wrong
      - Var(x(t)) = t*p^2  # wrong
      - Var(x(t)) = t*p
