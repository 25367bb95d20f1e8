title: Assumptions that cannot hold, and lines with no value
let:
  n: size
  x: real
  p, q: positive
  s: simplex[n]
derivations:
  - name: a product of positive numbers
    assume:
      - p*q = 0
    steps:
      - x = x                                               # must-fail
  - name: a corner of the simplex
    assume:
      - s[1] = 1
      - n >= 2
    steps:
      - x = x                                               # must-fail
  - name: a normal variable takes both signs
    let:
      X: normal(0, 1)
    assume:
      - X > 0
    steps:
      - E(X) = 0                                            # must-fail
  - name: no value
    steps:
      - sqrt(n - 1 - x^2) = sqrt(n - 1 - x^2) * x/x         # must-fail
      - 0 = limit(1/(1 + x*sin(x)^2), x=inf)                # must-fail
