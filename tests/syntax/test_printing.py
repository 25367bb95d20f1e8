import re
from random import Random

import pytest

from derivcheck.elaborate.formulas import read_expression
from derivcheck.elaborate.scope import Scope
from derivcheck.elaborate.vocabulary import ScopeVocabulary
from derivcheck.sample import Sampler
from derivcheck.sources.files import Files, lined
from derivcheck.sources.yaml.reader import read_comment
from derivcheck.syntax import tree
from derivcheck.syntax.plain import parse_expression
from derivcheck.syntax.print import to_latex, to_plain, to_unicode
from derivcheck.syntax.print.unicode import Unicode
from derivcheck.syntax.tree import Binary, Name, Number
from derivcheck.text import Text

OPERATORS = ["+", "-", "*", "/", "@", "^", "**", "×", "and", "or", "=", "!=", "<", "<=", ">", ">="]


def read(source):
    return parse_expression(Text(source))


DECLARED = r"""
let:
  n, L, T: size
  i, j: 1..n
  l: 1..L
  c, x_1, rate, y_hat, Loss, 损失: real
  u, v, b_out: real[n]
  A, Sigma: real[n, n]
  W(l): real[n, n]
  delta(l): real[n]
  f: function
  sigma(l): function
latex: {Loss: '\mathcal{L}'}
"""
SCOPE = Scope().extended(*read_comment(lined(DECLARED), Files()).layers)
VOCABULARY = ScopeVocabulary(SCOPE)
# In these, S is any scalar, V any column and M any matrix.
FORMS = {
    "S": (
        "c; x_1; rate; y_hat; Loss; 损失; 2; 0.5; 1e-2; u[i]; A[i, j]; b_out[i]; delta(l)[i]; c^T",
        """S + S; S - S; S*S; S/(2 + S^2); -S; S^2; exp(S/9); f'(S); sigma(l)'(S); abs(S); V.T @ V; tr(M);
        det(M); V[i]; M[i, j]; norm(V); sum(S*u[k], k); sum(S, k=1..n); sum(u[k] + S, k, k != i); sum(V);
        prod(S*u[k], k); S if i = j else S; diff(S, c); sqrt(1 + S^2); ind(i < j or i = 1); dot(V, V)""",
    ),
    "V": (
        "u; v; b_out; delta(l); A[:, j]",
        """V + V; V*V; S*V; V*S; V/2; V/exp(V); M @ V; -V; V^2; tanh(V); abs(V); grad(S, u); diag(M);
        [S*u[k] for k]; ones(n); (ones(n).T @ M).T""",
    ),
    "M": (
        "A; Sigma; W(l)",
        """M - M; M*M; M @ M; M.T; M^2; M**2; S*M; V @ V.T; diag(V); inv(A); eye(n); ones(n, n);
        prod(M, k=2 downto 1)""",
    ),
}


def any_formula(random, form, depth):
    template = random.choice(FORMS[form][depth > 0].split(";"))
    return re.sub(
        r"\b[SVM]\b", lambda m: f"({any_formula(random, m[0], depth - random.randint(1, 2))})", template
    )


def any_tree(random, depth):
    def part():
        return any_tree(random, depth - 1)

    def some():
        return tuple(part() for _ in range(random.randint(1, 2)))

    if depth == 0:
        return random.choice([Name("x"), Name("T"), Name("e"), Number("2"), Number("1."), Number(".5")])
    function = random.choice([Name("f"), tree.Prime(Name("f"), 2), tree.Call(Name("g"), (Name("l"),))])
    return random.choice(
        [
            *[lambda: Binary(random.choice(OPERATORS), part(), part())] * 6,
            lambda: any_tree(random, 0),
            lambda: tree.Unary(random.choice(["-", "not"]), part()),
            lambda: tree.Conditional(part(), part(), part()),
            lambda: tree.Transpose(part()),
            lambda: tree.Call(function, some(), random.choice([(), some()])),
            lambda: tree.Subscript(part(), (*some(), tree.Colon())),
            lambda: tree.Range(part(), part(), random.random() < 0.5),
            lambda: tree.Items(some()),
            lambda: tree.For(part(), some()),
        ]
    )()


