"""Python code as a notation: what is read, what is refused, and what a step then sees."""

from pathlib import Path
from textwrap import dedent

import numpy as np
import pytest
from code_oracle import assert_agrees, inputs, read

from derivcheck import verify_file, verify_text
from derivcheck.python.interpreter import program as reader
from derivcheck.terms.primitives import FUNCTIONS
from derivcheck.text import InputError

START = "import math\nimport numpy as np\nimport foreign\n"

READ = [
    "out = np.exp(X) + np.log1p(X * X) + np.sqrt(np.abs(v) + 1) + np.logaddexp(X, Y) + math.sin(c) * np.pi",
    "out = np.linalg.solve(A + 9 * np.eye(D), v) * np.linalg.det(A) + np.linalg.inv(A + 9 * np.eye(D))[0]",
    "out = np.linalg.norm(X, axis=1) + np.linalg.norm(X, 'fro') + np.linalg.norm(u, 1) + X.std(axis=1)",
    "out = B @ X[:, :, None] + np.einsum('nij,nj->ni', B, Y, optimize=True)[..., None]",
    "out = B[np.arange(N), :, y] + B[np.arange(N), y] + X[range(N), list(y)][:, None]",
    "out = X.copy()\nout[np.where(out < 0)] *= 0.5\nout[u > 0, :] = v",
    "out = z[::-1] + z[[3, 0, 1, -1]] + np.repeat(z[:1], 4, axis=0) + 7 // 2 + -7 % 3",
    "out = np.zeros_like(X)\nnp.add.at(out, (np.arange(N), y), u)",
    "out = np.empty((N, D))\nfor i in range(N):\n  out[i] = X[i] / (1 + i)",
    """
    loss, out = 0.0, np.zeros_like(A)
    for i in range(N):
        scores = X[i] @ A
        for j in range(D):
            if j == y[i]:
                continue
            if scores[j] + 1 > scores[y[i]]:
                loss += scores[j] + 1 - scores[y[i]]
                out[:, j] += X[i]
                out[:, y[i]] -= X[i]
    """,
    "out = 1.0\nfor x, w in zip(u, X):\n  out *= x + w.sum()",
    "rows = []\nfor i in range(N):\n  row = []\n  for j in range(D):\n    row.append(X[i][j] * j)\n"
    "  rows.append(row)\nout = np.array(rows) + len(rows)",
    "out = np.array([[u[i] * v[j] for j in range(D)] for i in range(N)])",
    "out = v\nfor k in range(9):\n  out = np.tanh(A @ out)",
    "out = 0\nfor k in range(5000):\n  out += k * c",
    "def f(x):\n  if x > 0 and c < 1:\n    return x\n  return 0.5 * x\nout = np.array([f(x) for x in u])",
    "def f(x, *more, by=2, **named):\n  return x * by + more[0] + named['k']\nout = f(X, *(Y,), **{'k': c})",
    "def f(x, seen=[]):\n  seen.append(x)\n  return seen[0]\nf(X)\nout = f(Y)",
    "total = 0\ndef add(x):\n  global total\n  total = total + x\nadd(X)\nadd(Y)\nout = total",
    "def counter():\n  n = 0\n  def step():\n    nonlocal n\n    n += 1\n    return n\n  return step\n"
    "step = counter()\nstep()\nout = step()",
    """
    class Base:
        scale = 2
        def __init__(self, w):
            super().__init__()
            self.w = w
        @property
        def doubled(self):
            return self.w * self.scale
        @staticmethod
        def square(x):
            return x * x
    class Layer(Base):
        def __init__(self, w):
            super().__init__(w + 1)
        def __call__(self, x):
            if not isinstance(self, Base) or not isinstance(x, np.ndarray):
                raise TypeError("an array is needed")
            return self.square(x) * self.doubled
    out = Layer(v)(X)
    """,
    "p = {f'W{k}': k * X for k in (1, 2)}\np.update(b=v)\nfirst, *rest = p.values()\nout = first + rest[-1]",
    # What cannot be read, but cannot change `out` either.
    "out = X * 2\nbest = (np.argmax(out, axis=1) == y).mean()\nprint(f'{best:.2f}', np.median(out))",
    "out = X * 2\nforeign.disturb(out.copy(), X + 1)",
    "out = X.sum()\nforeign.disturb(out, X)",
    "out = X * 2\nassert all(k > 0 for k in (1, 2)) and any(x > -9 for x in u)",
    "def f(x: np.ndarray, on: bool = True) -> np.ndarray:\n  return x if on is True else 0\nout = f(X)",
    "out = np.array([max(0, x) for x in u]) * 1.0\nout[0] = c",
    "t = 0\nfor x in u:\n  t += x\nout = np.array([t])\nout[0] = c",
    "out = np.array([max(1, c)])\nout[0] = 2",
    "a = np.array(c)\nout = np.flip(a)\na += 1",
    "class A:\n  def __g(self):\n    return self.__k\n  def f(self):\n    self.__k = 1\n    return self.__g\n"
    "a = A()\ng = a.f()\na._A__k, a.__k = 2, 3\nout = g()",
    "class A:\n  @staticmethod\n  def __call__(*a):\n    return len(a)\nclass B:\n  g = A.__call__\n"
    "out = A()() + 10 * B().g()",
    "class A:\n  def g(self):\n    return self.k\nclass B(A):\n  def f(self, other):\n    self = other\n"
    "    return super().g()\np, q = B(), B()\np.k, q.k = 1, 2\nout = p.f(q)",
]

