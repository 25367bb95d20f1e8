title: Backpropagation through time, with a step that has two names
let:
  T: size
  m: size
  t: 1..T
  W: real[m, m]
  b: real[m]
  start: real[m]
  F(t=1..T): real[m] -> real
define:
  a(t): b + W @ h(t-1)
  h(t): tanh(a(t))
  h(0): start
  L: sum(F(t)(h(t)), t=1..T)
  s(t): tanh(b + W @ s(t-1))
  s(0): start
  C(t): F(t)(s(t))
derivations:
  - steps:
      - diff(L, W) = sum(diag(1 - h(t)^2) @ diff(L, h(t)) @ h(t-1).T, t)
  - steps:
      - diff(L, W) = sum(diff(L, h(t)) @ h(t-1).T, t)  # wrong
  - steps:
      - diff(C(t), b) = sum(partial(s(k), b).T @ diff(s(t), s(k)).T @ diff(C(t), s(t)), k=1..t)
  - steps:
      - diff(C(t), b) = sum(partial(s(k), b).T @ diff(s(t), s(k)).T @ diff(C(t), s(t)), k=1..t-1)  # wrong
