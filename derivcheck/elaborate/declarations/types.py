"""The types of `let`."""

from __future__ import annotations

from derivcheck import terms as t
from derivcheck.diagnostics import DeclarationError
from derivcheck.elaborate.declarations import normals
from derivcheck.elaborate.declarations.bindings import Binding
from derivcheck.elaborate.declarations.declaration import Declaration, binder, nearest, quoted
from derivcheck.elaborate.declarations.outcomes import Continuous, axis_of
from derivcheck.elaborate.expressions import distributions
from derivcheck.elaborate.expressions.context import Context
from derivcheck.elaborate.shapes import values as v
from derivcheck.syntax import tree
from derivcheck.syntax.tree import Node
from derivcheck.terms import Symbol, Term
from derivcheck.terms.distributions import LAWS
from derivcheck.terms.measures import PositiveFunction, ProbabilityFunction, Values, Volumes, Weights

_TYPES: dict[str, tuple[t.Domain, Term | None]] = {
    "size": ("integer", t.ONE),
    "integer": ("integer", None),
    "natural": ("integer", t.ZERO),
    "real": ("real", None),
    "row": ("real", None),
    "positive": ("positive", None),
    "nonnegative": ("nonnegative", None),
    "probability": ("probability", None),
    "binary": ("binary", None),
    "onehot": ("onehot", None),
    "simplex": ("simplex", None),
    "symmetric": ("symmetric", None),
    "posdef": ("posdef", None),
    "orthogonal": ("orthogonal", None),
}
_RESULTS = {"positive": PositiveFunction, "probability": ProbabilityFunction}
_SQUARE = ("symmetric", "posdef", "orthogonal")
_ALONG_ROWS = ("onehot", "simplex")


def declare(context: Context, declaration: Declaration, node: Node) -> Binding:
    params = []
    for param in declaration.params:
        if not context.names.binds(param):
            advice = "write a range, as in `W(l=1..L)`, or declare an index such as `l: 1..L`"
            raise DeclarationError(f"{quoted(param)} is not an index: {advice}", param.span)
        context, axis = context.parameter(param)
        params.append(axis)
    if len({binder(param) for param in declaration.params}) < len(params):
        raise DeclarationError("each parameter needs a name of its own", declaration.params[-1].span)
    if params and (node == tree.Name("outcome") or isinstance(node, tree.Outcome)):
        raise DeclarationError("outcomes cannot form a family: declare each by its own name", node.span)
    binding = of_type(context, Symbol(declaration.name, params=tuple(params)), node)
    if any(each.distribution for each in t.symbols_of(*t.parts_of(binding.symbol))):
        raise DeclarationError("a size or the end of a range cannot be random", node.span)
    return binding


def of_type(context: Context, symbol: Symbol, node: Node) -> Binding:
    """Completes the symbol."""
    match node:
        case (tree.Range() as span) | tree.Outcome(tree.Range() as span):
            symbol.domain = "integer"
            symbol.low, symbol.high = context.ends(span)
        case tree.Name("outcome"):
            size = Symbol(f"size({symbol.name})", "integer", low=t.ONE)
            symbol.domain, symbol.low, symbol.high = "integer", t.ONE, t.Ref(size, (), ())
        case tree.Outcome(inner):
            places = (axis_of(of_type(context, symbol, tree.Name("outcome")).symbol),)
            values = Values(f"value({symbol.name})", params=places)
            volumes = Volumes(f"volume({symbol.name})", "positive", axes=v.renewed(places))
            row = _real(context, values, inner, "a continuous outcome").row
            return Continuous(symbol, row, values=values, volumes=volumes)
        case tree.Distribution() | tree.Name("distribution"):
            return Binding(_weights(context, symbol.name, node))
        case tree.Name("function"):
            symbol.domain = "function"
            return Binding(symbol, inputs=(v.scalar(t.ZERO),))
        case tree.Arrow(inputs, output):
            symbol, output = _with_result(symbol, output)
            binding = _real(context, symbol, output, "a function's result")
            symbol.domain = "function"
            shapes = (_argument(context, item) for item in inputs)
            return Binding(symbol, binding.row, tuple(shape.value() for shape in shapes))
        case tree.Random(tree.Call() as call) | (tree.Call() as call):
            _random(context, symbol, call)
        case tree.Random(inner):
            binding = _real(context, symbol, inner, "a random variable with no named distribution")
            symbol.distribution = t.Distribution("any")
            return binding
        case tree.Name(word):
            return _array(context, symbol, word, (), node)
        case tree.Subscript(tree.Name(word), sizes):
            return _array(context, symbol, word, sizes, node)
        case _:
            advice = "write `real`, `real[n]`, `size` or `1..n`; a name for an expression goes under `define`"
            raise DeclarationError(f"{quoted(node)} is not a type: {advice}", node.span)
    return Binding(symbol)