REFUSED = {
    "out = np.einsum('ij->i,j', X, X)": "subscripts for each operand",
    "out = X + u": "do not broadcast",
    "out = X.reshape(D, N)": "only axes of length 1",
    "out = np.squeeze(u[:, None])": "depends on the sizes",
    "out = u[1]": "not known to lie",
    "out = u[2:]": "may run out",
    "out = y + 1": "seen from 0",
    "out = 1.0 * (y == 1)": "seen from 0",
    "out = np.arange(N)\nout += 0.5": "does not put",
    "out = np.arange(N)\nout[0] = c": "rounded",
    "out = (X > 0) + (Y > 0)": "booleans",
    "out = (X > 0).T @ (X > 0)": "logical",
    "out = np.zeros(D)\nout[y] += 1": "np.add.at",
    "out = X[X > 0].mean()": "depends on the data",
    "out = X.copy()\nout[X > 0] = Y[Y > 0]": "different masks",
    "out = np.sum(X, where=X > 0)": "not read with these arguments",
    "out = X * 1\nnp.exp(X, out)": "not read with these arguments",
    "out = X[:, 0].ravel()\nX += 1": "may or may not share",
    "out = 0\nfor i in range(N):\n  out = 0.5 * out + u[i]": "adds to a sum",
    "out = u * 1\nfor i in range(1, N):\n  out[i] += out[i - 1]": "adds to a sum",
    "out = 0\nfor i in range(N):\n  out += u[i]\n  if out > 1:\n    break": "not known",
    "out = 0\nfor i in range(N):\n  same = out\n  same += 1\n  out = out + X[i]": "may or may not share",
    "out = v\nfor i in range(N):\n  out = out + X[i]\n  last = out\nlast += 1": "adds to a sum",
    "for i in range(N):\n  last = X[i]\nout = last": "not read after it",
    "out = [1.0]\nout += v": "a list is updated",
    "out, f = v * 1, 0\nfor i in range(N):\n  f += 1\n  f = out": "adds to a sum",
    "pairs = zip((X,), (Y,))\nfirst = list(pairs)\nout = len(list(pairs))": "second time",
    "out = X * 1\nforeign.disturb({'k': [out.T]})": "`foreign` is not read",
    "out = X * 1\ndef later():\n  out[0] = 0\nforeign.keep(later)\nout = X * 1\nforeign.go()": "is not read",
    "out = X * 1\npart = np.split(out, 1)[0]\npart += 1": "np.split",
    "out = X * 1\nexec('out = Y')": "`exec` is not read",
    "out = X\nfrom foreign import *": "`foreign` is not read",
    "out = X\nnp.exp = np.log\nout = np.exp(X)": "setting `.exp`",
    "def f(x):\n  try:\n    return x\n  except ValueError:\n    pass\n  return 2 * x\nout = f(X)": "`try`",
    "def f():\n  yield X\nout = next(f())": "`next`",
    "assert X.ndim == 1\nout = X": "assertion fails",
    "def f(x):\n  return f(x)\nout = f(X)": "nested more than",
    # An integer for some inputs, so that NumPy rounds what is put in.
    "out = np.full(D, 2**N)\nout[0] = 0.5": "rounded",
    "out = np.array([max(0, x) for x in u])\nout[0] = c": "rounded",
    "out = np.array([0 if x < 0 else x for x in u])\nout[0] = c": "rounded",
    "out = np.array([sum(u[1:])])\nout[0] = c": "rounded",
    "t = 0\nfor x in u:\n  if x > 0:\n    t += x\nout = np.array([t])\nout[0] = c": "rounded",
    "out = max(True, c)": "a boolean for some inputs",
    "out = 1 if (np.ones(1)[0] > 0) is True else 2": "`is` is read",
    "a = np.array(c)\nout = max(a, 0.0)\na += 1": "may or may not share",
    "out = np.reshape(1.0, ())\nsame = out\nout += 1": "may or may not share",
    "out = A * 1\nnp.fill_diagonal(out, out[::-1, 0])": "while it reads them",
    "out = X * 1\nnp.median(out, None, None, True)": "np.median",
    # What runs later than it is written.
    "kept = X * 0\ndef f(x):\n  kept[:] = x\n  return kept\nout = sum(f(x) for x in (X, Y))": "generator",
    "later = (out for _ in range(1))\nout = Y * 1\n[same] = later\nsame[0] = 0": "generator",
    "d = {}\nvalues = d.values()\nd['a'] = X\nout = sum(values)": "changes its length",
    "l = []\npairs = zip(l, l)\nl.append(c)\nout = len(list(pairs))": "changes its length",
    "l, out = [1], 0\nfor x in l:\n  out += x\n  if len(l) < 2:\n    l.append(2)": "changes its length",
    # What runs, or is changed, without being named.
    "out = X * 1\nk: out.fill(0) = 1": "annotation",
    "out = X * 1\ndef f(a: out.fill(0)):\n  pass": "annotation",
    "out = X\n(lambda: 0).__globals__['out'] = Y": "__globals__",
    "def f(k=1):\n  return k\nf.__defaults__ = (2,)\nout = f()": "cannot be assigned",
    "setattr(np, 'sin', np.cos)\nout = np.sin(X)": "setattr",
    "try:\n  np.sin = np.cos\nfinally:\n  pass\nout = np.sin(X)": "`try`",
    "from builtins import exec as run\nout = X\nrun('out = Y')": "exec",
    "out = X * 1\nclass A:\n  def __index__(self):\n    out[0] = 0\n    return 0\nu[A():]": "whole number",
    "out = X * 1\nclass A:\n  def __setitem__(self, k, v):\n    k[0] = 0\nA()[out] = 1": "cannot be assigned",
    "class A:\n  pass\na = A()\na.k = 1\nA.k = property(lambda _: 2)\nout = a.k": "property",
    "out = 9 ** 9 ** 9": "bits",
    "out = len([0] * 10 ** 9)": "longer than",
    "out = X" + " + X" * 900: "too deeply",
}


