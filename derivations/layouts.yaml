title: Numerator and denominator layout
about: >
  The same partial derivatives can be arranged in two ways. In numerator layout the rows follow what is
  differentiated; in denominator layout they follow the variable. Each is the other's transpose, so the
  chain rule runs in opposite orders. Choose one and keep to it.

let:
  M, N: size
  s: real
  x: real[M]
  u: real[N]
  W: real[N, M]
  f: real[M] -> real
  F: real[N] -> real
  g: real -> real[N]

define:
  z: W @ x
  L: F(z)

derivations:
  - name: numerator layout
    layout: numerator
    steps:
      - step: diff(f(x), x) = [diff(f(x), x[k]) for k=1..M].T
        why: a scalar by a vector is a row, 1×M
      - step: diff(g(s), s) = [diff(g(s)[k], s) for k=1..N]
        why: a vector by a scalar is a column, N×1
      - step: diff(z, x) = W
        why: a vector by a vector has a row for each output, N×M
      - step: diff(u.T @ W @ x, W) = x @ u.T
        why: a scalar by a matrix has the transposed shape, M×N
      - step: diff(L, x) = diff(L, z) @ diff(z, x)
        why: the chain rule starts at the loss, (1×N)(N×M)

  - name: denominator layout
    layout: denominator
    steps:
      - step: diff(f(x), x) = [diff(f(x), x[k]) for k=1..M]
        why: a scalar by a vector is a column, M×1
      - step: diff(g(s), s) = [diff(g(s)[k], s) for k=1..N].T
        why: a vector by a scalar is a row, 1×N
      - step: diff(z, x) = W.T
        why: a vector by a vector has a row for each input, M×N
      - step: diff(u.T @ W @ x, W) = u @ x.T
        why: a scalar by a matrix has the matrix's shape, N×M
      - step: diff(L, x) = diff(z, x) @ diff(L, z)
        why: the chain rule ends at the loss, (M×N)(N×1)

  - name: forms that need no layout
    steps:
      - step: jacobian(z, x) = W
        why: a Jacobian is always outputs × inputs
      - step: grad(L, x) = jacobian(z, x).T @ grad(L, z)
        why: a gradient always has its variable's shape
      - step: grad(L, W) = grad(L, z) @ x.T
        why: so it can be subtracted from the weights as it is
