"""Prints LaTeX that is read back to the same meaning."""

from __future__ import annotations

import re

from derivcheck.syntax import tree
from derivcheck.syntax.bounds import are_apart
from derivcheck.syntax.indices import drawn
from derivcheck.syntax.names import GREEK
from derivcheck.syntax.print.plain import Level, Printed, is_condition
from derivcheck.syntax.print.typeset import Typeset, split_accent, split_binders
from derivcheck.syntax.relations import COMPARISONS, RELATIONS
from derivcheck.syntax.tree import Binary, Call, Name, Node
from derivcheck.syntax.variation import DECLARED, is_optimum

# TeX has no command for the Greek letters that look like Latin ones.
_LETTERS = {name for name, letter in GREEK.items() if letter not in "ΑΒΕΖΗΙΚΜΝΟΡΤΧο"}
_COMMANDS = {"exp", "log", "ln", "sin", "cos", "tan", "sinh", "cosh", "tanh", "det", "max", "min"}
_LIMITS = {
    "real": r"_{\mathbb{R}}",
    "positive": r"_{0}^{\infty}",
    "nonnegative": r"_{0}^{\infty}",
    "probability": "_{0}^{1}",
}
_FUNCTIONS = {name: f"\\{name}" for name in _COMMANDS} | {
    "argmax": r"\arg\max",
    "argmin": r"\arg\min",
    "log2": r"\log_2",
    "atan": r"\arctan",
    "gamma": r"\Gamma",
    "E": r"\mathbb{E}",
    "P": "P",
}
# Functions whose letter is read as them unless it is declared.
_LETTERED = {"digamma": r"\psi", "betafn": "B"}
_TALL = re.compile(r"\\(?:frac|sum|prod|int|begin|binom)(?![a-z])")


