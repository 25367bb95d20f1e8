title: Limits, integrals and series at special values of their parameters
let:
  n: size
  Z: integer
  x, y: real
  p, q: positive
  u: nonnegative
derivations:
  - name: a leading coefficient may vanish
    steps:
      - limit(1/(p*x + 1), x=inf) = 0
      - limit(1/((p - q)*x + 1), x=inf) = 0                 # must-fail
      - limit(1/((n - 13)*x + 1), x=inf) = 0                # must-fail
      - limit(log(u*x + 1)/log(x), x=inf) = 1               # must-fail
  - name: a later line may diverge
    steps:
      - 1/(Z + 1) = integrate(w^Z, w=0..1)                  # must-fail
      - 1/(1 - p/100) = sum((p/100)^k, k=0..inf)            # must-fail
      - 0 = limit(x, x=inf) - limit(x^2, x=inf)             # must-fail
  - name: the mass moves to one end
    steps:
      - limit(integrate(x*exp(-x*w), w=0..inf), x=inf) = 0  # must-fail
  - name: a derivative looks beyond the assumed point
    assume:
      - x = 0
    steps:
      - diff(integrate(x^3*exp(-x^2*w), w=0..inf), x) = 0   # must-fail
      - diff(sum(x^3/(1 + x^2)^k, k=0..inf), x) = 0         # must-fail
      - diff(diff(sqrt(x^4), x), x) = 0                     # must-fail
  - name: two jumps that meet
    assume:
      - x = y
      - x > 0
      - x < 1
    steps:
      - diff(integrate(ind(w < x) - ind(w < y), w=0..1), x) = 0  # must-fail
  - name: an end at a hole
    assume:
      - x = n
    steps:
      - diff(integrate(w*ind(w != n), w=0..x), x) = 0       # must-fail
