let:
  n: size
  x, g: real[n]
  p: positive[n]
derivations:
  - python: |
      import numpy as np
      loss = np.log(x).sum()
      safe = np.where(x > 0, np.log(np.abs(x)), 0)
      entropy = -(p * np.log(p)).sum()
      unit = x / np.sqrt((x ** 2).sum())
      r = np.maximum(x, 0)
      gate = r / r
      centred = (x - x.mean()) / np.sqrt(x.var() + 1e-5)
    steps:
      - grad(loss, x) = 1/x  # must-fail
      - safe = ind(x > 0)*log(abs(x))
      - grad(entropy, p) = -log(p) - 1
      - dot(unit, unit) = 1
      - gate*r = r  # must-fail
      - sum(centred) = 0
  - python: |
      z = 2 * x
      h = z
      same = h
      copied = z.copy()
      first = x
      L = (z ** 2).sum() + (g * h).sum() + copied.sum()
    steps:
      - grad(L, h) = 2*z + g + 1
      - grad(L, same) = grad(L, z)
      - grad(L, h) = g  # wrong
      - grad(L, copied) = ones(n)
      - grad(L, first) = 2*(2*z + g + 1)
      - h = 2*x
  - python: |
      h = x
      h += 1
      y = 3 * h
    steps:
      - y = 3*x + 3
      - h = x  # wrong
