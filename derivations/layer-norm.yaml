title: Layer normalisation and RMS normalisation
about: >
  One example with D features. The statistics run over the features, and each feature has a scale of its
  own, so gamma cannot leave the means as it does in batch normalisation. g arrives from above.

let:
  D: size
  x, g, gamma, beta: real[D]
  eps: positive

derivations:
  - name: layer normalisation
    define:
      mu: mean(x)
      s: sqrt(mean((x - mu)^2) + eps)
      x_hat: (x - mu) / s
      L: g.T @ (gamma * x_hat + beta)
      u: gamma * g
    steps:
      - step: grad(L, beta) = g
        why: each shift moves one output
      - step: grad(L, gamma) = g * x_hat
        why: each scale multiplies one feature
      - step: grad(s, x) = x_hat / D
        why: the path through the mean adds up to zero
      - step: jacobian(x_hat, x) = (eye(D) - ones(D, D) / D - x_hat @ x_hat.T / D) / s
        why: quotient rule; the direct path, the mean and the spread
      - grad(L, x)
      - step: = jacobian(x_hat, x).T @ u
        why: chain rule
      - step: = (u - mean(u) - x_hat * mean(u * x_hat)) / s
        why: multiply out, so that no D×D matrix is needed

  - name: RMS normalisation
    define:
      r: sqrt(mean(x^2) + eps)
      x_hat: x / r
      L: g.T @ (gamma * x_hat)
      u: gamma * g
    steps:
      - step: grad(r, x) = x / (D * r)
        why: chain rule through the root
      - grad(L, x)
      - step: = u / r - (u.T @ x) / r^2 * grad(r, x)
        why: quotient rule
      - step: = (u - x_hat * mean(u * x_hat)) / r
        why: layer normalisation without the term for the mean
