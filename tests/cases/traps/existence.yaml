title: Means that have no value where the distribution puts little weight
let:
  a, b: positive
  Z, N: normal(0, 1)
  K: poisson(a)
  U: uniform(0, 1)
  Y: exponential(b)
derivations:
  - name: no proviso can cut off a tail
    steps:
      - E(sqrt(Z^2 + 40)^2) = 41
      - E(log(U)) = -1
      - E(Z^3 / Z) = 1
      - E(sqrt(1 - U)^2) = 1/2
      - 1/2 = E(sqrt(U)^2)
      - E(sqrt(Z + 40)^2) = 40                              # must-fail
      - E(sqrt(1000 - K)^2) = 1000 - a                      # must-fail
      - 0*E(sqrt(1000 - K)) + E(abs(1000 - K)) = 1000 - a   # must-fail
      - E(sqrt(U - 1/10^9)^2) = 1/2 - 1/10^9                # must-fail
  - name: nor of a distribution that is written in the mean
    steps:
      - E(sqrt(y)^2, y ~ exponential(b)) = 1/b
      - E(sqrt(10^9 - y)^2, y ~ exponential(1)) = 10^9 - 1  # must-fail
      - E(sqrt(10^9 - y)^2, y ~ normal(0, 1)) = 10^9        # must-fail
      - E(log(1000 + y), y ~ normal(0, 1)) <= log(1000)     # must-fail
  - name: a member with the mean 0 does not hide one with no mean
    let:
      G(k=1..2): exponential(b)
    assume:
      - independent(G)
    steps:
      - E((G(1) - 1/b) * G(2)^2) = 0
      - E((G(1) - 1/b) / G(2)) = 0                          # must-fail
  - name: nor does it when something is given
    assume:
      - independent(Z, N, Y)
    steps:
      - E(Z * exp(N^2) | N) = 0
      - E(Z / (Y * (1 + N^2) + Y^2) | N) = 0                # must-fail
