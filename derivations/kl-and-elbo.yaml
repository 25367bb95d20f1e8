title: The KL divergence and the evidence lower bound

let:
  K: size
  q: simplex[K]

derivations:
  - name: the divergence is never negative
    let:
      p: simplex[K]
    define:
      KL: sum(q[k] * log(q[k] / p[k]), k)
    steps:
      - step: KL = -sum(q[k] * log(p[k]), k) + sum(q[k] * log(q[k]), k)
        why: cross-entropy minus entropy
      - -KL
      - step: = sum(q[k] * log(p[k] / q[k]), k)
        why: turn the fraction over
      - step: <= log(sum(q[k] * p[k] / q[k], k))
        why: Jensen's inequality; the logarithm is concave
      - step: = 0
        why: p sums to 1

  - name: the evidence lower bound
    about: >
      A hidden cause takes one of K values. lik[k] is the likelihood of the data under cause k, and q is
      any guess at the posterior.
    let:
      prior: simplex[K]
      lik: positive[K]
    define:
      joint: prior * lik
      evidence: sum(joint)
      posterior: joint / evidence
      ELBO: sum(q[k] * log(joint[k] / q[k]), k)
    steps:
      - log(evidence)
      - step: = log(sum(q[k] * joint[k] / q[k], k))
        why: multiply and divide by q, to make an expectation
      - step: ">= sum(q[k] * log(joint[k] / q[k]), k)"
        why: Jensen's inequality
      - step: = sum(q[k] * log(lik[k]), k) - sum(q[k] * log(q[k] / prior[k]), k)
        why: the fit to the data, less the divergence from the prior
      - step: log(evidence) - ELBO = sum(q[k] * log(q[k] / posterior[k]), k)
        why: the gap is the divergence from the posterior

  - name: a Gaussian against the standard one
    about: The penalty of a variational autoencoder, for one latent coordinate.
    let:
      mu: real
      s: positive
    steps:
      - integrate(gaussian(z, mu, s^2) * log(gaussian(z, mu, s^2) / gaussian(z, 0, 1)), z=-inf..inf)
      - step: = integrate(gaussian(z, mu, s^2) * (z^2/2 - (z - mu)^2 / (2*s^2) - log(s)), z=-inf..inf)
        why: the logarithm of the ratio
      - step: = (mu^2 + s^2 - 1) / 2 - log(s)
        why: the second moments about 0 and about mu
