title: Logistic regression
about: The model gives example n the probability p[n] of having label 1. The loss is the negative log-likelihood.

let:
  N, d: size
  n: 1..N
  j: 1..d
  s: real
  X: real[N, d]
  y: binary[N]
  w, v: real[d]

define:
  z: X @ w
  p: sigmoid(z)
  J: -sum(y[k] * log(p[k]) + (1 - y[k]) * log(1 - p[k]), k=1..N)

derivations:
  - name: the slope of the sigmoid
    steps:
      - diff(1 / (1 + exp(-s)), s)
      - step: = exp(-s) / (1 + exp(-s))^2
        why: chain rule; two minus signs cancel
      - step: = sigmoid(s) * (1 - sigmoid(s))
        why: split the square between two factors
      - step: 1 - sigmoid(s) = sigmoid(-s)
        why: the curve is symmetric about its midpoint

  - name: from the likelihood to the loss
    steps:
      - -log(prod(p[k]^y[k] * (1 - p[k])^(1 - y[k]), k=1..N))
      - step: = J
        why: the logarithm turns the product over examples into a sum
      - step: = sum(log(1 + exp(z[k])) - y[k] * z[k], k=1..N)
        why: the log-odds are z

  - name: the gradient
    steps:
      - diff(J, z[n])
      - step: = diff(J, p[n]) * diff(p[n], z[n])
        why: a score moves its own probability only
      - step: = -(y[n]/p[n] - (1 - y[n])/(1 - p[n])) * p[n] * (1 - p[n])
        why: the two local derivatives
      - step: = p[n] - y[n]
        why: the denominators cancel
      - step: diff(J, w[j]) = sum((p[k] - y[k]) * X[k, j], k=1..N)
        why: a weight moves every score
      - step: grad(J, w) = X.T @ (p - y)
        why: the same form as in linear regression

  - name: the loss is convex
    steps:
      - step: hessian(J, w) = X.T @ diag(p * (1 - p)) @ X
        why: only p depends on w
      - v.T @ hessian(J, w) @ v
      - step: = sum(p[k] * (1 - p[k]) * (X[k, :] @ v)^2, k=1..N)
        why: a diagonal matrix weighs each square
      - step: ">= 0"
        why: no weight is negative