@pytest.mark.parametrize("program", READ)
def test_read_as_numpy_computes_it(program):
    program = START + dedent(program)
    found = read(program)
    assert not isinstance(found["out"], InputError), found["out"]
    for sizes in ((4, 3), (1, 1), (2, 2)):
        assert_agrees(program, found, inputs(*sizes))


@pytest.mark.parametrize(("program", "reason"), REFUSED.items(), ids=lambda text: text[:40])
def test_refused_with_its_reason(program, reason):
    error = read(START + program)["out"]
    assert isinstance(error, InputError)
    assert reason in error.message


@pytest.mark.parametrize("row", [row for row in FUNCTIONS.values() if row.numpy], ids=lambda row: row.name)
def test_a_primitive_is_read_under_the_name_in_its_row(row):
    function = row.numpy if "." in row.numpy else f"np.{row.numpy}"
    code = f"import scipy.special; out = {function}(a)"
    assert verdicts(code, f"out = {row.name}(a)", keys="assume: [a > 0, cos(a) != 0]") == ["proved"]


def test_the_work_of_reading_is_limited(monkeypatch):
    monkeypatch.setattr(reader, "MAX_WORK", 5000)
    found = read("early = X * 2\nout = c\nfor k in range(999):\n  out = out * out\nlate = Y")
    assert [isinstance(found[name], InputError) for name in ("early", "out", "late")] == [False, True, True]
    assert "too long" in found["out"].message


