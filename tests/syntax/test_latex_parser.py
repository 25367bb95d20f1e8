"""The untyped tree of LaTeX, which needs no declarations."""

import pytest
from latex_scope import VOCABULARY

from derivcheck.diagnostics import LimitError, MalformedError, UnsupportedError
from derivcheck.discourse.reading import split_display
from derivcheck.elaborate.latex import side
from derivcheck.syntax.latex.nodes import Choice, Juxtaposition, Symbol, Word
from derivcheck.syntax.latex.parser import parse
from derivcheck.syntax.latex.typeset import typeset
from derivcheck.text import Text


def parsed(source):
    text = Text(source)
    return parse(text, typeset(text, {}))


def outline(row):
    assert isinstance(row, Juxtaposition)
    return " ".join(map(shown, row))


def shown(node):
    scripts = "".join(
        f"{script.text}<{outline(script.content) if script.parts else ''}>" for script in node.scripts
    )
    if isinstance(node, Symbol):
        return node.text + scripts
    parts = [node.text] if isinstance(node, Word) else map(outline, node.parts)
    return f"{type(node).__name__}<{'; '.join(parts)}>{scripts}"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (r"W_i(x + 1)", "W_<i> Fence<x + 1>"),
        (r"f'(x)^2 - \mathrm{loss}", "f'<> Fence<x>^<2> - Word<loss>"),
        (r"\frac{|x|}{2} y", "Command<Fence<x>; 2> y"),
        (r"W^{(l)T}", "W^<Fence<l>>^<T>"),
        (r"\begin{bmatrix} a & (b) \end{bmatrix}", "Environment<a & Fence<b>>"),
        (r"\int_0^1 x + 1 \, dx + y", "Integral<x + 1; x>_<0>^<1> + y"),
        (r"\int \int x y \, dx \, dy", "Integral<Integral<x y; x>; y>"),
        (r"|\int \frac{dx}{x}|", "Fence<Integral<Command<1; x>; x>>"),
        (r"\int f = g \, dx", r"\int f = g d x"),
    ],
)
def test_what_needs_no_types_is_parsed(source, expected):
    formula = parsed(source)
    assert (outline(formula.row), formula.has_choices) == (expected, False)


@pytest.mark.parametrize(
    ("source", "likeliest", "other"),
    [
        (r"{a + b} c", "Fence<a + b> c", "a + b c"),
        (r"\sqrt{{a + b} c}", "Command<Fence<a + b> c>", "Command<a + b c>"),
        (r"a \cancelto{0}{x}", "a x", "a Fence<0>"),
    ],
)
def test_a_choice_has_both_alternatives(source, likeliest, other):
    formula = parsed(source)
    assert outline(formula.chosen(lambda _: False)) == likeliest
    assert outline(formula.chosen(lambda _: True)) == other


def test_a_choice_is_local_and_its_alternatives_share_their_parts():
    [root] = parsed(r"\sqrt{{a + b} \frac{c}{d}}").row
    [choice] = root.content
    assert isinstance(choice, Choice)
    bracketed, bare = choice.alternative(lambda _: False), choice.alternative(lambda _: True)
    assert bracketed[-1].content is bare[-1].content
    assert choice.alternative(lambda _: True) is bare


def test_a_side_is_parsed_once_for_all_its_readings(monkeypatch):
    calls = []
    monkeypatch.setattr(side, "parse", lambda *given: calls.append(given) or parse(*given))
    [chain] = split_display(Text(r"\ln x y"))
    assert [len(chain.sides[0].read(VOCABULARY)) for _ in range(2)] == [2, 2]
    assert len(calls) == 1


@pytest.mark.parametrize(
    ("source", "kind"),
    [
        ("(a + b", MalformedError),
        ("a + b]", MalformedError),
        (r"\frac{a}", MalformedError),
        (r"\left. f \right|^0", UnsupportedError),
        (r"\left\{ a \right.", UnsupportedError),
        ("{}^t A", UnsupportedError),
        (r"\int " * 61, LimitError),
    ],
)
def test_only_what_is_surely_miswritten_is_malformed(source, kind):
    with pytest.raises(kind):
        parsed(source)
