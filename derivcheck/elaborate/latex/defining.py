"""Left sides that define: a new name, entry, member or function."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from derivcheck import lexicon
from derivcheck.diagnostics import AmbiguityError, DeclarationError
from derivcheck.elaborate.latex import events
from derivcheck.elaborate.latex.context import SHAPELESS, Context, name_set, readings
from derivcheck.elaborate.latex.cursor import Cursor
from derivcheck.elaborate.latex.names import name_at, whole_name, with_font
from derivcheck.elaborate.latex.rules import calls
from derivcheck.elaborate.latex.rules.distributions import law_at
from derivcheck.elaborate.latex.side import LatexSide
from derivcheck.elaborate.latex.spellings import Spelled
from derivcheck.syntax import tree
from derivcheck.syntax.indices import is_free
from derivcheck.syntax.latex.cells import bracketed, index_cells
from derivcheck.syntax.latex.letters import label, stem
from derivcheck.syntax.latex.pieces import Piece, Pieces, everything_in, has, split_at
from derivcheck.syntax.tree import Definition, Node
from derivcheck.syntax.vocabulary import Meaning, Vocabulary
from derivcheck.text import InputError

_FREE_TO_DEFINE = ("delta", "gamma", "e", "E", "P", "I", "pi")
_MAX_WORDS = 4
_REMARKS = lexicon.CITES + lexicon.TURNS + lexicon.OPENS_SENTENCE + lexicon.RESULTS + lexicon.OPENS_CONDITION
_REMARK = re.compile(f"{_REMARKS.in_english}", re.I)
_DOTS = ("dot", "ddot")
_PRIMES = ("'", r"\prime")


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


def definition(left: LatexSide, right: LatexSide, vocabulary: Vocabulary, anew: bool) -> Definition | None:
    """A right side that cannot be read gives no readings, and the left side is still defined."""
    insisted = anew or right.relation == ":="
    try:
        cursor = left.cursor(Context(left.text, vocabulary))
        if member := _new_member(cursor):
            return _defined(member, right, vocabulary)
        head = _head(cursor, insisted)
    except InputError:
        if insisted:
            raise
        return None
    if head and (doubt := _as_derivative(cursor, head, insisted)):
        raise AmbiguityError(doubt, left.span)
    if head is None and insisted:
        raise DeclarationError(
            "only a name, an entry, a member or a function can be defined; write `=`", left.span
        )
    if head is None:
        return None
    found = _settled(head, cursor, right)
    return replace(found, target=found.target.placed(left.span))


def _new_member(cursor: Cursor) -> Node | None:
    """A member that no definition of its family covers yet."""
    context = cursor.context
    found = name_at(context, cursor.pieces, 0) if cursor.pieces else None
    meaning = context.meaning(found.name) if found else None
    if meaning is None or not meaning.params or meaning.kind == "function":
        return None
    node = cursor.expression()
    member = node.base if isinstance(node, tree.Subscript) else node
    if not isinstance(member, tree.Call) or not context.vocabulary.lacks(member):
        return None
    return node.placed(context.span(*cursor.pieces))


def _head(cursor: Cursor, insisted: bool) -> _Head | None:
    context, pieces = cursor.context, cursor.pieces
    laws = events.divergence(pieces, 0) if pieces and context.vocabulary.distributions else None
    if laws and not insisted and not context.is_kind(stem(laws[0].head), "value"):
        return None
    found = _name(context, pieces, insisted) if pieces else None
    if found is None or len(pieces) > found.length + 1:
        return None
    built_in = context.vocabulary.is_builtin(found.name) and not _may_hide(found.name, found.last, pieces)
    is_new = not (context.knows(found.name) or built_in) or _is_primed_value(context, found, pieces)
    if not (insisted or is_new):
        return None
    head = _scripted(cursor, found.name, found.last)
    if head is None or len(pieces) == found.length:
        return head
    arguments = _parameters(context, pieces[-1])
    if law_at(pieces, 0) and has(pieces[-1].content, (";", r"\mid")) and not insisted:
        # A named density is built in. With parameters that are new, it can only be meant as a definition.
        arguments = () if all(map(context.knows, arguments)) else arguments
    outcomes = [name for name in arguments if context.is_kind(name, "outcome")]
    is_entropy = head.name in ("H", "I") and any(
        name in context.vocabulary.distributions or name in outcomes and name[0].isupper()
        for name in arguments
    )
    if (head.name == "p" and outcomes or is_entropy) and not insisted:
        return None
    return replace(head, arguments=arguments) if arguments and not head.upper else None


def _name(context: Context, pieces: Pieces, insisted: bool) -> Spelled | None:
    """A few words may be a new name, and so may `\\mathcal L` beside a size `L`."""
    first, found = pieces[0], name_at(context, pieces, 0)
    if found is None:
        is_name = first.kind == "word" and stem(first) and (insisted or _may_name(first.text))
        return Spelled(stem(first), 1, first) if is_name else None
    if first.font == "script" and found.name == stem(first) and context.is_kind(found.name, "integer"):
        return with_font(first)
    return found


def _may_name(words: str) -> bool:
    """A remark before `=`, such as `by symmetry`, continues a chain and defines nothing."""
    is_label = words.istitle() or not re.match(rf"\s*{lexicon.METHODS}", words, re.I)
    return words.isascii() and len(words.split()) <= _MAX_WORDS and is_label and not _REMARK.search(words)


def _is_primed_value(context: Context, found: Spelled, pieces: Pieces) -> bool:
    """`x'` is a new name, since only a function takes a prime."""
    meaning = context.meaning(found.name) if found.last.script("'") and len(pieces) == found.length else None
    return meaning is not None and meaning.kind in ("value", "integer") and meaning.form is not None


def _as_derivative(cursor: Cursor, head: _Head, insisted: bool) -> str | None:
    """Why a left side with a prime or a dot is no new name, if it may be a derivative."""
    context, pieces = cursor.context, cursor.pieces[: -1 if head.arguments else None]
    bare = [*pieces[:-1], _unmarked(pieces[-1])]
    base = name_at(context, bare, 0) if bare[-1] != pieces[-1] else None
    if base is None:
        return None
    name, vocabulary = base.name, context.vocabulary
    built_in = vocabulary.is_builtin(name) and name not in _FREE_TO_DEFINE
    is_function = built_in or context.is_kind(name, "function")
    if insisted:
        # Under a dot, or a prime that is a declared name already, no derivative would be hidden.
        hides = is_function and bare[-1].accents == pieces[-1].accents and not context.knows(head.name)
        return f"this is the derivative of `{name}`, so it cannot be defined: write `=`" if hides else None
    if head.arguments and not context.knows(name):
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
        return bool(piece.script("^")) or not lower or len(index_cells(lower.content, 2)) != 2
    return name in ("gamma", "E", "P") or name == "e" and bool(lower)


def _scripted(cursor: Cursor, name: str, piece: Piece) -> _Head | None:
    head = _Head(name)
    for script in piece.scripts:
        written = bracketed(script)
        if script.text == "_" and head.lower is None:
            head = replace(head, lower=script)
        elif written is not None or _is_index(cursor.context, script.content):
            cells = split_at(written or script.content, ",")
            head = replace(head, upper=head.upper + tuple(_place(cursor, cell, script) for cell in cells))
        elif (text := label(script.content or (script,))) and not text.isdecimal() and len(text) > 1:
            if text == "top":
                return None
            head = replace(head, labels=(*head.labels, text))
        else:
            return None
    return head


def _place(cursor: Cursor, cell: Pieces, script: Piece) -> Node:
    """A size alone would be taken for a function's parameter, so `^{(L)}` becomes the range `L..L`."""
    place = cursor.read(cell, script)
    vocabulary = cursor.context.vocabulary
    if isinstance(place, tree.Name) and vocabulary.declares(place.id) and not vocabulary.is_index(place.id):
        return tree.Binary("=", tree.Name("member"), tree.Range(place, place))
    return place