def verdicts(python, *steps, keys=""):
    code = "".join(f"  {line}\n" for line in ("import numpy as np", *python.split("; ")))
    lines = "".join(f"  - {step}\n" for step in steps)
    let = "let:\n  n: size\n  a, b: real\n  x: real[n]\n  z: real[0..n]"
    text = f"{let}\n{keys}\npython: |\n{code}steps:\n{lines}"
    return [step.verdict for step in verify_text(text).steps]


@pytest.mark.parametrize(
    ("python", "step"),
    [
        ("h = a * a; out = 3 * h", "diff(out, h) = 3"),
        ("h = a; k = a; out = h * k", "diff(out, h) = a"),
        ("out = a * a; h = out; out = 3 * out", "diff(out, h) = 3"),
        ("h = x; out = (h[::-1] ** 2).sum()", "grad(out, h) = 2 * x"),
        ("apples = 2; price = apples * 100", "diff(price, apples) = 100"),
        ("def f(t):;   u = t * t;   return 3 * u; out = f(a)", "partial(out, a) = 6 * a"),
        ("h = a * a; out = 3 * h", "partial(out, a) = 0"),
        ("out = x; x *= 2", "out = 2 * x"),
        ("n = len(x); a = a + 1; out = a", "out = a + 1"),
        ("out = 2 * z", "out[0] = 2 * z[0]"),
        ("out = z[1:] * x", "out[n] = z[n] * x[n]"),
        ("out = x[None, :]", "out = x.T"),
        ("h = 2.0; out = h % 5 * a", "diff(out, h) = a"),
        ("k = 7; out = a if k % 2 else b", "out = a"),
        ("out = 0.1 * a", "10 * out = a"),
        ("from missing import sigmoid; σ = a", "sigmoid(sigma) = sigmoid(a)"),
    ],
)
def test_what_a_step_sees(python, step):
    assert verdicts(python, step) == ["proved"]


def test_definitions_and_code_use_each_other():
    keys = "define:\n  m: n + 1\n  y: 2 * x\n  f(t): t^2\n  out: 0\n  Loss: sum(out)"
    python = "y += 1; out = y * f(a); count = np.ones(m).sum()"
    steps = ("y = 2 * x", "Loss = a^2 * (2 * sum(x) + n)", "count = n + 1")
    assert verdicts(python, *steps, keys=keys) == ["proved"] * 3


def test_two_spellings_of_one_name_are_refused():
    assert verdicts("σ = a; sigma = b", "σ = a", "σ = b") == ["invalid"] * 2


def test_an_assumption_lets_an_index_be_read():
    assert verdicts("out = x[1]", "out = x[2]") == ["invalid"]
    assert verdicts("out = x[1]", "out = x[2]", keys="assume:\n  - n >= 2") == ["proved"]


def test_the_argmax_of_a_one_hot_row_picks_its_class():
    python = "labels = T.argmax(axis=1); out = P[np.arange(n), labels]; back = np.eye(3)[labels]"
    steps = ("sum(out) = sum(T * P)", "back = T", "labels = T @ [0, 1, 2]", "labels = T @ [1, 2, 3]")
    found = verdicts(python, *steps, keys="  T: onehot[n, 3]\n  P: real[n, 3]")
    assert [verdict in ("proved", "tested") for verdict in found] == [True, True, True, False]
    assert verdicts("out = x.argmax()", "out = 0") == ["invalid"]


def test_an_entry_that_was_never_set_fails():
    python = "out = np.empty(n); for i in range(1, n):;   out[i] = x[i]"
    assert verdicts(python, "out = x") == ["refuted"]


def test_unset_entries_of_different_arrays_are_not_equal():
    python = "out = np.array([np.empty(1)[0] for i in range(n)])"
    assert verdicts(python, "out[1] = out[n]") == ["invalid"]


