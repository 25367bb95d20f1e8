title: Common mistakes in backpropagation
about: >
  Slips of the kind that published tutorials contain, each followed by its correction. A line with
  `expect` passes only if the checker rejects it in that way. Delete the `expect` to see the report.

derivations:
  - name: the softmax sum starts at the wrong index
    let:
      n: size
      i: 1..n
      a: real[n]
    steps:
      - step: softmax(a)[i] = exp(a[i]) / sum(exp(a[k]), k=0..n)
        expect: refuted
        why: there is no class 0
      - step: softmax(a)[i] = exp(a[i]) / sum(exp(a[k]), k=1..n)
        why: the sum runs over the classes

  - name: the exponential goes missing
    let:
      n: size
      i: 1..n
      a: real[n]
    define:
      S: sum(exp(a))
    steps:
      - step: log(softmax(a)[i]) = log(a[i] / S)
        expect: refuted
        why: a score is not a probability's numerator
      - step: log(softmax(a)[i]) = log(exp(a[i]) / S)
        why: its exponential is

  - name: the sign after the division node
    let:
      a: real[3]
      t: onehot[3]
    define:
      S: sum(exp(a))
      L: -sum(t * log(exp(a) / S))
    steps:
      - step: diff(L, S) = -(t[1] + t[2] + t[3]) / S
        expect: refuted
        why: the derivative of 1/S brings a second minus sign
      - step: diff(L, S) = (t[1] + t[2] + t[3]) / S = 1 / S
        why: a larger denominator means a larger loss

  - name: the backward pass ignores the gradient from above
    let:
      N, K: size
      A: real[N, K]
      T: onehot[N, K]
      dout: real
    define:
      Y: softmax(A)
      L: -sum(T * log(Y)) / N
    steps:
      - step: grad(dout * L, A) = (Y - T) / N
        expect: refuted
        why: right only for dout = 1
      - step: grad(dout * L, A) = dout * (Y - T) / N
        why: every node multiplies by what it receives

  - name: the sign in the binary log loss
    let:
      y: binary
      p: probability
    define:
      L: -(y * log(p) + (1 - y) * log(1 - p))
    steps:
      - step: diff(L, p) = -(y/p + (1 - y)/(1 - p))
        expect: refuted
        why: the inner derivative of 1 - p is forgotten
      - step: diff(L, p) = -(y/p - (1 - y)/(1 - p))
        why: it is -1

  - name: the label and the sum count the classes with different letters
    let:
      C, K: size
      y: onehot[C]
      p: simplex[C]
    steps:
      - step: -y.T @ log(p) = -sum(y[k] * log(p[k]), k=1..K)
        expect: refuted
        why: nothing says that K is C
      - step: -y.T @ log(p) = -sum(y[k] * log(p[k]), k=1..C)
        why: one size, one letter

  - name: a neuron reads another neuron's row
    let:
      sigma: function
      a: real[0..3]
      W: real[0..1, 0..3]
    define:
      out: sigma(W @ a)
    steps:
      - step: out[0] = sigma(W[1,0]*a[0] + W[1,1]*a[1] + W[1,2]*a[2] + W[1,3]*a[3])
        expect: refuted
        why: these are the weights of neuron 1
      - step: out[1] = sigma(W[1,0]*a[0] + W[1,1]*a[1] + W[1,2]*a[2] + W[1,3]*a[3])
        why: the neuron's number is the row's

  - name: the layer numbering changes at the last layer
    about: Here W(l) leads from layer l to the next. The widths are equal, so the shapes give nothing away.
    let:
      L, d: size
      l: 2..L
      sigma: function
      x: real[d]
      W(k=1..L): real[d, d]
    define:
      a(1): x
      z(l): W(l-1) @ a(l-1)
      a(l): sigma(z(l))
    assume:
      - L >= 2
    steps:
      - step: z(L) = W(L) @ a(L-1)
        expect: refuted
        why: z(2) used W(1), and z(3) used W(2)
      - step: z(L) = W(L-1) @ a(L-1)
        why: the weights carry the number of the layer they leave

  - name: the loss loses its minus sign
    layout: numerator
    let:
      K: size
      z: real[K]
      y: onehot[K]
      sigma: function
    define:
      a: sigma(z)
      y_hat: softmax(a)
      Loss: -y.T @ log(y_hat)
      delta: diff(Loss, z)
    steps:
      - step: diff(Loss, y_hat) = (y / y_hat).T
        expect: refuted
        why: raising the true class's probability must lower the loss
      - step: diff(Loss, y_hat) = -(y / y_hat).T
        why: the sign is kept
      - step: delta = (y / y_hat).T @ diff(y_hat, a) @ diag(sigma'(z))
        expect: refuted
        why: the error term inherits the slip, and training climbs the loss
      - step: delta = -(y / y_hat).T @ diff(y_hat, a) @ diag(sigma'(z))
        why: the sign is kept
      - step: delta = diff(y.T @ log(y_hat), z)
        expect: refuted
        why: this is the log-likelihood
      - step: delta = diff(-y.T @ log(y_hat), z)
        why: the loss is its negative

  - name: an outer product in place of an inner one
    let:
      K: size
      y: onehot[K]
      y_hat: simplex[K]
    define:
      Loss: -sum(y * log(y_hat))
    steps:
      - step: Loss = -y @ log(y_hat).T
        expect: invalid
        why: a column times a row is a K×K matrix
      - step: Loss = -y.T @ log(y_hat)
        why: a row times a column is a number

  - name: rows, columns and layouts get mixed
    about: Two neighbouring layers, of widths m and n. F is all that comes after them.
    layout: numerator
    let:
      d, m, n: size
      i: 1..m
      j: 1..d
      x: real[d]
      V: real[m, d]
      W: real[n, m]
      sigma: function
      F: real[n] -> real
    define:
      z: V @ x
      a: sigma(z)
      z_next: W @ a
      Loss: F(z_next)
    steps:
      - step: diff(z, V[i, j]) = [diff(z[k], V[i, j]) for k=1..m].T
        expect: invalid
        why: written as a row here, and as a column on the next line
      - step: diff(z, V[i, j]) = x[j] * unit(i, m)
        why: in numerator layout it is a column throughout
      - step: grad(Loss, z) = grad(Loss, z_next) @ W @ diag(sigma'(z))
        expect: invalid
        why: the error term is declared a column and used as a row
      - step: diff(Loss, z) = diff(Loss, z_next) @ W @ diag(sigma'(z))
        why: as a row, it multiplies from the left
      - step: diff(Loss, z_next) = diff(Loss, z_next) @ eye(m)
        expect: invalid
        why: one factor has the width of another layer
      - step: diff(Loss, z_next) = diff(Loss, z_next) @ eye(n)
        why: inner sizes must agree

  - name: a Jacobian is given the other layout's name
    layout: denominator
    let:
      m, n: size
      a: real[m]
      W: real[n, m]
    steps:
      - step: diff(W @ a, a) = W
        expect: invalid
        why: this is numerator layout, and n×m
      - step: diff(W @ a, a) = W.T
        why: denominator layout is m×n

  - name: a fraction with a partial sign below the bar only
    let:
      a, b, w: real
    define:
      z: w * a + b
    steps:
      - step: diff(z, w) = (w * a + b) / w
        expect: refuted
        why: without the upper sign it reads as a quotient
      - step: diff(z, w) = diff(w * a + b, w) = a
        why: a derivative needs both
