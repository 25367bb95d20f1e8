let:
  m, d, n: size
  x, y, a, b, lam: real
  A, B: real[n, n]
  v, p: real[n]
  X: real[m, d]
  t: real[m]
  w: real[d]
derivations:
  - assume: x < 1
    steps:
      - exp(log(x)) = x  # must-fail
      - exp(log(1 - x)) = 1 - x
  - assume: x*y = 0
    steps:
      - x*y/x = 0  # must-fail
  - assume: [x*y = 0, x != 0]
    steps:
      - x*y/x = 0
  - assume: x^2 = 4
    steps:
      - sqrt(x)^2 = 2  # must-fail
      - x^2/x = 4/x
  - assume: x*y = 1
    steps:
      - 1/x = y
  - assume: a*x = b
    steps:
      - b/a = x
  - assume: a*x = a*b
    steps:
      - a*x/a = b  # must-fail
  - assume: x = 0 or x = 2
    steps:
      - x^2/x = 2  # must-fail
  - assume: A @ v = lam*v
    steps:
      - dot(v, A @ v)/dot(v, v) = lam  # must-fail
  - assume: [A @ v = lam*v, "dot(v, v) = 1"]
    steps:
      - dot(v, A @ v)/dot(v, v) = lam
  - assume: [A @ v = lam*v, v != 0]
    steps:
      - dot(v, A @ v)/dot(v, v) = lam
  - assume: A @ A = A
    steps:
      - inv(A) @ A @ A = I  # must-fail
  - assume: A @ B = I
    steps:
      - inv(A) = B  # not-false
  - assume: A.T @ A = I
    steps:
      - inv(A) = A.T
  - assume: x^2 + y^2 = 1
    steps:
      - (1 - x^2)/y = y  # not-false
  - assume: sum(p) = 1
    steps:
      - sum(p*log(2*p)) = log(2) + sum(p*log(p))
  - assume: X.T @ X @ w = X.T @ t
    steps:
      - inv(X.T @ X) @ X.T @ t = w
  - assume: [X.T @ X @ w = X.T @ t, m >= d]
    steps:
      - w = inv(X.T @ X) @ X.T @ t
      - inv(X.T @ X) @ X.T @ t = w
