title: False steps that hold wherever plain sampling goes
let:
  n: size
  x: real
  a: positive
  A, B: real[n, n]
  v: random real[n]
  G: normal(0, 1)
  f: function
derivations:
  - name: a product of matrices is 0
    assume: A @ B = 0
    steps:
      - (B @ A)^2 = 0
      - B @ A = 0                                                 # wrong
      - (A + B)^2 = A^2 + B^2                                     # wrong
  - name: a right identity
    assume: A @ B = A
    steps:
      - B @ A = A                                                 # wrong
  - name: a kink or a pole further out
    steps:
      - integrate(sqrt(1 - cos(t)^2), t=0..a) = 1 - cos(a)        # must-fail
      - sum(sin(k*a)/k, k=1..inf) = (pi - a)/2                    # must-fail
      - 1/2 - 1/(2 + x) = integrate(1/(t + 2)^2, t=0..x)          # must-fail
  - name: a limit that jumps at irrational values
    steps:
      - limit(sin(x)^k, k=inf) = 0                                # must-fail
      - limit(exp(-k*(x^2 - 2)^2), k=inf) = 0                     # must-fail
      - limit(f(1/h)*exp(-1/h^2), h=0) = 0                        # must-fail
  - name: a denominator that is 0 at one size
    steps:
      - 1 = (n^2 - 2*n - 483)/(n^2 - 2*n - 483)                   # must-fail
      - 1 = (2^n - 1024)/(2^n - 1024)                             # must-fail
  - name: a large constant, written with small ones
    steps:
      - E(sqrt((G + 3*3)^2)) = 9                                  # must-fail
      - E(sigmoid(G + exp(exp(2)))) = 1                           # must-fail
  - name: a branch far out in a tail
    steps:
      - P(G < exp(3)) = 1                                         # must-fail
      - P(sqrt(abs(G)) < 3) = 1                                   # must-fail
      - P(G < exp(exp(a) + 1)) = 1                                # must-fail
      - sum(2^(-k)*ind(k > exp(3)*exp(n)), k=0..inf) = 0          # wrong
      - sum(1/factorial(k) + ind(k = 3^(n + 3)), k=0..inf) = exp(1)  # wrong
  - name: pairwise independence beside a fourth outcome
    let:
      y, z, u, w: outcome
    assume: ["independent(y, z)", "independent(y, u)"]
    steps:
      - P(y, z, u) = P(y)*P(z, u)                                 # must-fail
  - name: a covariance of full rank needs many outcomes
    steps:
      - det(Var(v))*ind(n > 6) = 0                                # must-fail
