"""Mathematics for a terminal. What Unicode cannot raise or lower keeps its plain form."""

from __future__ import annotations

import unicodedata

from derivcheck.syntax import tree
from derivcheck.syntax.names import ACCENTS, GREEK
from derivcheck.syntax.print.plain import Level, Printed
from derivcheck.syntax.print.typeset import Typeset, split_accent, split_binders
from derivcheck.syntax.relations import COMPARISONS, RELATIONS
from derivcheck.syntax.tree import Binary, Call, Name, Node, Number

_RAISED = dict(
    zip(
        "0123456789+−()abcdefghijklmnoprstuvwxyzABDEGHIJKLMNOPRTUVW,",
        "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻᴬᴮᴰᴱᴳᴴᴵᴶᴷᴸᴹᴺᴼᴾᴿᵀᵁⱽᵂ˒",
        strict=True,
    )
)
_LOWERED = dict(zip("0123456789+−=aehijklmnoprstuvx,", "₀₁₂₃₄₅₆₇₈₉₊₋₌ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ,", strict=True))
# Σ and Π are the operators here, and the other capitals look like Latin letters.
_LETTERS = {name: letter for name, letter in GREEK.items() if letter not in "ΣΠΑΒΕΖΗΙΚΜΝΟΡΤΥΧο"}
_OPERATORS = {"sum": "Σ", "prod": "Π"}
_DIFF = Name("diff")
_BARS = {"abs": "|", "norm": "‖"}


