# Each step is checked for every size and value that `let` allows.
# Keep `derivcheck watch` running on this file, and flip a sign to see it caught.
title: The gradient of a squared error

let:                          # what is given
  n: size                     # any whole number from 1
  i: 1..n                     # an index
  w, x: real[n]               # column vectors
  t: real

define:                       # names for expressions
  y: sum(w[k] * x[k], k=1..n)
  Loss: (y - t)^2 / 2

derivations:
  - name: one weight
    steps:                    # a line that starts with = continues the chain
      - diff(Loss, w[i])
      - step: = diff(Loss, y) * diff(y, w[i])
        why: chain rule
      - = (y - t) * x[i]

  - name: all the weights at once
    steps:
      - grad(Loss, w) = (y - t) * x
