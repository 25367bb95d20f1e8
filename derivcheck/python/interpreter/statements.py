"""Reads statements. What an unreadable one could change becomes unknown, and reading goes on after it."""

from __future__ import annotations

import ast
from collections.abc import Iterable
from functools import partial

from derivcheck.diagnostics import PythonError
from derivcheck.python.budget import NODE_COST, spend
from derivcheck.python.interpreter.assignments import assign, update
from derivcheck.python.interpreter.branches import Jump, fork
from derivcheck.python.interpreter.definitions import define_class, define_function
from derivcheck.python.interpreter.expressions import evaluate, truth_of
from derivcheck.python.interpreter.frames import (
    Frame,
    all_nodes,
    assigned_names,
    located,
    own_nodes,
    parameters_of,
)
from derivcheck.python.interpreter.imports import import_names
from derivcheck.python.interpreter.loops import Loop
from derivcheck.python.interpreter.state import State
from derivcheck.python.interpreter.taint import taint, unknown
from derivcheck.python.interpreter.variables import bind, share
from derivcheck.python.objects import convert
from derivcheck.python.objects.values import UNBOUND, Buffer, Cell, Tensor, Value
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


def execute_block(state: State, body: list[ast.stmt], frame: Frame) -> Jump | None:
    """Raises only if a statement that cannot be read could leave the block: the caller taints more."""
    pending = body[::-1]
    while pending:
        node = pending.pop()
        spend(NODE_COST)
        try:
            jump = (
                _branch(state, node, pending, frame)
                if isinstance(node, ast.If)
                else _execute(state, node, frame)
            )
        except InputError as fault:
            error = located(fault, node, frame)
            if _jumps_out([node]):
                raise error from None
            taint(state.memory, error, [node], frame)
            jump = None
        if jump:
            return jump
        if frame.names is state.top.module and not state.memory.trials:
            state.top.name_arrays(state.namer, frame.source.at(node))
    return None


def _execute(state: State, node: ast.stmt, frame: Frame) -> Jump | None:
    if any(isinstance(part, ast.Call | ast.NamedExpr) for part in all_nodes(_annotations(node))):
        raise PythonError("an annotation that runs code is not read")
    match node:
        case ast.Expr(value):
            evaluate(state, value, frame)
        case ast.Assign(targets, value):
            result = evaluate(state, value, frame)
            for target in targets:
                assign(state, target, result, frame)
        case ast.AnnAssign(target, _, ast.expr() as value):
            assign(state, target, evaluate(state, value, frame), frame)
        case ast.AugAssign():
            update(state, node, frame)
        case ast.Return(value):
            result = value and evaluate(state, value, frame)
            share(
                state, result, getattr(frame.function and frame.function.node, "name", "result"), node, frame
            )
            return Jump("return", result)
        case ast.For():
            return _loop(state, node, frame)
        case ast.Break() | ast.Continue():
            return Jump("break" if isinstance(node, ast.Break) else "continue")
        case ast.Raise():
            return Jump("raise", PythonError("the code raises an exception here", frame.source.at(node)))
        case ast.Assert(test):
            if _check(state, test, frame) is ZERO:
                return Jump("raise", PythonError("this assertion fails", frame.source.at(node)))
        case ast.FunctionDef(name):
            bind(state, name, define_function(state, node, frame), frame)
        case ast.ClassDef(name):
            bind(state, name, define_class(state, node, frame), frame)
        case ast.Import() | ast.ImportFrom():
            import_names(state, node, frame)
        case ast.Delete(targets) if all(isinstance(target, ast.Name) for target in targets):
            for name in assigned_names(targets):
                bind(state, name, UNBOUND, frame)
        case ast.Pass() | ast.Global() | ast.Nonlocal() | ast.AnnAssign():
            pass
        case _:
            raise PythonError(
                f"a `{frame.source.at(node).source.split()[0].rstrip(':')}` statement is not read"
            )
    return None


def _check(state: State, test: ast.expr, frame: Frame) -> Term | None:
    """A test that only guards against bad input. None if it cannot be read."""
    value = evaluate(state, test, frame)
    try:
        return truth_of(state, value)
    except InputError as error:
        unknown(state.memory, located(error, test, frame), [value])
        return None


def _branch(state: State, node: ast.If, pending: list[ast.stmt], frame: Frame) -> Jump | None:
    """`pending` is the rest of the loop's or function's body, last statement first."""
    if isinstance(node.body[0], ast.Raise):
        test: Term = ONE if _check(state, node.test, frame) is ONE else ZERO
    else:
        test = truth_of(state, evaluate(state, node.test, frame))
    if test in (ZERO, ONE):
        pending += reversed(node.body if test is ONE else node.orelse)
        return None
    rest = []
    if _jumps_out([node]):
        rest, pending[:] = pending[::-1], []
    then, otherwise = (partial(execute_block, state, body + rest, frame) for body in (node.body, node.orelse))
    return fork(state.memory, test, then, otherwise, frame.source.at(node))


def _loop(state: State, node: ast.For, frame: Frame) -> Jump | None:
    run = convert.consume(state.memory, evaluate(state, node.iter, frame))

    def iteration(item: Value) -> Jump | None:
        assign(state, node.target, item, frame)
        return execute_block(state, node.body, frame)

    if node.orelse:
        raise PythonError("a loop with `else` is not read")
    loop = Loop(state.memory, run.length, lambda at: iteration(run.item(at)), frame.source.at(node))
    if not convert.at_most(run, convert.MAX_ITEMS):
        changed: list[Cell] | None = loop.run()
    elif convert.at_most(run, SHORT_LOOP) or (changed := loop.attempt()) is None:
        for item in convert.unrolled(run):
            if (jump := iteration(item)) and jump.kind != "continue":
                return None if jump.kind == "break" else jump
        return None
    for cell in changed or ():
        share(state, Tensor(cell) if isinstance(cell, Buffer) else cell.value, "loop", node, frame)
    return None