SPEC = """\
let:
  N, K: size
  X: real[N, K]
  y(n=1..N): 1..K
python: |
  {first}
  out = pick(X, y)
steps:
  - out = [X[n, y(n)] for n=1..N]
"""


def test_a_refutation_names_the_line_and_gives_arrays_that_reproduce_it(project):
    module = "import numpy as np\n\ndef pick(X, y):\n    return X[np.arange(len(y)), y] / X.shape[1]\n"
    project("picking.py", module)
    [step] = verify_file(project("spec.yaml", SPEC.format(first="from picking import pick"))).steps
    [line] = step.code.lines
    assert (line.name, Path(line.position.file).name, line.position.line) == ("out", "picking.py", 4)
    names = {"np": np}
    exec(module + step.code.numpy, names)
    [entry] = step.counterexample.entry or [1]
    assert names["pick"](names["X"], names["y"])[entry - 1] == pytest.approx(eval(step.counterexample.left))


def test_packages_are_read_and_never_run(project):
    project("net/__init__.py", "open('ran', 'w')\n")
    project("net/tools.py", "from numpy import arange\n__all__ = ['arange']\n")
    project("net/picking.py", "from .tools import *\npick = lambda X, y: X[arange(len(y)), y]\n")
    [step] = verify_file(project("spec.yaml", SPEC.format(first="from net.picking import pick"))).steps
    assert step.verdict == "proved"
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    ("module", "message"),
    [
        ("x = 1\ndef pick(:\n", "picking.py:2"),
        ("def pick(X, y):\n    while X:\n        return y\n", "picking.py:2"),
    ],
)
def test_a_module_that_cannot_be_read_is_named_with_its_line(project, module, message):
    project("picking.py", module)
    [step] = verify_file(project("spec.yaml", SPEC.format(first="from picking import pick"))).steps
    assert step.verdict == "invalid"
    assert message in step.message


@pytest.mark.parametrize(("guarded", "verdict"), [("import cupy", "proved"), ("import picking", "invalid")])
def test_an_import_that_is_not_read_taints_its_own_module_alone(project, guarded, verdict):
    project("picking.py", "pick = lambda X, y: X[range(len(y)), y]\n")
    project("entry.py", f"try:\n    {guarded}\nexcept ImportError:\n    pass\nfrom picking import pick\n")
    [step] = verify_file(project("spec.yaml", SPEC.format(first="from entry import pick"))).steps
    assert step.verdict == verdict


def test_parsing_a_module_counts_as_work(project, monkeypatch):
    monkeypatch.setattr(reader, "MAX_WORK", 5000)
    project("picking.py", "pick = lambda X, y: X[range(len(y)), y]\n" + "#" * 50_000)
    [step] = verify_file(project("spec.yaml", SPEC.format(first="from picking import pick"))).steps
    assert step.verdict == "invalid" and "too long" in step.message


def test_a_file_named_like_a_library_is_not_taken_for_it(project):
    project("numpy.py", "arange = None\n")
    project("picking.py", "from numpy import arange\npick = lambda X, y: X[arange(len(y)), y]\n")
    [step] = verify_file(project("spec.yaml", SPEC.format(first="from picking import pick"))).steps
    assert "rename it" in step.message


def test_a_module_is_decoded_as_python_would(project):
    module = (
        "# coding: unicode_escape\npick = lambda X, y: X[range(len(y)), y]\n#\\npick = lambda X, y: X[:, 0]\n"
    )
    project("picking.py", module)
    [step] = verify_file(project("spec.yaml", SPEC.format(first="from picking import pick"))).steps
    assert step.verdict == "refuted"


def test_an_import_stays_inside_the_project(project, tmp_path):
    (tmp_path / "outside.py").write_text("pick = None\n")
    Path("picking.py").symlink_to(tmp_path / "outside.py")
    [step] = verify_file(project("spec.yaml", SPEC.format(first="from picking import pick"))).steps
    assert "outside the project" in step.message


def test_an_edit_to_a_module_is_seen_past_the_cache(project, derivcheck):
    spec = project("spec.yaml", SPEC.format(first="from picking import pick"))
    for factor, status in ((1, 0), (2, 1)):
        project("picking.py", f"pick = lambda X, y: {factor} * X[range(len(y)), y]\n")
        assert derivcheck("verify", spec).status == status
