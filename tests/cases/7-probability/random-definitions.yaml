title: Names that are defined by outcomes, and optima over a distribution

derivations:
  - name: a defined name varies with the outcomes that it reads
    let:
      x, z: outcome real
      w: real
      q(z): distribution
    define:
      G: w * z^2
      ratio: P(x, z) / q(z)
    steps:
      - E(G) = w * E(z^2)
      - E(G | x) = w * E(z^2 | x)
      - E(ratio, z ~ q(z)) = P(x)
      - diff(E(G), w) = E(z^2)
      - E(G) = G  # wrong
      - E(G^2) = E(G)^2  # wrong
      - diff(E(G), G) = 0  # must-fail
      - E(partial(G * w, w)) = 2 * E(G)  # must-fail

  - name: the best distribution
    let:
      x, z: outcome real
      w: real
      q(z): distribution
      r(z): distribution wrt w
    steps:
      - argmax(E(log(P(x, z) / q(z)), z ~ q(z)), q) = argmin(KL(q(z), P(z | x), z), q)
      - argmax(E(log(P(x, z) / q(z)), z ~ q(z)), q) = argmax(KL(q(z), P(z | x), z), q)  # wrong
      - argmax(E(log(P(x, z) / q(z)), z ~ q(z)), q) = argmin(KL(q(z), P(z), z), q)  # must-fail
      - argmin(KL(q(z), P(z), z), q) = P(z)  # must-fail
      - argmin(KL(r(z), P(z), z), r) = argmin(KL(r(z), q(z), z), r)  # must-fail
