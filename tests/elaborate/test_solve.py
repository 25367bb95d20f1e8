"""Solving for the names that are not declared."""

import pytest

from derivcheck import terms as t
from derivcheck.discourse.reading import split_display
from derivcheck.elaborate.scope import Scope
from derivcheck.elaborate.shapes.sizes import FITTED, REACHED, SizeVariable, Unifier, resolved, unify
from derivcheck.elaborate.solve import Candidate, Evidence, Formula, solve
from derivcheck.sources.document import Declarations
from derivcheck.syntax.plain import parse_expression
from derivcheck.terms.integers import plus
from derivcheck.text import Text


def scope_of(let=(), define=()):
    let, define = (tuple((Text(a), Text(b)) for a, b in dict(part).items()) for part in (let, define))
    return Scope().extended(Declarations(let, define))


def solved(lines, scope=None, candidates=None):
    """Also checks that every formula that fitted is well formed under the written declarations."""
    scope, equations = scope or Scope(), [line.split(" == ") for line in lines]
    solution = solve(scope, [Formula.of(*sides) for sides in equations], candidates)
    scope = solution.added_to(scope)
    for at, sides in enumerate(equations):
        if at not in [misfit.formula for misfit in solution.misfits]:
            left, right = (parse_expression(Text(side)) for side in (sides[0], sides[-1]))
            claim = scope.claim("=", left, right, left)
            assert not any(isinstance(s, SizeVariable) for s in t.symbols_of(claim.left, claim.right))
    return solution


def latex(source, names):
    text = Text(source)
    (chain,) = split_display(text)
    return Formula(tuple(side.read for side in chain.sides), text.span(), tuple(names.split()))


def test_unification_is_undone_to_a_mark():
    unifier, n = Unifier(), t.Ref(t.Symbol("n", "integer", low=t.ONE), (), ())
    size, mark = t.Ref(unifier.variable(), (), ()), unifier.mark()
    assert not unify(size, t.ONE) and not unify(size, plus(size, 1))
    assert unify(plus(size, 1), n) and resolved(size) is plus(n, -1)
    assert not unify(size, n)
    unifier.undo(mark)
    assert unify(size, n)


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["A @ B == B @ A"], "n: size; A: real[n, n]; B: real[n, n]"),
        (["tr(A @ B) == tr(B @ A)"], "n: size; m: size; A: real[n, m]; B: real[m, n]"),
        (["sum(x[i]*y[i], i=1..N)"], "N: size; x: real[N]; y: real[N]"),
        (["sum(x[i] - x[i+1], i=1..N-1)"], "N: size; x: real[N]"),
        (["sum(x[i], i=0..N)", "x.T @ y"], "n: size; N: size; x: real[0..N]; y: real[0..N, n]"),
        (["sum(sum(x[j], j=1..i), i=1..N)"], "N: size; x: real[N]"),
        (
            ["y[i] == sum(A[i, j]*x[j], j)"],
            "n: size; m: size; y: real[n]; i: 1..n; A: real[n, m]; x: real[m]",
        ),
        (["x[1] + x[3]"], "x: real[3]"),
        (["x[2] + x[i]"], "n: size; x: real[n]; i: 1..n"),
        (["grad(f(x), x) == 0", "x.T @ x"], None),
        (["inv(X.T @ X + c*I)", "det(X)"], None),
    ],
)
def test_usage_gives_types_and_sizes(lines, expected):
    solution = solved(lines)
    assert not solution.misfits
    assert expected is None or solution.let == dict(line.split(": ") for line in expected.split("; "))


def test_declared_sizes_spread_and_others_differ():
    scope = scope_of({"n": "size", "x": "real[n]"})
    assert solved(["y == W @ x + b"], scope).let == {
        "m": "size", "y": "real[m]", "W": "real[m, n]", "b": "real[m]"
    }  # fmt: skip
    assert solved(["x.T @ A @ x"], scope).let == {"A": "real[n, n]"}
    assert solved(["x[i]"], scope).let == {"i": "1..n"}


def test_layers_get_a_family_of_sizes():
    assert solved(
        ["a(l) == tanh(W(l) @ a(l-1))"], None, {"a": [Candidate("real[?(l)]", params="l=1..?")]}
    ).let == {
        "n": "size",
        "m(k=0..n)": "size",
        "a(l=0..n)": "real[m(l)]",
        "l": "1..n",
        "W(k=1..n)": "real[m(k), m(k-1)]",
    }


