"""Every problem that is one edit away from a given one."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from benchmarks.oracle.derivatives import NAMES as DERIVATIVES
from benchmarks.oracle.problem import Context, Problem
from benchmarks.oracle.syntax import COMPARISONS, RELATIONS, Node, Uncovered, parse

OPERATORS = {"+": "-*", "-": "+", "*": "/@+", "/": "*", "@": "*", "^": ("**", "*"), "**": "^", "and": ("or",)}
SIBLINGS = (
    ("exp", "log", "sqrt", "abs", "relu"),
    ("sigmoid", "tanh", "softplus", "softmax"),
    ("sin", "cos"),
    ("sum", "prod"),
    ("sum", "mean", "norm"),
    ("max", "min"),
    ("tr", "det"),
    ("inv", "diag"),
    ("diff", "partial", "grad"),
    ("jacobian", "hessian"),
    ("E", "Var"),
    ("lgamma", "digamma", "log"),
    ("gamma", "beta", "normal", "laplace"),
)
WIDER_TYPES = {
    "positive": "real",
    "probability": "positive",
    "binary": "probability",
    "onehot": "binary",
    "simplex": "positive",
    "posdef": "symmetric",
    "orthogonal": "symmetric",
}
LAYOUTS = ("gradient", "numerator", "denominator")
NOT_VALUES = (*COMPARISONS, "and", "or", "not", "..", "downto", "for", "all", "|", "~")


def _rewrites(node: Node, source: str) -> Iterator[str]:
    """Other texts for a node, by its own kind."""
    texts = [source[part.start : part.end] for part in node.parts]
    match node.kind:
        case "number":
            yield from (f"({node.text} + 1)", f"({node.text} - 1)")
        case "group" | "neg" | ".T" | "'":
            yield texts[0]
        case "|":
            yield from ("", *(f"| {text}" for text in texts))
        case "call" if node.parts[-1].kind == "|":
            if len(texts) == 3:
                yield f"{texts[0]}({texts[2][1:].strip()} | {texts[1]})"
        case "if":
            yield from (texts[0], texts[2], f"{texts[2]} if {texts[1]} else {texts[0]}")
        case ".." | "downto":
            yield f"{texts[1]} {'downto' if node.kind == '..' else '..'} {texts[0]}"
        case "call" | "index" if len(texts) == 3:
            yield (
                f"{texts[0]}({texts[2]}, {texts[1]})"
                if node.kind == "call"
                else f"{texts[0]}[{texts[2]}, {texts[1]}]"
            )
        case "call" if len(texts) == 2:
            yield f"({texts[1]})"
        case kind if kind in OPERATORS:
            yield from (f"{texts[0]} {other} {texts[1]}" for other in OPERATORS[kind])
            yield from (*texts, f"({texts[1]}) {kind} ({texts[0]})")
        case kind if kind in COMPARISONS and node.parts[1].kind not in ("..", "downto"):
            yield from (f"{texts[0]} {other} {texts[1]}" for other in ("=", "!=", "<", ">="))


def _values(node: Node, is_index: bool = False) -> Iterator[tuple[Node, bool]]:
    """The subexpressions that stand for a value, and whether each is a subscript or an end of a range."""
    if node.kind not in NOT_VALUES:
        yield node, is_index
    for part in _operands(node):
        is_member = node.kind == "call" and len(node.parts) == 2 and part.names() <= set("klLtT")
        is_subscript = node.kind == "index" and part is not node.parts[0]
        yield from _values(part, is_index or is_member or is_subscript or node.kind in ("..", "downto"))


def _operands(node: Node) -> Sequence[Node]:
    """A node's parts, but for functions' names, indices being bound, outcomes and a derivative's variable."""
    parts = node.parts
    if node.kind == "call" and parts[0].text in DERIVATIVES:
        return parts[1:2]
    if node.kind in ("|", "~") or (node.kind == "call" and parts[0].text in ("P", "KL", "entropy")):
        return ()
    if node.kind == "for" or (node.kind == "call" and parts[0].text in ("sum", "prod", "integrate")):
        body, *binders = parts[node.kind == "call" :]
        return [body, *(binder for binder in binders if binder.kind != "name")]
    if node.kind in ("call", "'") or (node.kind == "=" and parts[1].kind in ("..", "downto")):
        return parts[1:]
    return parts


def _alike(name: str, context: Context, nearby: set[str]) -> list[str]:
    """Names that might be typed for this one."""
    if name in context.declared:
        kind = context.declared[name][1]
        names = {other for other, (_, its) in context.declared.items() if its == kind}
    elif name in context.defined:
        key = context.defined[name][-1][0]
        names = {other for other, clauses in context.defined.items() if clauses[-1][0].kind == key.kind}
    else:
        names = {other for group in SIBLINGS if name in group for other in group}
    indices = nearby & set("ijk")
    return sorted((names | (indices if name in indices else set())) - {name})


def _edits(source: str, context: Context, nearby: set[str]) -> Iterator[str]:
    tree = parse(source)

    def spliced(node: Node, texts: Iterator[str] | list[str]) -> list[str]:
        return [source[: node.start] + text + source[node.end :] for text in texts]

    for node in tree.walk():
        yield from spliced(
            node, _alike(node.text, context, nearby) if node.kind == "name" else _rewrites(node, source)
        )
    for node, is_index in _values(tree):
        text = source[node.start : node.end]
        forms = ("({} + 1)", "({} - 1)") if is_index else ("(-({}))", "(({})^2)", "({}).T", "sqrt(({})**2)")
        yield from spliced(node, [form.format(text) for form in forms])


def _contexts(context: Context, nearby: set[str]) -> Iterator[Context]:
    for at in range(len(context.assume)):
        yield replace(context, assume=context.assume[:at] + context.assume[at + 1 :])
    for at, (key, kind) in enumerate(context.let):
        word, bracket, sizes = kind.partition("[")
        wider = (
            f"real[{sizes[:-1]}, {sizes}"
            if word == "symmetric"
            else WIDER_TYPES.get(word, word) + bracket + sizes
        )
        yield replace(context, let=(*context.let[:at], (key, wider), *context.let[at + 1 :]))
    for at, (key, body) in enumerate(context.define):
        for node in parse(body).walk():
            for text in _rewrites(node, body):
                edited = (key, body[: node.start] + text + body[node.end :])
                yield replace(context, define=(*context.define[:at], edited, *context.define[at + 1 :]))
    if nearby & {"diff", "partial"}:
        yield from (replace(context, layout=layout) for layout in LAYOUTS)


def mutants(problem: Problem) -> list[Problem]:
    context = problem.context
    try:
        nearby = parse(problem.left).names() | parse(problem.right).names()
        edited = [
            *(replace(problem, left=left) for left in _edits(problem.left, context, nearby)),
            *(replace(problem, right=right) for right in _edits(problem.right, context, nearby)),
            *(replace(problem, relation=relation) for relation in RELATIONS),
            *(replace(problem, context=other) for other in _contexts(context, nearby)),
        ]
    except Uncovered:
        return []
    return [mutant for mutant in dict.fromkeys(edited) if mutant != problem]
