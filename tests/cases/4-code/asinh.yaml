let:
  n: size
  x: real
  s: positive
  v: real[n]
derivations:
  - steps:
      - diff(asinh(x), x) = 1/sqrt(1 + x^2)
      - diff(asinh(x), x) = -1/sqrt(1 + x^2)  # wrong
      - diff(asinh(x), x) = 1/sqrt(1 + 2*x^2)  # wrong
      - diff(diff(asinh(x), x), x) = -x/(1 + x^2)^(3/2)
      - asinh(-x) = -asinh(x)
      - asinh(s) > 0
      - integrate(1/sqrt(1 + u^2), u=0..s) = asinh(s)
      - asinh(x) = log(x + sqrt(1 + x^2))  # tested
  - python: |
      import numpy as np
      loss = np.arcsinh(2 * v).sum()
      right = 2 / np.sqrt(1 + 4 * v ** 2)
    steps:
      - grad(loss, v) = right
      - grad(loss, v) = -right  # wrong
