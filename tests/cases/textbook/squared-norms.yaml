title: Squared norms
about: A squared norm is never negative, and has a value only where its entries have one.
let:
  n: size
  u, v: real[n]
steps:
  - sqrt(norm(u - v)^4) = norm(u - v)^2
  - abs(norm(u - v)^2) = norm(u - v)^2
  - max(norm(u - v)^2, 0) = norm(u - v)^2
  - grad(log(1 + norm(u - v)^2), u) = 2*(u - v)/(1 + norm(u - v)^2)
  - sum(u^3) = sqrt(sum(u^3))^2  # wrong
  - 0 = 0*norm(log(u))^2  # wrong
