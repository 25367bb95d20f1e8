title: Linear regression
about: Each row of X is one example, y holds the targets, and w the weights.

let:
  N, d: size
  j: 1..d
  X: real[N, d]
  y: real[N]
  w, v: real[d]
  lambda: positive

define:
  r: X @ w - y
  J: norm(r)^2 / 2

derivations:
  - name: the gradient, entry by entry
    steps:
      - diff(J, w[j])
      - step: = diff(sum((X[n, :] @ w - y[n])^2, n=1..N) / 2, w[j])
        why: a squared norm is a sum of squares
      - step: = sum(r[n] * X[n, j], n=1..N)
        why: chain rule; the 2 cancels the half
      - step: = (X.T @ r)[j]
        why: a sum down a column of X is a product with its transpose

  - name: the gradient, with matrices
    steps:
      - grad(J, w)
      - step: = grad(w.T @ X.T @ X @ w - 2 * y.T @ X @ w + y.T @ y, w) / 2
        why: multiply out; the two cross terms are the same number
      - step: = X.T @ X @ w - X.T @ y
        why: a quadratic form, a linear form and a constant

  - name: the loss is convex
    steps:
      - v.T @ hessian(J, w) @ v
      - step: = v.T @ X.T @ X @ v
        why: differentiate the gradient once more
      - step: = norm(X @ v)^2
        why: a vector times itself
      - step: ">= 0"
        why: so a point with zero gradient is a minimum

  - name: the normal equations
    assume:
      - N >= d
      - grad(J, w) = 0
    steps:
      - step: X.T @ r = 0
        why: the residual is orthogonal to every feature
      - step: X.T @ X @ w = X.T @ y
        why: move the targets across
      - step: w = inv(X.T @ X) @ X.T @ y
        why: if the features are linearly independent

  - name: ridge regression
    assume:
      - grad(J + lambda * norm(w)^2 / 2, w) = 0
    steps:
      - step: (X.T @ X + lambda * I) @ w = X.T @ y
        why: the penalty adds lambda times w to the gradient
      - step: w = inv(X.T @ X + lambda * I) @ X.T @ y
        why: this matrix is positive definite, whatever the features
      - step: = X.T @ inv(X @ X.T + lambda * I) @ y
        why: push X through the inverse; this one is N×N, for few examples
