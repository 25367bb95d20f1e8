let:
  n, t, N: size
  x, y: real[n]
  X: real[N, n]
  beta: probability
  g: real
  s: positive
derivations:
  - steps:
      - inv(x @ x.T) @ (x @ x.T) = I  # must-fail
      - inv(x @ x.T + y @ y.T) @ (x @ x.T + y @ y.T) = I  # must-fail
      - inv(I + x @ x.T) @ (I + x @ x.T) = I
      - tr(X @ inv(X.T @ X) @ X.T) = n
  - python: |
      import numpy as np
      a = (1 - beta**t) * g / (1 - beta**t)
      b = (1 - 0.9**t) * g / (1 - 0.9**t)
      c = g / (1 - np.exp(-s))
      d = g / (1 - beta**(t - 1))
      e = g / (1 - np.exp(1 - t))
    steps:
      - a = g
      - b = g
      - c*(1 - exp(-s)) = g
      - d*(1 - beta^(t - 1)) = g  # must-fail
      - e*(1 - exp(1 - t)) = g  # must-fail
  - steps:
      - 0.9^t < 1
      - 1.1^t < 1  # wrong
