import pytest

from derivcheck.syntax import tree
from derivcheck.syntax.plain import parse_expression, parse_line, parse_list
from derivcheck.syntax.tree import Binary, Name, Number, Range
from derivcheck.text import InputError, Text


def read(source):
    return parse_expression(Text(source))


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("-x^2", "-(x^2)"),
        ("2^3^2", "2^(3^2)"),
        ("x/2*y @ z", "((x/2)*y) @ z"),
        ("a - b - c", "(a - b) - c"),
        ("A^-1 @ B", "(A^(-1)) @ B"),
        ("-A.T[i]", "-((A.T)[i])"),
        ("y = a if c > 0 else b + 1", "y = (a if (c > 0) else (b + 1))"),
        ("not a < b and c = d or e = f", "((not (a < b)) and (c = d)) or (e = f)"),
        ("0 < x <= 1", "(0 < x) and (x <= 1)"),
        ("a[k] > 0 for k in 1..n", "a[k] > 0 for k=1..n"),
        ("+x", "x"),
        ("a − b ≤ c", "a - b <= c"),
        ("i ≠ j", "i != j"),
        ("i == j", "i = j"),
        ("f′(x) + f″(x) + f’(x)", "f'(x) + f''(x) + f'(x)"),
        ("ｘ\u00a0＋\u200b（２）", "x + (2)"),
        ("x² + A⁻¹ + Wᵀ + e^x¹⁰", "x^2 + A^-1 + W.T + e^(x^10)"),
        ("2x^2 - 3(x + 1)", "2*x^2 - 3*(x + 1)"),
        ("σ(λ) + µ_1 + ϵ + Σ", "sigma(lambda) + mu_1 + epsilon + Sigma"),
        ("ŷ + x̄ + θ̂_old + ℓ", "y_hat + x_bar + theta_hat_old + ell"),
    ],
)
def test_two_spellings_give_one_tree(typed, meant):
    assert read(typed) == read(meant)


@pytest.mark.parametrize(
    "name", ["iffy", "format", "order", "android", "nothing", "in", "random", "损失", "x2"]
)
def test_keywords_are_whole_words(name):
    assert read(f"{name} * 2") == Binary("*", Name(name), Number("2"))


def test_ranges_stand_beside_decimals():
    assert read("1..T") == Range(Number("1"), Name("T"))
    assert read("0.5..1e-3") == Range(Number("0.5"), Number("1e-3"))
    assert read("L downto 1") == Range(Name("L"), Number("1"), descending=True)


def test_types_and_keys():
    real = Name("real")
    assert read("real, real -> real") == tree.Arrow((real, real), real)
    assert read("random real[n]") == tree.Random(tree.Subscript(real, (Name("n"),)))
    assert read("P(x | y, z)") == tree.Call(Name("P"), (Name("x"),), (Name("y"), Name("z")))
    assert parse_list(Text("W(l, k), b")) == [read("W(l, k)"), Name("b")]


def test_only_outer_comparisons_are_steps():
    links = parse_line(Text("= a if i = j else b ≥ ind(x > 0) ≈ ?"))
    assert [(link.relation, link.sign.start) for link in links] == [("=", 0), (">=", 20), ("~=", 33)]
    assert [link.expression for link in links] == [read("a if i = j else b"), read("ind(x > 0)"), tree.Hole()]


def test_a_span_holds_its_operands_brackets_but_not_its_own():
    sources = [node.span.source for node in tree.walk(read("((a + b) * -(c).T)"))]
    assert sources == ["(a + b) * -(c).T", "a + b", "a", "b", "-(c).T", "(c).T", "c"]


@pytest.mark.parametrize(
    ("line", "column", "mend"),
    [
        ("x = 2*(x", 7, "add `)`"),
        ("x = a[i)", 8, "expected `]`"),
        ("x = a)", 6, "closes nothing"),
        ("x = 1/2x", 7, "two ways"),
        ("x = e^-2x", 8, "two ways"),
        ("x = 1_000", 5, "two ways"),
        ("x = a b", 7, "operator is missing"),
        ("x = (a + b)(c)", 12, "operator is missing"),
        ("x = x₁", 6, "`x[i]`"),
        ("x = xⁿ", 6, "`x^n`"),
        ("x = ½", 5, "`1/2`"),
        ("x = |y|", 5, "abs(x)"),
        ("x = n!", 6, "factorial"),
        ("x != y", 3, "assume"),
        ("x = a if b > 0", 7, "no `else`"),
        ("x = a +", 7, "missing after `+`"),
        ("x = = y", 5, "missing before `=`"),
        ("x = a[1:n]", 8, "1..n"),
        ("x = 0,5", 6, "0.5"),
        ("x = np.exp(y)", 7, "bare name"),
        ("x = A^-1.T", 9, "(A^-1).T"),
        ("x = sum(a[k], k=1...n)", 18, "1..n"),
        ("x = \x1b", 5, "U+001B"),
        ("x = 1e999999", 5, "digits"),
        (" ", 1, "missing"),
        pytest.param("(" * 100_000, 1, "characters", id="long"),
        pytest.param("(" * 5_000, 51, "nest", id="nested"),
        pytest.param("-" * 5_000 + "x", 4_502, "operations", id="deep"),
    ],
)
def test_an_error_gives_its_place_and_its_mend(line, column, mend):
    with pytest.raises(InputError) as caught:
        parse_line(Text(line))
    assert mend in caught.value.message
    assert caught.value.position.column == column
