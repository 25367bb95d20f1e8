"""Reads statements. One that cannot be read is tainted, and reading goes on after it."""

from __future__ import annotations

import ast
from abc import abstractmethod
from collections.abc import Callable, Iterable
from functools import partial

from derivcheck.python import convert, operators
from derivcheck.python.attributes import set_attribute
from derivcheck.python.branches import Jump, fork
from derivcheck.python.budget import NODE_COST, spend
from derivcheck.python.calls import Calls
from derivcheck.python.expressions import OPERATORS, located
from derivcheck.python.frames import Frame, all_nodes, assigned_names, own_nodes, parameters_of
from derivcheck.python.indexing import get_item, set_item
from derivcheck.python.loops import Loop
from derivcheck.python.taint import INNARDS, everything, spoil, taint, unknown
from derivcheck.python.values import UNBOUND, Buffer, Cell, Library, Tensor, Unknown, Value, fresh, new_list
from derivcheck.terms import ONE, ZERO, Term
from derivcheck.text import InputError

# A longer loop of fixed length is written out only if it cannot be read as a whole.
SHORT_LOOP = 4


def _jumps_out(nodes: Iterable[ast.AST]) -> bool:
    """Whether the statements hold a `return`, or a `break` or `continue` of a loop around them."""
    found = list(own_nodes(nodes))
    loops = [node for node in found if isinstance(node, ast.For | ast.While)]
    caught = {part for loop in loops for part in own_nodes(loop.body)}
    exits = (node for node in found if node not in caught or isinstance(node, ast.Return))
    return any(isinstance(node, ast.Return | ast.Break | ast.Continue) for node in exits)


def _annotations(node: ast.stmt) -> list[ast.expr]:
    found = [getattr(node, "annotation", None)]
    if isinstance(node, ast.FunctionDef):
        found += [node.returns, *(parameter.annotation for parameter in parameters_of(node))]
    return list(filter(None, found))


