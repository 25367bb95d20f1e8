title: Expectations across jumps, of many members, and of arbitrary joint laws
let:
  n: size
  x: real
  r: probability
  X, Y: normal(0, 1)
derivations:
  - name: a derivative does not pass a jump
    steps:
      - diff(E((X - x)^2), x) = 2*x
      - diff(E(ind(X < x)), x) = 0                          # must-fail
      - diff(diff(E(abs(X - x)), x), x) = 0                 # must-fail
  - name: normal margins need not be jointly normal
    steps:
      - E(X*Y) = 0                                          # wrong
      - E(X^2*Y) = 0                                        # must-fail
      - E(X^3*Y) = 3*E(X*Y)                                 # must-fail
  - name: a mean need not exist
    steps:
      - 0 = 0*E(exp(X^2))                                   # must-fail
  - name: the members of a family are not one variable
    let:
      B(k=1..n): bernoulli(r)
      G(k=1..n): normal(0, 1)
    assume:
      - independent(B)
      - independent(G)
    steps:
      - E(prod(B(k), k=1..n)) = r                           # wrong
      - E(exp(sum(G(k), k=1..n))) = exp(n^2/2)              # must-fail
  - name: a difference below the accuracy of quadrature
    steps:
      - E(min(X, 20)) = 0                                   # must-fail
      - E(sigmoid(X + 100)) = 1                             # must-fail
      - integrate(erf(x + 12), x=0..1) = 1                  # must-fail
