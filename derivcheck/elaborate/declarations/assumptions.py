"""The items of `assume`."""

from __future__ import annotations

from collections.abc import Iterator

from derivcheck import terms as t
from derivcheck.diagnostics import AmbiguityError, DeclarationError
from derivcheck.elaborate.declarations import joint
from derivcheck.elaborate.declarations.declaration import quoted
from derivcheck.elaborate.expressions import arrays, builtins, operators
from derivcheck.elaborate.expressions.context import Context
from derivcheck.elaborate.shapes import values as v
from derivcheck.syntax import tree
from derivcheck.syntax.tree import Node
from derivcheck.terms import Term
from derivcheck.terms.claims import Assumption, Independence


def _conjuncts(node: Node) -> Iterator[Node]:
    pending = [node]
    while pending:
        match pending.pop():
            case tree.Binary("and", left, right):
                pending += [right, left]
            case other:
                yield other


def independences(node: Node) -> list[tree.Call]:
    calls = (part for part in _conjuncts(node) if isinstance(part, tree.Call))
    return [call for call in calls if call.function == tree.Name("independent")]


def lower(context: Context, text: str, node: Node) -> list[Assumption | Independence]:
    stated = independences(node)
    conditions = [_condition(context, part) for part in _conjuncts(node) if part not in stated]
    found: list[Assumption | Independence] = []
    for call in stated:
        if statement := joint.statement(context.names, call):
            conditions.append(context.names.joint.condition(context.names, statement))
        else:
            found.append(Independence(text, _random_symbols(context, call)))
    return [*found, Assumption(text, v.every(conditions))] if conditions else found


def _condition(context: Context, node: Node) -> Term:
    """A comparison of arrays is about all their entries, and `!=` says that some entry differs."""
    match node:
        case tree.For(body, binders):
            inner, bounds = arrays.bind(context, binders)
            condition = _condition(inner, body)
            return v.reduced("all", arrays.axes_of(context, bounds), condition)
        case tree.Binary("and" | "or" as op, left, right):
            parts = _condition(context, left), _condition(context.branching(), right)
            return t.Logic("and" if op == "and" else "or", parts)
        case tree.Unary("not", operand):
            return t.Logic("not", (_condition(context, operand),))
        case tree.Call(tree.Name("independent")):
            context.lower(node)
    test = context.admitted(operators.condition(context, node))
    if test.open:
        raise AmbiguityError(v.UNSIZED, node.span)
    if test.rank and isinstance(test.body, t.Compare) and test.body.op == "!=":
        equal = test.with_body(t.Compare("=", test.body.left, test.body.right))
        return t.Logic("not", (v.total(equal, "all").body,))
    return v.total(test, "all").body


def _random_symbols(context: Context, call: tree.Call) -> tuple[t.Symbol, ...]:
    symbols: list[t.Symbol] = []
    for node in call.args:
        if isinstance(node, tree.Name) and not context.declares(node.id):
            raise builtins.undeclared(context, node.id, node)
        symbol = context.find(node.id, node).symbol if isinstance(node, tree.Name) else None
        if symbol is None or symbol.distribution is None or symbol in symbols or call.given:
            advice = "`independent` takes different random variables, or different outcomes and `| z`"
            raise DeclarationError(f"{quoted(node)} cannot stand here: {advice}", node.span)
        symbols.append(symbol)
    if len(symbols) == 1 and not symbols[0].params:
        raise DeclarationError("`independent` needs two random variables, or one family of them", call.span)
    return tuple(symbols)
