"""Reads assignments: to names, attributes and subscripts, with unpacking, and in place (`+=`)."""

from __future__ import annotations

import ast
from collections.abc import Callable
from functools import partial

from derivcheck.diagnostics import PythonError
from derivcheck.python.interpreter.attributes import set_attribute
from derivcheck.python.interpreter.expressions import OPERATORS, attempt, evaluate, load_attribute
from derivcheck.python.interpreter.frames import Frame, located
from derivcheck.python.interpreter.state import State
from derivcheck.python.interpreter.taint import INTERNAL_ATTRIBUTES, all_namespaces, invalidate, unknown
from derivcheck.python.interpreter.variables import bind, look_up, share
from derivcheck.python.objects import convert, operators
from derivcheck.python.objects.indexing import get_item, set_item
from derivcheck.python.objects.values import LibraryRef, Tensor, Unknown, Value, fresh, new_list
from derivcheck.text import InputError


def assign(state: State, target: ast.expr, value: Value, frame: Frame) -> None:
    if isinstance(target, ast.Tuple | ast.List):
        parts = attempt(state, target, frame, partial(_unpack, state, target.elts), value)
        for at, part in enumerate(target.elts):
            item = parts if isinstance(parts, Unknown) else parts[at]
            assign(state, part.value if isinstance(part, ast.Starred) else part, item, frame)
    else:
        _place(state, target, frame)[1](value)


def _unpack(state: State, targets: list[ast.expr], value: Value) -> list[Value]:
    items = convert.listed(convert.consume(state.memory, value))
    spare = len(items) - len(targets)
    for at, target in enumerate(targets):
        if isinstance(target, ast.Starred) and spare >= -1:
            return [*items[:at], new_list(items[at : at + spare + 1]), *items[at + spare + 1 :]]
    if spare:
        raise PythonError(f"{len(items)} values cannot be unpacked into {len(targets)} names")
    return items


def _place(
    state: State, target: ast.expr, frame: Frame
) -> tuple[Callable[[], Value], Callable[[Value], None]]:
    """How to read a target and how to assign to it, with its own parts evaluated once."""
    owner = (
        evaluate(state, target.value, frame) if isinstance(target, ast.Attribute | ast.Subscript) else None
    )
    store: Callable[[Value], None]
    index = None
    match target:
        case ast.Name(name):
            load, store = (
                partial(look_up, state, name, target, frame),
                partial(bind, state, name, frame=frame),
            )
        case ast.Attribute(_, name) if name not in INTERNAL_ATTRIBUTES:
            load = partial(load_attribute, state, owner, name, target, frame)
            store = partial(set_attribute, state.memory, owner, name)
        case ast.Subscript(base, subscript):
            index, name = (
                evaluate(state, subscript, frame),
                getattr(base, "id", getattr(base, "attr", "entry")),
            )
            load = partial(attempt, state, target, frame, partial(get_item, state.memory), owner, index)
            store = partial(set_item, state.memory, owner, index)
        case _:
            raise PythonError("this cannot be assigned to")

    def guarded(value: Value) -> None:
        share(state, value, name, target, frame)
        try:
            store(value)
        except InputError as fault:
            error, reached = located(fault, target, frame), [index, value]
            if isinstance(owner, Tensor) and isinstance(target, ast.Subscript):
                unknown(state.memory, error, reached)
                reached = []  # an array copies what it is given
            elif isinstance(owner, LibraryRef) and not owner.bound:
                reached = all_namespaces(state.memory, frame)
            invalidate(state.memory, error, [owner, *reached])
        share(state, owner, name, target, frame)

    return load, guarded


def update(state: State, node: ast.AugAssign, frame: Frame) -> None:
    load, store = _place(state, node.target, frame)
    old, operand = load(), evaluate(state, node.value, frame)
    if isinstance(node.target, ast.Name) and isinstance(old, Tensor):
        is_holder = old.buffer.holder is frame.owner(node.target.id).cell(node.target.id)
        if is_holder:
            old.buffer.updated, old = True, fresh(old.grid)
    try:
        new = operators.in_place(state.memory, OPERATORS[type(node.op)], old, operand)
    except InputError as fault:
        error = located(fault, node, frame)
        invalidate(state.memory, error, [old] if isinstance(old, Tensor) else [old, operand])
        new = unknown(state.memory, error, [old, operand])
    store(new)
