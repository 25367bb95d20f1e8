let:
  n, K, d: size
  X: real[n, d]
  W: real[d, K]
  Y: onehot[n, K]
  y: binary[n]
  w, gam: real[d]
  v, u: real[n]
  eps: positive
  p: probability[n]
  S: posdef[d]
  mask: binary[n]
derivations:
  - python: |
      import numpy as np
      Z = X @ W
      E = np.exp(Z - Z.max(axis=1, keepdims=True))
      P = E / E.sum(axis=1, keepdims=True)
      loss = -(Y * np.log(P)).sum() / n
      loss2 = -np.log((Y * P).sum(axis=1)).mean()
      dZ = (P - Y) / n
      s = 1 / (1 + np.exp(-X @ w))
      bce = -(y * np.log(s) + (1 - y) * np.log(1 - s)).mean()
      dw = X.T @ (s - y) / n
      lik = np.log(y * p + (1 - y) * (1 - p)).sum()
      xhat = (v - v.mean()) / v.std()
      cos = v @ u / (np.linalg.norm(v) * np.linalg.norm(u))
      logn = np.log(np.linalg.norm(v))
      q = np.log(np.linalg.det(S)) + np.sqrt(w @ S @ w)
      clipped = v / max(np.linalg.norm(v), 1.0)
      rms = v / (np.sqrt(v ** 2) + eps)
      soft = np.log1p(np.exp(-np.abs(v))) + np.maximum(v, 0)
      l1 = v / np.abs(v).sum()
      unbiased = ((v - v.mean()) ** 2).sum() / (n - 1)
      masked = (mask * v).sum() / mask.sum()
      safe = (mask * v).sum() / (mask.sum() + eps)
      mm = (v - v.min()) / (v.max() - v.min())
      ent = (y * np.log(y)).sum()
      roots = np.sqrt(v)
    steps:
      - grad(loss, Z) = dZ
      - grad(loss2, Z) = dZ
      - grad(bce, w) = dw
      - grad(lik, p) = (2*y - 1)/(y*p + (1 - y)*(1 - p))
      - sum(xhat) = 0  # must-fail
      - cos*norm(v)*norm(u) = dot(v, u)
      - grad(logn, v) = v/dot(v, v)
      - grad(q, w) = S @ w/sqrt(w.T @ S @ w)
      - clipped*max(norm(v), 1) = v
      - rms*(abs(v) + eps) = v
      - soft = log(1 + exp(v))
      - l1*sum(abs(v)) = v
      - grad(unbiased, v) = 2*(v - mean(v))/(n - 1)  # must-fail
      - grad(masked, v) = mask/sum(mask)  # must-fail
      - grad(safe, v) = mask/(sum(mask) + eps)
      - mm*(max(v) - min(v)) = v - min(v)  # must-fail
      - ent = 0  # must-fail
      - roots^2 = v  # must-fail
      - v = roots^2  # must-fail
