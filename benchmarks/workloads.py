"""Single files that are large in one way each."""

from __future__ import annotations


def least_squares(rows: int | str, columns: int | str, factor: int = 2) -> str:
    """True when the factor is 2. A size may be a number, `m` or `n`."""
    return f"""\
let:
  m, n: size
  W: real[{rows}, {columns}]
  x: real[{columns}]
  y: real[{rows}]
steps:
  - grad(norm(W @ x - y)^2, W) = {factor} * (W @ x - y) @ x.T
"""


def network(depth: int) -> str:
    """Every layer has names and a width of its own. The claims are the first layer's gradients."""
    layers = range(1, depth + 1)
    let = ["n0: size", "a0: real[n0]", "sigma: function"]
    define = [f"Loss: norm(a{depth} - y)^2 / 2"]
    for k in layers:
        let += [f"n{k}: size", f"W{k}: real[n{k}, n{k - 1}]", f"b{k}: real[n{k}]"]
        from_above = f"W{k + 1}.T @ d{k + 1}" if k < depth else f"a{k} - y"
        define += [
            f"z{k}: W{k} @ a{k - 1} + b{k}",
            f"a{k}: sigma(z{k})",
            f"d{k}: sigma'(z{k}) * ({from_above})",
        ]
    let.append(f"y: real[n{depth}]")
    return _file(let=let, define=define, steps=["- grad(Loss, b1) = d1", "- grad(Loss, W1) = d1 @ a0.T"])


def trace(count: int) -> str:
    """The trace of a product is rotated, and differentiated by its first factor."""
    names = [f"A{k}" for k in range(1, count + 1)]
    whole, rotated = " @ ".join(names), " @ ".join(names[count // 2 :] + names[: count // 2])
    steps = [f"- tr({whole}) = tr({rotated})", f"- grad(tr({whole}), A1) = ({' @ '.join(names[1:])}).T"]
    return _file(let=["n: size", f"{', '.join(names)}: real[n, n]"], steps=steps)


def _file(**sections: list[str]) -> str:
    return "".join(f"{key}:\n" + "".join(f"  {line}\n" for line in lines) for key, lines in sections.items())
