let:
  x, y: real
steps:
  - (x + y)^2 = x^2 + 2*x*y   # not-false
  - + y^2                     # not-false
  - x + x = 2*x               # must-fail
  - + y = y                   # must-fail
  - x - y = -y + x
  - -(x - y)
  - = y - x
  - log(2) ~= 0.693
  - exp(-7) ≈ 9.1e-4
  - exp(-7) ≈ 9.1e-3          # wrong
  - max(0, min(x, 1)) = 0 if x < 0 else x if x < 1 else 1
  - $(x + y)^2 = x^2 + 2xy$   # not-false
  - $+ y^2$                   # not-false
  - $2x = x + x$              # must-fail
  - \cdot y                   # must-fail