def _weights(context: Context, name: str, node: Node) -> Weights:
    if not (isinstance(node, tree.Distribution) and node.outcomes):
        raise DeclarationError("a distribution names its outcomes, as in `q(z | x): distribution`", node.span)
    listed, axes = (*node.outcomes, *node.given), []
    for each in listed:
        if not isinstance(each, tree.Name) or context.names.kind(each.id) != "outcome":
            raise DeclarationError(f"{quoted(each)} is not an outcome: declare it as `outcome`", each.span)
        if listed.count(each) > 1:
            raise DeclarationError(f"{quoted(each)} is named twice", each.span)
        axes.append(axis_of(context.names.binding(each.id).symbol))
    for each in node.parameters:
        if not isinstance(each, tree.Name) or context.names.kind(each.id) in ("outcome", "random"):
            raise DeclarationError(f"{quoted(each)} is no parameter: name a variable or an index", each.span)
    if node.parameters:
        return Weights(f"log_weight({name})", "function", axes=tuple(axes))
    return Weights(f"weight({name})", "positive", axes=tuple(axes))


def _with_result(symbol: Symbol, result: Node) -> tuple[Symbol, Node]:
    """A function's class says where its values lie, and the rest of its type is `real`."""
    word = result.base if isinstance(result, tree.Subscript) else result
    if not (isinstance(word, tree.Name) and word.id in _RESULTS):
        return symbol, result
    real = tree.Name("real")
    shape = tree.Subscript(real, result.indices) if isinstance(result, tree.Subscript) else real
    return _RESULTS[word.id](symbol.name, params=symbol.params), shape


def _argument(context: Context, node: Node) -> Binding:
    """An outcome reaches a function as a number."""
    kind = tree.Name("real") if node == tree.Name("outcome") else node
    return _real(context, Symbol("argument"), kind, "a function's argument")


def _real(context: Context, symbol: Symbol, node: Node, role: str) -> Binding:
    binding = of_type(context, symbol, node)
    if symbol.domain != "real" or symbol.distribution:
        raise DeclarationError(f"{role} must be `real`, `real[…]` or `row[…]`, not {quoted(node)}", node.span)
    return binding


def _array(context: Context, symbol: Symbol, word: str, sizes: tuple[Node, ...], node: Node) -> Binding:
    if word not in _TYPES:
        guess = nearest(word, [*_TYPES, "function", "outcome", "distribution"])
        advice = f"did you mean `{guess}`?" if guess else "write `real`, `real[n]`, `size` or `1..n`"
        raise DeclarationError(f"{quoted(node)} is not a type: {advice}", node.span)
    symbol.domain, symbol.low = _TYPES[word]
    axes = [context.axis(size) for size in sizes]
    if word in _SQUARE:
        if len(axes) not in (1, 2) or not v.fits(axes[0], axes[-1]):
            raise DeclarationError(
                f"`{word}` takes the size of a square matrix, as in `{word}[n]`", node.span
            )
        axes = list(v.renewed(axes[:1] * 2))
    elif (word in _ALONG_ROWS and not axes) or (word == "row" and len(axes) != 1):
        raise DeclarationError(f"`{word}` needs a length, as in `{word}[n]`", node.span)
    if word in _SQUARE + _ALONG_ROWS and v.is_unit(axes[-1]):
        symbol.axes = tuple(axes)  # The type speaks of this axis, so it stays.
        return Binding(symbol)
    shape = v.shaped(axes, t.ZERO, word == "row")
    symbol.axes = shape.axes
    return Binding(symbol, shape.row)


def _random(context: Context, symbol: Symbol, call: tree.Call) -> None:
    if call.function == tree.Name("normal") and len(call.args) == 2 and not call.given:
        given = distributions.Named(LAWS["normal"], normals.parameters(context, *call.args))
    else:
        given = distributions.named(context, call)
    if any(each.distribution for each in t.symbols_of(*given.operands)):
        advice = "define it from independent noise instead, as in `mu + s*noise`"
        raise DeclarationError(f"a distribution's parameters cannot be random: {advice}", call.span)
    distributions.declare(symbol, given)
