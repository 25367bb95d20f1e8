let:
  n, K: size
  v: real[K]
  g, x, r, a, b: real
  lam: real
  p: real[n]
  y: binary[n]
  s: real[n]
derivations:
  - python: |
      import numpy as np
      h = np.maximum(v, 0)
      out = h.max()
      mask = (h == out)
      dv = g * mask * (v > 0)
      share = g * mask / mask.sum()
    steps:
      - grad(g*out, h) = g*mask  # must-fail
      - sum(grad(out, h)) = 1  # not-false
      - sum(share) = g  # not-false
      - sum(mask) = 1  # must-fail
  - define: {c: sign(v), m: "max(v - 1, 0)", z: 2*s, t: 2*y - 1}
    steps:
      - c/c = ones(K)
      - sum(m/m) = K  # must-fail
      - grad(sum(relu(1 - t*z)), z) = -t*ind(1 - t*z > 0)
      - grad(sum(abs(y - z)), z) = sign(z - y)
      - diff(log(relu(x)), x) = 1/x  # not-false
      - 0*sum(r^k, k=0..inf) = 0
  - assume: r > 0
    steps:
      - sum(r^k, k=0..inf) = 1/(1 - r)  # must-fail
      - sum(r^k, k=0..inf) - sum(r^k, k=0..inf) = 0  # must-fail
  - assume: x*(x - 1)*(x - 2) = 0
    steps:
      - (x^2 - 3*x + 2)*x/x = 0  # must-fail
  - assume: sin(x) = 0
    steps:
      - sin(x)/x = 0  # not-false
  - assume: p*(1 - p) = 0
    steps:
      - p*(1 - p)/(1 - p) = 0  # must-fail
  - assume: [x^2 = 2*x, a = x^2/x]
    steps:
      - x = 2  # not-false
  - assume: [a/x - b/(1 - x) = 0]
    steps:
      - a/(a + b) = x  # not-false
  - assume: [a/x - b/(1 - x) = 0, a > 0, b > 0]
    steps:
      - a/(a + b) = x
