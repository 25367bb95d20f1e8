"""Writes a textbook's worth of steps. They differ in structure, and every tenth is wrong."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random

from derivcheck.discourse.reader import read_steps
from derivcheck.sources.load import load_text
from derivcheck.syntax.print import to_latex

STEPS_PER_FILE = 20
WRONG_EVERY = 10
DECLARATIONS = """\
let:
  n: size
  i, j: 1..n
  x, c: real
  u, v, w: real[n]
  t: simplex[n]
  A, B, C, W: real[n, n]
  X, Y, Z: random real
  f, g: function
"""
# Each function of `{0}`, with its derivative.
FUNCTIONS = (
    ("exp({0})", "exp({0})"),
    ("sin({0})", "cos({0})"),
    ("cos({0})", "(-sin({0}))"),
    ("tanh({0})", "(1 - tanh({0})^2)"),
    ("sigmoid({0})", "sigmoid({0}) * (1 - sigmoid({0}))"),
    ("log(1 + exp({0}))", "sigmoid({0})"),
    ("sqrt(1 + ({0})^2)", "({0}) / sqrt(1 + ({0})^2)"),
    ("({0})^2", "2 * ({0})"),
    ("({0})^3", "3 * ({0})^2"),
    ("f({0})", "f'({0})"),
    ("g({0})", "g'({0})"),
)
MATRICES = ("A", "B", "C", "A.T", "B.T", "C.T")
VECTORS = ("u", "v", "(u + v)", "(u - v)")

Equation = tuple[str, str]


def _composed(rng: Random, inner: str) -> tuple[str, str]:
    """A function of a function, and its derivative by `inner`."""
    value, slope = (form.format(inner) for form in rng.choice(FUNCTIONS))
    outer, outer_slope = (form.format(value) for form in rng.choice(FUNCTIONS[1:]))
    return outer, f"{outer_slope} * {slope}"


def _matrices(rng: Random, most: int = 3) -> list[str]:
    return rng.choices(MATRICES, k=rng.randint(1, most))


def _product(factors: list[str]) -> str:
    return " @ ".join(factors)


def _transposed(factors: list[str]) -> str:
    return _product([name[0] if name.endswith(".T") else f"{name}.T" for name in reversed(factors)])


def _product_rule(rng: Random) -> Equation:
    p, dp = _composed(rng, "x")
    q, dq = (form.format("c * x") for form in rng.choice(FUNCTIONS))
    return f"diff({p} * {q}, x)", f"{dp} * {q} + c * {p} * {dq}"


def _sum_rule(rng: Random) -> Equation:
    weight = rng.choice(("u[k]", "u[k] * v[k]", "t[k]", "u[k]^2", "A[j, k]", "B[k, j]"))
    value, slope = _composed(rng, rng.choice(("w[k]", "w[k] - v[k]", "w[k] + c")))
    return f"diff(sum({weight} * {value}, k=1..n), w[i])", f"{weight} * {slope}".replace("k", "i")


def _trace(rng: Random) -> Equation:
    before, after = _matrices(rng), _matrices(rng)
    return f"grad(tr({_product([*before, 'W', *after])}), W)", _transposed([*after, *before])


def _quadratic(rng: Random) -> Equation:
    middle, linear, vector = _matrices(rng), _matrices(rng, 2), rng.choice(VECTORS)
    return (
        f"grad(w.T @ {_product(middle)} @ w + {vector}.T @ {_product(linear)} @ w, w)",
        f"({_product(middle)} + {_transposed(middle)}) @ w + {_transposed(linear)} @ {vector}",
    )


def _least_squares(rng: Random) -> Equation:
    design, target = _matrices(rng), rng.choice(VECTORS)
    penalty, slope = (form.format("w") for form in rng.choice(FUNCTIONS))
    residual = f"{_product(design)} @ w - {target}"
    return (
        f"grad(norm({residual})^2 + sum({penalty}), w)",
        f"2 * {_transposed(design)} @ ({residual}) + {slope}",
    )


def _layer(rng: Random) -> Equation:
    above, below = _matrices(rng, 2), f"{rng.choice(MATRICES)} @ {rng.choice(VECTORS)}"
    value, slope = (form.format(f"W @ {below} + w") for form in rng.choice(FUNCTIONS))
    loss, error = f"u.T @ {_product(above)} @ {value}", f"({_transposed(above)} @ u) * {slope}"
    return rng.choice(((f"grad({loss}, w)", error), (f"grad({loss}, W)", f"({error}) @ ({below}).T")))


def _cross_entropy(rng: Random) -> Equation:
    weights, bias = _matrices(rng), rng.choice(FUNCTIONS)[0].format(rng.choice("uv"))
    scores = f"{_product(weights)} @ w + {bias}"
    return f"grad(-t.T @ log(softmax({scores})), w)", f"{_transposed(weights)} @ (softmax({scores}) - t)"


def _algebra(rng: Random) -> Equation:
    outer, one, other = _matrices(rng, 2), _matrices(rng, 2), [*_matrices(rng, 1), "W"]
    return (
        f"({_product(outer)} @ ({_product(one)} + {_product(other)})).T",
        f"{_transposed(outer + one)} + {_transposed(outer + other)}",
    )


def _variance(rng: Random) -> Equation:
    p, q = rng.sample(("X", "Y", "Z", "X * Y", "Y * Z", "X * Z", "X^2", "Y^2"), 2)
    a, b = (rng.choice(FUNCTIONS)[0].format(name) for name in "cx")
    return (
        f"Var({a} * {p} + {b} * {q})",
        f"({a})^2 * Var({p}) + ({b})^2 * Var({q}) + 2 * {a} * {b} * Cov({p}, {q})",
    )


TOPICS: tuple[Callable[[Random], Equation], ...] = (
    _product_rule,
    _sum_rule,
    _trace,
    _quadratic,
    _least_squares,
    _layer,
    _cross_entropy,
    _algebra,
    _variance,
)


def _spoiled(rng: Random, right: str) -> str:
    """One slip: a term's sign, a transposition, a lost factor or the sign of the whole."""
    slips = [right.replace(old, new, 1) for old, new in ((" + ", " - "), (".T @", " @")) if old in right]
    return rng.choice([*slips, *slips, f"2 * ({right})", f"-({right})"])


