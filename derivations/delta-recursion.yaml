title: Backpropagation for any depth and any widths
about: >
  The error term delta(l) is the derivative of the loss by the input z(l) of layer l. It follows from
  the next layer's error term, and every weight's gradient follows from it. In numerator layout it is a
  row, and the chain rule reads from the loss towards the input.

layout: numerator

let:
  L: size
  l: 1..L
  M(l=0..L): size
  i: 1..M(l)
  j: 1..M(l-1)
  x: real[M(0)]
  W(l): real[M(l), M(l-1)]
  b(l): real[M(l)]
  sigma(l): function
  y: onehot[M(L)]

define:
  a(0): x
  z(l): W(l) @ a(l-1) + b(l)
  a(l): sigma(l)(z(l))
  y_hat: softmax(a(L))
  Loss: -y.T @ log(y_hat)
  delta(l): diff(Loss, z(l))

derivations:
  - name: one layer's input by one weight
    steps:
      - diff(z(l), W(l)[i, j])
      - step: = [diff(W(l)[k, :] @ a(l-1) + b(l)[k], W(l)[i, j]) for k=1..M(l)]
        why: neuron k reads row k; a vector by a scalar is a column
      - step: = a(l-1)[j] * unit(i, M(l))
        why: only neuron i uses this weight

  - name: the other local derivatives
    steps:
      - step: diff(z(l), b(l)) = eye(M(l))
        why: each bias moves its own neuron, one for one
      - step: diff(a(l), z(l)) = diag(sigma(l)'(z(l)))
        why: the activation works entry by entry, so the rest is zero
      - assume: l < L
      - step: diff(z(l+1), a(l)) = W(l+1)
        why: a linear map is its own Jacobian, M(l+1)×M(l)

  - name: the recursion
    assume:
      - l < L
    steps:
      - delta(l)
      - step: = diff(Loss, z(l+1)) @ diff(z(l+1), a(l)) @ diff(a(l), z(l))
        why: chain rule; the loss sees this layer only through the next
      - step: = delta(l+1) @ W(l+1) @ diag(sigma(l)'(z(l)))
        why: the local derivatives
      - step: delta(l)[i] = sum(delta(l+1)[k] * W(l+1)[k, i], k=1..M(l+1)) * sigma(l)'(z(l)[i])
        why: a neuron's error is the weighted errors of those it feeds, times its slope

  - name: the recursion, unrolled
    assume:
      - l <= L - 2
    steps:
      - delta(l)
      - step: = delta(l+2) @ W(l+2) @ diag(sigma(l+1)'(z(l+1))) @ W(l+1) @ diag(sigma(l)'(z(l)))
        why: the recursion, twice
      - step: = delta(L) @ prod(W(k) @ diag(sigma(k-1)'(z(k-1))), k=L downto l+1)
        why: and on to the last layer; the order of the factors matters

  - name: the last layer
    steps:
      - step: Loss = -sum(y[k] * log(softmax(sigma(L)(z(L)))[k]), k)
        why: the loss as a function of the last input
      - step: diff(Loss, y_hat) = -[y[k] / y_hat[k] for k].T
        why: a row; the minus sign comes from the loss
      - step: diff(y_hat, a(L)) = diag(y_hat) - y_hat @ y_hat.T
        why: the softmax Jacobian
      - delta(L)
      - step: = diff(Loss, y_hat) @ diff(y_hat, a(L)) @ diff(a(L), z(L))
        why: chain rule through the loss, softmax and the activation
      - step: = -(y / y_hat).T @ (diag(y_hat) - y_hat @ y_hat.T) @ diag(sigma(L)'(z(L)))
        why: the three factors
      - step: = (y_hat - y).T @ diag(sigma(L)'(z(L)))
        why: the label sums to 1

  - name: the gradient of a weight
    steps:
      - diff(Loss, W(l)[i, j])
      - step: = diff(Loss, z(l)) @ diff(z(l), W(l)[i, j])
        why: a weight acts through its own layer's input
      - step: = delta(L) @ prod(W(k) @ diag(sigma(k-1)'(z(k-1))), k=L downto l+1) @ (a(l-1)[j] * unit(i, M(l)))
        why: the unrolled error term; the product is empty at the last layer
      - step: = delta(l)[i] * a(l-1)[j]
        why: the error at its head times the activation at its tail
      - step: grad(Loss, W(l)) = delta(l).T @ a(l-1).T
        why: all of them at once, an outer product

  - name: the gradient of a bias
    steps:
      - diff(Loss, b(l))
      - step: = diff(Loss, z(l)) @ diff(z(l), b(l))
        why: chain rule
      - step: = delta(l)
        why: the second factor is the identity

  - name: the same in denominator layout
    layout: denominator
    assume:
      - l < L
    steps:
      - step: diff(z(l+1), a(l)) = W(l+1).T
        why: every factor is transposed, and delta is now a column
      - step: delta(l) = sigma(l)'(z(l)) * (W(l+1).T @ delta(l+1))
        why: the form that most code uses
