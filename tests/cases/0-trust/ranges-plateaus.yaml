let:
  n, h: size
  x: real
  v, l, u: real[n]
  keep: binary[n]
  s: binary
  W: real[h, n]
  U: real[h, h]
  k: 1..n
define:
  a: relu(v)
  c: min(max(v, -1), 1)
  z1: W @ v
  z2: U @ relu(z1)
  masked: sum(keep*l)/sum(keep)
steps:
  - relu(x)/relu(x) = 1  # must-fail
  - (x + abs(x))/(x + abs(x)) = 1  # must-fail
  - s/s = 1  # must-fail
  - sum(a/sum(a)) = 1  # must-fail
  - x/abs(x) = sign(x)
  - sum(abs(v)/sum(abs(v))) = 1
  - sum(exp(v - max(v))/sum(exp(v - max(v)))) = 1
  - (1 + relu(x))/(1 + relu(x)) = 1
  - max(v)/max(v) = 1
  - sum((v - min(v))/(max(v) - min(v))) = (sum(v) - n*min(v))/(max(v) - min(v))
  - grad(masked, l) = keep/sum(keep)
  - grad(sum(abs(a)), a) = sign(a)  # must-fail
  - grad(sum(relu(a)), a) = ind(a > 0)  # must-fail
  - grad(max(c), c) = ind(c = max(c))  # must-fail
  - grad(sum(abs(a)), v) = ind(v > 0)
  - grad(sum(abs(a - u)), a) = sign(a - u)
  - grad(sum(relu(z2)), z1) = (U.T @ ind(z2 > 0))*ind(z1 > 0)
  - grad(sum(relu(z2)), z2) = ind(z2 > 0)  # must-fail
  - grad(sum(relu(z2)), U) = ind(z2 > 0) @ relu(z1).T
  - grad(logsumexp(z2 - max(z2)) + max(z2), z2) = softmax(z2)
