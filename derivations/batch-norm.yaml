title: Batch normalisation
about: >
  One feature over a batch of N examples. g is the gradient that arrives from above, so the layer's
  backward pass is the gradient of g.T @ y. An input reaches the output in three ways, directly, through
  the mean and through the variance.

let:
  N: size
  i: 1..N
  x, g: real[N]
  gamma, beta: real
  eps: positive

define:
  mu: mean(x)
  var: mean((x - mu)^2)
  x_hat: (x - mu) / sqrt(var + eps)
  y: gamma * x_hat + beta
  L: g.T @ y

derivations:
  - name: what the layer does
    steps:
      - step: mean(x_hat) = 0
        why: deviations from the mean add up to zero
      - step: mean(x_hat^2) = var / (var + eps)
        why: the variance becomes 1, but for eps

  - name: the scale and the shift
    steps:
      - step: diff(L, beta) = sum(g)
        why: beta is added to every output
      - step: diff(L, gamma) = sum(g * x_hat)
        why: gamma multiplies every normalised input
      - step: grad(L, x_hat) = gamma * g
        why: what flows on towards the input

  - name: the two statistics
    steps:
      - step: diff(L, var) = -gamma/2 * sum(g * (x - mu)) * (var + eps)^(-3/2)
        why: power rule, summed over the batch
      - diff(L, mu)
      - step: = -gamma * sum(g) / sqrt(var + eps) + diff(L, var) * (-2) * mean(x - mu)
        why: directly, and through the variance
      - step: = -gamma * sum(g) / sqrt(var + eps)
        why: the mean deviation is zero

  - name: the input
    steps:
      - diff(L, x[i])
      - step: = gamma * g[i] / sqrt(var + eps) + diff(L, var) * 2 * (x[i] - mu) / N + diff(L, mu) / N
        why: one term for each of the three paths
      - step: = gamma / sqrt(var + eps) * (g[i] - mean(g) - x_hat[i] * mean(g * x_hat))
        why: insert the two results and collect
      - step: sum(grad(L, x)) = 0
        why: shifting the whole batch changes nothing
