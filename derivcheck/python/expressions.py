"""Reads expressions. What cannot be read gives an `Unknown`, once all that it could change is tainted."""

from __future__ import annotations

import ast
import builtins
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from math import isfinite

from derivcheck.python import convert, operators
from derivcheck.python import scalars as s
from derivcheck.python.attributes import get_attribute
from derivcheck.python.branches import Jump, fork
from derivcheck.python.budget import NODE_COST, spend
from derivcheck.python.frames import Frame, Function, Method
from derivcheck.python.grids import LABEL_ADVICE, UNINITIALISED
from derivcheck.python.indexing import get_item
from derivcheck.python.taint import INNARDS, REFLECTIVE, everything, taint, unknown
from derivcheck.python.values import (
    UNBOUND,
    Library,
    Memory,
    Series,
    Table,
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


def located(error: InputError, node: ast.AST, frame: Frame) -> InputError:
    return error.or_at(frame.source.at(node))


def _literal(value: object) -> Value:
    if isinstance(value, float) and isfinite(value):
        return new_number(s.constant(Fraction(repr(value))), "float")
    if isinstance(value, float | complex | bytes):
        raise InputError("this is not a real number")
    return convert.from_plain(value)


class Expressions(ABC):
    memory: Memory

    @abstractmethod
    def call(
        self, callee: Value, args: list[Value], named: dict[str, Value], node: ast.AST, frame: Frame
    ) -> Value: ...

    @abstractmethod
    def assign(self, target: ast.expr, value: Value, frame: Frame) -> None: ...

    def evaluate(self, node: ast.expr, frame: Frame) -> Value:
        spend(NODE_COST)
        try:
            return convert.current(self._evaluate(node, frame))
        except InputError as error:
            return taint(self.memory, located(error, node, frame), [node], frame)

    def _evaluate(self, node: ast.expr, frame: Frame) -> Value:
        value = partial(self.evaluate, frame=frame)
        attempt = partial(self.attempt, node, frame)
        match node:
            case ast.Constant():
                return _literal(node.value)
            case ast.Name(name):
                return self.look_up(name, node, frame)
            case ast.Attribute(_, name) if name in INNARDS:
                raise InputError(f"`.{name}` is not read")
            case ast.Attribute(owner, name):
                return self.attribute(value(owner), name, node, frame)
            case ast.Subscript(owner, index):
                return attempt(partial(get_item, self.memory), value(owner), value(index))
            case ast.Slice(lower, upper, step):
                return slice(*(part and value(part) for part in (lower, upper, step)))
            case ast.BinOp(left, op, right):
                return self._operate(
                    node, frame, partial(operators.binary, OPERATORS[type(op)]), value(left), value(right)
                )
            case ast.UnaryOp(ast.Not(), operand):
                return attempt(lambda x: new_number(s.negation(convert.as_test(x)), "bool"), value(operand))
            case ast.UnaryOp(op, operand):
                return self._operate(node, frame, operators.ENTRYWISE[OPERATORS[type(op)]], value(operand))
            case ast.Compare(left):
                return self._compare(node, value(left), 0, frame)
            case ast.BoolOp(op, parts):
                return self._connect(isinstance(op, ast.And), value(parts[0]), parts[1:], frame)
            case ast.IfExp(test, then, otherwise):
                return self.either(value(test), partial(value, then), partial(value, otherwise), node, frame)
            case ast.Call():
                return self._call(node, frame)
            case ast.Tuple(parts):
                return tuple(self._spread(parts, frame))
            case ast.List(parts):
                return new_list(self._spread(parts, frame))
            case ast.Dict(keys, values) if None not in keys:
                pairs = zip(filter(None, keys), values, strict=True)
                return new_dict({convert.as_key(value(key)): value(item) for key, item in pairs})
            case ast.ListComp() | ast.DictComp():
                return self._comprehension(node, frame)
            case ast.GeneratorExp():
                # It runs later, as a function would, and sees the variables as they are then.
                later = Function(ast.Lambda(ast.arguments([], [], None, [], [], None, []), node), frame, {})
                error = InputError("a generator is not read here; use a list", frame.source.at(node))
                return Unknown(error, (taint(self.memory, error, [node], frame), later))
            case ast.Lambda():
                return self.function(node, frame)
            case ast.JoinedStr(parts):
                return self._operate(node, frame, _joined_text, *map(value, parts))
            case ast.FormattedValue(part, conversion, spec):
                shown = (value(part), spec and value(spec))
                return shown[0] if spec is None and conversion == -1 else shown
        raise InputError("this kind of expression is not read")

    def attempt(
        self, node: ast.AST, frame: Frame, operation: Callable[..., Value], *operands: Value
    ) -> Value:
        try:
            return operation(*operands)
        except InputError as error:
            return unknown(self.memory, located(error, node, frame), operands)

    def _operate(
        self, node: ast.AST, frame: Frame, operation: Callable[..., Value], *operands: Value
    ) -> Value:
        """The result of an operator is never a view of an operand."""
        result = self.attempt(node, frame, operation, *operands)
        if isinstance(result, Unknown):
            return Unknown(result.error, tuple(value for value in operands if not isinstance(value, Tensor)))
        return result

    def look_up(self, name: str, node: ast.AST, frame: Frame) -> Value:
        owner = frame.owner(name)
        value = owner.get(name)
        if value is UNBOUND and frame.is_class:
            owner = frame.module.names
            value = owner.get(name)
        if value is not UNBOUND:
            return value
        where = frame.source.at(node)
        if owner is frame.module.names and name in REFLECTIVE:
            return Unknown(InputError(f"`{name}` is not read", where), tuple(everything(self.memory, frame)))
        if owner is frame.module.names and hasattr(builtins, name):
            return Library(f"builtins.{name}")
        advice = "; add `import numpy as np`" if name == "np" else ""
        return Unknown(InputError(f"`{name}` has no value here{advice}", where))

    def attribute(self, owner: Value, name: str, node: ast.AST, frame: Frame) -> Value:
        value = self.attempt(node, frame, partial(get_attribute, name=name), owner)
        if value is UNBOUND:
            return Unknown(InputError(f"`.{name}` has not been set", frame.source.at(node)))
        if isinstance(value, Method) and value.function.binding == "property":
            return self.call(value, [], {}, node, frame)
        return value

    def function(self, node: ast.FunctionDef | ast.Lambda, frame: Frame) -> Function:
        spec = node.args
        positional = (spec.posonlyargs + spec.args)[::-1][: len(spec.defaults)][::-1]
        pairs = zip(positional + spec.kwonlyargs, [*spec.defaults, *spec.kw_defaults], strict=True)
        return Function(
            node, frame, {arg.arg: self.evaluate(default, frame) for arg, default in pairs if default}
        )

    def test(self, value: Value) -> Term:
        return self.memory.facts.decide(convert.as_test(value))

    def either(
        self,
        condition: Value,
        then: Callable[[], Value],
        otherwise: Callable[[], Value],
        node: ast.AST,
        frame: Frame,
    ) -> Value:
        if (test := self.test(condition)) in (ZERO, ONE):
            return then() if test is ONE else otherwise()
        blocks = (lambda: Jump("return", then()), lambda: Jump("return", otherwise()))
        jump = fork(self.memory, test, *blocks, frame.source.at(node))
        return jump and jump.value

    def _connect(self, conjunction: bool, first: Value, rest: list[ast.expr], frame: Frame) -> Value:
        if not rest:
            return first

        def go_on() -> Value:
            return self._connect(conjunction, self.evaluate(rest[0], frame), rest[1:], frame)

        return self._shortcut(conjunction, first, go_on, rest[0], frame)

    def _shortcut(
        self, conjunction: bool, first: Value, go_on: Callable[[], Value], node: ast.AST, frame: Frame
    ) -> Value:
        def stop() -> Value:
            is_truth = isinstance(first, Tensor) and first.immutable and first.grid.kind == "bool"
            return new_number(s.truth(not conjunction), "bool") if is_truth else first

        return self.either(first, *((go_on, stop) if conjunction else (stop, go_on)), node, frame)

    def _compare(self, node: ast.Compare, left: Value, at: int, frame: Frame) -> Value:
        right = self.evaluate(node.comparators[at], frame)
        written = any(isinstance(side, ast.Constant) for side in (node.left, *node.comparators))
        result = self._operate(node, frame, partial(_compared, node.ops[at], written), left, right)
        if at + 1 == len(node.ops):
            return result
        return self._shortcut(True, result, lambda: self._compare(node, right, at + 1, frame), node, frame)

    def _spread(self, nodes: list[ast.expr], frame: Frame) -> list[Value]:
        values = []
        for node in nodes:
            if isinstance(node, ast.Starred):
                values += convert.listed(convert.consume(self.memory, self.evaluate(node.value, frame)))
            else:
                values.append(self.evaluate(node, frame))
        return list(operators.short(values))

    def _call(self, node: ast.Call, frame: Frame) -> Value:
        callee = self.evaluate(node.func, frame)
        eager = isinstance(callee, Library) and callee.name in _CONSUMERS
        if eager and len(node.args) == 1 and isinstance(node.args[0], ast.GeneratorExp):
            with self.memory.trial(self.memory.facts) as changes:
                args = [self._comprehension(node.args[0], frame)]
            if changes:
                raise InputError("a generator that changes something is not read; use a loop")
        else:
            args = self._spread(node.args, frame)
        named: dict[str, Value] = {}
        for keyword in node.keywords:
            value = self.evaluate(keyword.value, frame)
            more = {keyword.arg: value} if keyword.arg else convert.as_keywords(value)
            if not named.keys().isdisjoint(more):
                raise InputError("an argument is given twice")
            named |= more
        return self.call(callee, args, named, node, frame)

    def _comprehension(self, node: ast.ListComp | ast.GeneratorExp | ast.DictComp, frame: Frame) -> Value:
        first, *others = node.generators
        run = convert.consume(self.memory, self.evaluate(first.iter, frame))
        inner = frame.inner([clause.target for clause in node.generators])
        if isinstance(node, ast.DictComp):
            turns = self._turns(run, node.generators, inner)
            return new_dict(
                {
                    convert.as_key(self.evaluate(node.key, inner)): self.evaluate(node.value, inner)
                    for _ in turns
                }
            )
        if (
            others
            or first.ifs
            or convert.at_most(run, MAX_LISTED)
            or any(isinstance(x, Table | tuple) for x in run.reach)
        ):
            return new_list(
                [self.evaluate(node.elt, inner) for _ in self._turns(run, node.generators, inner)]
            )
        axis = Axis(Var("n"), ONE, run.length)
        with self.memory.trial(self.memory.facts.within(axis)) as changes:
            self.assign(first.target, run.item(axis.var), inner)
            item = self.evaluate(node.elt, inner)
            grid = convert.gathered(axis, convert.as_grid(item))
        if any(symbol.name == UNINITIALISED for symbol in symbols_of(grid.array)):
            raise InputError("`empty` is not read in a list of any length; use `zeros`")
        if grid.ndim > 1 and not self.memory.facts.ordered(ONE, run.length):
            raise InputError("a list of arrays that may be empty has no one shape")
        item = convert.behind(item)
        if not isinstance(item, Tensor) or any(cell.born != inner.names.state.born for cell in changes):
            raise InputError(
                "over a length that is not fixed, a comprehension may only compute numbers or arrays"
            )
        return convert.rows(grid, item)

    def _turns(self, run: Series, clauses: list[ast.comprehension], frame: Frame) -> Iterator[None]:
        for item in convert.one_by_one(run):
            self.assign(clauses[0].target, item, frame)
            if not all(convert.as_switch(self.evaluate(test, frame)) for test in clauses[0].ifs):
                continue
            if clauses[1:]:
                inner = convert.consume(self.memory, self.evaluate(clauses[1].iter, frame))
                yield from self._turns(inner, clauses[1:], frame)
            else:
                yield


def _joined_text(*parts: Value) -> Value:
    return operators.short("".join(map(operators.as_text, parts)))


def _compared(op: ast.cmpop, with_literal: bool, left: Value, right: Value) -> Value:
    if type(op) in OPERATORS:
        if with_literal and any(isinstance(x, Tensor) and x.grid.kind == "label" for x in (left, right)):
            raise InputError(LABEL_ADVICE)
        return operators.binary(OPERATORS[type(op)], left, right)
    test = (
        operators.identical(left, right)
        if isinstance(op, ast.Is | ast.IsNot)
        else operators.contains(right, left)
    )
    return new_number(test if isinstance(op, ast.Is | ast.In) else s.negation(test), "bool")
