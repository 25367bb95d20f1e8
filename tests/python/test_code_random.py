"""The reader against real NumPy, on seeded random programs: what it reads must be what NumPy computes."""

import re
from random import Random

import numpy as np
import pytest
from code_oracle import assert_agrees, inputs, read, run

from derivcheck.text import InputError

# <e> is an expression, <a> a variable, <s> a subscript's part, <k> an axis and <t> a term inside a loop.
CHOICES = {
    "e": """<a>; <a>; <a>; <a>; <a>; <n>; (<e> <o> <e>); (<e> <o> <e>); (<e> <c> <e>); (<e> @ <e>);
        (-<e>); <e>.T; <e> ** 2; <e> / 4; np.tanh(<e>); np.abs(<e>); np.sign(<e>); np.maximum(<e>, <e>);
        np.minimum(<e>, <n>); np.where(<e> <c> <n>, <e>, <e>); np.clip(<e>, -1, 1); np.dot(<e>, <e>);
        np.outer(<a>, <a>); np.inner(<a>, <a>); np.tensordot(<a>, <a>, axes=([<k>], [<k>])); np.<r>(<e>);
        np.<r>(<e>, axis=<k>); <a>.<r>(<k>, keepdims=True); <a>.sum(axis=(<k>, <k>));
        np.cumsum(<a>, axis=<k>); <a>[<s>]; <a>[<s>]; <a>[<s>, <s>]; <a>[<s>, <s>]; <a>[<s>, <s>, <s>];
        <a>.copy(); np.asarray(<a>); np.array(<a>); <a>.reshape(-1, 1); <a>.reshape(1, -1);
        <a>.reshape(<a>.shape); <a>.ravel(); <a>.flatten(); np.expand_dims(<a>, <k>);
        np.squeeze(<a>, <k>); np.swapaxes(<a>, <k>, <k>); <a>.transpose(1, 2, 0); np.flip(<a>, <k>);
        np.diag(<a>); np.tril(<a>); np.triu(<a>, 1); np.trace(<a>); np.eye(D); np.eye(D)[y];
        np.zeros_like(<a>); np.ones(<a>.shape); np.zeros((N, D)); np.arange(D); np.arange(N)[:, None];
        <a>.shape[<k>]; len(<a>); <a>.size; <a>.astype(float); (<a> > 0).astype(int); (~(<a> > 0));
        ((<a> > 0) & (<a> < 1)); ((<a> > 0) | (<a> < -1)); (y[:, None] == np.arange(D));
        np.concatenate([<a>, <a>], axis=<k>); np.stack((<a>, <a>), axis=<k>); np.vstack([<a>, <a>]);
        np.hstack([<a>, <a>]); np.array([<a>, <a>]); np.tile(<a>, (N, 1)); np.pad(<a>, 1);
        np.broadcast_to(<a>, (N, D)); np.einsum('<i>', <a>, <a>); np.einsum('<j>', <a>);
        <a>[<a> > 0].sum(); (<e> if c > <n> else <e>); (<e> if <a>.ndim == 2 else <e>); sum(<a>);
        scale(<a>, <n>); box.held; table['k']; sum(<t> for i in range(N));
        np.array([<t> for i in range(N)])""",
    "n": "0; 1; 2; -1; 0.5; 3.0; c",
    "o": "+; -; *",
    "c": ">; <=; ==; !=",
    "k": "0; 1; -1; 2; -2",
    "r": "sum; sum; mean; max; min; var; prod",
    "i": "ij,jk->ik; ij,ij->i; i,j; ...j,j->...; nij,nj->ni; ij,kj; ...i,...i->...",
    "j": "ij->ji; ii->i; ii; ij->j; ji; ...i->i...",
    "s": """:; :; :; 0; -1; 1; None; ...; 1:; :-1; ::-1; :1; -1:; 1:3; ::2; -2::-1; N-1; D-1; :D-1; y; y;
        np.arange(N); range(N); np.arange(D); [0, -1]; np.arange(N)[:, None]""",
    "t": """u[i]; X[i]; X[i, y[i]]; <a>[i]; <a>[i]; <a>[i, :]; <a>[i, 0]; <a>[N - 1 - i]; <a>[-i - 1]; i;
        <n>; <a>; <t> * <t>; <t> + <t>; np.sum(<t>); <a>[:i + 1].sum()""",
    "w": "X[i, j]; <a>[i, j]; <a>[j]; <t>; <w> * <w>; j",
    "p": "<a>; <a>; <a>[i]; <a>[i]; <a>[i, :]; <a>[i, y[i]]; <a>[y[i]]; <a>[N - 1 - i]; <a>[0]; <a>[i:]",
    "q": "<a>; <a>[i, j]; <a>[i, j]; <a>[j]; <a>[i]; <a>[:, j]; <a>[j, j]",
    "u": "=; +=; +=; -=; *=",
    "L": """for i in range(N); for i in range(N); for i in reversed(range(N)); for i in range(1, N);
        for i, _ in enumerate(u); for i in range(5)""",
    "S": """<v> = <e>; <v> = <e>; <v> = <e>; <v> = <e>; <v> = <a>; <v> = <a>[<s>]; <v> = <a>.T; <v> = 0;
        <v>, <v> = <a>, <e>; <a> <u> <e>; <a> <u> <e>; <a>[<s>] <u> <e>; <a>[<s>, <s>] <u> <e>;
        <a>[<s>, <s>] <u> <n>; <a>[<a> <c> <n>] <u> <n>; <a>[X > 0] = 2 * <a>[X > 0]; <a>.fill(2);
        np.add.at(<a>, <x>, <e>); np.multiply(<a>, <e>, out=<a>); np.fill_diagonal(<a>, 0);
        box.held = <a>; box.held <u> <e>; table['k'] = <a>; table['k'] <u> <e>; scale(<a>, 2);
        <L>:|  <p> <u> <t>; <L>:|  <p> <u> <t>|  <p> <u> <t>; <L>:|  <a> = <a> + <t>;
        <L>:|  <v> = <t>|  <p> <u> <t>; <L>:|  for j in range(D):|    <q> <u> <w>;
        <L>:|  <p> = <t>|  for j in range(D):|    <q> <u> <w>;
        <L>:|  for j in range(D):|    if j == y[i]:|      continue|    <q> <u> <w>;
        <L>:|  if u[i] > 0:|    <p> <u> <t>|  else:|    <p> <u> <t>; for row in <a>:|  row <u> <e>;
        <v> = 0|<L>:|  <a> <u> <t>|  <v> = <a>|  <a> = <a> + <t>; <v> = np.ones((5, D));
        rows = []|<L>:|  <p> <u> <t>|  rows.append(<t>)|<v> = np.array(rows);
        for k in range(2):|  <a> <u> <e>; if c > <n>:|  <a> <u> <e>|else:|  <a> = <e>; <U>""",
    # Loops over few variables that alias each other.
    "V": "a; a; b; b; d; box.held; table['k']",
    "W": """<V>; <V>; <V>; 0; c; u[i]; X[i]; X[i] * 2; Y[i]; Y[0]; v; v * 1; <V> + X[i]; <V> * u[i];
        <V> + <V>; np.sum(<V>); i""",
    "B": """<V> = <W>; <V> = <W>; <V> += <W>; <V> += <W>; a = a + <W>; b = b + <W>; Y[i] <u> <W>;
        Y[y[i]] += <W>; rows.append(<W>); if u[i] > 0: <V> += <W>; if u[i] > 0: <V> = <W>;
        if u[i] < 0: continue; for j in range(D): <V> += A[j]; for j in range(D): Y[i, j] <u> Y[i, 0]""",
    "I": "0; 1.0; v; v * 1; Y[0]; np.zeros(D); np.zeros(())",
    "A": """a, b, rows = <I>, <I>, []|d = <I>|box.held = a|table['k'] = <I>|<l>|<l>|<V> += 1;
        a, b, rows = <I>, <I>, []|d = box.held = b|table['k'] = <I>|<l>|f = np.array(rows)|g = a * 1""",
    "l": "<L>:|  <B>; <L>:|  <B>|  <B>; <L>:|  <B>|  <B>|  <B>",
    "x": "y; (np.arange(N), y); 0; [0, 0]",
    "U": """foreign.disturb(<a>); foreign.disturb(box); foreign.disturb(table);
        <v> = foreign.disturb(<a>)[0]; foreign.disturb(lambda: scale(<a>, 3)); <a>.sort();
        np.exp(<a>, <a>); <v> = np.split(<a>, 1)[0]; <v> = <a>.real; <a>.flat[0] = 5;
        while c > 0:|  <a> += 1|  break""",
}
FORMS = {key: re.split(r";\s+", text) for key, text in CHOICES.items()}
START = """\
import numpy as np
import foreign
class Box:
    def __init__(self, held):
        self.held = held
def scale(x, by):
    x *= by
    return x
box, table = Box(v * 1), {'k': X * 1}
"""


