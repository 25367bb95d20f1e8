title: Backward passes in NumPy, against their forward passes
about: >
  A layer's backward pass receives G, the gradient of the loss by the layer's output, and must return the
  gradient by its input. To first order the loss changes as sum(G * out) does, so that sum stands for every
  loss there could be. The code is in layers.py; it is read, never run.

let:
  N, D, H: size
  X, G: real[N, D]
  x, y, g: real

python: |
  import layers

derivations:
  - name: multiply
    python: |
      node = layers.Multiply()
      out = node.forward(x, y)
      dx, dy = node.backward(g)
    steps:
      - step: diff(g * out, x) = g * y
        why: x is scaled by the other input
      - step: = dx
        why: so the forward pass has to keep both inputs
      - step: diff(g * out, y) = dy
        why: the same, with the inputs swapped

  - name: add
    python: |
      node = layers.Add()
      out = node.forward(x, y)
      dx, dy = node.backward(g)
    steps:
      - step: diff(g * out, x) = dx
        why: the gradient passes through unchanged
      - step: diff(g * out, y) = dy
        why: to both inputs

  - name: affine
    let:
      W: real[D, H]
      b: real[H]
      G: real[N, H]
    python: |
      layer = layers.Affine(W, b)
      out = layer.forward(X)
      dX = layer.backward(G)
      dW, db = layer.dW, layer.db
    steps:
      - step: out = X @ W + ones(N) @ b.T
        why: broadcasting copies the bias into every row
      - step: grad(sum(G * out), X) = G @ W.T
        why: an input reaches each output of its row through one weight
      - = dX
      - step: grad(sum(G * out), W) = X.T @ G
        why: every example uses the same weights, so their contributions add up
      - = dW
      - step: grad(sum(G * out), b) = G.T @ ones(N)
        why: what is copied going forward is summed going back
      - = db

  - name: sigmoid
    python: |
      layer = layers.Sigmoid()
      out = layer.forward(X)
      dX = layer.backward(G)
    steps:
      - out = sigmoid(X)
      - step: grad(sum(G * out), X) = G * exp(-X) / (1 + exp(-X))**2
        why: each output depends on one input
      - step: = G * out * (1 - out)
        why: written with the output, which the forward pass has already computed
      - = dX

  - name: ReLU
    python: |
      layer = layers.Relu()
      out = layer.forward(X)
      dX = layer.backward(G)
    steps:
      - out = relu(X)
      - step: grad(sum(G * out), X) = dX
        why: the slope is 1 where the input is positive and 0 where it is negative; at 0 there is none

  - name: softmax with loss
    let:
      K: size
      n: 1..N
      k: 1..K
      A: real[N, K]
      label(n): 1..K
    define:
      T[n, k]: delta(k, label(n))
    python: |
      layer = layers.SoftmaxWithLoss()
      loss = layer.forward(A, label)
      dA = layer.backward(g)
    steps:
      - step: loss = -sum(T * log(softmax(A))) / N
        why: subtracting each row's maximum avoids overflow, and cancels in the quotient
      - step: grad(g * loss, A) = g * (softmax(A) - T) / N
        why: prediction minus target, shared among the N examples of the mean
      - step: = dA
        why: subtracting 1 at each label is subtracting the one-hot matrix T

  - name: batch normalisation
    let:
      gamma, beta: real[D]
      eps: positive
    python: |
      layer = layers.BatchNorm(gamma, beta, eps)
      out = layer.forward(X)
      dX = layer.backward(G)
      dgamma, dbeta = layer.dgamma, layer.dbeta
    steps:
      - step: grad(sum(G * out), beta) = dbeta
        why: beta is added to every row
      - step: grad(sum(G * out), gamma) = dgamma
        why: gamma multiplies the standardised input
      - step: grad(sum(G * out), X) = dX
        why: an input acts directly, through its column's mean, and through its variance; one term for each
