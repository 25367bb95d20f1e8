title: Scaled dot-product attention
about: >
  N queries attend to M keys, each with a value. Softmax works on each row of the scores. G is the
  gradient that arrives from above, so the backward pass is the gradient of sum(G * O).

let:
  N, M, d, c: size
  i: 1..N
  j: 1..M
  Q: real[N, d]
  K: real[M, d]
  V: real[M, c]
  G: real[N, c]

define:
  S: Q @ K.T / sqrt(d)
  P: softmax(S)
  O: P @ V
  L: sum(G * O)
  dP: G @ V.T
  dS[i, j]: P[i, j] * (dP[i, j] - sum(P[i, k] * dP[i, k], k=1..M))

derivations:
  - name: forward
    steps:
      - step: sum(P[i, k], k=1..M) = 1
        why: each query shares out a weight of 1
      - step: O[i, :] = sum(P[i, k] * V[k, :], k=1..M)
        why: so its output is an average of the values

  - name: back through the average
    steps:
      - step: grad(L, V) = P.T @ G
        why: a value collects from every query that used it
      - step: grad(L, P) = dP
        why: the other factor of the same product

  - name: back through softmax
    steps:
      - diff(L, S[i, j])
      - step: = sum(dP[i, k] * diff(P[i, k], S[i, j]), k=1..M)
        why: a score moves its own row only
      - step: = sum(dP[i, k] * P[i, k] * (delta(j, k) - P[i, j]), k=1..M)
        why: the softmax Jacobian
      - step: = dS[i, j]
        why: the delta picks out one term
      - step: = P[i, j] * (dP[i, j] - G[i, :] @ O[i, :].T)
        why: the row's sum needs only the output, not the N×M weights

  - name: back through the scores
    steps:
      - step: grad(L, Q) = dS @ K / sqrt(d)
        why: each query collects from its row
      - step: grad(L, K) = dS.T @ Q / sqrt(d)
        why: each key collects from its column
