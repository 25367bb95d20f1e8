title: The softmax Jacobian
about: >
  Softmax turns K scores into K probabilities. Every score is in the shared denominator S, so every
  output depends on every input. Only one of them also has that input in its numerator, which is why
  there are two cases.

let:
  K: size
  i, j: 1..K
  a: real[K]
  c: real

define:
  S: sum(exp(a[k]), k=1..K)
  y[i]: exp(a[i]) / S

derivations:
  - name: an output by its own score
    assume:
      - i = j
    steps:
      - diff(y[j], a[i])
      - step: = diff(exp(a[j]) / S, a[j])
        why: the definition of y, with i = j
      - step: = (exp(a[j]) * S - exp(a[j]) * exp(a[j])) / S^2
        why: quotient rule; one term of S holds this score
      - step: = exp(a[j])/S - exp(a[j])/S * exp(a[j])/S
        why: split the fraction
      - step: = y[j] * (1 - y[j])
        why: each quotient is an output

  - name: an output by another score
    assume:
      - i != j
    steps:
      - diff(y[j], a[i])
      - step: = diff(exp(a[j]) / S, a[i])
        why: the definition of y
      - step: = (0 * S - exp(a[j]) * exp(a[i])) / S^2
        why: quotient rule; the numerator does not move
      - step: = -exp(a[i])/S * exp(a[j])/S
        why: give each exponential one S
      - step: = -y[i] * y[j]
        why: each quotient is an output

  - name: both cases at once
    steps:
      - diff(y[j], a[i])
      - step: = y[j] * (1 - y[j]) if i = j else -y[i] * y[j]
        why: the two results above
      - step: = y[j] * (delta(i, j) - y[i])
        why: the Kronecker delta is 1 on the diagonal and 0 off it

  - name: matrix form
    steps:
      - diff(y, a)
      - step: = [diff(y[j], a[i]) for j=1..K, i=1..K]
        why: a row for each output, a column for each score
      - step: = diag(y) - y @ y.T
        why: the delta gives the diagonal, the rest is an outer product

  - name: what follows
    steps:
      - step: y = softmax(a)
        why: the built-in function is the same one
      - step: sum(y[k], k) = 1
        why: the numerators add up to S
      - step: sum(diff(y[k], a[i]), k) = 0
        why: the total is fixed, so what one output gains the others lose
      - step: exp(a[i] - c) / sum(exp(a[k] - c), k) = y[i]
        why: a common shift cancels, so code may subtract the largest score
