title: Trivial derivatives and moments, hidden in definitions, families and assumptions
let:
  n, m, T: size
  t: 1..T
  x: real[n]
  W: real[m, n]
  L, u, v, w, c, mu: real
  s: positive
  X: random real
  h(t): real[n]
  F: real[n] -> real
define:
  z: W @ x
  g: grad(L, z)
  J: L + sum(W * W)
  a: u^2
  b: sin(a)
  f: a * v
derivations:
  - name: these hold only as 0 = 0
    steps:
      - grad(L, x) = W.T @ grad(L, z)  # ill-formed
      - grad(L, x) = -7 * W.T @ g  # ill-formed
      - -7 * grad(J, z) @ x.T + 2 * W = grad(J, W)  # ill-formed
      - diff(u*v, w) = u * diff(v, w)  # ill-formed
      - diff(u^2, w) = diff(u, w)  # ill-formed
      - diff(w^2, w) = 2*w - 7*diff(u, w)  # ill-formed
      - diff(u^2 + w, w) = -7 * diff(u^2, w) + 1  # ill-formed
      - diff(diff(u*v, w), w) = 2 * diff(u, w) * diff(v, w)  # ill-formed
      - diff(diff(u, v), w) = -diff(diff(u, w), v)  # ill-formed
      - partial(b, u) = -7 * partial(b, v)  # ill-formed
      - grad(F(h(t+1)), h(t)) = -7 * jacobian(h(t+1), h(t)).T @ grad(F(h(t+1)), h(t+1))  # ill-formed
      - E(u*v) = E(u) * E(v)  # ill-formed
      - Var(c*u) = c * Var(u)  # ill-formed
      - Var(u) = u * Var(u)  # ill-formed
      - Var(X + u) = Var(X) - Var(u)  # ill-formed
      - Cov(u, v) = E(u*v) - E(u)*E(v) + Var(u)  # ill-formed
      - Var(u) - 7*Var(c) = Var(u + c)  # ill-formed
      - E(log(s)) >= log(E(s))  # ill-formed
      - grad(L, x) + 7 * W.T @ grad(L, z) = 0  # ill-formed
      - E(u*v) - E(u)*E(v) = 0  # ill-formed
      - assume: E(u) = 0
      - E(u^2) = 0  # ill-formed
  - name: these drop a trivial term, or hold whatever depends on what
    steps:
      - 0 = diff(u, v)
      - Var(u) = 0
      - Var(c) + 2*Cov(X, c) = 0
      - u*diff(v, w) + v*diff(u, w) = 0
      - diff(u + v, w) - diff(u, w) - diff(v, w) = 0
      - diff(u*v, w) = u * diff(v, w) + v * diff(u, w)
      - diff(diff(u*v, w), w) = diff(diff(u, w), w)*v + 2*diff(u, w)*diff(v, w) + u*diff(diff(v, w), w)
      - diff((c - w)^2, w) = 2 * (c - w) * (diff(c, w) - 1) = 2 * (w - c)
      - diff(u, w) + diff(v, w) = diff(v, w)
      - diff(f, u) = diff(f, a) * diff(a, u) + diff(f, v) * diff(v, u) = diff(f, a) * 2 * u
      - grad(L + sum(x*x), x) = grad(L, x) + 2*x = 2*x
      - diff(-n/2 * log(2*pi*s^2) - sum((x - mu)^2) / (2*s^2), mu)
      - = -diff(n/2 * log(2*pi*s^2), mu) - diff(sum((x - mu)^2), mu) / (2*s^2)
      - = sum(x - mu) / s^2
      - E((X - mu)^2) = E(X^2) - 2*mu*E(X) + E(mu^2) = E(X^2) - 2*mu*E(X) + mu^2
      - E(c*X + u) = E(c*X) + E(u) = c*E(X) + u
      - Var(u) = E(u^2) - E(u)^2
      - Var(X) + Var(c) + 2*Cov(X, c) = Var(X)
      - E((c - E(X))^2) = (c - E(X))^2
