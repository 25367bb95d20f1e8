"""Contracts a tensor network one summed index at a time: `sum(A[i, k] * x[k], k)` becomes `A @ x`."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction

from derivcheck.derive.products import NoClosedForm, add_exponents
from derivcheck.derive.summands import ZERO, Powers, entrywise, matrix_product, size
from derivcheck.hints import building as b
from derivcheck.syntax.tree import Binary, Call, Name, Node
from derivcheck.terms import Var

_ONCE = Fraction(1)


class TensorNetwork:
    """Factors by the indices that they have: scalars, columns and matrices."""

    def __init__(
        self,
        length: Callable[[Var], Node],
        transpose: Callable[[Node], Node],
        shorten: Callable[[Node], Node],
    ) -> None:
        self.length, self.transpose, self.shorten = length, transpose, shorten
        self.factors: dict[tuple[Var, ...], Powers] = {}

    def add(self, node: Node, indices: tuple[Var, ...], power: Fraction = _ONCE) -> None:
        if indices not in self.factors and indices[::-1] in self.factors:
            node, indices = self.transpose(node), indices[::-1]
        self.factors[indices] = add_exponents(self.factors.get(indices, {}), {node: power})

    def _powers(self, *indices: Var) -> Powers:
        """Removes the factors that have these indices, and returns them in this order of axes."""
        if indices in self.factors:
            return self.factors.pop(indices)
        return {self.transpose(node): power for node, power in self.factors.pop(indices[::-1], {}).items()}

    def _take(self, *indices: Var) -> Node | None:
        powers = self._powers(*indices)
        return entrywise(powers) if powers else None

    def _ones(self, *indices: Var) -> Node:
        return b.call("ones", *map(self.length, indices))

    def _neighbours(self, index: Var) -> list[Var]:
        pairs = (pair for pair, powers in self.factors.items() if index in pair and powers)
        return [other for pair in pairs for other in pair if other is not index]

    def contract(self, summed: list[Var]) -> None:
        while summed:
            index = min(reversed(summed), key=lambda var: len(self._neighbours(var)))
            summed.remove(index)
            match self._neighbours(index):
                case []:
                    self.add(self.shorten(self._total(index)), ())
                case [other] if other in summed and self._is_alone(index, other):
                    summed.remove(other)
                    self.add(self.shorten(b.call("sum", entrywise(self._powers(other, index)))), ())
                case [other]:
                    self._into(other, index)
                case [row, column]:
                    parts = self._take(row, index), self._diagonal(index), self._take(index, column)
                    self.add(self.shorten(matrix_product(*filter(None, parts))), (row, column))
                case _:
                    raise NoClosedForm

    def _into(self, kept: Var, summed: Var) -> None:
        """A matrix times a column. Rows that each sum to 1, as labels do, leave no factor."""
        matrix, column = entrywise(self._powers(kept, summed)), self._take(summed)
        product = matrix_product(matrix, column or self._ones(summed))
        if column or self.shorten(Binary("-", product, b.ONE)) != ZERO:
            self.add(self.shorten(product), (kept,))

    def _is_alone(self, one: Var, other: Var) -> bool:
        return self._neighbours(other) == [one] and not self.factors.keys() & {(one,), (other,)}

    def _total(self, index: Var) -> Node:
        powers = self._powers(index)
        match list(powers.items()):
            case []:
                return self.length(index)
            case [(Call(Name("diag"), (matrix,)), 1)]:
                return b.call("tr", matrix)
            case [(left, 1), (right, 1)]:
                return min(
                    matrix_product(self.transpose(left), right),
                    matrix_product(self.transpose(right), left),
                    key=size,
                )
        return b.call("sum", entrywise(powers))

    def _diagonal(self, index: Var) -> Node | None:
        column = self._take(index)
        return column and b.call("diag", column)

    def array(self, indices: tuple[Var, ...]) -> Powers:
        """What is left, as arrays of those axes."""
        if len(indices) < 2 or not any(self.factors.get((index,)) for index in indices):
            return (self._powers(*indices) or {self._ones(*indices): _ONCE}) if indices else {}
        row, column = indices
        matrix = self._take(row, column)
        if matrix is None:
            left, right = (self._take(index) or self._ones(index) for index in indices)
            return {matrix_product(left, self.transpose(right)): _ONCE}
        if isinstance(matrix, Call) and matrix.function == Name("eye"):
            return {b.call("diag", entrywise(add_exponents(self._powers(row), self._powers(column)))): _ONCE}
        return {matrix_product(*filter(None, (self._diagonal(row), matrix, self._diagonal(column)))): _ONCE}
