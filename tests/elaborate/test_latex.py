"""LaTeX expressions, each beside the plain text that it must equal."""
# ruff: noqa: E501

import pytest
from latex_scope import VOCABULARY

from derivcheck.discourse import reading
from derivcheck.syntax import plain
from derivcheck.syntax.notation import Macros
from derivcheck.text import InputError, Text


def read(source):
    [chain] = reading.split_display(Text(source))
    [side] = chain.sides
    return side.read(VOCABULARY)


def table(text):
    return [[cell.strip() for cell in row.split(" => ")] for row in text.strip().splitlines()]


READINGS = r"""
\hat y + \widehat{\mathbf y} + \boldsymbol{\hat{y}} => y_hat + y_hat + y_hat
\hat{y_i} + \hat y^2_i + \hat y^{(i)} => y_hat[i] + y_hat[i]^2 + y_hat[i]
W_{out} u + W_\text{out}^T u + W_{out,ij} => W_out @ u + W_out.T @ u + W_out[i, j]
\mathcal{L} + \text{Loss} + Loss + L + \mathcal{L}(u, \hat y) => Loss + Loss + Loss + L + Loss
w^* + L_{reg} + \Delta w => w_star + L_reg + Delta_w
σ(x) − 2 × μ => sigma(x) - 2*mu
W^{(l)} + W^{[l]} + W^l + W_l + W^{(l)T} + {W^{(l)}}^\top => W(l) + W(l) + W(l) + W(l) + W(l).T + W(l).T
h_t^T h_{t-1} + s_t^2 + z_i^l + h_{ti} + W^{l+1}_{ij} => h(t).T @ h(t-1) + s(t)^2 + z(l)[i] + h(t)[i] + W(l+1)[i, j]
z_{li}^{u_i} => z(l)[i]^u[i]
z_i^2 => z(2)[i] => z(i)^2
A_{12} + u_{12} + u_{2i} + A_{i:} u + u_{i,1} => A[1, 2] + u[12] + u[2*i] + A[i, :] @ u + u[i]
A^T_{ij} + A_{ij}^2 => A.T[i, j] + A[i, j]^2
A_{ij}^{-1} => inv(A)[i, j] => A[i, j]^-1
A^{-1} + A^{-T} + A^{\circ 2} + x^{-1} + x^T + x^\top => inv(A) + inv(A).T + A**2 + x^-1 + x^T + x.T
\|u\|_2^2 + ||u|| + \|A\|_F + \|u\|_1 => norm(u)^2 + norm(u) + norm(A) + sum(abs(u))
\lvert A\rvert + \left| x \right| + ||a| - |b|| => det(A) + abs(x) + abs(abs(a) - abs(b))
|u| => norm(u) => abs(u)
AB + A \cdot B + 2 A + A \odot B => A @ B + A @ B + 2*A + A * B
u \cdot v + u \cdot A v + \langle u, v \rangle + \mathbf{1}^T u => dot(u, v) + dot(u, A @ v) + dot(u, v) + sum(u)
u \odot A v + A v \odot u => u * (A @ v) + A @ v * u
A * B => A @ B => A * B
a(1-a) + f(1-a) + a.b => a*(1-a) + f(1-a) + a*b
G^{(1)} (u)^T => G(1).T => G(1) @ u.T
Q (z^{(l)})^T => Q @ z(l).T
\frac12 c^23 + {a \over b} + 1.5 \times 10^{-3} => 1/2 * c^2 * 3 + a/b + 1.5 * 10^-3
\sec^2 x + \cot x => 1/cos(x)^2 + 1/tan(x)
\sum_{u_i = 1} v_i + \sum_{i : u_i = 0} v_i => sum(v[i], i, u[i] = 1) + sum(v[i], i, u[i] = 0)
\sum_{i=1,j=1}^{m,n} X_{ij} => sum(X[i, j], i=1..m, j=1..n)
\mathbb{1}_{(i j) = (l t)} => ind(i = l and j = t)
\nabla (w^T A w) => grad(w.T @ A @ w, w)
A \mathbf{0} + 0_{nn} => 0 + zeros(n, n)
\frac{1' + (x^2)'}{2} => (0 + diff(x^2, x))/2
\def\sq[#1,#2]{#1^2 #2} \sq[a,b] => a^2 * b
\frac{-\partial x^2}{n \cdot \partial x} => -1/(n*1) * diff(x^2, x)
f^{\prime 2}(x) + l o g(x) => f'(x)^2 + log(x)
\frac{\partial_x}{\partial_y} + u^{^T} v => diff(x, y) + u.T @ v
\Pi_i^n u_i + \Sigma_{j \ne 1} u_j => prod(u[i], i=1..n) + sum(u[j], j, j != 1)
\frac{\partial |A|}{\partial A^{-1}} => substitute(diff(substitute(det(A), A=inv(point)), point), point=inv(A))
1/2x => 1/(2*x) => 1/2*x
\sqrt{x} + \binom{n}{2} + n! + e^x + \sqrt[3]{x} => sqrt(x) + binomial(n, 2) + factorial(n) + exp(x) + sign(x) * abs(x)^(1/3)
\ln x \, y => ln(x) * y => ln(x * y)
\ln x \sin y + \ln x \frac{a}{b} + \ln x \sum_k u_k => ln(x) * sin(y) + ln(x) * (a/b) + ln(x) * sum(u[k], k)
\log(1-x)^2 => log((1-x)^2) => log(1-x)^2
\log(x)^2 + \log x^2 + \sin^2 x + \exp{2x} + log x => log(x)^2 + log(x^2) + sin(x)^2 + exp(2*x) + log(x)
\log \sum_k e^{u_k} \sum_j v_j => log(sum(exp(u[k]), k)) * sum(v[j], j)
\log_2 x + \log_{10} x + \tan^{-1} x + \Gamma(x) => log2(x) + log(x)/log(10) + atan(x) + gamma(x)
f'(x) + f^{\prime\prime}(x) + f^{(3)}(x) + J => f'(x) + f''(x) + f'''(x) + J(w)
\text{ReLU}(x) + \mathrm{softmax}_i(u) + \max\{a, b, c\} => relu(x) + softmax(u)[i] + max([a, b, c])
\frac{\partial y}{\partial x} + \frac{\mathrm{d}y}{\mathrm{d}x} + \partial_x y + dy/dx => diff(y, x) + diff(y, x) + diff(y, x) + diff(y, x)
\frac{d}{dx} x e^x + a => diff(x * exp(x), x) + a
\frac{d}{dx} (x^2) y => diff(x^2 * y, x) => diff(x^2, x) * y
\frac{\partial^2 y}{\partial x^2} + \frac{\partial^2 y}{\partial a \partial b} => diff(diff(y, x), x) + diff(diff(y, b), a)
\nabla_u u^T A u + \nabla F(u) + \nabla_w J => grad(u.T @ A @ u, u) + grad(F(u), u) + grad(J(w), w)
\nabla_u F(u)^\top v => grad(F(u), u).T @ v
\nabla^2_u F(u) + \frac{\partial^2 F(u)}{\partial u \partial u^T} => hessian(F(u), u) + hessian(F(u), u)
\sum_k u_k + v_k + c => sum(u[k] + v[k], k) + c
-\sum_k u_k + v_k - \sum_k w_k => -sum(u[k] + v[k], k) - sum(w[k], k)
\sum_i \sum_j A_{ij} + u_i + c => sum(sum(A[i, j], j) + u[i], i) + c
\sum_{k \ne i} u_k => sum(u[k], k, k != i)
\sum_{j \ne i}^n u_j => sum(u[j], j=1..n, j != i)
\sum_{\substack{k=1 \\ k \ne i}}^n u_k => sum(u[k], k=1..n, k != i)
\sum_{1 \le i < j \le n} A_{ij} => sum(A[i, j], i=1..n, j=i+1..n)
\sum_{i,j=1}^n A_{ij} + \sum_{k \in \{1, \dots, n\}} u_k => sum(A[i, j], i=1..n, j=1..n) + sum(u[k], k=1..n)
\sum u_i + \sum_{k'} u_{k'} + \max_k u_k => sum(u[i], i) + sum(u[k_prime], k_prime) + max(u[k], k)
\prod_{k=L}^{l+1} W^{(k)} + \prod_{k=l+1}^{L} W^{(k)} => prod(W(k), k=L downto l+1) + prod(W(k), k=l+1..L)
\sum_{p=1}^L \prod_{k=L}^{p+1} W_k => sum(prod(W(k), k=L downto p+1), p=1..L)
\prod_i u_i \prod_j v_j => prod(u[i], i) * prod(v[j], j)
\prod_i u_i c => prod(u[i] * c, i) => prod(u[i], i) * c
\int_0^\infty \int_0^1 x y \,\mathrm{d}x\,dy => integrate(integrate(x*y, x=0..1), y=0..inf)
\int_1^2 \frac{dx}{x} + \lim_{\epsilon \to 0} \epsilon x => integrate(1/x, x=1..2) + limit(epsilon * x, epsilon=0)
\delta_{ij} + \mathbb{1}[x > 0] + \mathbf{1}_{\{i=j\}} + [i \ne j] + I(i = j) => delta(i, j) + ind(x > 0) + ind(i = j) + ind(i != j) + ind(i = j)
u + c \mathbf{1} => u + c * ones(n) => u + c * ones(m) => u + c * ones(L) => u + c * ones(T)
\text{tr } AB + \mathrm{Tr}(A) + \sin 2x + \text{Var } U => tr(A @ B) + tr(A) + sin(2*x) + Var(U)
\mathbb{E}(U - a)^2 => E((U - a)^2) => E(U - a)^2
\mathbb{E}(U - a)(V - b) => E(U - a) * (V - b) => E((U - a) * (V - b))
\mathbb{E}(U)^2 + \mathbb{E}[U + V]^2 => E(U)^2 + E(U + V)^2
J(1 - J) + J(u J(v)) => J(w) * (1 - J(w)) + J(u * J(v))
\nabla\nabla J(w) + \nabla_u \nabla_u F(u) => hessian(J(w), w) + hessian(F(u), u)
\operatorname{diag}(u_i) + \langle A, B \rangle_F => diag([u[i] for i]) + sum(A * B)
\frac{df}{dx}(x) + \frac{\partial J}{\partial w}(w) \cdot u => diff(f(x), x) + dot(diff(J(w), w), u)
\frac{\partial Loss}{\partial u_1}(u) => diff(Loss, u[1]) => diff(Loss, u[1]) * u
\frac{\partial Loss}{\partial u_1}(x) => diff(Loss, u[1]) * x
\sum u_i v_i - u_i + c => sum(u[i] * v[i] - u[i], i) + c
\log \frac{1}{c} \exp(x) => log(1/c) * exp(x) => log(1/c * exp(x))
I_n + \mathbf{1}_{n \times n} => eye(n) + ones(n, n)
\mathbb{E}[U]^2 + E[U^2] + \operatorname{Var}(U) + \mathrm{Cov}[U, V] => E(U)^2 + E(U^2) + Var(U) + Cov(U, V)
p(o \mid r) + P(o|r) + \Pr(o, r) + \mathcal{N}(u \mid v, \Sigma) => P(o | r) + P(o | r) + P(o, r) + gaussian(u, v, Sigma)
\mathbb{E}_{o \sim p}[\log p(o)] => E(log(P(o)), o ~ P(o))
[a, b] + [a, b]^T + \begin{pmatrix} a \\[2pt] b \\ \end{pmatrix} => [a, b].T + [a, b] + [a, b]
\begin{vmatrix} a & b \\ c & x \end{vmatrix} => det([[a, b], [c, x]])
[u, v] + \begin{bmatrix} u^T \\ v^T \end{bmatrix} => [u.T, v.T].T + [u.T, v.T]
\sum_{o'} p(r \mid o') p(o') => sum(P(r | o) × P(o), o)
[a \; b] => [a, b].T => a * b
\begin{cases} 1, & x > 0 \\ 0, & x \le 0. \end{cases} => 1 if x > 0 else 0
\begin{cases} 1 & \text{if $x > 0$} \\ -1 & x < 0 \end{cases} => 1 if x > 0 else -1 if x < 0 else 0/0
\left\{ \begin{array}{ll} a & \text{if } i = j \\ b & \text{else} \end{array} \right. => a if i = j else b
a + u_1 + u_2 + \cdots + u_n + b => a + sum(u[k], k=1..n) + b
u_1 v_n + \dots + u_n v_1 => sum(u[k] * v[n+1-k], k=1..n)
1 + x + x^2 + \cdots + x^{n-1} => sum(x^k, k=0..n-1)
1 + x + x^2 + \cdots => sum(x^k, k=0..inf)
1 + \frac12 + ... + \frac1n => sum(1/k, k=1..n)
W^{(L)} W^{(L-1)} \cdots W^{(l+1)} => prod(W(k), k=L downto l+1)
[u_1, \ldots, u_i, \ldots, u_n]^T => [u[k] for k=1..n]
\begin{bmatrix} A_{11} & \cdots & A_{1n} \\ \vdots & \ddots & \vdots \\ A_{n1} & \cdots & A_{nn} \end{bmatrix} => [A[k1, k] for k1=1..n, k=1..n]
\begin{bmatrix} u_1 & & 0 \\ & \ddots & \\ 0 & & u_n \end{bmatrix} => diag([u[k] for k=1..n])
\underbrace{a + b}_{c} + {\color{red} a} \textcolor{blue}{- b} + \boxed{c} \tag{1} \label{x}. => a + b + a - b + c
2 \underbrace{a + b}_{c} => 2*(a + b) => 2*a + b
\left[ x^2 \right]_0^1 => substitute(x^2, x=1) - substitute(x^2, x=0)
\frac{\delta y}{\delta x} + \frac{\partial^2 y}{\partial^2 x} + \frac{\partial^2 y}{(\partial x)^2} => diff(y, x) + diff(diff(y, x), x) + diff(diff(y, x), x)
z^{(l)^T} z^{(l)} + u^{(i)2} => z(l).T @ z(l) + u[i]^2
A[i, j] + u(i) + X_{m \times n} + [a; b] => A[i, j] + u[i] + X + [a, b]
X \cdot X + A \cdot A + A .* A + A @ A => X * X + A @ A + A * A + A @ A
a + <u, v> + \|u\|_{L_2} + \|u\|_A => a + dot(u, v) + norm(u) + sqrt(dot(u, A @ u))
\sum_{k=i} u_k + \sum_{k \ne i} u_k => sum(u[k], k, k = i) + sum(u[k], k, k != i)
\sum_{k=1:n} u_k + \sum_1^n u_i + \sum_{k \in n} u_k => sum(u[k], k=1..n) + sum(u[i], i=1..n) + sum(u[k], k=1..n)
u_1 + u_2 + ... u_n + 1/n \sum_i u_i => sum(u[k], k=1..n) + 1/n * sum(u[i], i)
\exp^{-x} + max(a, x) + (x)_+ + f\prime(x) => exp(-x) + max(a, x) + max(0, x) + f'(x)
\begin{cases} a, x > 0 \\ b \quad x \le 0 \end{cases} => a if x > 0 else b
\text{softmax}(u_i) + \log 2\pi a^2 + \mathbb{V}ar(U) + \text{Cov}(U) => softmax(u)[i] + log(2*pi*a^2) + Var(U) + Cov(U, U)
A^{-1^T} u + 1^\top u + (a; b) => inv(A).T @ u + sum(u) + [a, b]
\begin{bmatrix} - u^T - \\ - v^T - \end{bmatrix} + \begin{bmatrix} | & | \\ u & v \\ | & | \end{bmatrix} => [u.T, v.T] + [u.T, v.T].T
\left[ \begin{aligned} u_1 \\ . \\ . \\ u_n \end{aligned} \right] => [u[k] for k=1..n]
\underset{\text{one}}{\underbrace{a + b}} => a + b
1\\{x > 0\\} + \left\\{ a \right\\} => ind(x > 0) + a
{ab}^2 => (a*b)^2 => a*b^2
\nabla_w J(u) + \nabla F(u + v) => substitute(grad(J(point), point), point=u) + substitute(grad(F(point), point), point=u + v)
\nabla F(h_t)^T v => substitute(grad(F(point), point), point=h(t)).T @ v
a \frac{d}{dx} f(x) \Big|_{x=0} => a * substitute(diff(f(x), x), x=0)
x \left. \frac{df(x)}{dx} \right|_{a} => x * substitute(diff(f(x), x), x=a)
\ln x \big|_1^2 => substitute(ln(x), x=2) - substitute(ln(x), x=1)
\sum_i f(x) |_{x=u_i} => sum(substitute(f(x), x=u[i]), i)
\frac{d f(g(x))}{d g(x)} + \partial f(g(x)) / \partial g(x) => substitute(diff(f(point), point), point=g(x)) + substitute(diff(f(point), point), point=g(x))
u'A'v + (A'A)^{-1} + (x^2)' => u.T @ A.T @ v + inv(A.T @ A) + diff(x^2, x)
F(u_1, \dots, u_n) + F(u_1, u_2, .., u_n) => F(u) + F(u)
\sum s_t + \sum e^u + \sum^n u_i + \sum_{k=1} u_k => sum(s(t), t) + sum(exp(u)) + sum(u[i], i=1..n) + sum(u[k], k)
\Sigma_{k=1}^{k=n} u_k + \sum_{p'_1} u_{p'_1} => sum(u[k], k=1..n) + sum(u[p_1_prime], p_1_prime)
A B + u + u \otimes v => broadcast(A @ B + u) + u @ v.T
u \cdot f'(v) => u * f'(v) => dot(u, f'(v))
A_u + u_\text{old} + A_{uv} => A_u + u_old + A_uv
p(o \lvert r) + \mid\mid u \mid\mid + \mid a \mid + \parallel v \parallel => P(o | r) + norm(u) + abs(a) + norm(v)
u\_i + A\_{ij} \* \varSigma_{ij} => u[i] + A[i, j] * Sigma[i, j]
\int_0^1 dx \int_0^x dy \, x y + a => integrate(integrate(x*y, y=0..x), x=0..1) + a
\int_0^1 \int_0^2 dx \, dy \, x y => integrate(integrate(x*y, x=0..2), y=0..1)
\int_0^1 \frac{x \, dx}{a} e^x => integrate(x/a * exp(x), x=0..1)
(a + b{)}^2 => (a + b)^2
\newcommand{\p}[2][x]{\frac{\partial #2}{\partial #1}} \p{y} + \p[a]{y} => diff(y, x) + diff(y, a)
\def\sq#1{#1^2} \newcommand\both{a + b} \sq x + \frac\both2 => x^2 + (a + b)/2
\DeclareMathOperator*{\Tr}{tr} \DeclarePairedDelimiter\len\lVert\rVert \Tr A + \len*{u} => tr(A) + norm(u)
\let\old\hat \renewcommand{\hat}[1]{\old{\mathbf{#1}}} \providecommand{\hat}{x} \hat y => y_hat
"""