def steps(count: int, seed: int = 0) -> Iterator[tuple[str, bool]]:
    """Each step, and whether it is true. No two have the same left side."""
    rng, seen = Random(seed), set[str]()
    while len(seen) < count:
        left, right = rng.choice(TOPICS)(rng)
        if left not in seen:
            seen.add(left)
            true = len(seen) % WRONG_EVERY != 0
            yield f"{left} = {right if true else _spoiled(rng, right)}", true


def as_yaml(lines: list[str]) -> str:
    return DECLARATIONS + "steps:\n" + "".join(f"  - {line}\n" for line in lines)


def _displays(lines: list[str]) -> Iterator[str]:
    for step in read_steps(load_text(as_yaml(lines))).steps:
        sides = (to_latex(side, step.entry.setting.vocabulary) for side in (step.left, step.right) if side)
        yield " = ".join(sides)


def as_markdown(lines: list[str]) -> str:
    body = "".join(f"From the rules above,\n\n$$\n{display}\n$$\n\n" for display in _displays(lines))
    return f"# A chapter\n\n<!-- derivcheck\n{DECLARATIONS}-->\n\n{body}"


def as_tex(lines: list[str]) -> str:
    comment = "".join(f"% {line}\n" for line in ("derivcheck", *DECLARATIONS.splitlines()))
    body = "".join(f"From the rules above,\n\\[ {display} \\]\n" for display in _displays(lines))
    return f"\\section{{A chapter}}\n{comment}\n{body}"


KINDS = (("yaml", as_yaml), ("md", as_markdown), ("yaml", as_yaml), ("tex", as_tex))


def write_book(folder: Path, files: int) -> None:
    folder.mkdir()
    lines = [line for line, _ in steps(files * STEPS_PER_FILE)]
    for number in range(files):
        suffix, render = KINDS[number % len(KINDS)]
        chapter = lines[number * STEPS_PER_FILE : (number + 1) * STEPS_PER_FILE]
        (folder / f"chapter-{number:04}.{suffix}").write_text(render(chapter), "utf-8")
