"""Reads `def` and `class`."""

from __future__ import annotations

import ast
from dataclasses import replace

from derivcheck.diagnostics import PythonError
from derivcheck.python.interpreter.calls import call
from derivcheck.python.interpreter.expressions import evaluate, make_function
from derivcheck.python.interpreter.frames import Frame, Function, mangle
from derivcheck.python.interpreter.state import State
from derivcheck.python.objects.values import Class, LibraryRef, Value, known

_BINDINGS = {
    "builtins.staticmethod": "static",
    "builtins.property": "property",
    "abc.abstractmethod": "method",
}
_PLAIN_BASES = (LibraryRef("builtins.object"), LibraryRef("abc.ABC"))
# Methods that change what attributes, assignments or the making of an object mean.
_HOOKS = {
    "__getattr__", "__getattribute__", "__setattr__", "__get__", "__set__", "__set_name__",
    "__new__", "__init_subclass__", "__del__",
}  # fmt: skip


def define_function(state: State, node: ast.FunctionDef, frame: Frame) -> Value:
    decorators = [evaluate(state, decorator, frame) for decorator in node.decorator_list]
    value: Value = make_function(state, node, frame)
    for decorator in reversed(decorators):
        if isinstance(decorator, LibraryRef) and decorator.name in _BINDINGS and isinstance(value, Function):
            value = replace(value, binding=_BINDINGS[decorator.name])
        else:
            value = call(state, decorator, [value], {}, node, frame)
    return value


def define_class(state: State, node: ast.ClassDef, frame: Frame) -> Value:
    bases = [known(evaluate(state, base, frame)) for base in node.bases]
    base, *others = [base for base in bases if base not in _PLAIN_BASES] or [None]
    if node.decorator_list or node.keywords or others or not isinstance(base, Class | None):
        raise PythonError("a class is read with no decorator, and at most one base class that is itself read")
    mangle(node)
    inner = replace(frame.inner(node.body), names=Class(base=base), is_class=True)
    if hooks := sorted(inner.local & _HOOKS):
        raise PythonError(f"a class with `{hooks[0]}` is not read")
    if state.execute_block(state, node.body, inner):
        raise PythonError("the body of this class does not run to its end")
    return inner.names
