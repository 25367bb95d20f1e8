title: Backpropagation through time
about: >
  A recurrent network uses the same weights at each of its T steps, and pays a loss F at each. A state
  therefore has two ways to the total, and a weight has T.

let:
  T, d, m: size
  t: 1..T
  h0, b: real[d]
  x(t): real[m]
  W: real[d, d]
  U: real[d, m]
  F: real[d] -> real

define:
  h(0): h0
  z(t): W @ h(t-1) + U @ x(t) + b
  h(t): tanh(z(t))
  Loss: sum(F(h(k)), k=1..T)
  delta(t): grad(Loss, z(t))

derivations:
  - name: one step back
    steps:
      - step: delta(t) = (1 - h(t)^2) * grad(Loss, h(t))
        why: the slope of tanh, written with its output
      - step: grad(Loss, h(T)) = grad(F(h(T)), h(T))
        why: the last state has only its own loss
      - assume: t < T
      - grad(Loss, h(t))
      - step: = grad(F(h(t)), h(t)) + jacobian(z(t+1), h(t)).T @ delta(t+1)
        why: its own loss, and the future through the next step
      - step: = grad(F(h(t)), h(t)) + W.T @ delta(t+1)
        why: the next input is linear in this state

  - name: shared weights add their gradients
    steps:
      - step: grad(Loss, W) = sum(delta(k) @ h(k-1).T, k=1..T)
        why: one outer product for each use
      - step: grad(Loss, U) = sum(delta(k) @ x(k).T, k=1..T)
        why: likewise, with the inputs
      - step: grad(Loss, b) = sum(delta(k), k=1..T)
        why: a bias is a weight whose input is 1

  - name: why gradients vanish or explode
    steps:
      - step: jacobian(h(t), h(t-1)) = diag(1 - h(t)^2) @ W
        why: one step
      - step: jacobian(h(T), h(t)) = prod(diag(1 - h(k)^2) @ W, k=T downto t+1)
        why: the same W once for every step in between
