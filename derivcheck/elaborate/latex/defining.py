"""Left sides that define: a new name, entry, member or function."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from derivcheck.elaborate.latex import calls, scripts
from derivcheck.elaborate.latex.parser import Parser
from derivcheck.elaborate.latex.reader import SHAPELESS, Reader, name_set, readings
from derivcheck.elaborate.latex.spelling import Spelled, label, name_at, stem, whole_name
from derivcheck.syntax import tree
from derivcheck.syntax.indices import is_free
from derivcheck.syntax.latex.pieces import Piece, Pieces, everything_in, split_at
from derivcheck.syntax.tree import Definition, Node
from derivcheck.syntax.vocabulary import Meaning, Vocabulary
from derivcheck.text import InputError, Span, Text

_FREE_TO_DEFINE = ("delta", "gamma", "e", "E", "P", "I", "pi")
_DOTS = ("dot", "ddot")
_PRIMES = ("'", r"\prime")


class Side(Protocol):
    @property
    def text(self) -> Text: ...

    @property
    def pieces(self) -> Pieces: ...

    @property
    def span(self) -> Span: ...

    @property
    def relation(self) -> str | None: ...

    def parser(self, reader: Reader) -> Parser: ...

    def tree(self, reader: Reader) -> Node: ...


@dataclass(frozen=True)
class _Head:
    """`lower` may be indices, a family's parameters or a label: the right side tells which."""

    stem: str
    labels: tuple[str, ...] = ()
    upper: tuple[Node, ...] = ()
    lower: Piece | None = None
    arguments: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return "_".join((self.stem, *self.labels))


def definition(left: Side, right: Side, vocabulary: Vocabulary, anew: bool) -> Definition | None:
    """A right side that cannot be read gives no readings, and the left side is still defined."""
    insisted = anew or right.relation == ":="
    try:
        parser = left.parser(Reader(left.text, vocabulary, {}))
        if member := _new_member(parser):
            return _defined(member, right, vocabulary)
        head = _head(parser, insisted)
    except InputError:
        if insisted:
            raise
        return None
    if head and (doubt := _as_derivative(parser, head, insisted)):
        raise InputError(doubt, left.span)
    if head is None and insisted:
        raise InputError("only a name, an entry, a member or a function can be defined; write `=`", left.span)
    if head is None:
        return None
    found = _settled(head, parser, right)
    return replace(found, target=replace(found.target, span=left.span))


def _new_member(parser: Parser) -> Node | None:
    """A member that no definition of its family covers yet."""
    reader = parser.reader
    found = name_at(reader, parser.pieces, 0) if parser.pieces else None
    meaning = reader.meaning(found.name) if found else None
    if meaning is None or not meaning.params or meaning.kind == "function":
        return None
    node = parser.whole()
    member = node.base if isinstance(node, tree.Subscript) else node
    if not isinstance(member, tree.Call) or not reader.vocabulary.lacks(member):
        return None
    return replace(node, span=reader.span(*parser.pieces))


def _head(parser: Parser, insisted: bool) -> _Head | None:
    reader, pieces = parser.reader, parser.pieces
    found = name_at(reader, pieces, 0) if pieces else None
    if found is None or len(pieces) > found.length + 1:
        return None
    built_in = reader.vocabulary.is_builtin(found.name) and not _may_hide(found.name, found.last, pieces)
    is_new = not (reader.knows(found.name) or built_in) or _is_primed_value(reader, found, pieces)
    if not (insisted or is_new):
        return None
    head = _scripted(parser, found.name, found.last)
    if head is None or len(pieces) == found.length:
        return head
    arguments = _parameters(reader, pieces[-1])
    if head.name == "p" and any(reader.is_kind(name, "outcome") for name in arguments) and not insisted:
        return None
    return replace(head, arguments=arguments) if arguments and not head.upper else None


