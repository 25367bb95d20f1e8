"""Reads a call: of a function, a method, a class or a library."""

from __future__ import annotations

import ast
from inspect import Parameter, Signature

from derivcheck.diagnostics import PythonError
from derivcheck.python.budget import MAX_CALL_DEPTH, BudgetExceeded
from derivcheck.python.interpreter.attributes import bound_to, in_class
from derivcheck.python.interpreter.frames import Frame, Function, Method, located
from derivcheck.python.interpreter.library_calls import call_library
from derivcheck.python.interpreter.state import State
from derivcheck.python.interpreter.taint import invalidate
from derivcheck.python.interpreter.variables import share
from derivcheck.python.objects.convert import describe
from derivcheck.python.objects.values import (
    UNBOUND,
    Class,
    Instance,
    LibraryRef,
    Parent,
    Unknown,
    Value,
    known,
    new_dict,
)
from derivcheck.text import InputError


def _arguments(function: Function, args: list[Value], named: dict[str, Value]) -> dict[str, Value]:
    spec = function.node.args
    groups = (
        (spec.posonlyargs, Parameter.POSITIONAL_ONLY),
        (spec.args, Parameter.POSITIONAL_OR_KEYWORD),
        ([spec.vararg] if spec.vararg else [], Parameter.VAR_POSITIONAL),
        (spec.kwonlyargs, Parameter.KEYWORD_ONLY),
        ([spec.kwarg] if spec.kwarg else [], Parameter.VAR_KEYWORD),
    )
    try:
        parameters = [
            Parameter(arg.arg, kind, default=function.defaults.get(arg.arg, Parameter.empty))
            for group, kind in groups
            for arg in group
        ]
        bound = Signature(parameters).bind(*args, **named)
    except (TypeError, ValueError) as fault:
        raise PythonError(f"the arguments do not fit the function: {fault}") from None
    bound.apply_defaults()
    return {name: new_dict({**x}) if isinstance(x, dict) else x for name, x in bound.arguments.items()}


def call(
    state: State, callee: Value, args: list[Value], named: dict[str, Value], node: ast.AST, frame: Frame
) -> Value:
    try:
        match known(callee):
            case LibraryRef("builtins.super"):
                return _parent(state, args, frame)
            case LibraryRef():
                return call_library(state.memory, state.libraries, callee, args, named, frame.source.at(node))
            case Method(function, receiver):
                return _run(state, function, [receiver, *args], named)
            case Function() if callee.binding != "property":
                return _run(state, callee, args, named)
            case Class():
                return _construct(state, callee, args, named, node, frame)
            case Instance() if isinstance(method := in_class(callee.of, "__call__"), Function):
                return call(state, bound_to(callee, method), args, named, node, frame)
        raise PythonError(f"{describe(callee)} cannot be called")
    except InputError as fault:
        error, given = located(fault, node, frame), (callee, *args, *named.values())
    invalidate(
        state.memory, error, (*given, frame.receiver if callee == LibraryRef("builtins.super") else None)
    )
    return Unknown(error, given)


def _run(state: State, function: Function, args: list[Value], named: dict[str, Value]) -> Value:
    body, frame = function.body, function.new_frame()
    if function.is_generator:
        raise PythonError("a generator is not read", frame.source.at(function.node))
    if state.depth >= MAX_CALL_DEPTH:
        raise BudgetExceeded(f"calls are nested more than {MAX_CALL_DEPTH} deep")
    for name, value in _arguments(function, args, named).items():
        frame.names.cell(name).value = value
        share(state, value, name, function.node, frame)
    state.depth += 1
    try:
        jump = state.execute_block(state, body, frame)
    finally:
        state.depth -= 1
    if jump and jump.kind == "raise":
        raise jump.value
    return jump and jump.value


def _construct(
    state: State, of: Class, args: list[Value], named: dict[str, Value], node: ast.AST, frame: Frame
) -> Value:
    instance, start = Instance(of=of), known(in_class(of, "__init__"))
    if start is not UNBOUND:
        call(state, bound_to(instance, start), args, named, node, frame)
    elif args or named:
        raise PythonError("this class takes no arguments")
    return instance


def _parent(state: State, args: list[Value], frame: Frame) -> Parent:
    owner = frame.function and frame.function.frame.names
    of, receiver = args if len(args) == 2 else (owner, frame.receiver)
    if not (isinstance(of, Class) and isinstance(receiver, Instance) and len(args) in (0, 2)):
        raise PythonError("`super` is read in the methods of a class")
    return Parent(of.base, receiver)
