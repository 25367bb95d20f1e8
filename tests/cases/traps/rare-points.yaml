title: Steps that fail only far out, or where several conditions meet
let:
  L, n, m: size
  l: 1..L
  x, y, z: real
derivations:
  - name: conditions that must hold together
    steps:
      - relu(x - 3) * relu(3 - x) = 0
      - relu(x - 3) * relu(3.001 - x) = 0                   # must-fail
      - ind(x = 1) * ind(y = 2) * ind(z = 3) = 0            # must-fail
      - ind(n > 2*m + 10) * ind(m > 10) = 0                 # must-fail
  - name: a recursion with no sixth member
    define:
      g(0): 1000000000
      g(l): log(g(l-1))
    steps:
      - 0 = 0*g(l)                                          # must-fail