def _is_primed_value(reader: Reader, found: Spelled, pieces: Pieces) -> bool:
    """`x'` is a new name, since only a function takes a prime."""
    meaning = reader.meaning(found.name) if found.last.script("'") and len(pieces) == found.length else None
    return meaning is not None and meaning.kind in ("value", "integer") and meaning.form is not None


def _as_derivative(parser: Parser, head: _Head, insisted: bool) -> str | None:
    """Why a left side with a prime or a dot is no new name, if it may be a derivative."""
    reader, pieces = parser.reader, parser.pieces[: -1 if head.arguments else None]
    bare = [*pieces[:-1], _unmarked(pieces[-1])]
    base = name_at(reader, bare, 0) if bare[-1] != pieces[-1] else None
    if base is None:
        return None
    name, vocabulary = base.name, reader.vocabulary
    built_in = vocabulary.is_builtin(name) and name not in _FREE_TO_DEFINE
    is_function = built_in or reader.is_kind(name, "function")
    if insisted:
        # Under a dot, or a prime that is a declared name already, no derivative would be hidden.
        hides = is_function and bare[-1].accents == pieces[-1].accents and not reader.knows(head.name)
        return f"this is the derivative of `{name}`, so it cannot be defined: write `=`" if hides else None
    if head.arguments and not reader.knows(name):
        mend = f"state it in a display after the one that defines `{name}`, or write `:=` for a new function"
        return f"this is a derivative of `{name}`, which is not defined yet: {mend}"
    lower_orders = (name, head.stem, head.stem.replace("_ddot", "_dot"))
    if head.arguments or is_function or any(map(vocabulary.mentions, lower_orders)):
        mend = "write the derivative with `\\frac{d}{dx}`, or define the name with `:=`"
        return f"this may be a derivative of `{name}` or a new name: {mend}"
    return None


def _unmarked(piece: Piece) -> Piece:
    """Without its primes and dots."""
    kept = [
        script.but(parts=(tuple(part for part in script.content if part.symbol not in _PRIMES),))
        if script.text == "^"
        else script
        for script in piece.scripts
        if script.text != "'"
    ]
    return piece.but(scripts=tuple(kept), accents=tuple(one for one in piece.accents if one not in _DOTS))


def _may_hide(name: str, piece: Piece, pieces: Pieces) -> bool:
    """`\\delta^{(l)}`, `\\gamma` and an `E` without an argument are not the built-in functions."""
    if name not in _FREE_TO_DEFINE or pieces[1:]:
        return False
    lower = piece.script("_")
    if name == "delta":
        return bool(piece.script("^")) or not lower or len(scripts.index_cells(lower.content, 2)) != 2
    return name in ("gamma", "E", "P") or name == "e" and bool(lower)


def _scripted(parser: Parser, name: str, piece: Piece) -> _Head | None:
    head = _Head(name)
    for script in piece.scripts:
        written = scripts.bracketed(script)
        if script.text == "_" and head.lower is None:
            head = replace(head, lower=script)
        elif written is not None or _is_index(parser.reader, script.content):
            cells = split_at(written or script.content, ",")
            head = replace(head, upper=head.upper + tuple(_place(parser, cell, script) for cell in cells))
        elif (text := label(script.content or (script,))) and not text.isdecimal() and len(text) > 1:
            if text == "top":
                return None
            head = replace(head, labels=(*head.labels, text))
        else:
            return None
    return head


def _place(parser: Parser, cell: Pieces, script: Piece) -> Node:
    """A size alone would be taken for a function's parameter, so `^{(L)}` becomes the range `L..L`."""
    place = parser.read(cell, script)
    vocabulary = parser.reader.vocabulary
    if isinstance(place, tree.Name) and vocabulary.declares(place.id) and not vocabulary.is_index(place.id):
        return tree.Binary("=", tree.Name("member"), tree.Range(place, place))
    return place


def _is_index(reader: Reader, pieces: Pieces) -> bool:
    return len(pieces) == 1 and not pieces[0].scripts and reader.vocabulary.is_index(stem(pieces[0]))


