title: The forward process of a diffusion model, and its posterior

about: >
  A diffusion model spoils a sample x0 in T small steps. Each step shrinks it a little and adds fresh
  noise. The model learns to undo one step, and is trained on two closed forms that are derived here.

let:
  n, T: size
  beta(s=1..T): probability
  x0: real[n]

define:
  alpha(s=1..T): 1 - beta(s)
  abar(s=0..T): prod(alpha(r), r=1..s)

derivations:
  - name: two steps are one
    let:
      a, b: probability
      e1, e2: normal(zeros(n), I)
    define:
      x1: sqrt(a) * x0 + sqrt(1 - a) * e1
      x2: sqrt(b) * x1 + sqrt(1 - b) * e2
      noise: sqrt(b * (1 - a)) * e1 + sqrt(1 - b) * e2
    assume:
      - independent(e1, e2)
    steps:
      - step: x2 = sqrt(a * b) * x0 + noise
        why: put in x1, and gather what is random
      - Var(noise)
      - step: = b * (1 - a) * I + (1 - b) * I
        why: independent variances add, and a factor comes out squared
      - step: = (1 - a * b) * I
        why: the noise fills exactly what the signal has lost
      - step: x2 ~ normal(sqrt(a * b) * x0, (1 - a * b) * I)
        why: a sum of independent normal vectors is normal

  - name: any number of steps
    about: Training can jump straight to step t, without simulating the steps before it.
    let:
      t: 1..T
      eps(t): normal(zeros(n), I)
      e: normal(zeros(n), I)
    define:
      x(0): x0
      x(t): sqrt(alpha(t)) * x(t-1) + sqrt(beta(t)) * eps(t)
    assume:
      - independent(eps)
    steps:
      - E(x(t))
      - step: = sqrt(alpha(t)) * E(x(t-1))
        why: the new noise has mean 0
      - step: = sqrt(abar(t)) * x0
        why: and so on, down to x0
      - Var(x(t))
      - step: = alpha(t) * Var(x(t-1)) + beta(t) * I
        why: the new noise is independent of all that came before
      - step: = alpha(t) * (1 - abar(t-1)) * I + beta(t) * I
        why: the same formula, one step earlier
      - step: = (1 - abar(t)) * I
        why: alpha and beta add up to 1
      - step: x(t) ~ normal(sqrt(abar(t)) * x0, (1 - abar(t)) * I)
        why: it is a linear map of independent normal vectors
      - step: sqrt(abar(t)) * x0 + sqrt(1 - abar(t)) * e ~ normal(sqrt(abar(t)) * x0, (1 - abar(t)) * I)
        why: so a single draw of noise does as well as t of them

  - name: the posterior of one step
    about: >
      Given x0 and the value v after step t, where was the process before it? The coordinates do not
      interact, so take one: c is the coordinate of x0, and u that of the earlier value.
    let:
      t: 2..T
      c, u, v, e: real
    define:
      precision: alpha(t) / beta(t) + 1 / (1 - abar(t-1))
      pull: sqrt(alpha(t)) / beta(t) * v + sqrt(abar(t-1)) / (1 - abar(t-1)) * c
      spread: (1 - abar(t-1)) / (1 - abar(t)) * beta(t)
      centre: (sqrt(abar(t-1)) * beta(t) * c + sqrt(alpha(t)) * (1 - abar(t-1)) * v) / (1 - abar(t))
    steps:
      - log(gaussian(v, sqrt(alpha(t)) * u, beta(t)) * gaussian(u, sqrt(abar(t-1)) * c, 1 - abar(t-1)))
      - step: = -precision * u^2 / 2 + pull * u + const wrt u
        why: by Bayes' rule the posterior is the step times the jump to t-1; sort its logarithm by powers of u
      - step: = -precision * (u - pull / precision)^2 / 2 + const wrt u
        why: complete the square
      - step: 1 / precision = spread
        why: over one denominator, the numerator is 1 - abar(t)
      - step: pull / precision = centre
        why: a weighted sum of the clean value and the noisy one
      - gaussian(v, sqrt(alpha(t)) * u, beta(t)) * gaussian(u, sqrt(abar(t-1)) * c, 1 - abar(t-1))
      - step: = gaussian(u, centre, spread) * gaussian(v, sqrt(abar(t)) * c, 1 - abar(t))
        why: the constant is the density of the jump to t, so the posterior is the first factor
      - substitute(centre, c=(v - sqrt(1 - abar(t)) * e) / sqrt(abar(t)))
      - step: = (v - beta(t) / sqrt(1 - abar(t)) * e) / sqrt(alpha(t))
        why: write c by the noise e of the jump; to predict that noise is to predict the mean