def _is_index(context: Context, pieces: Pieces) -> bool:
    return len(pieces) == 1 and not pieces[0].scripts and context.vocabulary.is_index(stem(pieces[0]))


def _parameters(context: Context, fence: Piece) -> tuple[str, ...]:
    """The names in a function's brackets, if they are names and nothing else."""
    if not fence.is_fence("()", "[]") or fence.scripts:
        return ()
    cells = calls.parameter_cells(context, fence)
    names = [one.name for cell in cells if (one := whole_name(context, cell)) and not one.last.scripts]
    return tuple(names) if len(set(names)) == len(cells) else ()


def _settled(head: _Head, cursor: Cursor, right: LatexSide) -> Definition:
    """Take the subscript as indices if the right side bears that out, and else as part of the name."""
    vocabulary = cursor.context.vocabulary
    indices = _indices(cursor, head.lower, right) if head.lower else ()
    if indices:
        entry = _target(head.name, head.upper, indices, head.arguments)
        found = _defined(entry, right, vocabulary, head.arguments)
        used = all(
            vocabulary.is_index(n) or any(is_free(n, body) for body in found.readings) for n in _ids(indices)
        )
        if used or not found.readings and len(indices) < 3:
            return _as_family(head, indices, found, cursor.context, right) or found
    text = label(head.lower.content) if head.lower else None
    if text == "":
        raise DeclarationError(
            "to define by entry, write each index as one letter", cursor.context.span(*cursor.pieces)
        )
    # A use of the name is read with its subscript first.
    name = replace(head, labels=(text, *head.labels)).name if text else head.name
    target = _target(name, head.upper, (), head.arguments)
    return _defined(target, right, vocabulary, head.arguments)


