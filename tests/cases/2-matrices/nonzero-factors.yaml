let:
  n: size
  i: 1..n
  a, b: real[n]
assume:
  - det(diag(a)) != 0
  - sum(a * b) = 1
steps:
  - b[i] = a[i] * b[i] / a[i]
  - a[i] = a[i] * b[i] / b[i]  # must-fail
  - abs(a[i]) = a[i]  # wrong
