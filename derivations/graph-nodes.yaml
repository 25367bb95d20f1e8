title: The nodes of a computation graph
about: >
  Backpropagation is the chain rule, one node at a time. A node receives the gradient of the loss by its
  output and multiplies it by a local derivative. F stands for all that comes after the node.

let:
  x, y: real
  F: function

derivations:
  - name: the chain rule
    define:
      t: x + y
      z: t^2
    steps:
      - step: diff(z, t) = 2*t
        why: the outer node alone
      - step: diff(t, x) = 1
        why: the inner node alone
      - diff(z, x)
      - step: = diff(z, t) * diff(t, x)
        why: multiply the derivatives along the path
      - step: = 2*t
        why: the two local derivatives
      - step: = 2*(x + y)
        why: the definition of t

  - name: an addition node passes the gradient on
    define:
      t: x + y
      L: F(t)
    steps:
      - step: diff(t, x) = diff(t, y) = 1
        why: the sum moves as much as either input
      - step: diff(L, x) = diff(L, t) * 1
        why: chain rule
      - step: diff(L, y) = diff(L, t) * 1
        why: the other input receives the same

  - name: a multiplication node swaps its inputs
    define:
      t: x * y
      L: F(t)
    steps:
      - step: diff(t, x) = y
        why: y is a constant factor
      - step: diff(t, y) = x
        why: x is a constant factor
      - step: diff(L, x) = diff(L, t) * y
        why: each input's gradient is scaled by the other input
      - step: diff(L, y) = diff(L, t) * x
        why: so the forward pass must keep both

  - name: a logarithm node divides by its input
    let:
      x: positive
    define:
      t: log(x)
      L: F(t)
    steps:
      - step: diff(t, x) = 1/x
        why: the local derivative
      - step: diff(L, x) = diff(L, t) / x
        why: chain rule

  - name: an exponential node multiplies by its output
    define:
      t: exp(x)
      L: F(t)
    steps:
      - step: diff(L, x) = diff(L, t) * t
        why: the exponential is its own derivative

  - name: a reciprocal node changes the sign
    define:
      t: 1 / x
      L: F(t)
    steps:
      - diff(L, x)
      - step: = diff(L, t) * (-1 / x^2)
        why: power rule, with exponent -1
      - step: = -diff(L, t) * t^2
        why: written with the output

  - name: a branch adds its gradients
    about: x feeds two nodes, and G joins them again. `partial` is one edge of the graph.
    let:
      G: real, real -> real
    define:
      u: x * y
      v: exp(x)
      L: G(u, v)
    steps:
      - diff(L, x)
      - step: = diff(L, u) * partial(u, x) + diff(L, v) * partial(v, x)
        why: one term for each edge that leaves x
      - step: = diff(L, u) * y + diff(L, v) * v
        why: the rules for the two nodes
