title: A denominator is exempt only where it is rarely zero
let:
  n, m: size
  i, j: 1..n
  x, y, z: real
  a: real[n]
  c, d: positive[n]
  A: real[n, n]
derivations:
  - name: whole numbers are never exempt
    steps:
      - 1 = (x - n)/(x - n)
      - 1 = (a[i] - a[j])/(a[i] - a[j])                     # wrong
      - x = x*(n - 17)/(n - 17)                             # wrong
      - 1 = det(A - A.T)/det(A - A.T)                       # wrong
      - 1 = (max(x, y) - x)/(max(x, y) - x)                 # wrong
  - name: an equation about one entry
    assume:
      - c[i] = d[i]
    steps:
      - 1 = (c[j] - d[j])/(c[j] - d[j])                     # wrong
  - name: an equation about the later entries
    assume:
      - c[k] = d[k] for k=7..n
    steps:
      - 1 = (c[j] - d[j])/(c[j] - d[j])                     # must-fail
  - name: two entries that may be one
    assume:
      - a[i] = x
      - a[j] = y
    steps:
      - 1 = (x - y)/(x - y)                                 # wrong
  - name: inequalities that leave one point
    assume:
      - x^2 <= 1
      - x >= 1
    steps:
      - 1 = (x - 1)/(x - 1)                                 # must-fail
  - name: a square that is at most 0
    assume:
      - z = (x - y)^2
      - z <= 0
    steps:
      - 1 = (x - y)/(x - y)                                 # must-fail
  - name: normal equations with a solution other than 0
    let:
      X: real[m, n]
    assume:
      - m >= n
      - X.T @ X @ a = 0
      - a[1] > 0
    steps:
      - 1 = det(X.T @ X)/det(X.T @ X)                       # must-fail
  - name: many rows, but perhaps more columns
    let:
      X: real[m, n]
    assume:
      - m >= 20
    steps:
      - a = inv(X.T @ X) @ X.T @ X @ a                      # must-fail
  - name: a kink leaves the normal equations only their singular solutions
    let:
      rows, columns: size
      D: real[rows, columns]
      target: real[rows]
      w: real[columns]
    assume:
      - rows >= columns
      - grad(norm(D @ w - target), w) = 0
    steps:
      - w = inv(D.T @ D) @ D.T @ target                     # wrong
