"""Printing a tree as LaTeX and reading it gives the same tree, and no other reading."""

import random

import pytest
from latex_scope import SCOPE, VOCABULARY

from derivcheck.discourse import reading
from derivcheck.syntax import plain, tree
from derivcheck.syntax.print import to_latex, to_plain
from derivcheck.text import Text

# Templates by form: S, V and M stand for a scalar, a column and a matrix, and C for a condition.
LEAVES = {
    "S": [
        "a",
        "b",
        "x",
        "mu",
        "2",
        "10",
        "0.5",
        "pi",
        "n",
        "u[i]",
        "y_hat[j]",
        "A[i,j]",
        "W(l)[i,j]",
        "z(l)[i]",
        "s(t)",
        "s(t-1)",
        "Loss",
        "W_out[1,j]",
    ],
    "V": ["u", "v", "y_hat", "z(l)", "h(t)", "z(l+1)", "A[:,j]"],
    "M": ["A", "B", "W_out", "W(l)", "Sigma"],
    "C": ["i = j", "i != j", "x > 0", "a <= b"],
}
BRANCHES = {
    "S": [
        *(
            "S + S",
            "S - S",
            "S * S",
            "S / S",
            "-S",
            "S^S",
            "S^2",
            "S if C else S",
            "V.T @ V",
            "V[i]",
            "M[i, j]",
        ),
        *(
            "exp(S)",
            "log(S)",
            "sin(S)",
            "sqrt(S)",
            "abs(S)",
            "f(S)",
            "sigma'(S)",
            "relu(S)",
            "max(S, S)",
            "F(V)",
        ),
        *("sum(u[k] * S, k=1..n)", "sum(v[k] + S, k)", "sum(S * u[k], k, k != i)", "prod(S * u[k], k=1..n)"),
        *("diff(S, x)", "diff(S, u[i])", "integrate(S * y, y=0..1)", "limit(S * y, y=0)", "binomial(n, 2)"),
        *("tr(M)", "det(M)", "norm(V)", "dot(V, V)", "ind(C)", "delta(i, j)", "E(U * S)", "Var(V_ + S)"),
        *("P(o | r)", "gaussian(V, V, Sigma)", "factorial(n)", "J(V)", "sum(V)"),
    ],
    "V": [
        "V + V",
        "V - V",
        "-V",
        "S * V",
        "V * V",
        "V / V",
        "V / S",
        "M @ V",
        "sigma(V)",
        "softmax(V)",
        "V^2",
    ],
    "M": ["M + M", "M @ M", "M * M", "S * M", "M.T", "inv(M)", "V @ V.T", "diag(V)", "M^2", "M**2", "eye(n)"],
    "C": ["C and C", "C or C", "S < S"],
}
BRANCHES["V"] += ["grad(S, u)", "[u[k] * S for k=1..n]", "M[i, :].T"]
BRANCHES["M"] += ["prod(W(k), k=1..L)", "prod(M @ W(k), k=L downto l+1)", "jacobian(V, u)", "hessian(S, u)"]
RENAMED = {"V_": "V"}


def grown(rng, form, depth):
    choices = BRANCHES[form] if depth and rng.random() < 0.85 else LEAVES[form]

    def filled(node):
        if isinstance(node, tree.Name) and node.id in LEAVES:
            return grown(rng, node.id, depth - 1)
        if isinstance(node, tree.Name):
            return tree.Name(RENAMED.get(node.id, node.id))
        return tree.map_children(node, filled)

    return filled(plain.parse_expression(Text(rng.choice(choices))))


def signs_outside(node):
    """`-a/b` is printed as minus a fraction, which is the one rewriting that the printer allows itself."""
    match node := tree.map_children(node, signs_outside):
        case tree.Binary("/" | "*" | "@" as op, tree.Unary("-", left), right):
            return tree.Unary("-", signs_outside(tree.Binary(op, left, right)))
    return node


@pytest.mark.parametrize("seed", range(8))
def test_reading_what_was_printed_gives_the_same_tree(seed):
    rng = random.Random(seed)
    for _ in range(60):
        node = grown(rng, rng.choice("SSVM"), 3)
        SCOPE.lower(node)
        printed = to_latex(node, VOCABULARY)
        [chain] = reading.split_display(Text(printed))
        [side] = chain.sides
        read = [to_plain(signs_outside(one)) for one in side.read(VOCABULARY)]
        assert read == [to_plain(signs_outside(node))], printed