class Statements(Calls):
    @abstractmethod
    def import_names(self, node: ast.Import | ast.ImportFrom, frame: Frame) -> None: ...

    @abstractmethod
    def after(self, node: ast.stmt, frame: Frame) -> None: ...

    def block(self, body: list[ast.stmt], frame: Frame) -> Jump | None:
        """Raises only if a statement that cannot be read could leave the block: the caller taints more."""
        pending = body[::-1]
        while pending:
            node = pending.pop()
            spend(NODE_COST)
            try:
                jump = (
                    self._branch(node, pending, frame)
                    if isinstance(node, ast.If)
                    else self._execute(node, frame)
                )
            except InputError as fault:
                error = located(fault, node, frame)
                if _jumps_out([node]):
                    raise error from None
                taint(self.memory, error, [node], frame)
                jump = None
            if jump:
                return jump
            self.after(node, frame)
        return None

    def _execute(self, node: ast.stmt, frame: Frame) -> Jump | None:
        if any(isinstance(part, ast.Call | ast.NamedExpr) for part in all_nodes(_annotations(node))):
            raise InputError("an annotation that runs code is not read")
        match node:
            case ast.Expr(value):
                self.evaluate(value, frame)
            case ast.Assign(targets, value):
                result = self.evaluate(value, frame)
                for target in targets:
                    self.assign(target, result, frame)
            case ast.AnnAssign(target, _, ast.expr() as value):
                self.assign(target, self.evaluate(value, frame), frame)
            case ast.AugAssign():
                self._update(node, frame)
            case ast.Return(value):
                result = value and self.evaluate(value, frame)
                self.share(
                    result, getattr(frame.function and frame.function.node, "name", "result"), node, frame
                )
                return Jump("return", result)
            case ast.For():
                return self._loop(node, frame)
            case ast.Break() | ast.Continue():
                return Jump("break" if isinstance(node, ast.Break) else "continue")
            case ast.Raise():
                return Jump("raise", InputError("the code raises an exception here", frame.source.at(node)))
            case ast.Assert(test):
                if self._check(test, frame) is ZERO:
                    return Jump("raise", InputError("this assertion fails", frame.source.at(node)))
            case ast.FunctionDef(name):
                self.bind(name, self.define_function(node, frame), frame)
            case ast.ClassDef(name):
                self.bind(name, self.define_class(node, frame), frame)
            case ast.Import() | ast.ImportFrom():
                self.import_names(node, frame)
            case ast.Delete(targets) if all(isinstance(target, ast.Name) for target in targets):
                for name in assigned_names(targets):
                    self.bind(name, UNBOUND, frame)
            case ast.Pass() | ast.Global() | ast.Nonlocal() | ast.AnnAssign():
                pass
            case _:
                raise InputError(
                    f"a `{frame.source.at(node).source.split()[0].rstrip(':')}` statement is not read"
                )
        return None

    def _check(self, test: ast.expr, frame: Frame) -> Term | None:
        """A test that only guards against bad input. None if it cannot be read."""
        value = self.evaluate(test, frame)
        try:
            return self.test(value)
        except InputError as error:
            unknown(self.memory, located(error, test, frame), [value])
            return None

    def _branch(self, node: ast.If, pending: list[ast.stmt], frame: Frame) -> Jump | None:
        """`pending` is the rest of the loop's or function's body, last statement first."""
        if isinstance(node.body[0], ast.Raise):
            test: Term = ONE if self._check(node.test, frame) is ONE else ZERO
        else:
            test = self.test(self.evaluate(node.test, frame))
        if test in (ZERO, ONE):
            pending += reversed(node.body if test is ONE else node.orelse)
            return None
        rest = []
        if _jumps_out([node]):
            rest, pending[:] = pending[::-1], []
        then, otherwise = (partial(self.block, body + rest, frame) for body in (node.body, node.orelse))
        return fork(self.memory, test, then, otherwise, frame.source.at(node))

    def _loop(self, node: ast.For, frame: Frame) -> Jump | None:
        run = convert.consume(self.memory, self.evaluate(node.iter, frame))

        def turn(item: Value) -> Jump | None:
            self.assign(node.target, item, frame)
            return self.block(node.body, frame)

        if node.orelse:
            raise InputError("a loop with `else` is not read")
        loop = Loop(self.memory, run.length, lambda at: turn(run.item(at)), frame.source.at(node))
        if not convert.at_most(run, convert.MAX_ITEMS):
            changed: list[Cell] | None = loop.run()
        elif convert.at_most(run, SHORT_LOOP) or (changed := loop.attempt()) is None:
            for item in convert.one_by_one(run):
                if (jump := turn(item)) and jump.kind != "continue":
                    return None if jump.kind == "break" else jump
            return None
        for cell in changed or ():
            self.share(Tensor(cell) if isinstance(cell, Buffer) else cell.value, "loop", node, frame)
        return None

    def bind(self, name: str, value: Value, frame: Frame) -> None:
        owner = frame.owner(name)
        if isinstance(lost := owner.state.value, Unknown):
            spoil(self.memory, lost.error, [value])
        self.memory.set(owner.cell(name), value)

    def assign(self, target: ast.expr, value: Value, frame: Frame) -> None:
        if isinstance(target, ast.Tuple | ast.List):
            parts = self.attempt(target, frame, partial(self._unpack, target.elts), value)
            for at, part in enumerate(target.elts):
                item = parts if isinstance(parts, Unknown) else parts[at]
                self.assign(part.value if isinstance(part, ast.Starred) else part, item, frame)
        else:
            self._place(target, frame)[1](value)

    def _unpack(self, targets: list[ast.expr], value: Value) -> list[Value]:
        items = convert.listed(convert.consume(self.memory, value))
        spare = len(items) - len(targets)
        for at, target in enumerate(targets):
            if isinstance(target, ast.Starred) and spare >= -1:
                return [*items[:at], new_list(items[at : at + spare + 1]), *items[at + spare + 1 :]]
        if spare:
            raise InputError(f"{len(items)} values cannot be unpacked into {len(targets)} names")
        return items

    def _place(self, target: ast.expr, frame: Frame) -> tuple[Callable[[], Value], Callable[[Value], None]]:
        """How to read a target and how to assign to it, with its own parts evaluated once."""
        owner = (
            self.evaluate(target.value, frame) if isinstance(target, ast.Attribute | ast.Subscript) else None
        )
        store: Callable[[Value], None]
        index = None
        match target:
            case ast.Name(name):
                load, store = (
                    partial(self.look_up, name, target, frame),
                    partial(self.bind, name, frame=frame),
                )
            case ast.Attribute(_, name) if name not in INNARDS:
                load = partial(self.attribute, owner, name, target, frame)
                store = partial(set_attribute, self.memory, owner, name)
            case ast.Subscript(base, subscript):
                index, name = (
                    self.evaluate(subscript, frame),
                    getattr(base, "id", getattr(base, "attr", "entry")),
                )
                load = partial(self.attempt, target, frame, partial(get_item, self.memory), owner, index)
                store = partial(set_item, self.memory, owner, index)
            case _:
                raise InputError("this cannot be assigned to")

        def guarded(value: Value) -> None:
            self.share(value, name, target, frame)
            try:
                store(value)
            except InputError as fault:
                error, reached = located(fault, target, frame), [index, value]
                if isinstance(owner, Tensor) and isinstance(target, ast.Subscript):
                    unknown(self.memory, error, reached)
                    reached = []  # an array copies what it is given
                elif isinstance(owner, Library) and not owner.bound:
                    reached = everything(self.memory, frame)
                spoil(self.memory, error, [owner, *reached])
            self.share(owner, name, target, frame)

        return load, guarded

    def _update(self, node: ast.AugAssign, frame: Frame) -> None:
        load, store = self._place(node.target, frame)
        old, operand = load(), self.evaluate(node.value, frame)
        if isinstance(node.target, ast.Name) and isinstance(old, Tensor):
            is_holder = old.buffer.holder is frame.owner(node.target.id).cell(node.target.id)
            if is_holder:
                old.buffer.updated, old = True, fresh(old.grid)
        try:
            new = operators.in_place(self.memory, OPERATORS[type(node.op)], old, operand)
        except InputError as fault:
            error = located(fault, node, frame)
            spoil(self.memory, error, [old] if isinstance(old, Tensor) else [old, operand])
            new = unknown(self.memory, error, [old, operand])
        store(new)
