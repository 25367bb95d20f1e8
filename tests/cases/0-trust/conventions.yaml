let:
  n: size
  x: real
  h: positive
  t: probability
  y: onehot[n]
  b: binary
  q: simplex[n]
  k: natural
  f: real -> real
derivations:
  - steps:
      - sum(y*log(y)) = 0
      - 0 = sum(y*log(y))
      - -sum(y*log(q)) = sum(y*log(y/q))
      - -sum(y*log(q)) = sum(y*(log(y) - log(q)))
      - sum(y*log(q)) = sum(y*log(y/q))  # wrong
      - -b*log(t) - (1 - b)*log(1 - t) = b*log(b/t) + (1 - b)*log((1 - b)/(1 - t))
      - 0 = 1*log(1) + 0*log(0)
      - 0 = 0*k*log(k)  # not-false
      - 0 = limit(h*log(h), h=0)
      - limit(abs(h)/h, h=0) = 1
      - limit(abs(x)/x, x=0) = 1  # must-fail
      - 1 = limit(abs(x)/x, x=0)  # wrong
      - 1 = limit(h*log(h), h=0)  # wrong
      - 1 = limit(h^h, h=0)  # not-false
      - 0 = limit(sqrt(h), h=0)
      - inf = limit(1/h, h=0)  # not-false
      - 0 = limit((1 - t)*log(1 - t), t=1)
      - 0 = limit(x*log(x), x=0)  # not-false
      - limit(((x + h)^2 - x^2)/h, h=0) = 2*x
      - 1 = limit(sin(h)/h, h=0)
      - exp(x) = limit((exp(x + h) - exp(x))/h, h=0)
      - diff(f(x), x) = limit((f(x + h) - f(x))/h, h=0)
      - 1 = limit(log(1 + h)/h, h=0)
      - e = limit((1 + h)^(1/h), h=0)
      - -2 = (-8)^(1/3)  # not-false
      - x = (x^3)^(1/3)  # not-false
      - 1 = 0^0
      - 0 = sum(j, j=1..0)
      - 1 = prod(j, j=1..0)
  - assume: x = 0
    steps:
      - 0 = diff(relu(x), x)  # not-false
      - 0 = x*log(x)  # not-false
