title: Empty ranges, parts of matrices, and assumptions about some entries
let:
  n, m: size
  i, j: 1..n
  x: real
  a: real[n]
  c: positive[n]
  A: real[n, n]
  Q: orthogonal[n]
derivations:
  - name: a range may be empty
    steps:
      - sum(1/n, k=1..n) = 1
      - sum(1/(n - 1), k=2..n) = 1                          # wrong
      - sum(c[k], k=2..n) > 0                               # wrong
      - sum(a[k+1] - a[k], k=i..j-1) = a[j] - a[i]          # wrong
      - det([2*A[k, l] for k=3..n, l=3..n]) = 2^(n - 2) * det([A[k, l] for k=3..n, l=3..n])  # wrong
  - name: a branch that is not taken
    steps:
      - sum((1/a[k] if a[k] != 0 else 0) * a[k], k) = n     # wrong
      - sum(sqrt(a[k])^2 if a[k] > 0 else 0, k) = sum(a)    # wrong
  - name: an assumption over an empty range says nothing
    assume:
      - x = 0 for k=2..n
    steps:
      - x = 0                                               # wrong
  - name: what holds in one case stays in it
    assume:
      - m <= n
    define:
      F: x/(n - m) if m != n else 0
    steps:
      - F + det([Q[k, l] for k=1..m, l=1..m])^2 = F + 1     # wrong