REFUSALS = r"""
c \frobnicate => \frobnicate => \newcommand
\frac{x}{\partial y} => \partial => both above and below
\frac{\partial^2 y}{\partial x} => \frac{\partial^2 y}{\partial x} => orders
\frac{d}{dw} J(u) => \frac{d}{dw} => at a point
x \frac{dy}{dx}\Big|_{x=0} => \Big|_{x=0} => how far back
1 + x \big|_0^1 => \big|_0^1 => how far back
y \big|_{x=0} => \big|_{x=0} => must set a variable
a x \big|_{x=0, a=x} => \big|_{x=0, a=x} => must set a variable
\frac{d(e^x + x)}{d(e^x)} => \frac{d(e^x + x)}{d(e^x)} => by an expression
\frac{\partial \sum_i f(u_i)}{\partial f(u_i)} => \frac{\partial \sum_i f(u_i)}{\partial f(u_i)} => by an expression
A \otimes B => B => outer product
(xA)' => ' => transpose
f(u)' => ' => transpose
(xy)' => ' => transpose
\sum_{k=1} \theta_k => \sum_{k=1} => upper
\sum_{k=1} x^k => \sum_{k=1} => upper
\|A\|_2 => \|A\|_2 => Frobenius
a \pm b => \pm => two statements
(a + b => ( => never closed
a + {b => { => never closed
a \text{ times } c => \text{ times } => remark
a \qquad c => c => \cdot
2\frac12 => 2\frac12 => sum or a product
\overline{x^2} => \overline{x^2} => accent
\sigma^{-1}(x) => \sigma^{-1} => inverse
X^{(i)} => ^{(i)} => family
\left[ a x^2 \right]_0^1 => _0 => which variable
X_{n \times m} => _{n \times m} => not the shape
\sum_{k=i} u_k => \sum_{k=i} => upper
1 / x \big|_1^2 => \big|_1^2 => how far back
\text{argmax} f(x) => \text{argmax} => what this is over
1 + E => E => not declared
\frac{df}{dx}(a) => \frac{df}{dx} => arguments
\frac{\partial J}{\partial u} => \frac{\partial J}{\partial u} => arguments
\frac{dJ}{dw}(0) => \frac{dJ}{dw} => arguments
1e-3 => 1e-3 => power of ten
\min_{x > 0} f(x) => _{x > 0} => index
\sum_k^n \theta_k => ^n => lower limit
\int x \, dx => \int x \, dx => both limits
\lim_{x \to 0^+} x => 0^+ => one side
\mathbb{E}_U[U V] => \mathbb{E}_U[U V] => `V` is random too
\begin{bmatrix} u \\ v \end{bmatrix} => u \\ v => blocks
\newcommand{\z}{\z\z} \z => \z => itself
\def\p#1{1 + \q{#1}} \def\q#1{\p{#1}} \p{x} => \p{x} => `\p` uses itself
"""

