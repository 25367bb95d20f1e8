title: Maximum likelihood for a Gaussian
about: Take the logarithm of the likelihood, differentiate, and set the derivatives to zero.

let:
  N: size

derivations:
  - name: one dimension
    about: v is the variance.
    let:
      x: real[N]
      mu: real
      v: positive
    define:
      ll: sum(log(gaussian(x[k], mu, v)), k=1..N)
    steps:
      - ll
      - step: = sum(log(exp(-(x[k] - mu)^2 / (2*v)) / sqrt(2*pi*v)), k=1..N)
        why: the density
      - step: = -N/2 * log(2*pi*v) - sum((x - mu)^2) / (2*v)
        why: the logarithm undoes the exponential
      - step: diff(ll, mu) = sum(x - mu) / v
        why: only the squares hold the mean
      - step: diff(ll, v) = -N / (2*v) + sum((x - mu)^2) / (2*v^2)
        why: both terms hold the variance
      - assume: diff(ll, mu) = 0
      - step: mu = mean(x)
        why: the deviations must add up to zero
      - assume: diff(ll, v) = 0
      - step: v = mean((x - mu)^2)
        why: divided by N, not N - 1; see bias-variance.yaml

  - name: many dimensions
    let:
      d: size
      x(k=1..N): real[d]
      mu: real[d]
      Sigma: posdef[d]
    define:
      ll: sum(log(gaussian(x(k), mu, Sigma)), k=1..N)
      C: sum((x(k) - mu) @ (x(k) - mu).T, k=1..N)
    steps:
      - ll
      - step: = -N/2 * (d * log(2*pi) + log(det(Sigma))) - sum((x(k) - mu).T @ inv(Sigma) @ (x(k) - mu), k=1..N) / 2
        why: the logarithm of the density
      - step: = -N/2 * (d * log(2*pi) + log(det(Sigma))) - tr(inv(Sigma) @ C) / 2
        why: a number is its own trace, and a trace may be rotated
      - step: grad(ll, mu) = inv(Sigma) @ sum(x(k) - mu, k=1..N)
        why: a quadratic form with a symmetric matrix
      - step: grad(ll, Sigma) = -N/2 * inv(Sigma) + inv(Sigma) @ C @ inv(Sigma) / 2
        why: the derivatives of a log-determinant and of an inverse
      - assume: grad(ll, mu) = 0
      - step: mu = sum(x(k), k=1..N) / N
        why: multiply by Sigma

  - name: the covariance
    about: With the scatter matrix C of the derivation above taken as given.
    let:
      d: size
      Sigma, C: posdef[d]
    assume:
      - grad(-N/2 * log(det(Sigma)) - tr(inv(Sigma) @ C) / 2, Sigma) = 0
    steps:
      - step: Sigma = C / N
        why: multiply the gradient by Sigma on both sides
