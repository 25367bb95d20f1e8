"""The form in which a library tells the interpreter what its names mean.

    FUNCTIONS = Functions("numpy")

    @FUNCTIONS.reads("trace .trace")    # numpy.trace(a) and a.trace()
    def _trace(a: Value) -> Value: ...

A function has the library's own parameter names, so that an argument that is not modelled is refused.
If its first parameter is `memory`, the interpreter supplies that.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from derivcheck.python.objects.values import LibraryRef, Value

Model = Callable[..., Value]
AnyModel = TypeVar("AnyModel", bound=Model)


class Functions(dict[str, Model]):
    """The functions that one file models, by dotted name."""

    def __init__(self, module: str) -> None:
        self.module = module

    def reads(self, names: str) -> Callable[[AnyModel], AnyModel]:
        """A name with no dot is in `module`, and `.sum` is a method of arrays."""

        def add(model: AnyModel) -> AnyModel:
            for name in names.split():
                prefix = "array" if name[0] == "." else "" if "." in name else f"{self.module}."
                self[prefix + name] = model
            return model

        return add


@dataclass(frozen=True)
class Library:
    """A function that is in no field here is taken to change everything that it is given."""

    modules: tuple[str, ...] = ()  # the top-level modules that can be imported
    types: tuple[str, ...] = ()  # those whose methods it holds, as `list` for `list.append`
    functions: Mapping[str, Model] = field(default_factory=dict)
    constants: Mapping[str, Callable[[], Value]] = field(default_factory=dict)
    properties: Mapping[str, Model] = field(default_factory=dict)  # attributes of arrays
    takes_out: bool = False  # whether `out=` names an array to hold the result

    # For a call of one of `functions` that fails: which may have changed an argument, and which give no view.
    mutating: tuple[str, ...] = ()  # prefixes of names
    copying: Collection[str] = ()
    # For a call that is not modelled: which change no argument and give no view, always or as it is called.
    pure: Collection[str] = ()
    is_pure_call: Callable[[str, Sequence[Value], Mapping[str, Value]], bool] = lambda *_: False


class Libraries:
    """All that the code may import without our reading its source."""

    def __init__(self, *libraries: Library) -> None:
        self.modules = {module for library in libraries for module in library.modules}
        self._owners = {root: library for library in libraries for root in library.modules + library.types}

    def owner(self, name: str) -> Library:
        """The library of a dotted name, or else an empty one."""
        root, dot, _ = name.partition(".")
        return self._owners[root] if dot and root in self._owners else Library()

    def member(self, name: str) -> Value:
        constant = self.owner(name).constants.get(name)
        return constant() if constant else LibraryRef(name)
