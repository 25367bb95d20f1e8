title: Limits of partial sums, and of a part of an expression
let:
  r, s, c: real
  N: size
  x: real[N]
define:
  total: sum(r^i, i=0..N)
assume:
  - abs(r) < 1
  - c != 0
steps:
  - limit(total, N=inf) = 1/(1-r)
  - limit(sum(r^i, i=0..N), N=inf) = r/(1-r)  # wrong
  - limit(sum(r^i/N, i=0..N), N=inf) = 1/(1-r)/N  # must-fail
  - limit(sum(r^i*sum(x), i=0..N), N=inf) = sum(x)/(1-r)  # must-fail
  - $\lim_{s^2 \to \infty} \frac{s^2}{s^2 + c^2} = 1$
  - $\lim_{s^2 \to \infty} \frac{s}{s^2 + c^2} = s$  # must-fail
  - $\cos^{-1} r + \sin^{-1} r = \pi/2$
  - $\cos^{-1} r = \sin^{-1} r$  # wrong