UNFIXED = r"""
1 + 3 + \dots + (2n-1)
u_1 + u_3 + \dots + u_n
1 - x + x^2 - \dots + x^n
1 + \dots + n^2
1 + 2 + 4 + \dots + n
2 + \dots + 2n
a + \dots + a
u_1 + \dots + v_n
1 + x + \cdots
[0, \dots, a, \dots, 0]
[a, u_1, \dots, u_n]
"""


@pytest.mark.parametrize("row", table(READINGS), ids=lambda row: row[0])
def test_latex_gives_the_trees_of_the_plain_notation(row):
    source, *expected = row
    assert read(source) == tuple(plain.parse_expression(Text(text)) for text in expected)


@pytest.mark.parametrize(("source", "place", "mend"), table(REFUSALS))
def test_what_cannot_be_read_has_a_place_and_a_mend(source, place, mend):
    with pytest.raises(InputError) as caught:
        read(source)
    assert caught.value.span.source == place
    assert mend in caught.value.message


@pytest.mark.parametrize("source", UNFIXED.strip().splitlines())
def test_dots_are_not_guessed(source):
    with pytest.raises(InputError, match="do not fix"):
        read(source)


@pytest.mark.parametrize(
    "source",
    ["(" * 20_000, "{" * 20_000, r"\hat" * 10_000, "-" * 20_000 + "x", "x" * 60_000]
    + [" + ".join(rf"\ln {n} x" for n in range(9))],
    ids=range(6),
)
def test_input_past_a_limit_is_refused(source):
    with pytest.raises(InputError):
        read(source)


def test_spans_point_into_the_authors_text_through_macros():
    macros = Macros().extended(Text(r"\newcommand{\at}[2]{#1^{(#2)}} % \newcommand{\at}{x}"))
    [chain] = reading.split_display(Text(r"2 \at{W}{l+1} - (a + \mathbf{u}_i)^2"), macros)
    [node] = chain.sides[0].read(VOCABULARY)
    assert node.left.right.span.source == r"\at{W}{l+1}"
    assert node.left.right.args[0].span.source == "l+1"
    assert node.right.span.source == r"(a + \mathbf{u}_i)^2"
    assert node.right.left.span.source == r"a + \mathbf{u}_i"
