"""Reads expressions. What cannot be read gives an `Unknown`, once all that it could change is invalidated."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from math import isfinite

from derivcheck.diagnostics import PythonError
from derivcheck.python.arrays import scalars as s
from derivcheck.python.arrays.grids import LABEL_ADVICE, UNINITIALISED
from derivcheck.python.budget import NODE_COST, spend
from derivcheck.python.interpreter.attributes import get_attribute
from derivcheck.python.interpreter.branches import Jump, fork
from derivcheck.python.interpreter.calls import call
from derivcheck.python.interpreter.frames import Frame, Function, Method, located
from derivcheck.python.interpreter.state import State
from derivcheck.python.interpreter.taint import INTERNAL_ATTRIBUTES, taint, unknown
from derivcheck.python.interpreter.variables import look_up
from derivcheck.python.objects import convert, operators
from derivcheck.python.objects.indexing import get_item
from derivcheck.python.objects.values import (
    UNBOUND,
    Container,
    LazySequence,
    LibraryRef,
    Tensor,
    Unknown,
    Value,
    new_dict,
    new_list,
    new_number,
)
from derivcheck.terms import ONE, ZERO, Axis, Term, Var, symbols_of
from derivcheck.text import InputError

MAX_LISTED = 32  # a longer comprehension is read as a whole, not item by item
OPERATORS: dict[type[ast.AST], str] = {
    ast.Add: "add", ast.Sub: "subtract", ast.Mult: "multiply", ast.Div: "divide", ast.Pow: "power",
    ast.FloorDiv: "floor_divide", ast.Mod: "mod", ast.MatMult: "matmul",
    ast.BitAnd: "bitwise_and", ast.BitOr: "bitwise_or", ast.BitXor: "bitwise_xor",
    ast.LShift: "left_shift", ast.RShift: "right_shift",
    ast.Eq: "equal", ast.NotEq: "not_equal", ast.Lt: "less", ast.LtE: "less_equal",
    ast.Gt: "greater", ast.GtE: "greater_equal",
    ast.USub: "negative", ast.UAdd: "positive", ast.Invert: "invert",
}  # fmt: skip
# These have done with a generator when they return, so one that changes nothing may be read as a list.
_CONSUMERS = {f"builtins.{name}" for name in ("sum", "tuple", "list", "dict", "max", "min", "all", "any")}


def _literal(value: object) -> Value:
    if isinstance(value, float) and isfinite(value):
        return new_number(s.constant(Fraction(repr(value))), "float")
    if isinstance(value, float | complex | bytes):
        raise PythonError("this is not a real number")
    return convert.from_plain(value)


def evaluate(state: State, node: ast.expr, frame: Frame) -> Value:
    spend(NODE_COST)
    try:
        return convert.current(_evaluate(state, node, frame))
    except InputError as error:
        return taint(state.memory, located(error, node, frame), [node], frame)


def _evaluate(state: State, node: ast.expr, frame: Frame) -> Value:
    value = partial(evaluate, state, frame=frame)
    guarded = partial(attempt, state, node, frame)
    match node:
        case ast.Constant():
            return _literal(node.value)
        case ast.Name(name):
            return look_up(state, name, node, frame)
        case ast.Attribute(_, name) if name in INTERNAL_ATTRIBUTES:
            raise PythonError(f"`.{name}` is not read")
        case ast.Attribute(owner, name):
            return load_attribute(state, value(owner), name, node, frame)
        case ast.Subscript(owner, index):
            return guarded(partial(get_item, state.memory), value(owner), value(index))
        case ast.Slice(lower, upper, step):
            return slice(*(part and value(part) for part in (lower, upper, step)))
        case ast.BinOp(left, op, right):
            return _operate(
                state, node, frame, partial(operators.binary, OPERATORS[type(op)]), value(left), value(right)
            )
        case ast.UnaryOp(ast.Not(), operand):
            return guarded(lambda x: new_number(s.negation(convert.as_test(x)), "bool"), value(operand))
        case ast.UnaryOp(op, operand):
            return _operate(state, node, frame, operators.ENTRYWISE[OPERATORS[type(op)]], value(operand))
        case ast.Compare(left):
            return _compare(state, node, value(left), 0, frame)
        case ast.BoolOp(op, parts):
            return _connect(state, isinstance(op, ast.And), value(parts[0]), parts[1:], frame)
        case ast.IfExp(test, then, otherwise):
            return either(state, value(test), partial(value, then), partial(value, otherwise), node, frame)
        case ast.Call():
            return _evaluate_call(state, node, frame)
        case ast.Tuple(parts):
            return tuple(_spread(state, parts, frame))
        case ast.List(parts):
            return new_list(_spread(state, parts, frame))
        case ast.Dict(keys, values) if None not in keys:
            pairs = zip(filter(None, keys), values, strict=True)
            return new_dict({convert.as_key(value(key)): value(item) for key, item in pairs})
        case ast.ListComp() | ast.DictComp():
            return _comprehension(state, node, frame)
        case ast.GeneratorExp():
            # It runs later, as a function would, and sees the variables as they are then.
            later = Function(ast.Lambda(ast.arguments([], [], None, [], [], None, []), node), frame, {})
            error = PythonError("a generator is not read here; use a list", frame.source.at(node))
            return Unknown(error, (taint(state.memory, error, [node], frame), later))
        case ast.Lambda():
            return make_function(state, node, frame)
        case ast.JoinedStr(parts):
            return _operate(state, node, frame, _joined_text, *map(value, parts))
        case ast.FormattedValue(part, conversion, spec):
            shown = (value(part), spec and value(spec))
            return shown[0] if spec is None and conversion == -1 else shown
    raise PythonError("this kind of expression is not read")


def attempt(
    state: State, node: ast.AST, frame: Frame, operation: Callable[..., Value], *operands: Value
) -> Value:
    try:
        return operation(*operands)
    except InputError as error:
        return unknown(state.memory, located(error, node, frame), operands)


def _operate(
    state: State, node: ast.AST, frame: Frame, operation: Callable[..., Value], *operands: Value
) -> Value:
    """The result of an operator is never a view of an operand."""
    result = attempt(state, node, frame, operation, *operands)
    if isinstance(result, Unknown):
        return Unknown(result.error, tuple(value for value in operands if not isinstance(value, Tensor)))
    return result


def load_attribute(state: State, owner: Value, name: str, node: ast.AST, frame: Frame) -> Value:
    value = attempt(state, node, frame, partial(get_attribute, state.libraries, name=name), owner)
    if value is UNBOUND:
        return Unknown(PythonError(f"`.{name}` has not been set", frame.source.at(node)))
    if isinstance(value, Method) and value.function.binding == "property":
        return call(state, value, [], {}, node, frame)
    return value


def make_function(state: State, node: ast.FunctionDef | ast.Lambda, frame: Frame) -> Function:
    spec = node.args
    positional = (spec.posonlyargs + spec.args)[::-1][: len(spec.defaults)][::-1]
    pairs = zip(positional + spec.kwonlyargs, [*spec.defaults, *spec.kw_defaults], strict=True)
    return Function(
        node, frame, {arg.arg: evaluate(state, default, frame) for arg, default in pairs if default}
    )


def truth_of(state: State, value: Value) -> Term:
    return state.memory.facts.decide(convert.as_test(value))


def either(
    state: State,
    condition: Value,
    then: Callable[[], Value],
    otherwise: Callable[[], Value],
    node: ast.AST,
    frame: Frame,
) -> Value:
    if (test := truth_of(state, condition)) in (ZERO, ONE):
        return then() if test is ONE else otherwise()
    blocks = (lambda: Jump("return", then()), lambda: Jump("return", otherwise()))
    jump = fork(state.memory, test, *blocks, frame.source.at(node))
    return jump and jump.value


def _connect(state: State, conjunction: bool, first: Value, rest: list[ast.expr], frame: Frame) -> Value:
    if not rest:
        return first

    def go_on() -> Value:
        return _connect(state, conjunction, evaluate(state, rest[0], frame), rest[1:], frame)

    return _shortcut(state, conjunction, first, go_on, rest[0], frame)


def _shortcut(
    state: State, conjunction: bool, first: Value, go_on: Callable[[], Value], node: ast.AST, frame: Frame
) -> Value:
    def stop() -> Value:
        is_truth = isinstance(first, Tensor) and first.immutable and first.grid.kind == "bool"
        return new_number(s.truth(not conjunction), "bool") if is_truth else first

    return either(state, first, *((go_on, stop) if conjunction else (stop, go_on)), node, frame)


def _compare(state: State, node: ast.Compare, left: Value, at: int, frame: Frame) -> Value:
    right = evaluate(state, node.comparators[at], frame)
    written = any(isinstance(side, ast.Constant) for side in (node.left, *node.comparators))
    result = _operate(state, node, frame, partial(_compared, node.ops[at], written), left, right)
    if at + 1 == len(node.ops):
        return result
    return _shortcut(state, True, result, lambda: _compare(state, node, right, at + 1, frame), node, frame)


def _spread(state: State, nodes: list[ast.expr], frame: Frame) -> list[Value]:
    values = []
    for node in nodes:
        if isinstance(node, ast.Starred):
            values += convert.listed(convert.consume(state.memory, evaluate(state, node.value, frame)))
        else:
            values.append(evaluate(state, node, frame))
    return list(operators.limit_length(values))


def _evaluate_call(state: State, node: ast.Call, frame: Frame) -> Value:
    callee = evaluate(state, node.func, frame)
    eager = isinstance(callee, LibraryRef) and callee.name in _CONSUMERS
    if eager and len(node.args) == 1 and isinstance(node.args[0], ast.GeneratorExp):
        with state.memory.trial(state.memory.facts) as changes:
            args = [_comprehension(state, node.args[0], frame)]
        if changes:
            raise PythonError("a generator that changes something is not read; use a loop")
    else:
        args = _spread(state, node.args, frame)
    named: dict[str, Value] = {}
    for keyword in node.keywords:
        value = evaluate(state, keyword.value, frame)
        more = {keyword.arg: value} if keyword.arg else convert.as_keywords(value)
        if not named.keys().isdisjoint(more):
            raise PythonError("an argument is given twice")
        named |= more
    return call(state, callee, args, named, node, frame)


def _comprehension(state: State, node: ast.ListComp | ast.GeneratorExp | ast.DictComp, frame: Frame) -> Value:
    first, *others = node.generators
    run = convert.consume(state.memory, evaluate(state, first.iter, frame))
    inner = frame.inner([clause.target for clause in node.generators])
    if isinstance(node, ast.DictComp):
        iterations = _iterations(state, run, node.generators, inner)
        return new_dict(
            {
                convert.as_key(evaluate(state, node.key, inner)): evaluate(state, node.value, inner)
                for _ in iterations
            }
        )
    if (
        others
        or first.ifs
        or convert.at_most(run, MAX_LISTED)
        or any(isinstance(x, Container | tuple) for x in run.reach)
    ):
        return new_list(
            [evaluate(state, node.elt, inner) for _ in _iterations(state, run, node.generators, inner)]
        )
    axis = Axis(Var("n"), ONE, run.length)
    with state.memory.trial(state.memory.facts.within(axis)) as changes:
        state.assign(state, first.target, run.item(axis.var), inner)
        item = evaluate(state, node.elt, inner)
        grid = convert.stack_over(axis, convert.as_grid(item))
    if any(symbol.name == UNINITIALISED for symbol in symbols_of(grid.array)):
        raise PythonError("`empty` is not read in a list of any length; use `zeros`")
    if grid.ndim > 1 and not state.memory.facts.ordered(ONE, run.length):
        raise PythonError("a list of arrays that may be empty has no one shape")
    item = convert.backing_array(item)
    if not isinstance(item, Tensor) or any(cell.created != inner.names.state.created for cell in changes):
        raise PythonError(
            "over a length that is not fixed, a comprehension may only compute numbers or arrays"
        )
    return convert.rows(grid, item)


def _iterations(
    state: State, run: LazySequence, clauses: list[ast.comprehension], frame: Frame
) -> Iterator[None]:
    for item in convert.unrolled(run):
        state.assign(state, clauses[0].target, item, frame)
        if not all(convert.as_constant_bool(evaluate(state, test, frame)) for test in clauses[0].ifs):
            continue
        if clauses[1:]:
            inner = convert.consume(state.memory, evaluate(state, clauses[1].iter, frame))
            yield from _iterations(state, inner, clauses[1:], frame)
        else:
            yield


def _joined_text(*parts: Value) -> Value:
    return operators.limit_length("".join(map(operators.as_text, parts)))


def _compared(op: ast.cmpop, with_literal: bool, left: Value, right: Value) -> Value:
    if type(op) in OPERATORS:
        if with_literal and any(isinstance(x, Tensor) and x.grid.kind == "label" for x in (left, right)):
            raise PythonError(LABEL_ADVICE)
        return operators.binary(OPERATORS[type(op)], left, right)
    test = (
        operators.identical(left, right)
        if isinstance(op, ast.Is | ast.IsNot)
        else operators.contains(right, left)
    )
    return new_number(test if isinstance(op, ast.Is | ast.In) else s.negation(test), "bool")
