title: The softmax-with-loss layer, node by node
about: >
  The layer is cut into nodes that each do one thing, and the gradient is carried from the loss back to
  the scores with the rules of graph-nodes.yaml. The result is y - t for any number of classes.

let:
  n: size
  i: 1..n
  a: real[n]
  t: onehot[n]

define:
  u[i]: exp(a[i])
  S: sum(u[k], k=1..n)
  r: 1 / S
  y[i]: u[i] * r
  g[i]: log(y[i])
  m[i]: t[i] * g[i]
  total: sum(m[k], k=1..n)
  L: -1 * total

derivations:
  - name: forward
    steps:
      - step: y[i] = exp(a[i]) / sum(exp(a[k]), k=1..n)
        why: the first four nodes are softmax
      - step: L = -sum(t[k] * log(y[k]), k)
        why: the last four are cross-entropy

  - name: back through cross-entropy
    steps:
      - step: diff(L, L) = 1
        why: where every backward pass starts
      - step: diff(L, total) = diff(L, L) * (-1) = -1
        why: a multiplication by -1
      - step: diff(L, m[i]) = -1
        why: the addition hands the same gradient to every term
      - step: diff(L, g[i]) = -1 * t[i]
        why: a multiplication, whose other input is the label
      - step: diff(L, y[i]) = -t[i] / y[i] = -t[i] / (exp(a[i]) / S)
        why: the logarithm divides by its input

  - name: back through the denominator
    steps:
      - diff(L, y[i]) * partial(y[i], r)
      - step: = -t[i] / (exp(a[i]) / S) * exp(a[i])
        why: a multiplication, whose other input is the exponential
      - step: = -S * t[i]
        why: the exponentials cancel
      - step: diff(L, r) = -S * sum(t[k], k)
        why: r branches to every class, so the gradients add
      - diff(L, S)
      - step: = diff(L, r) * (-1 / S^2)
        why: the reciprocal node
      - step: = sum(t[k], k) / S
        why: two minus signs make a plus
      - step: = 1 / S
        why: a one-hot label sums to 1
      - step: diff(L, S) * partial(S, u[i]) = 1 / S
        why: the addition passes it on to each exponential

  - name: back through the numerator
    steps:
      - diff(L, y[i]) * partial(y[i], u[i])
      - step: = -t[i] / y[i] * (1 / S)
        why: the same multiplication, towards its other input
      - step: = -t[i] / exp(a[i])
        why: the definition of y

  - name: the two paths meet
    steps:
      - step: diff(L, u[i]) = 1/S - t[i] / exp(a[i])
        why: each exponential branches to the sum and to its own output
      - diff(L, a[i])
      - step: = (1/S - t[i] / exp(a[i])) * exp(a[i])
        why: the exponential node multiplies by its output
      - step: = y[i] - t[i]
        why: multiply out

  - name: three classes, written out
    assume:
      - n = 3
    steps:
      - step: diff(L, r) = -S * (t[1] + t[2] + t[3])
        why: three branches
      - step: diff(L, S) = (t[1] + t[2] + t[3]) / S = 1 / S
        why: the reciprocal node, then the label's sum
      - step: diff(L, a[2]) = y[2] - t[2]
        why: and likewise for the other two

  - name: the mean over a batch
    about: Each row of A holds one example's scores, and each row of T its label.
    let:
      N: size
      b: 1..N
      A: real[N, n]
      T: onehot[N, n]
      dout: real
    define:
      Y: softmax(A)
      Loss: -sum(T[b, i] * log(Y[b, i]), b, i) / N
    steps:
      - step: diff(Loss, A[b, i]) = (Y[b, i] - T[b, i]) / N
        why: a score touches its own example only, which has weight 1/N
      - step: grad(Loss, A) = (Y - T) / N
        why: all entries at once
      - step: grad(dout * Loss, A) = dout * (Y - T) / N
        why: a gradient that arrives from above scales it all