def written(form, random, names, depth=0):
    def fill(match):
        if match[1] == "v":
            return random.choice("abdfgh")
        if match[1] == "a" or (depth > 2 and match[1] == "e"):
            return random.choice(names)
        return written(random.choice(FORMS[match[1]]), random, names, depth + 1)

    return re.sub("<([a-zA-Z])>", fill, re.sub(r"(?<! )\|", "\n", form))


def random_program(seed, kind, statements):
    """Each statement is drawn again until NumPy accepts it."""
    random, program, names = Random(seed), START, [*"XYABuvrz"]
    given = inputs(4, 3)
    for _ in range(statements):
        form = random.choice(FORMS[kind])
        for _ in range(30):
            longer = program + written(form, random, names) + "\n"
            try:
                values = run(longer, given)
            except Exception:
                continue
            mine = [name for name in "abdfgh" if name in values]
            if all(np.size(values[name]) < 150 and np.all(np.abs(values[name] * 1.0) < 1e5) for name in mine):
                program, names = longer, [*"XYABuvrz", *mine * 3]
                break
    return (
        program
        + "".join(f"last_{name} = {name}\n" for name in "XYABuvrz")
        + "held, kept = box.held, table['k']\n"
    )


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("kind", "statements"), [("S", 6), ("A", 1)])
def test_what_is_read_is_what_numpy_computes(kind, statements):
    outcomes = []
    for seed in range(70):
        program = random_program(seed, kind, statements)
        found = read(program)
        for sizes in ((4, 3), (1, 2), (2, 2), (3, 1)):
            try:
                run(program, inputs(*sizes))
            except Exception:
                continue
            assert_agrees(program, found, inputs(*sizes))
        outcomes += [not isinstance(found[name], InputError) for name in "abdfgh" if name in found]
    assert sum(outcomes) > 0.3 * len(outcomes)


def test_programs_that_numpy_rejects_are_refused_without_a_fault():
    refused = 0
    for seed in range(60):
        random = Random(seed)
        lines = [
            written(random.choice(FORMS["S"]), random, [*"XABuvrzycab", "box", "table"]) for _ in range(6)
        ]
        refused += any(isinstance(value, InputError) for value in read(START + "\n".join(lines)).values())
    assert refused > 30
