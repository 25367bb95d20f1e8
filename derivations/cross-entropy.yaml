title: Cross-entropy after softmax
about: >
  The loss compares the predicted probabilities with a one-hot label y. Its gradient by the scores is
  the prediction minus the label. All that the proof needs of the label is that it sums to 1.

let:
  K: size
  i: 1..K
  a: real[K]
  y: onehot[K]

define:
  S: sum(exp(a[k]), k=1..K)
  y_hat[i]: exp(a[i]) / S
  Loss: -sum(y[k] * log(y_hat[k]), k=1..K)

derivations:
  - name: the loss and its gradient by the prediction
    steps:
      - step: Loss = -y.T @ log(y_hat)
        why: a row times a column is a sum of products
      - step: diff(Loss, y_hat[i]) = -y[i] / y_hat[i]
        why: one term holds this probability; the minus sign stays

  - name: through the softmax Jacobian
    steps:
      - diff(Loss, a[i])
      - step: = sum(diff(Loss, y_hat[k]) * diff(y_hat[k], a[i]), k)
        why: chain rule; a score moves every probability
      - step: = -y[i]/y_hat[i] * y_hat[i] * (1 - y_hat[i]) + sum(y[k]/y_hat[k] * y_hat[k] * y_hat[i], k, k != i)
        why: the two cases of the Jacobian
      - step: = -y[i] + y[i] * y_hat[i] + y_hat[i] * sum(y[k], k, k != i)
        why: the probabilities below the bar cancel
      - step: = -y[i] + y_hat[i] * sum(y[k], k)
        why: the middle term is the one that the sum left out
      - step: = y_hat[i] - y[i]
        why: the label sums to 1

  - name: a shorter way, taking the logarithm first
    steps:
      - Loss
      - step: = -sum(y[k] * (a[k] - log(S)), k)
        why: the logarithm of a quotient
      - step: = log(S) - y.T @ a
        why: the label sums to 1
      - step: grad(log(S), a) = y_hat
        why: softmax is the gradient of log-sum-exp
      - step: grad(Loss, a) = y_hat - y
        why: differentiate the two terms

  - name: soft labels
    let:
      y: simplex[K]
    steps:
      - step: grad(Loss, a) = y_hat - y
        why: any distribution will do as a label
      - step: hessian(Loss, a) = diag(y_hat) - y_hat @ y_hat.T
        why: the label is constant, which leaves the softmax Jacobian

  - name: the label as a class number
    let:
      c: 1..K
    steps:
      - diff(-log(y_hat[c]), a[i])
      - step: = -y_hat[c] * (delta(i, c) - y_hat[i]) / y_hat[c]
        why: chain rule through the logarithm
      - step: = y_hat[i] - delta(i, c)
        why: subtract 1 at the true class