def _as_family(
    head: _Head, indices: tuple[Node, ...], entry: Definition, context: Context, right: LatexSide
) -> Definition | None:
    """`h_t` is a member if it is an array, or if it is defined by earlier ones."""
    if head.upper or head.arguments:
        return None
    family = _defined(tree.Call(tree.Name(head.name), indices), right, context.vocabulary)
    with context.binding(_ids(indices)):
        arrays = any(context.form(body) not in ("scalar", None) for body in entry.readings)
    return family if arrays or any(head.name in name_set(body) for body in family.readings) else None


def _ids(nodes: Sequence[Node]) -> list[str]:
    return [node.id for node in nodes if isinstance(node, tree.Name)]


def _indices(cursor: Cursor, lower: Piece, right: LatexSide) -> tuple[Node, ...]:
    """The subscript's letters, if each is an index or could be one."""
    context = cursor.context
    cells = index_cells(lower.content, 2)
    if not all(len(cell) == 1 and cell[0].is_letter and not cell[0].scripts for cell in cells):
        return ()
    names = [stem(cell[0]) for cell in cells]
    written = {stem(piece) for piece in everything_in(right.pieces)}
    fits = (
        context.vocabulary.is_index(name) or not context.knows(name) and name in written for name in names
    )
    return tuple(map(tree.Name, names)) if all(fits) and len(set(names)) == len(names) else ()


def _target(name: str, params: tuple[Node, ...], indices: tuple[Node, ...], arguments: Sequence[str]) -> Node:
    params += tuple(map(tree.Name, arguments))
    node: Node = tree.Call(tree.Name(name), params) if params else tree.Name(name)
    return tree.Subscript(node, indices) if indices else node


def _defined(
    target: Node, right: LatexSide, vocabulary: Vocabulary, arguments: Sequence[str] = ()
) -> Definition:
    head = target.base if isinstance(target, tree.Subscript) else target
    name, params = (head.function, head.args) if isinstance(head, tree.Call) else (head, ())
    own = Meaning("function", None) if arguments else Meaning("value", None, len(params))
    indices = _ids(target.indices if isinstance(target, tree.Subscript) else ())
    unknown = [
        argument for argument in arguments if not (known := vocabulary.meaning(argument)) or known.params
    ]

    def read(context: Context) -> Node:
        new = [other for other in _ids([name]) if not vocabulary.declares(other)]
        with context.binding(new, own), context.binding(indices), context.binding(unknown, SHAPELESS):
            return right.tree(context)

    try:
        return Definition(target, readings(right.span, vocabulary, read))
    except InputError:
        return Definition(target, ())
