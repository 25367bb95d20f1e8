title: Conjugate priors
about: >-
  A posterior is the likelihood times the prior, rescaled to have total 1. If that product has the shape of the prior
  again, no integral is needed, and learning only updates the prior's parameters. Here a coin has the unknown chance p
  of heads, and is tossed N times.

let:
  N: size
  k: 0..N
  a, b: positive
  p: probability

define:
  joint: pdf(k, binomial(N, p)) * pdf(p, beta(a, b))

derivations:
  - name: the posterior after k heads
    steps:
      - joint
      - step: propto p^k * (1 - p)^(N - k) * p^(a - 1) * (1 - p)^(b - 1) wrt p
        why: the binomial coefficient and the beta function do not depend on p
      - step: = p^(a + k - 1) * (1 - p)^(b + N - k - 1)
        why: powers of one base add
      - step: propto pdf(p, beta(a + k, b + N - k)) wrt p
        why: the prior's shape again, with the heads added to a and the tails to b

  - name: the factor that was dropped
    steps:
      - integrate(joint, p=0..1)
      - step: = binomial(N, k) / betafn(a, b) * integrate(p^(a + k - 1) * (1 - p)^(b + N - k - 1), p=0..1)
        why: what does not depend on p leaves the integral
      - step: = binomial(N, k) * betafn(a + k, b + N - k) / betafn(a, b)
        why: that integral is the beta function; the result is the chance of k heads before any toss
      - step: joint / integrate(joint, p=0..1) = pdf(p, beta(a + k, b + N - k))
        why: Bayes' rule, now with every factor

  - name: the chance that the next toss is heads
    steps:
      - E(p, p ~ beta(a + k, b + N - k))
      - step: = betafn(a + k + 1, b + N - k) / betafn(a + k, b + N - k)
        why: the factor p raises one exponent by 1
      - step: = (a + k) / (a + b + N)
        why: gamma(x + 1) is x times gamma(x), above and below the line
      - step: = (a + b) / (a + b + N) * a / (a + b) + N / (a + b + N) * k / N
        why: a weighted mean of the prior's guess and the share of heads; the prior counts as a + b tosses

  - name: the same for counts of events with an unknown rate
    let:
      i: 1..N
      x: natural[N]
      r: positive
    steps:
      - prod(pdf(x[i], poisson(r)), i) * pdf(r, gamma(a, b))
      - step: propto r^sum(x) * exp(-N * r) * r^(a - 1) * exp(-b * r) wrt r
        why: the factorials and the prior's constant do not depend on r
      - step: propto pdf(r, gamma(a + sum(x), b + N)) wrt r
        why: the shape gains the number of events, and the rate gains the number of periods
      - step: E(r, r ~ gamma(a + sum(x), b + N)) = (a + sum(x)) / (b + N)
        why: shape over rate, which the data outweigh as N grows