def test_plain_text_reads_back_as_the_same_tree():
    random = Random(1)
    for _ in range(1500):
        node = any_tree(random, 3)
        assert read(to_plain(node)) == node, to_plain(node)


@pytest.mark.parametrize(
    "source",
    [
        "random real[n]",
        "real, real[m, n] -> real",
        "a[k] > 0 for k=1..n-1",
        "W(l+1).T @ (y - t)/2",
        "(A @ u) * v",
        "?",
    ],
)
def test_tidy_text_is_printed_as_it_was_written(source):
    assert to_plain(read(source)) == source


@pytest.mark.parametrize("style", [to_plain, to_unicode, to_latex])
def test_a_long_sum_is_printed_flat(style):
    source = " + ".join(["x"] * 450)
    assert style(read(source)) == source


def test_latex_reads_back_to_the_same_meaning():
    random = Random(2)
    for _ in range(150):
        node = read(any_formula(random, random.choice("SVM"), 3))
        latex = to_latex(node, VOCABULARY)
        back = read_expression(Text(f"${latex}$"), VOCABULARY)
        assert back == node or not Sampler(SCOPE.claim("=", node, back, node)).glance().counterexample, latex


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("diff(y_hat, u[i])", "∂ŷ/∂uᵢ"),
        ("W(l+1).T @ delta(l+1) * sigma(l)'(u)", "(W⁽ˡ⁺¹⁾ᵀ δ⁽ˡ⁺¹⁾) ⊙ σ⁽ˡ⁾′(u)"),
        ("A @ u / 2 * v + A * A * c @ u + c * A @ u", "(A u / 2) ⊙ v + (A ⊙ A · c) u + c·A u"),
        ("gamma(c) + gamma'(c) + gamma", "Γ(c) + Γ′(c) + γ"),
        ("integrate(t + 1, t=0..1) * integrate(f(t), t=0..inf)", "(∫₀¹ (t + 1) dt) · ∫[0..∞] f(t) dt"),
        ("-sum(u[k]^2, k=1..n)", "−Σₖ₌₁ⁿ uₖ²"),
        ("sum(u[k], k) * c", "(Σₖ uₖ) · c"),
        ("sum(u[i], i) + u[i]", "(Σᵢ uᵢ) + uᵢ"),
        ("A[1, 2] + u[12] + x_1", "A₁,₂ + u₁₂ + x_1"),
        ("c / diff(c, x_1)", "c / (∂c/∂x_1)"),
        ("A^T + A.T + (A.T)^2 + A**2", "A^T + Aᵀ + (Aᵀ)² + A**2"),
        ("Sigma[i, j] + abs(abs(c) - 1)", "Sigmaᵢⱼ + abs(|c| − 1)"),
    ],
)
def test_unicode_keeps_different_things_apart(source, shown):
    assert to_unicode(read(source), VOCABULARY) == shown


def test_latex_uses_the_authors_spelling():
    assert to_latex(read("diff(Loss, W(l))"), VOCABULARY) == r"\frac{\partial \mathcal{L}}{\partial W^{(l)}}"


def test_latex_has_the_usual_signs_for_built_ins():
    written = to_latex(read("dot(u, v) * eye(n) + u @ ones(n).T"), VOCABULARY)
    assert written == r"\langle u, v \rangle I_{n} + u \mathbf{1}_{n}^{\top}"


def test_a_tower_of_powers_is_not_printed_again_at_each_level(monkeypatch):
    names = []
    monkeypatch.setattr(Unicode, "name", lambda _, name: names.append(name) or name)
    assert to_unicode(read("c^" * 12 + "2"), VOCABULARY) == "c^(" * 11 + "c²" + ")" * 11
    assert len(names) <= 24