def test_a_running_sum_makes_all_members_alike():
    let = solved(
        ["h(l) == h(l-1) + tanh(h(l-1))"], None, {"h": [Candidate("real[?(l)]", params="l=1..?")]}
    ).let
    assert let["h(l=0..n)"] == "real[m]"


def test_definitions_may_read_undeclared_names():
    scope = scope_of({"n": "size", "x": "real[n]"}, {"z": "W @ x"})
    assert solved(["z + x"], scope).let == {"W": "real[n, n]"}


def test_a_misfit_is_reported_and_leaves_no_trace():
    scope = scope_of({"n, m": "size", "x": "real[n]", "y": "real[m]"})
    solution = solved(["A @ x", "A.T @ x + x + y", "A.T @ y"], scope)
    assert [(misfit.formula, misfit.error.code) for misfit in solution.misfits] == [(1, "shape")]
    assert solution.let == {"A": "real[m, n]"}


def test_many_names_do_not_multiply_the_search():
    assert not solved([" + ".join(f"x{k}[i]*c{k}[1, 2]" for k in range(20))]).misfits


def test_the_work_for_a_formula_does_not_grow():
    reads = []

    def formula(k):
        node = parse_expression(Text(f"A{k} @ A{k + 1} + x{k}[i]"))
        return Formula((lambda _: reads.append(k) or (node,),))

    assert not solve(Scope(), map(formula, range(60))).misfits
    assert reads.count(59) == reads.count(2)


def test_latex_is_read_anew_under_each_candidate():
    formulas = [
        latex(r"y = W x + b", "y W x b"),
        latex(r"\sum_{i=1}^N y_i u_i = s", "N y u s"),
        latex(r"x^\top A x = s", "x A s"),
    ]
    solution = solve(Scope(), formulas, {"x": [Candidate("real[d]")]})
    assert solution.let == {
        "y": "real[N]", "W": "real[N, d]", "x": "real[d]", "b": "real[N]", "d": "size",
        "N": "size", "u": "real[N]", "s": "real", "A": "real[d, d]",
    }  # fmt: skip


def test_every_name_says_why_it_has_its_type():
    scope, bold = (
        scope_of({"n": "size", "x": "real[n]"}, {"z": "2*x"}),
        Evidence("it is bold", Text("W").span()),
    )
    formulas = [Formula.of("W @ x"), Formula.of("sum(W[i, 1], i=1..N)")]
    solution = solve(scope, formulas, {"W": [Candidate("real[?, ?]", bold)]})
    assert solution.solved[0].sizes == (
        Evidence(REACHED, formulas[1].where),
        Evidence(FITTED, formulas[0].where),
    )
    why = {name: solution.added_to(scope).declaration(name).evidence for name in "WNxz"}
    assert why["W"] == bold and why["N"].where == formulas[1].where
    assert [(why[name].reason, why[name].where.source) for name in "xz"] == [
        ("it is declared", "real[n]"),
        ("it is defined", "z"),
    ]


@pytest.mark.parametrize(
    ("define", "shape"),
    [
        ({"h(0)": "0", "h(t)": "A @ h(t-1) + x"}, "n×1"),
        ({"h(0)": "0", "h(t)": "h(t-1) @ A + x.T"}, "1×n"),
        ({"h(0)": "I", "h(t)": "A @ h(t-1)"}, "n×n"),
        ({"h(t)": "A @ h(t-1) if t > 1 else x"}, "n×1"),
        ({"h(0)": "0", "h(t)[i]": "sum(A[i, j]*h(t-1)[j], j)"}, "n×1"),
        (
            {"h(0)": "0", "S(0)": "0", "S(t)": "S(t-1) + x @ h(t-1).T + A", "h(t)": "S(t-1) @ h(t-1) + x"},
            "n×1",
        ),
    ],
)
def test_size_variables_find_the_shape_of_a_recursion_and_go_no_further(define, shape):
    scope = scope_of({"n, T": "size", "t": "1..T", "x": "real[n]", "A": "real[n, n]"}, define)
    value = scope.lower(parse_expression(Text("h(T)")))
    assert value.shape == shape
    assert not any(isinstance(symbol, SizeVariable) for symbol in t.symbols_of(value.array))