def _parameters(reader: Reader, fence: Piece) -> tuple[str, ...]:
    """The names in a function's brackets, if they are names and nothing else."""
    if not fence.is_fence("()", "[]") or fence.scripts:
        return ()
    cells = calls.parameter_cells(reader, fence)
    names = [one.name for cell in cells if (one := whole_name(reader, cell)) and not one.last.scripts]
    return tuple(names) if len(set(names)) == len(cells) else ()


def _settled(head: _Head, parser: Parser, right: Side) -> Definition:
    """Take the subscript as indices if the right side bears that out, and else as part of the name."""
    vocabulary = parser.reader.vocabulary
    indices = _indices(parser, head.lower, right) if head.lower else ()
    if indices:
        entry = _target(head.name, head.upper, indices, head.arguments)
        found = _defined(entry, right, vocabulary, head.arguments)
        used = all(
            vocabulary.is_index(n) or any(is_free(n, body) for body in found.readings) for n in _ids(indices)
        )
        if used or not found.readings and len(indices) < 3:
            return _as_family(head, indices, found, parser.reader, right) or found
    text = label(head.lower.content) if head.lower else None
    if text == "":
        raise parser.reader.error("to define by entry, write each index as one letter", *parser.pieces)
    # A use of the name is read with its subscript first.
    name = replace(head, labels=(text, *head.labels)).name if text else head.name
    target = _target(name, head.upper, (), head.arguments)
    return _defined(target, right, vocabulary, head.arguments)


def _as_family(
    head: _Head, indices: tuple[Node, ...], entry: Definition, reader: Reader, right: Side
) -> Definition | None:
    """`h_t` is a member if it is an array, or if it is defined by earlier ones."""
    if head.upper or head.arguments:
        return None
    family = _defined(tree.Call(tree.Name(head.name), indices), right, reader.vocabulary)
    with reader.binding(_ids(indices)):
        arrays = any(reader.form(body) not in ("scalar", None) for body in entry.readings)
    return family if arrays or any(head.name in name_set(body) for body in family.readings) else None


def _ids(nodes: Sequence[Node]) -> list[str]:
    return [node.id for node in nodes if isinstance(node, tree.Name)]


def _indices(parser: Parser, lower: Piece, right: Side) -> tuple[Node, ...]:
    """The subscript's letters, if each is an index or could be one."""
    reader = parser.reader
    cells = scripts.index_cells(lower.content, 2)
    if not all(len(cell) == 1 and cell[0].is_letter and not cell[0].scripts for cell in cells):
        return ()
    names = [stem(cell[0]) for cell in cells]
    written = {stem(piece) for piece in everything_in(right.pieces)}
    fits = (reader.vocabulary.is_index(name) or not reader.knows(name) and name in written for name in names)
    return tuple(map(tree.Name, names)) if all(fits) and len(set(names)) == len(names) else ()


def _target(name: str, params: tuple[Node, ...], indices: tuple[Node, ...], arguments: Sequence[str]) -> Node:
    params += tuple(map(tree.Name, arguments))
    node: Node = tree.Call(tree.Name(name), params) if params else tree.Name(name)
    return tree.Subscript(node, indices) if indices else node


def _defined(target: Node, right: Side, vocabulary: Vocabulary, arguments: Sequence[str] = ()) -> Definition:
    head = target.base if isinstance(target, tree.Subscript) else target
    name, params = (head.function, head.args) if isinstance(head, tree.Call) else (head, ())
    own = Meaning("function", None) if arguments else Meaning("value", None, len(params))
    indices = _ids(target.indices if isinstance(target, tree.Subscript) else ())
    unknown = [
        argument for argument in arguments if not (known := vocabulary.meaning(argument)) or known.params
    ]

    def read(reader: Reader) -> Node:
        new = [other for other in _ids([name]) if not vocabulary.declares(other)]
        with reader.binding(new, own), reader.binding(indices), reader.binding(unknown, SHAPELESS):
            return right.tree(reader)

    try:
        return Definition(target, readings(right.span, vocabulary, read))
    except InputError:
        return Definition(target, ())
