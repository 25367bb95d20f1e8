title: Steps from across a machine-learning course
let:
  n, d, K, T, L: size
  i: 1..n
  j: 1..d
  k: 1..K
  t: 1..T
  X: real[n, d]
  y: real[n]
  w, w0: real[d]
  eta, lam, eps, s: positive
  beta, r: probability
  f: function
derivations:
  - name: adam
    let: {g(t): real, c: real}
    define:
      m(0): 0
      m(t): beta*m(t-1) + (1 - beta)*g(t)
    steps:
      - m(t) = (1 - beta)*sum(beta^(t - q)*g(q), q=1..t)
      - (1 - beta)*sum(beta^(t - q)*c, q=1..t) = c*(1 - beta^t)
      - m(2) = beta*(1-beta)*g(1) + (1-beta)*g(2)
      - diff(m(t), g(1)) = (1 - beta)*beta^(t-1)
  - name: gd
    let: {H: "symmetric[d]"}
    define:
      v(0): w0
      v(t): v(t-1) - eta*grad(v(t-1).T @ H @ v(t-1)/2, v(t-1))
    steps:
      - v(t) = (I - eta*H) @ v(t-1)
      - v(t) = (I - eta*H)^t @ w0
  - name: running mean
    let: {x(t): real}
    define:
      mu(t): sum(x(q), q=1..t)/t
    assume: [t >= 2]
    steps:
      - mu(t) = mu(t-1) + (x(t) - mu(t-1))/t
  - name: returns
    let: {R(t): real}
    define:
      G(t): sum(beta^(q - t)*R(q), q=t..T)
    steps:
      - G(t) = R(t) + beta*G(t+1)
  - name: diffusion
    let: {al(t): probability}
    define:
      ab(t): prod(al(q), q=1..t)
      var(0): 0
      var(t): al(t)*var(t-1) + 1 - al(t)
    steps:
      - var(t) = 1 - ab(t)
      - ab(t) = al(t)*ab(t-1)
      - al(t)/(1 - al(t)) + 1/(1 - ab(t-1)) = (1 - ab(t))/((1 - al(t))*(1 - ab(t-1)))
      - sqrt(al(t))*sqrt(ab(t-1)) = sqrt(ab(t))
  - name: linear rnn
    let: {W: "real[d, d]", u(t): "real[d]", F: "real[d] -> real"}
    define:
      h(0): w0
      h(t): W @ h(t-1) + u(t)
    steps:
      - h(t) = W^t @ w0 + sum(W^(t-q) @ u(q), q=1..t)
      - diff(h(T), h(t)) = W^(T - t)
      - grad(F(h(T)), h(t)) = (W.T)^(T - t) @ grad(F(h(T)), h(T))
      - diff(h(t), W[1, j]) = h(t-1)[j]*unit(1, d) + W @ diff(h(t-1), W[1, j])
  - name: lstm
    let: {Wf, Wi, Wo, Wg: "real[d, d]", F: "real[d] -> real"}
    define:
      h(0): w0
      c(0): w
      fg(t): sigmoid(Wf @ h(t-1))
      ig(t): sigmoid(Wi @ h(t-1))
      og(t): sigmoid(Wo @ h(t-1))
      gg(t): tanh(Wg @ h(t-1))
      c(t): fg(t)*c(t-1) + ig(t)*gg(t)
      h(t): og(t)*tanh(c(t))
      E: sum(F(h(q)), q=1..T)
    assume: [t < T]
    steps:
      - grad(E, c(t)) = grad(E, h(t))*og(t)*(1 - tanh(c(t))^2) + grad(E, c(t+1))*fg(t+1)
      - grad(E, fg(t)) = grad(E, c(t))*c(t-1)
      - grad(E, Wf) = sum((grad(E, c(q))*c(q-1)*fg(q)*(1 - fg(q))) @ h(q-1).T, q=1..T)
  - name: backward recursion
    let: {l: 1..L, W(l): "real[d, d]", bias(l): "real[d]", F: "real[d] -> real", p: 1..L-1}
    define:
      a(0): w0
      z(l): W(l) @ a(l-1) + bias(l)
      a(l): relu(z(l))
      e(L): grad(F(a(L)), a(L))*ind(z(L) > 0)
      e(p): (W(p+1).T @ e(p+1))*ind(z(p) > 0)
    steps:
      - grad(F(a(L)), z(l)) = e(l)
      - grad(F(a(L)), W(l)) = grad(F(a(L)), z(l)) @ a(l-1).T
  - name: resnet
    let: {l: 1..L, G(l): "real[d] -> real[d]", F: "real[d] -> real"}
    define:
      x(0): w0
      x(l): x(l-1) + G(l)(x(l-1))
    steps:
      - x(L) = x(l) + sum(G(q)(x(q-1)), q=l+1..L)
      - diff(x(L), x(l)) = prod(I + diff(G(q)(x(q-1)), x(q-1)), q=L downto l+1)
      - diff(x(L), x(l)) = I + diff(sum(G(q)(x(q-1)), q=l+1..L), x(l))
  - name: gmm
    let: {p: "simplex[K]", mu: "real[K]", v: "positive[K]"}
    define:
      g[i, k]: p[k]*gaussian(y[i], mu[k], v[k])/sum(p[c]*gaussian(y[i], mu[c], v[c]), c)
      ll: sum(log(sum(p[c]*gaussian(y[i], mu[c], v[c]), c)), i)
    steps:
      - diff(ll, mu[k]) = sum(g[i, k]*(y[i] - mu[k]), i)/v[k]
      - sum(g[i, k], i, k) = n
      - diff(ll, v[k]) = sum(g[i, k]*((y[i] - mu[k])^2/v[k] - 1), i)/(2*v[k])
      - assume: diff(ll, mu[k]) = 0
      - mu[k] = sum(g[i, k]*y[i], i)/sum(g[i, k], i)
  - name: ols
    assume: [n > d]
    define:
      P: X @ inv(X.T @ X) @ X.T
      b: inv(X.T @ X) @ X.T @ y
    steps:
      - P @ P = P
      - tr(P) = d
      - X.T @ (y - X @ b) = 0
      - norm(y - X @ w)^2 = norm(y - X @ b)^2 + norm(X @ (w - b))^2
  - name: simple regression
    let: {x: "real[n]", a, b: real}
    assume:
      - n >= 2
      - diff(sum((y - a - b*x)^2), a) = 0
      - diff(sum((y - a - b*x)^2), b) = 0
    steps:
      - a = mean(y) - b*mean(x)
      - b = sum((x - mean(x))*(y - mean(y)))/sum((x - mean(x))^2)
  - name: bernoulli mle
    let: {x: "binary[n]"}
    assume:
      - diff(sum(x*log(r) + (1 - x)*log(1 - r)), r) = 0
    steps:
      - r = mean(x)
  - name: multinomial
    let: {N: "positive[K]", p: "simplex[K]", mu: real}
    assume:
      - N[k]/p[k] - mu = 0 for k=1..K
    steps:
      - mu = sum(N)
      - p[k] = N[k]/sum(N)
  - name: variance mle
    let: {mu: real}
    assume:
      - diff(sum(log(gaussian(y[i], mu, s^2)), i), s) = 0
    steps:
      - s^2 = mean((y - mu)^2)
      - s = sqrt(mean((y - mu)^2))
  - name: pca
    let: {C: "symmetric[d]", mu: real}
    assume:
      - C @ w = mu*w
      - w.T @ w = 1
    steps:
      - w.T @ C @ w = mu
      - C @ C @ w = mu^2*w
      - norm(w0 - (w.T @ w0)*w)^2 = norm(w0)^2 - (w.T @ w0)^2
      - norm(w) = 1
  - name: svm
    let: {al: "nonnegative[n]", b: real}
    assume:
      - w = X.T @ (al*y)
      - dot(al, y) = 0
    steps:
      - norm(w)^2/2 - sum(al*(y*(X @ w + b) - 1)) = sum(al) - sum(al[p]*al[q]*y[p]*y[q]*(X[p, :] @ X[q, :].T), p, q)/2
  - name: labels pm1
    let: {z: real, c: real}
    assume: [c^2 = 1]
    steps:
      - (z - c)^2 = (1 - c*z)^2
      - exp(-c*z) = exp(-z)*ind(c = 1) + exp(z)*ind(c = -1)
  - name: kl gaussians
    let: {S, Q: "posdef[d]", x: "random real[d]"}
    assume:
      - E(x) = w
      - Var(x) = S
    steps:
      - E(log(gaussian(x, w, S)/gaussian(x, w0, Q))) = (log(det(Q)/det(S)) - d + tr(inv(Q) @ S) + (w0 - w).T @ inv(Q) @ (w0 - w))/2
  - name: ols noise
    let: {e: "random real[n]"}
    assume:
      - n > d
      - E(e) = 0
      - Var(e) = s^2*I
    define:
      b: inv(X.T @ X) @ X.T @ (X @ w + e)
    steps:
      - E(b) = w
      - Var(b) = s^2*inv(X.T @ X)
      - E(norm(X @ w + e - X @ b)^2) = s^2*(n - d)
  - name: dropout, init
    let: {m: bernoulli(r), Z: "normal(0, 1)", U: "uniform(-s, s)", A, B: random real, c: real}
    assume: ["independent(A, B)"]
    steps:
      - E(m*c/r) = c
      - Var(m) = r*(1 - r)
      - Var(U) = s^2/3
      - E(exp(c + s*Z)) = exp(c + s^2/2)
      - E(relu(Z)^2) = 1/2
      - Var(A*B) = Var(A)*Var(B) + Var(A)*E(B)^2 + Var(B)*E(A)^2
      - Var(A) >= 0
      - E(A^2) >= E(A)^2
      - E(exp(A)) >= exp(E(A))
      - E((A - c)^2) >= Var(A)
  - name: cov bound
    let: {A, B: random real, P: random real}
    assume: [P > 0]
    steps:
      - Cov(A, B)^2 <= Var(A)*Var(B)
      - E(log(P)) <= log(E(P))
      - E(ind(P >= s)) <= E(P)/s
  - name: policy gradient
    let: {th, R: "real[K]", b: real}
    define: {p: softmax(th)}
    steps:
      - grad(dot(p, R), th) = sum(p[k]*(R[k] - b)*grad(log(p[k]), th), k)
      - -sum(p[k]*hessian(log(p[k]), th), k) = sum(p[k]*grad(log(p[k]), th) @ grad(log(p[k]), th).T, k)
      - grad(-sum(p*log(p)), th) = -p*(log(p) - sum(p*log(p)))
  - name: info
    let: {a, b, c: outcome}
    steps:
      - sum(P(a, b)*log(P(a, b)/(P(a)*P(b))), a, b) >= 0
      - -sum(P(a, b)*log(P(a | b)), a, b) <= -sum(P(a)*log(P(a)), a)
      - P(a | b, c) = P(b | a, c)*P(a | c)/P(b | c)
      - P(a) <= 1
      - P(a, b) <= P(a)
  - name: layernorm 2d
    let: {G: "real[n, d]"}
    define:
      mu[i]: mean(X[i, :])
      sd[i]: sqrt(mean((X[i, :] - mu[i])^2) + eps)
      H[i, j]: (X[i, j] - mu[i])/sd[i]
    steps:
      - diff(sum(G*H), X[i, j]) = (G[i, j] - mean(G[i, :]) - H[i, j]*mean(G[i, :]*H[i, :]))/sd[i]
      - sum(H[i, j], j) = 0
  - name: std no eps
    assume: [n >= 2]
    define:
      z: (y - mean(y))/sqrt(mean((y - mean(y))^2))
    steps:
      - mean(z^2) = 1
      - 1 = mean(z^2)
      - grad(sum(z), y) = 0
  - name: cosine, huber, focal
    let: {x: real}
    define:
      hub(x): x^2/2 if abs(x) <= s else s*(abs(x) - s/2)
    steps:
      - grad(dot(w, w0)/(norm(w)*norm(w0)), w) = w0/(norm(w)*norm(w0)) - dot(w, w0)*w/(norm(w)^3*norm(w0))
      - hub'(x) = max(-s, min(s, x))
      - grad(sum(hub(y[i]), i), y) = max(-s, min(s, y))
      - diff(-(1 - r)^s*log(r), r) = s*(1 - r)^(s-1)*log(r) - (1 - r)^s/r
      - grad(sum(abs(w)) + norm(w), w) = sign(w) + w/norm(w)
  - name: kalman
    let: {P: "posdef[d]", R: "posdef[n]"}
    define:
      G: P @ X.T @ inv(X @ P @ X.T + R)
    steps:
      - (I - G @ X) @ P = inv(inv(P) + X.T @ inv(R) @ X)
      - G = inv(inv(P) + X.T @ inv(R) @ X) @ X.T @ inv(R)
      - (I - G @ X) @ P @ (I - G @ X).T + G @ R @ G.T = (I - G @ X) @ P
      - w.T @ inv(inv(P) + X.T @ inv(R) @ X) @ w = w.T @ (I - G @ X) @ P @ w
      - log(det(X @ P @ X.T + R)) = log(det(R)) + log(det(P)) + log(det(inv(P) + X.T @ inv(R) @ X))
