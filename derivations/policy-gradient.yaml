title: The policy gradient

let:
  n: size
  theta: real[n]

derivations:
  - name: the score function
    about: >
      An agent sees a state s, takes an action a with probability pi(a | s), and earns Q(s, a). The rewards
      do not depend on theta, but the odds of each action do.
    let:
      s, a: outcome
      pi(a | s): distribution wrt theta
      Q: outcome, outcome -> real
    define:
      J: E(Q(s, a), a ~ pi(a | s))
    steps:
      - grad(J, theta)
      - step: = sum(Q(s, a) * grad(pi(a | s), theta), a)
        why: a mean is a weighted sum, and only the weights depend on theta
      - step: = sum(pi(a | s) * Q(s, a) * grad(pi(a | s), theta) / pi(a | s), a)
        why: multiply and divide by the policy, to get weights again
      - step: = E(Q(s, a) * grad(log(pi(a | s)), theta), a ~ pi(a | s))
        why: the gradient of a logarithm; this is a mean, so sampled actions estimate it

  - name: a baseline changes nothing on average
    let:
      s, a: outcome
      pi(a | s): distribution wrt theta
      Q: outcome, outcome -> real
      b: outcome -> real
    define:
      score: grad(log(pi(a | s)), theta)
    steps:
      - E(b(s) * score, a ~ pi(a | s))
      - step: = b(s) * sum(grad(pi(a | s), theta), a)
        why: the baseline does not depend on the action, and the policy cancels
      - step: = b(s) * grad(sum(pi(a | s), a), theta)
        why: a sum of gradients is the gradient of the sum
      - step: = 0
        why: the probabilities add up to 1, whatever theta is
      - step: E((Q(s, a) - b(s)) * score, a ~ pi(a | s)) = E(Q(s, a) * score, a ~ pi(a | s))
        why: so any function of the state may be taken off the reward

  - name: the baseline with the least variance
    about: >
      In one state and for one parameter. No baseline changes the mean of the estimate, so the one with the
      least mean square has the least variance.
    let:
      w, b: real
      a: outcome
      pi(a): distribution wrt w
      Q: outcome -> real
    define:
      score: diff(log(pi(a)), w)
      square: E(((Q(a) - b) * score)^2, a ~ pi(a))
      weight: E(score^2, a ~ pi(a))
      best: E(Q(a) * score^2, a ~ pi(a)) / weight
    assume:
      - weight > 0
    steps:
      - square
      - step: = E(Q(a)^2 * score^2, a ~ pi(a)) - 2*b * E(Q(a) * score^2, a ~ pi(a)) + b^2 * weight
        why: multiply out, and take the constants out of each mean
      - step: = E(Q(a)^2 * score^2, a ~ pi(a)) - weight * best^2 + weight * (b - best)^2
        why: complete the square; it is least at the mean reward, weighted by the squared score

  - name: the environment drops out
    about: >
      An episode of two steps. The first state and the move to the next follow P, which the agent neither
      knows nor controls.
    let:
      s1, a1, s2, a2: outcome
      first(a1 | s1): distribution wrt theta
      second(a2 | s2): distribution wrt theta
      R: outcome, outcome, outcome, outcome -> real
    define:
      episode: P(s1) * first(a1 | s1) * P(s2 | s1, a1) * second(a2 | s2)
      score: grad(log(first(a1 | s1)), theta) + grad(log(second(a2 | s2)), theta)
      J: sum(episode * R(s1, a1, s2, a2), s1, a1, s2, a2)
    steps:
      - step: grad(log(episode), theta) = score
        why: the logarithm of a product is a sum, and P does not depend on theta
      - grad(J, theta)
      - step: = sum(episode * R(s1, a1, s2, a2) * grad(log(episode), theta), s1, a1, s2, a2)
        why: the score function, now of a whole episode
      - step: = sum(episode * R(s1, a1, s2, a2) * score, s1, a1, s2, a2)
        why: so the gradient can be estimated from episodes, with no model of the environment

  - name: the score of a softmax policy
    let:
      K: size
      c: 1..K
      features: real[K, n]
    define:
      policy: softmax(features @ theta)
    steps:
      - grad(log(policy[c]), theta)
      - step: = grad((features @ theta)[c] - logsumexp(features @ theta), theta)
        why: the logarithm of a quotient
      - step: = features[c, :].T - features.T @ policy
        why: the features of the action taken, less their mean under the policy
