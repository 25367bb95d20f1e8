title: The forward pass
about: >
  A network with three inputs, three hidden units and one output, first neuron by neuron and then with
  matrices. Each layer has an extra input at index 0 that is fixed at 1, so column 0 of its weights is
  the bias.

let:
  sigma: function

derivations:
  - name: the hidden layer
    let:
      x: real[0..3]
      W: real[3, 0..3]
      i: 1..3
    define:
      a: sigma(W @ x)
    steps:
      - step: a[1] = sigma(W[1,0]*x[0] + W[1,1]*x[1] + W[1,2]*x[2] + W[1,3]*x[3])
        why: neuron 1 reads row 1
      - step: a[2] = sigma(W[2,0]*x[0] + W[2,1]*x[1] + W[2,2]*x[2] + W[2,3]*x[3])
        why: neuron 2 reads row 2
      - step: a[3] = sigma(W[3,0]*x[0] + W[3,1]*x[1] + W[3,2]*x[2] + W[3,3]*x[3])
        why: neuron 3 reads row 3
      - assume: x[0] = 1
      - step: a[i] = sigma(sum(W[i, k] * x[k], k=1..3) + W[i, 0])
        why: the weight of the constant input is the bias

  - name: the output
    let:
      x: real[0..3]
      W: real[3, 0..3]
      V: real[1, 0..3]
    define:
      h: sigma(W @ x)
      a[k=0..3]: 1 if k = 0 else h[k]
      out: sigma(V @ a)
    steps:
      - out
      - step: = sigma(V[0]*a[0] + V[1]*a[1] + V[2]*a[2] + V[3]*a[3])
        why: one neuron, so one row of weights
      - step: = sigma(V[0] + sum(V[k] * sigma(W[k, :] @ x), k=1..3))
        why: the constant input, then the hidden layer

  - name: any depth
    about: The input counts as layer 1, and W(l) leads from layer l to the next, so the last weights are W(L-1).
    let:
      L: size
      l: 2..L
      M(k=1..L): size
      x: real[M(1)]
      W(k=1..L-1): real[M(k+1), M(k)]
    define:
      a(1): x
      z(l): W(l-1) @ a(l-1)
      a(l): sigma(z(l))
    assume:
      - L >= 4
    steps:
      - step: a(2) = sigma(W(1) @ x)
        why: weigh, then squash
      - step: a(3) = sigma(W(2) @ sigma(W(1) @ x))
        why: one layer's output is the next one's input
      - step: z(4) = W(3) @ a(3)
        why: and so on
      - step: a(L) = sigma(W(L-1) @ a(L-1))
        why: the network's output
