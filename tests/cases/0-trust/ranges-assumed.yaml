# An assumption that bounds one variable writes its range, and each line must have a value throughout it.
derivations:
  - let:
      n: size
      x: real[n]
      i: 1..n
    define:
      L: sum((x[k+1]-x[k])^2, k=1..n-1)
    assume:
      - i >= 2
    steps:
      - diff(L, x[i]) = 2*(x[i]-x[i-1]) - 2*(x[i+1]-x[i])  # must-fail
      - x[i] - x[i-1] = -(x[i-1] - x[i])
  - let:
      L, d: size
      l: 1..L
      x: real[d]
      W(l): real[d, d]
      F: real[d] -> real
    define:
      a(0): x
      z(l): W(l) @ a(l-1)
      a(l): tanh(z(l))
      g(l): grad(F(a(L)), z(l))
    assume:
      - 1 <= l <= L
    steps:
      - g(l) = (1 - a(l)^2) * (W(l+1).T @ g(l+1))  # must-fail
  - let:
      x: real
    assume:
      - x != 0
    steps:
      - 2*log(x) = log(x^2)  # must-fail
      - 2*log(abs(x)) = log(x^2)