class Unicode(Typeset):
    signs = {"-": "−", "*": "·", "'": "′", "->": "→"} | {
        name: RELATIONS[name].unicode for name in COMPARISONS
    }

    def name(self, name: str) -> str:
        stem, accent, label = split_accent(name)
        letter = _LETTERS.get(stem, stem)
        if accent and len(letter) == 1:
            return unicodedata.normalize("NFC", letter + ACCENTS[accent]) + (label and f"_{label}")
        return "∞" if name == "inf" and not self.declares(name) else letter + name[len(stem) :]

    def _script(self, nodes: tuple[Node, ...], table: dict[str, str], comma: str = ",") -> str | None:
        """Indices in small type. Longer names stay out, or `xᵢₙ` could be `x[in]` as well as `x[i, n]`."""
        if any(isinstance(n, Name) and len(n.id) > 1 for node in nodes for n in tree.walk(node)):
            return None
        if any(
            isinstance(n, Call | tree.Subscript | tree.Transpose) for node in nodes for n in tree.walk(node)
        ):
            return None
        text = comma.join(map(self.index, nodes))
        return "".join(table[c] for c in text) if all(c in table for c in text) else None

    def _lowered(self, indices: tuple[Node, ...]) -> str | None:
        return self._script(indices, _LOWERED, "" if all(isinstance(n, Name) for n in indices) else ",")

    def binary(self, node: Binary, left: Printed, right: Printed) -> Printed:
        if node.op == "/" and left.text.startswith("∂"):
            left = self.fit(left, Level.SIGNED)
        if node.op in ("*", "@") and self._is_derivative(node.right):
            right = right._replace(level=Level.POWER)
        return super().binary(node, left, right)

    def _is_derivative(self, node: Node) -> bool:
        return isinstance(node, Call) and node.function == _DIFF and not self.declares("diff")

    def between(self, node: Binary, left: Printed, right: Printed) -> str:
        if node.op == "@":
            return " "
        if node.op == "*" and self.is_entrywise(node):
            return " ⊙ "
        if node.op in ("*", "/"):
            spaced = self._is_derivative(node.right) or "∂" in left.text or " " in left.text + right.text
            return f" {self.sign(node.op)} " if spaced else self.sign(node.op)
        return super().between(node, left, right)

    def power(self, node: Binary) -> Printed:
        if node.op == "**" and not self.is_scalar(node.left):
            return super().power(node)
        base = self.show(node.left)
        base = self.bracket(base) if base.text[-1] in _RAISED.values() else self.fit(base, Level.ATOM)
        raised = self._script((node.right,), _RAISED)
        if raised and "ᵀ" not in raised and "⁽" not in raised:
            return Printed(base.text + raised, Level.POWER)
        exponent = self.show(node.right)
        exponent = exponent if isinstance(node.right, Name | Number) else self.bracket(exponent)
        return Printed(f"{base.text}^{exponent.text}", Level.POWER)

    def transpose(self, operand: Node) -> Printed:
        return Printed(f"{self.at(operand, Level.ATOM)}ᵀ")

    def prime(self, node: tree.Prime) -> Printed:
        is_gamma = node.function == Name("gamma") and not self.declares("gamma")
        return super().prime(tree.Prime(Name("Gamma"), node.order) if is_gamma else node)

    def subscript(self, node: tree.Subscript) -> Printed:
        lowered = None if isinstance(node.base, tree.Subscript) else self._lowered(node.indices)
        return Printed(self.at(node.base, Level.ATOM) + lowered) if lowered else super().subscript(node)

    def member(self, node: Call) -> Printed | None:
        raised = self._script(node.args, _RAISED)
        return Printed(f"{self.show(node.function).text}⁽{raised}⁾") if raised else None

    def built_in(self, name: str, args: tuple[Node, ...]) -> Printed | None:
        match name, args:
            case "diff", (function, variable):
                return Printed(
                    f"∂{self.at(function, Level.ATOM)}/∂{self.at(variable, Level.ATOM)}", Level.PRODUCT
                )
            case "grad", (function, variable) if isinstance(variable, Name) or self.is_member(variable):
                shown = self.show(variable).text
                mark = _LOWERED.get(shown, f"_{shown} ")
                return Printed(f"∇{mark}{self.at(function, Level.ATOM)}", Level.POWER, frozenset())
            case (("abs" | "norm"), (inner,)):
                text = self.at(inner, Level.OR)
                nested = "|" in text or "‖" in text
                return Printed(f"{name}({text})" if nested else _BARS[name] + text + _BARS[name])
            case "sqrt", (inner,):
                return Printed(f"√({self.at(inner, Level.OR)})", Level.POWER)
            case "gamma", _:
                return Printed(f"Γ({self.listed(args)})")
            case "integrate", (body, Binary("=", Name(variable), tree.Range() as ends)):
                low, high = self._script((ends.start,), _LOWERED), self._script((ends.stop,), _RAISED)
                limits = low + high if low and high else f"[{self.show(ends).text}]"
                text = f"∫{limits} {self.at(body, Level.PRODUCT)} d{self.name(variable)}"
                return Printed(text, Level.POWER, frozenset())
            case "integrate", (body, Name(variable)):
                return Printed(
                    f"∫ {self.at(body, Level.PRODUCT)} d{self.name(variable)}", Level.POWER, frozenset()
                )
            case "integrate", (body, Binary("in", Name(variable), kind)):
                text = f"∫[{self.show(kind).text}] {self.at(body, Level.PRODUCT)} d{self.name(variable)}"
                return Printed(text, Level.POWER, frozenset())
            case (("sum" | "prod"), (body, *binders)) if binders:
                return self._operator(_OPERATORS[name], body, tuple(binders))
        return None

    def _operator(self, sign: str, body: Node, binders: tuple[Node, ...]) -> Printed:
        indices, conditions = split_binders(binders)
        limits = [self._limits(Name(index), values) for index, values in indices]
        if conditions or not all(limits):
            head = f"{sign}[{self.listed(binders)}]"
        else:
            head = "".join(f"{sign}{limit}" for limit in limits)
        inner = self.fit(self.show(body), Level.PRODUCT)
        inner = self.bracket(inner) if inner.text.startswith("−") else inner
        reach = frozenset(index for index, _ in indices) | (inner.reach or frozenset())
        return Printed(f"{head} {inner.text}", Level.POWER, reach)

    def _limits(self, index: Name, values: tree.Range | None) -> str | None:
        if values is None:
            return self._lowered((index,))
        low, high = self._script((index, values.start), _LOWERED, "="), self._script((values.stop,), _RAISED)
        return low + high if low and high and not values.descending else None
