title: Bias and variance

let:
  mu: real
  s: positive

derivations:
  - name: the variance from two moments
    let:
      X: random real
    steps:
      - Var(X)
      - step: = E((X - E(X))^2)
        why: the definition
      - step: = E(X^2) - 2 * E(X) * E(X) + E(X)^2
        why: expectation is linear, and E(X) is a constant
      - step: = E(X^2) - E(X)^2
        why: collect

  - name: the error of a prediction
    about: >
      At one input the truth is f, and the target is f plus noise. The prediction is random because the
      training set is.
    let:
      f: real
      f_hat, noise: random real
    define:
      y: f + noise
    assume:
      - E(noise) = 0
      - independent(f_hat, noise)
    steps:
      - E((y - f_hat)^2)
      - step: = E((f - f_hat)^2) + 2 * E(noise * (f - f_hat)) + E(noise^2)
        why: expand the square
      - step: = E((f - f_hat)^2) + Var(noise)
        why: the noise is centred and independent of the prediction
      - step: = E((f - E(f_hat) + E(f_hat) - f_hat)^2) + Var(noise)
        why: add and subtract the mean prediction
      - step: = (f - E(f_hat))^2 + Var(f_hat) + Var(noise)
        why: squared bias, variance and noise; the cross term has mean zero

  - name: the sample variance is biased
    let:
      N: size
      X(k=1..N): random real
    define:
      X_bar: sum(X(k), k=1..N) / N
    assume:
      - independent(X)
      - E(X(k)) = mu for k=1..N
      - Var(X(k)) = s^2 for k=1..N
    steps:
      - step: E(X_bar) = mu
        why: the sample mean has no bias
      - step: Var(X_bar) = s^2 / N
        why: independent variances add
      - E(sum((X(k) - X_bar)^2, k=1..N) / N)
      - step: = sum(E(X(k)^2), k=1..N) / N - E(X_bar^2)
        why: the mean square minus the squared mean
      - step: = (s^2 + mu^2) - (s^2 / N + mu^2)
        why: a second moment is a variance plus a squared mean
      - step: = (N - 1) / N * s^2
        why: too small, which dividing by N - 1 would mend