class Latex(Typeset):
    signs = {
        **{name: RELATIONS[name].latex for name in COMPARISONS},
        "|": r"\mid",
        "in": r"\in",
        "wrt": r"\text{ wrt }",
        "->": r"\to",
        "×": r"\cdot",
        " downto ": r" \text{ downto } ",
        "and": r"\land",
        "or": r"\lor",
        "not": r"\lnot",
        "random": r"\text{random }",
        "outcome": r"\text{outcome }",
        "distribution": r"\text{distribution}",
        "~": r"\sim",
    }

    def _between(self, opener: str, text: str, closer: str) -> Printed:
        if _TALL.search(text):
            return Printed(rf"\left{opener} {text} \right{closer}")
        return Printed(f"{opener} {text} {closer}" if opener[-1].isalpha() else opener + text + closer)

    def bracket(self, inner: Printed) -> Printed:
        return self._between("(", inner.text, ")")

    def number(self, digits: str) -> Printed:
        mantissa, _, exponent = digits.lower().partition("e")
        if exponent:
            return Printed(rf"{mantissa.rstrip('.')} \cdot 10^{{{int(exponent)}}}", Level.PRODUCT)
        return Printed(digits.rstrip("."))

    def name(self, name: str) -> str:
        for spelling in self.vocabulary.spellings.get(name, ()) if self.vocabulary else ():
            if "?" not in spelling.value:
                return spelling.value.strip().strip("$")
        if name == "inf" and not self.declares(name):
            return r"\infty"
        stem, accent, label = split_accent(name)
        if not stem or (name != stem and not accent and not label):
            return _word(name)
        text = rf"\{accent}{{{_word(stem)}}}" if accent else _word(stem)
        return f"{text}_{{{label if label.isdigit() else _word(label)}}}" if label else text

    def _scripted(self, base: Node, mark: str, script: str) -> str:
        """TeX refuses two scripts of a kind on one symbol."""
        text = self.at(base, Level.ATOM)
        if isinstance(base, Name) or (self.is_member(base) and mark == "_"):
            text = f"{{{text}}}" if re.search(rf"(?<!\\)\{mark}", text) else text
        elif not text.endswith((")", "]", "|", "vert", "matrix}")):
            entry = isinstance(base, tree.Subscript) and isinstance(base.base, Name)
            lowered = entry or isinstance(base, Call) and base.function == Name("ones")
            text = text if lowered and mark == "^" and "^" not in text else self.bracket(Printed(text)).text
        return f"{text}{mark}{{{script}}}"

    def binary(self, node: Binary, left: Printed, right: Printed) -> Printed:
        if node.op == "wrt" and isinstance(node.right, tree.Items):
            right = Printed(f"({self.listed(node.right.items)})")
        if node.op == "/" and self.is_scalar(node.right):
            if isinstance(node.left, tree.Unary) and node.left.op == "-":
                return Printed(
                    rf"-\frac{{{self.show(node.left.operand).text}}}{{{right.text}}}", Level.SIGNED
                )
            return Printed(rf"\frac{{{left.text}}}{{{right.text}}}", Level.POWER)
        if self.is_entrywise(node):
            left = self.fit(left, Level.SIGNED)
        elif isinstance(node.left, Binary) and self.is_entrywise(node.left) and node.op in "*/@":
            left = self.bracket(left)
        return super().binary(node, left, right)

    def between(self, node: Binary, left: Printed, right: Printed) -> str:
        if node.op == "/":
            return r" \oslash "
        if node.op == "*" and self.is_entrywise(node):
            return r" \odot "
        if node.op in ("*", "@"):
            after_number = left.text[-1].isdigit() and right.text.startswith(r"\frac")
            return r" \cdot " if right.text[0] in "0123456789." or after_number else " "
        return f" {self.sign(node.op)} " if node.op == "×" else super().between(node, left, right)

    def power(self, node: Binary) -> Printed:
        exponent = self.index(node.right)
        if node.op == "**" and not self.is_scalar(node.left):
            exponent = rf"\circ {exponent}"
        elif node.right == Name("T") or re.fullmatch(r"\(.*\)", exponent):
            exponent = f"1 {exponent}"
        return Printed(self._scripted(node.left, "^", exponent), Level.POWER)

    def transpose(self, operand: Node) -> Printed:
        return Printed(self._scripted(operand, "^", r"\top"))

    def prime(self, node: tree.Prime) -> Printed:
        text = self.at(node.function, Level.ATOM)
        return Printed((f"{{{text}}}" if "^" in text else text) + "'" * node.order)

    def subscript(self, node: tree.Subscript) -> Printed:
        letters = all(isinstance(n, Name) and len(n.id) == 1 for n in node.indices)
        return Printed(
            self._scripted(node.base, "_", ("" if letters else ",").join(map(self.index, node.indices)))
        )

    def member(self, node: Call) -> Printed:
        return Printed(self._scripted(node.function, "^", f"({','.join(map(self.index, node.args))})"))

    def conditional(self, node: tree.Conditional) -> Printed:
        """A test that yields to an earlier one goes into `cases` of its own, in the `otherwise` row."""
        rows, first_match = [], list[Node]()
        rest: Node = node
        while isinstance(rest, tree.Conditional) and all(are_apart(t, rest.condition) for t in first_match):
            first_match += [] if isinstance(rest, tree.Row) else [rest.condition]
            rows.append(rf"{self.show(rest.then).text} & \text{{if }} {self.show(rest.condition).text}")
            rest = rest.otherwise
        rows.append(rf"{self.show(rest).text} & \text{{otherwise}}")
        return Printed(_environment("cases", rows), Level.CHOICE)

    def items(self, items: tuple[Node, ...]) -> Printed:
        rows = (item.items if isinstance(item, tree.Items) else (item,) for item in items)
        return Printed(_environment("bmatrix", [" & ".join(self.show(n).text for n in row) for row in rows]))

    def for_all(self, node: tree.For) -> Printed:
        text = rf"{self.at(node.body, Level.OR)} \text{{ for }} {self.listed(node.binders)}"
        return Printed(text, Level.WHOLE) if is_condition(node.body) else self._between("[", text, "]")

    def law(self, name: str, args: tuple[Node, ...], value: Node | None) -> Printed:
        word = name if self.declares(name.title()) else name.title()
        head = r"\mathcal{N}" if name == "normal" else rf"\mathrm{{{word}}}"
        inside = (rf"{self.show(value).text} \mid " if value else "") + self.listed(args)
        return Printed(head + self.bracket(Printed(inside)).text, Level.POWER)

    def built_in(self, name: str, args: tuple[Node, ...]) -> Printed:
        match name, args:
            case "diff", (function, variable):
                below = rf"\partial {self.at(variable, Level.ATOM)}"
                return Printed(rf"\frac{{\partial {self.at(function, Level.ATOM)}}}{{{below}}}", Level.POWER)
            case "grad", (function, variable):
                text = rf"\nabla_{{{self.show(variable).text}}} {self.at(function, Level.ATOM)}"
                return Printed(text, Level.POWER, frozenset())
            case "abs", (inner,) if self.is_scalar(inner):
                return self._between(r"\lvert", self.show(inner).text, r"\rvert")
            case "norm", (inner,):
                return self._between(r"\lVert", self.show(inner).text, r"\rVert")
            case "sqrt", (inner,):
                return Printed(rf"\sqrt{{{self.show(inner).text}}}", Level.POWER)
            case "inv", (inner,):
                return Printed(self._scripted(inner, "^", "-1"), Level.POWER)
            case "eye", (Name(size),) if not self.declares("I"):
                return Printed(f"I_{{{self.name(size)}}}")
            case "ones", _ if args and all(isinstance(size, Name) for size in args):
                return Printed(rf"\mathbf{{1}}_{{{','.join(map(self.index, args))}}}")
            case "dot", (_, _):
                return self._between(r"\langle", self.listed(args), r"\rangle")
            case "lgamma", (_,) if not self.declares("gamma") and not self.declares("Gamma"):
                return Printed(rf"\ln\Gamma{self.bracket(self.show(args[0])).text}", Level.POWER, frozenset())
            case _, _ if name in _LETTERED and not self.declares(_LETTERED[name].lstrip("\\")):
                return Printed(_LETTERED[name] + self.bracket(Printed(self.listed(args))).text, Level.POWER)
            case "binomial", (above, below):
                return Printed(rf"\binom{{{self.show(above).text}}}{{{self.show(below).text}}}")
            case (("sum" | "prod"), (body, *binders)) if binders:
                return self._operator(name, body, tuple(binders))
            case "integrate", (body, Binary("=", Name(variable), tree.Range(low, high))):
                head, tail = (
                    rf"\int_{{{self.index(low)}}}^{{{self.index(high)}}}",
                    rf"\, d{self.name(variable)}",
                )
                return Printed(f"{head} {self.at(body, Level.PRODUCT)} {tail}", Level.POWER, frozenset())
            case "integrate", (body, Name(outcome)):
                text = rf"\int {self.at(body, Level.PRODUCT)} \, d{self.name(outcome)}"
                return Printed(text, Level.POWER, frozenset())
            case "integrate", (body, Binary("in", Name(variable), kind)) if limits := self._limits(kind):
                text = rf"\int{limits} {self.at(body, Level.PRODUCT)} \, d{self.name(variable)}"
                return Printed(text, Level.POWER, frozenset())
            case "E", (body, *draws) if draws:
                mean = self._between("[", self.show(body).text, "]").text
                return Printed(rf"\mathbb{{E}}_{{{', '.join(map(self._draw, draws))}}}{mean}", Level.POWER)
            case "KL", (own, other, *_):
                pair = Printed(rf"{self.show(own).text} \| {self.show(other).text}")
                return Printed(rf"\operatorname{{KL}}{self.bracket(pair).text}", Level.POWER)
            case "entropy", (own, *_) if not self.declares("H"):
                return Printed(f"H{self.bracket(self.show(own)).text}", Level.POWER)
            case _, (body, variable) if is_optimum(Call(Name(name), args)):
                shown = (
                    self.listed(variable.items)
                    if isinstance(variable, tree.Items)
                    else self._domain(variable)
                )
                return Printed(f"{_FUNCTIONS[name]}_{{{shown}}} {self.at(body, Level.SUM)}", Level.CHOICE)
            case "limit", (body, Binary("=", Name(variable), target)):
                return self._prefixed(
                    rf"\lim_{{{self.name(variable)} \to {self.index(target)}}}", body, {variable}
                )
        function_name = _FUNCTIONS.get(name, rf"\operatorname{{{_escaped(name)}}}")
        return Printed(function_name + self.bracket(Printed(self.listed(args))).text, Level.POWER)

    def _draw(self, draw: Node) -> str:
        if not (isinstance(draw, Binary) and draw.op == "~"):
            return self.show(draw).text
        return rf"{self.listed(drawn(draw))} \sim {self.show(draw.right).text}"

    def _limits(self, kind: Node) -> str | None:
        """Of an integral over all values of a type."""
        match kind:
            case tree.Subscript(Name("real"), (size,)):
                return rf"_{{\mathbb{{R}}^{{{self.index(size)}}}}}"
        return _LIMITS.get(kind.id) if isinstance(kind, Name) else None

    def _domain(self, variable: Node) -> str:
        match variable:
            case Binary("in", name, Name(DECLARED.id)):
                return self.show(name).text
            case Binary("in", name, Name("real" | "R")):
                return rf"{self.show(name).text} \in \mathbb{{R}}"
            case Binary("in", name, tree.Subscript(Name("real"), sizes)):
                shape = r" \times ".join(map(self.index, sizes))
                return rf"{self.show(name).text} \in \mathbb{{R}}^{{{shape}}}"
        return self.show(variable).text

    def _operator(self, name: str, body: Node, binders: tuple[Node, ...]) -> Printed:
        indices, conditions = split_binders(binders)
        heads = []
        for count, (index, values) in enumerate(indices, 1):
            below = [self.name(index) + (f"={self.index(values.start)}" if values else "")]
            below += map(self.index, conditions if count == len(indices) else ())
            above = f"^{{{self._arrow(values)}{self.index(values.stop)}}}" if values else ""
            heads.append(rf"\{name}_{{{', '.join(below)}}}{above}")
        level = Level.POWER if name == "prod" else Level.PRODUCT
        return self._prefixed(" ".join(heads), body, {index for index, _ in indices}, level)

    def _arrow(self, values: tree.Range) -> str:
        """Marks a falling range, unless the declarations show that it falls."""
        shown = self.vocabulary and self.vocabulary.at_most(values.stop, Binary("+", values.start, tree.ONE))
        return r"\downarrow " if values.descending and not shown else ""

    def _prefixed(self, head: str, body: Node, bound: set[str], level: int = Level.PRODUCT) -> Printed:
        inner = self.fit(self.show(body), level)
        inner = self.bracket(inner) if inner.text.startswith("-") else inner
        return Printed(f"{head} {inner.text}", Level.POWER, frozenset(bound) | (inner.reach or frozenset()))


def _escaped(word: str) -> str:
    return word.replace("_", r"\_")


def _word(word: str) -> str:
    if word in _LETTERS:
        return f"\\{word}"
    if len(word) == 1 and word.isascii() and word.isalpha():
        return word
    return rf"\{'mathrm' if word.isascii() else 'text'}{{{_escaped(word)}}}"


def _environment(name: str, rows: list[str]) -> str:
    return rf"\begin{{{name}}} " + r" \\ ".join(rows) + rf" \end{{{name}}}"
