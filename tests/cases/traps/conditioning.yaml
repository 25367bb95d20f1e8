title: Near misses about joint normality and conditional means
let:
  n, N: size
  t: 1..N
  a: real
derivations:
  - name: pairs that are independent, and conditions that tell less than they seem to
    let:
      X, Y, Z: normal(0, 1)
      e(t): normal(0, 1)
      x: normal(zeros(n), I)
      K: categorical(ones(n) / n)
      R, Q: random real
    define:
      S(0): R
      S(t): S(t-1) + e(t)
      W: R + Q
      V: a * R
    assume:
      - independent(X, Y)
      - independent(Y, Z)
      - independent(X, Z)
    steps:
      - X + Y + Z ~ normal(0, 3)   # must-fail
      - E(X * Y * Z) = 0   # must-fail
      - E(X | Y, Z) = 0   # must-fail
      - E(x[K] | x) = x[K]   # must-fail
      - E(R | V) = R   # must-fail
      - E(S(t) | S(t-1)) = S(t-1)   # must-fail
      - E(R | W) = W - E(Q)   # must-fail
      - E(W * R | W) = W * E(R | W)
      - E(E(W * R | W)) = E(W * R)
      - E(R^2 | Q) + E(R^2 | X) >= E(R | Q)^2 + E(R | X)^2
      - E(R^2 | Q) - E(R | X)^2 + E(R^2 | X) - E(R^2 | X) >= 0  # must-fail
      - X - X ~ normal(0, 0)
      - sum(e(t), t) ~ normal(0, N)   # must-fail
      - substitute(E(R | a * R), a=0) = E(R)
      - substitute(E(a * R | Q), a=Q) = Q * E(R | Q)
      - assume: independent(e)
      - E(S(t) | S(t-1)) = S(t-1)   # must-fail
      - assume: independent(R, e)
      - E(S(t) | S(t-1)) = S(t-1)
      - E(S(t) | R) = R
