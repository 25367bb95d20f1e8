"""What the two mathematical styles share: telling members, built-ins and arrays apart."""

from __future__ import annotations

from derivcheck.syntax import tree
from derivcheck.syntax.names import ACCENTS
from derivcheck.syntax.print.plain import Plain, Printed
from derivcheck.syntax.stand_ins import stand_in, with_stand_ins
from derivcheck.syntax.tree import Binary, Call, Name, Node
from derivcheck.syntax.vocabulary import Form, Meaning, Vocabulary
from derivcheck.terms.distributions import LAWS
from derivcheck.text import InputError


class Typeset(Plain):
    def __init__(self, vocabulary: Vocabulary | None) -> None:
        super().__init__()
        self.vocabulary = vocabulary
        self._like: dict[str, Node] = {}

    def meaning(self, node: Node) -> Meaning | None:
        try:
            return self.vocabulary.meaning(node.id) if self.vocabulary and isinstance(node, Name) else None
        except InputError:
            return None

    def declares(self, name: str) -> bool:
        return self.vocabulary is not None and self.vocabulary.declares(name)

    def is_member(self, node: Node) -> bool:
        meaning = self.meaning(node.function) if isinstance(node, Call) else None
        return meaning is not None and meaning.params > 0

    def form(self, node: Node) -> Form | None:
        return self.vocabulary.form(with_stand_ins(node, self._like)) if self.vocabulary else None

    def call(self, node: Call) -> Printed:
        outer = self._like
        for binder in node.args[1:]:
            for name, like in stand_in(binder, self.form).items():
                if self.form(like) != self.form(Name(name)):
                    self._like = self._like | {name: with_stand_ins(like, self._like)}
        printed, self._like = self._call(node), outer
        return printed

    def _call(self, node: Call) -> Printed:
        if self.is_member(node):
            return self.member(node) or super().call(node)
        match node:
            case Call(Name("pdf"), (value, Call(Name(name), args))) if name in LAWS and not self.declares(
                "pdf"
            ):
                return self.law(name, args, value)
            case Call(Name(name), args) if self._is_law(name, args) and not node.given:
                return self.law(name, args, None)
        if isinstance(node.function, Name) and not self.declares(node.function.id) and not node.given:
            return self.built_in(node.function.id, node.args) or super().call(node)
        return super().call(node)

    def _is_law(self, name: str, args: tuple[Node, ...]) -> bool:
        """`gamma(x)` and `binomial(n, k)` are functions."""
        meaning = self.meaning(Name(name))
        if name not in LAWS or len(args) != len(LAWS[name].parameters):
            return False
        if meaning and (meaning.kind == "function" or meaning.params):
            return False
        return name != "binomial" or any(map(self._is_fractional, tree.walk(args[1])))

    def _is_fractional(self, node: Node) -> bool:
        meaning = self.meaning(node)
        is_decimal = isinstance(node, tree.Number) and not node.digits.isdecimal()
        return is_decimal or (meaning is not None and meaning.kind == "value" and meaning.form == "scalar")

    def law(self, name: str, args: tuple[Node, ...], value: Node | None) -> Printed:
        """A named distribution, or its density at a value."""
        text = name + self.bracket(Printed(self.listed(args))).text
        return Printed(f"pdf({self.show(value).text}, {text})" if value else text)

    def member(self, node: Call) -> Printed | None:
        raise NotImplementedError

    def built_in(self, name: str, args: tuple[Node, ...]) -> Printed | None:
        raise NotImplementedError

    def is_scalar(self, node: Node) -> bool:
        """Without a vocabulary, everything counts as one."""
        while isinstance(node, Binary) and node.op != "@":
            if not self.is_scalar(node.right):
                return False
            node = node.left
        if isinstance(node, tree.Number) or self.vocabulary is None:
            return True
        return self.form(node) == "scalar"

    def is_entrywise(self, node: Binary) -> bool:
        """Whether this may be a product or quotient of two arrays, entry by entry."""
        return node.op in "*/" and not self.is_scalar(node.right) and not self.is_scalar(node.left)

    def mixes_products(self, node: Binary) -> bool:
        if not isinstance(node.left, Binary) or node.op != "@" and not self.is_entrywise(node):
            return False
        earlier: Node = node.left
        while isinstance(earlier, Binary) and earlier.op in "*/×" and not self.is_entrywise(earlier):
            earlier = earlier.left  # past a scalar
        return isinstance(earlier, Binary) and earlier.op in ("*/" if node.op == "@" else "@")


def split_accent(name: str) -> tuple[str, str | None, str]:
    """`y_hat_old` is the stem `y`, the accent `hat` and the label `old`."""
    stem, *rest = name.split("_")
    accent = rest.pop(0) if rest and rest[0] in ACCENTS else None
    return stem, accent, "_".join(rest)


def split_binders(args: tuple[Node, ...]) -> tuple[list[tuple[str, tree.Range | None]], list[Node]]:
    """What follows the body of a sum: its indices, each with any range, and its conditions."""
    indices: list[tuple[str, tree.Range | None]] = []
    conditions = []
    for arg in args:
        match arg:
            case Name(index):
                indices.append((index, None))
            case Binary("=", Name(index), tree.Range() as values):
                indices.append((index, values))
            case _:
                conditions.append(arg)
    return indices, conditions
