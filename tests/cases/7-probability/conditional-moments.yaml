title: Conditional moments of random variables
derivations:
  - name: arbitrary variables
    let:
      X, Y, Z: random real
      a, b: real
      g: function
    steps:
      - E(E(X | Y)) = E(X)
      - E(X * Y | Y) = Y * E(X | Y)
      - E(a * X + b * Z + g(Y) | Y) = a * E(X | Y) + b * E(Z | Y) + g(Y)
      - Var(X | Y) = E(X^2 | Y) - E(X | Y)^2
      - Var(X) = E(Var(X | Y)) + Var(E(X | Y))
      - Cov(X, Z) = E(Cov(X, Z | Y)) + Cov(E(X | Y), E(Z | Y))
      - E(E(X | Y, Z) | Y) = E(X | Y)
      - E(E(X | Y) | Z, Y) = E(X | Y)
      - E(X | Y, Z) = E(X | Z, Y)
      - E((X - E(X | Y)) * g(Y)) = 0
      - E((X - g(Y))^2) = E(Var(X | Y)) + E((E(X | Y) - g(Y))^2)
      - Cov(X, Y) = Cov(E(X | Y), Y)
      - Var(X + g(Y) | Y) = Var(X | Y)
      - E(X | X + 2 * Y) + 2 * E(Y | X + 2 * Y) = X + 2 * Y
      - diff(E(a^2 * X | Y), a) = 2 * a * E(X | Y)
      - Var(X | Y) >= 0
      - E((X - g(Y))^2) >= E((X - E(X | Y))^2)
      - Var(E(X | Y)) <= Var(X)
      - E(exp(X) | Y) >= exp(E(X | Y))
      - E(X * Z | Y)^2 <= E(X^2 | Y) * E(Z^2 | Y)
      - Var(X | Y) <= Var(X)   # wrong
      - E(X | Y)^2 <= E(X^2 | Z)   # wrong
      - E(P(X > 0 | Y)) = P(X > 0)
      - Var(X) = E(Var(X | Y))   # wrong
      - E(E(X | Y)) = E(Y)   # wrong
      - E(X | Y) = E(X)   # wrong
      - E(X | Y) = X   # wrong
      - E(X * Z | Y) = E(X | Y) * E(Z | Y)   # wrong
      - E(E(X | Y) | Z) = E(X | Z)   # wrong
      - E(X * Y | Y) = X * Y   # wrong
      - E(X | a * X) = X   # wrong
      - E(Y | Y^2) = Y   # wrong
      - E(X | a) = E(X)   # ill-formed
      - assume: P(Y > 0) > 0 and P(Y <= 0) > 0
      - E(X | Y > 0) * P(Y > 0) + E(X | Y <= 0) * P(Y <= 0) = E(X)
  - name: independent variables
    let:
      X, Y: random real
    steps:
      - assume: independent(X, Y)
      - E(X | Y) = E(X)
      - Var(X * Y | Y) = Y^2 * Var(X)
  - name: regression
    let:
      X, eps: random real
      f, h: function
      s: positive
    define:
      Y: f(X) + eps
    assume:
      - E(eps | X) = 0
    steps:
      - E(Y | X) = f(X)
      - E(eps * h(X)) = 0
      - E((Y - h(X))^2) = E(eps^2) + E((f(X) - h(X))^2)
      - E(eps^2 * X) = E(eps^2) * E(X)   # wrong
  - name: vectors
    let:
      n, m: size
      x: random real[n]
      y: random real[m]
      A: real[n, m]
    steps:
      - E(x + A @ y | y) = E(x | y) + A @ y
      - Var(x) = E(Var(x | y)) + Var(E(x | y))
      - E(x.T @ A @ y | y) = E(x | y).T @ A @ y
      - E(y | y[1]) = y   # wrong
  - name: a linear Gaussian model
    let:
      n, m: size
      mu: real[n]
      W: real[m, n]
      s, v, w: positive
      c: real
      z: normal(mu, I)
      e: normal(zeros(m), s^2 * I)
      X: normal(c, v)
      N: normal(0, w)
      U: uniform(0, 1)
      B: bernoulli(1/3)
    define:
      x: W @ z + e
      Y: X + N
    assume:
      - independent(z, e, X, N, U, B)
    steps:
      - E(x | z) = W @ z
      - Var(x | z) = s^2 * I
      - Var(Y) = E(Var(Y | X)) + Var(E(Y | X))
      - E(U * Y | U) = U * c
      - Var(B * X | B) = B^2 * v
      - E(X | Y) = c + v / (v + w) * (Y - c)
      - Var(X | Y) = v * w / (v + w)
      - E(X | Y) = Y   # wrong
      - Var(x | z) = W @ W.T + s^2 * I   # wrong
      - Var(X | Y) = v   # wrong
