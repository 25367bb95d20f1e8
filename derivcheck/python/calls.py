"""Reads calls, and the definitions of functions and classes."""

from __future__ import annotations

import ast
from abc import abstractmethod
from dataclasses import replace
from inspect import Parameter, Signature

from derivcheck.python.attributes import bound_to, call_library, in_class
from derivcheck.python.branches import Jump
from derivcheck.python.budget import MAX_CALL_DEPTH, TooMuch
from derivcheck.python.convert import describe
from derivcheck.python.expressions import Expressions, located
from derivcheck.python.frames import Frame, Function, Method, mangle
from derivcheck.python.naming import Namer
from derivcheck.python.taint import spoil
from derivcheck.python.values import (
    UNBOUND,
    Class,
    Instance,
    Library,
    Parent,
    Table,
    Tensor,
    Unknown,
    Value,
    known,
    new_dict,
)
from derivcheck.text import InputError

_BINDINGS = {
    "builtins.staticmethod": "static",
    "builtins.property": "property",
    "abc.abstractmethod": "method",
}
_PLAIN_BASES = (Library("builtins.object"), Library("abc.ABC"))
# Methods that change what attributes, assignments or the making of an object mean.
_HOOKS = {
    "__getattr__", "__getattribute__", "__setattr__", "__get__", "__set__", "__set_name__",
    "__new__", "__init_subclass__", "__del__",
}  # fmt: skip


def _bind(function: Function, args: list[Value], named: dict[str, Value]) -> dict[str, Value]:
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
        raise InputError(f"the arguments do not fit the function: {fault}") from None
    bound.apply_defaults()
    return {name: new_dict({**x}) if isinstance(x, dict) else x for name, x in bound.arguments.items()}


class Calls(Expressions):
    namer: Namer
    depth = 0

    @abstractmethod
    def block(self, body: list[ast.stmt], frame: Frame) -> Jump | None: ...

    def call(
        self, callee: Value, args: list[Value], named: dict[str, Value], node: ast.AST, frame: Frame
    ) -> Value:
        try:
            match known(callee):
                case Library("builtins.super"):
                    return self._parent(args, frame)
                case Library():
                    return call_library(self.memory, callee, args, named, frame.source.at(node))
                case Method(function, receiver):
                    return self._run(function, [receiver, *args], named)
                case Function() if callee.binding != "property":
                    return self._run(callee, args, named)
                case Class():
                    return self._construct(callee, args, named, node, frame)
                case Instance() if isinstance(method := in_class(callee.of, "__call__"), Function):
                    return self.call(bound_to(callee, method), args, named, node, frame)
            raise InputError(f"{describe(callee)} cannot be called")
        except InputError as fault:
            error, given = located(fault, node, frame), (callee, *args, *named.values())
        spoil(self.memory, error, (*given, frame.receiver if callee == Library("builtins.super") else None))
        return Unknown(error, given)

    def _run(self, function: Function, args: list[Value], named: dict[str, Value]) -> Value:
        body, frame = function.body, function.new_frame()
        if function.is_generator:
            raise InputError("a generator is not read", frame.source.at(function.node))
        if self.depth >= MAX_CALL_DEPTH:
            raise TooMuch(f"calls are nested more than {MAX_CALL_DEPTH} deep")
        for name, value in _bind(function, args, named).items():
            frame.names.cell(name).value = value
            self.share(value, name, function.node, frame)
        self.depth += 1
        try:
            jump = self.block(body, frame)
        finally:
            self.depth -= 1
        if jump and jump.kind == "raise":
            raise jump.value
        return jump and jump.value

    def share(self, value: Value, name: str, node: ast.AST, frame: Frame) -> None:
        """Inside a trial a formula may mention a loop's variable, or hold only in one branch."""
        if isinstance(value, Tensor) and not self.memory.trials:
            self.namer.share(value, name, frame.source.at(node))
        elif isinstance(value, tuple | Table):
            for part in value if isinstance(value, tuple) else (cell.value for cell in value.cells.values()):
                if isinstance(part, Tensor):
                    self.share(part, name, node, frame)

    def _construct(
        self, of: Class, args: list[Value], named: dict[str, Value], node: ast.AST, frame: Frame
    ) -> Value:
        instance, start = Instance(of=of), known(in_class(of, "__init__"))
        if start is not UNBOUND:
            self.call(bound_to(instance, start), args, named, node, frame)
        elif args or named:
            raise InputError("this class takes no arguments")
        return instance

    def _parent(self, args: list[Value], frame: Frame) -> Parent:
        owner = frame.function and frame.function.frame.names
        of, receiver = args if len(args) == 2 else (owner, frame.receiver)
        if not (isinstance(of, Class) and isinstance(receiver, Instance) and len(args) in (0, 2)):
            raise InputError("`super` is read in the methods of a class")
        return Parent(of.base, receiver)

    def define_function(self, node: ast.FunctionDef, frame: Frame) -> Value:
        decorators = [self.evaluate(decorator, frame) for decorator in node.decorator_list]
        value: Value = self.function(node, frame)
        for decorator in reversed(decorators):
            if isinstance(decorator, Library) and decorator.name in _BINDINGS and isinstance(value, Function):
                value = replace(value, binding=_BINDINGS[decorator.name])
            else:
                value = self.call(decorator, [value], {}, node, frame)
        return value

    def define_class(self, node: ast.ClassDef, frame: Frame) -> Value:
        bases = [known(self.evaluate(base, frame)) for base in node.bases]
        base, *others = [base for base in bases if base not in _PLAIN_BASES] or [None]
        if node.decorator_list or node.keywords or others or not isinstance(base, Class | None):
            raise InputError(
                "a class is read with no decorator, and at most one base class that is itself read"
            )
        mangle(node)
        inner = replace(frame.inner(node.body), names=Class(base=base), is_class=True)
        if hooks := sorted(inner.local & _HOOKS):
            raise InputError(f"a class with `{hooks[0]}` is not read")
        if self.block(node.body, inner):
            raise InputError("the body of this class does not run to its end")
        return inner.names
