# the variance of a random walk is t
let:
  T: size
  t: 1..T
  eps(t): normal(0, 1)
assume: [independent(eps)]
define:
  x(0): 0
  x(t): x(t-1) + eps(t)
steps:
  - Var(x(t)) = 1  # wrong
  - Var(x(t)) = t^2  # wrong
  - Var(x(t)) = t  # tested
