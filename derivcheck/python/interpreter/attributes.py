"""What `owner.name` means, to read and to set."""

from __future__ import annotations

from dataclasses import replace

from derivcheck.diagnostics import PythonError
from derivcheck.python.interpreter.frames import Function, Method
from derivcheck.python.libraries.table import Libraries
from derivcheck.python.objects.convert import describe
from derivcheck.python.objects.values import (
    UNBOUND,
    Class,
    Container,
    Instance,
    LibraryRef,
    Memory,
    Parent,
    Selection,
    Store,
    Tensor,
    Unknown,
    Value,
    known,
)


def in_class(of: Class | None, name: str) -> Value:
    while of and (value := of.get(name)) is UNBOUND:
        of = of.base
    return value if of else UNBOUND


def bound_to(receiver: Value, value: Value) -> Value:
    """What a class's attribute gives to an object, or to None for the class itself."""
    if isinstance(value, Unknown):
        return Unknown(value.error, (value, receiver))
    if isinstance(value, Function) and value.binding == "static":
        return replace(value, binding="method")
    return Method(value, receiver) if isinstance(value, Function) and receiver else value


def _overrides(inherited: Value) -> bool:
    """Whether a class's attribute is, or could be, a property: that hides the object's own."""
    return isinstance(inherited, Unknown) or (
        isinstance(inherited, Function) and inherited.binding == "property"
    )


def _is_special(name: str) -> bool:
    return name.startswith("__") and name.endswith("__")


def get_attribute(libraries: Libraries, owner: Value, name: str) -> Value:
    """`UNBOUND` if an object, class or module has no such attribute. A property is not yet called."""
    match known(owner):
        case Tensor():
            path = f"array.{name}"
            getter = libraries.owner(path).properties.get(path)
            return getter(owner) if getter else LibraryRef(path, (owner,))
        case Selection() if name == "sum":
            return LibraryRef("array.sum", (owner,))
        case Container():
            return LibraryRef(f"{'list' if owner.is_list else 'dict'}.{name}", (owner,))
        case str():
            return LibraryRef(f"str.{name}", (owner,))
        case LibraryRef(path, ()):
            return libraries.member(f"{path}.{name}")
        case Parent(None) if name == "__init__":
            return LibraryRef("object.__init__", (), lambda: None)
        case Parent(of, receiver):
            return bound_to(receiver, in_class(of, name))
        case _ if _is_special(name) and name not in ("__init__", "__call__"):
            pass
        case Instance() if owner.get(name) is UNBOUND or _overrides(in_class(owner.of, name)):
            return bound_to(owner, in_class(owner.of, name))
        case Class():
            return bound_to(None, in_class(owner, name))
        case Store():
            return owner.get(name)
    raise PythonError(f"`.{name}` of {describe(owner)} is not read")


def set_attribute(memory: Memory, owner: Value, name: str, value: Value) -> None:
    inherited = in_class(owner.of, name) if isinstance(owner, Instance) else None
    if isinstance(owner, Container) or not isinstance(known(owner), Store) or _is_special(name):
        raise PythonError(f"setting `.{name}` of {describe(owner)} is not read")
    if _overrides(known(inherited)):
        raise PythonError(f"`.{name}` is a property, and cannot be set")
    known(owner.state.value)
    memory.set(owner.cell(name), value)
