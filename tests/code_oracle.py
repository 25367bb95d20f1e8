"""Runs a program on real NumPy, and evaluates what the reader made of it, to compare the two."""

import copy
import itertools
import math
import operator
import sys
import types
from functools import cache

import numpy as np

from derivcheck import python
from derivcheck import terms as t
from derivcheck.elaborate.scope import Scope
from derivcheck.sources.document import Declarations
from derivcheck.sources.files import Files, lined
from derivcheck.syntax import tree
from derivcheck.text import InputError, Text

LET = {
    "N, D": "size",
    "X, Y": "real[N, D]",
    "A": "real[D, D]",
    "B": "real[N, D, D]",
    "u": "real[N]",
    "v": "real[D]",
    "r": "row[D]",
    "z": "real[0..3]",
    "c": "real",
    "y(n=1..N)": "1..D",
}
SCOPE = Scope().extended(Declarations(let=tuple((Text(key), Text(kind)) for key, kind in LET.items())))
OPS = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
FOLDS = {"sum": sum, "prod": math.prod, "max": max, "min": min}


def inputs(N, D, seed=0):
    draw = np.random.default_rng(seed)
    shapes = {"X": (N, D), "Y": (N, D), "A": (D, D), "B": (N, D, D), "u": N, "v": D, "r": (1, D), "z": 4}
    # Eighths add and multiply exactly, so a comparison comes out the same on both sides.
    arrays = {name: draw.integers(-16, 17, shape) / 8 for name, shape in shapes.items()}
    return {**arrays, "N": N, "D": D, "c": np.float64(0.625), "y": draw.integers(0, D, N)}


def disturb(*values):
    """What a library that is not read might do."""
    for value in values:
        if isinstance(value, np.ndarray):
            value[...] = 7
        elif isinstance(value, list | tuple | dict):
            disturb(*(value.values() if isinstance(value, dict) else value))
        elif callable(value):
            value()
        elif hasattr(value, "__dict__"):
            disturb(vars(value))
    return values[0]


def run(program, given):
    names = copy.deepcopy(given)
    sys.modules["foreign"] = types.SimpleNamespace(disturb=disturb)
    try:
        with np.errstate(all="raise"):
            exec(program, names)
    finally:
        del sys.modules["foreign"]
    return names


def evaluator(given):
    def span(axis, env):
        return range(round(value(axis.low, env)), round(value(axis.high, env)) + 1)

    def array(term, env):
        ranges = [span(axis, env) for axis in term.axes]
        variables = [axis.var for axis in term.axes]
        entries = [
            value(term.body, env | dict(zip(variables, at, strict=True))) for at in itertools.product(*ranges)
        ]
        return np.array(entries, float).reshape([len(axis) for axis in ranges])

    @cache
    def entry(symbol, at):
        axes = (*symbol.params, *symbol.axes)
        assert all(index in span(axis, {}) for axis, index in zip(axes, at, strict=True)), (symbol, at)
        if symbol.clauses:
            return value(symbol.clauses[0].value.body, t.bindings(symbol.clauses[0].value.axes, at))
        if symbol.name == "uninitialised":
            return math.nan
        offsets = tuple(index - span(axis, {})[0] for axis, index in zip(axes, at, strict=True))
        stored = given[symbol.name][0] if symbol.name == "r" else np.asarray(given[symbol.name])
        return stored[offsets].item() + (symbol.name == "y")

    def value(term, env):
        def parts():
            return (value(child, env) for child in term.children)

        match term:
            case t.Num(number):
                return float(number)
            case t.Constant("pi"):
                return math.pi
            case t.Var():
                return env[term]
            case t.Ref(symbol):
                return entry(symbol, tuple(map(round, parts())))
            case t.Add() | t.Mul():
                return (sum if isinstance(term, t.Add) else math.prod)(parts())
            case t.Pow():
                return math.pow(*parts())
            case t.Apply(name):
                return {"abs": abs, "sign": np.sign}.get(name, getattr(math, name, None))(*parts())
            case t.Compare(op):
                return OPS[op](*parts())
            case t.Logic(op):
                return {"and": all, "or": any, "not": lambda one: not any(one)}[op](parts())
            case t.If(condition, then, otherwise):
                return value(then if value(condition, env) else otherwise, env)
            case t.Extreme(op):
                return FOLDS[op](parts())
            case t.Reduce(op, axis, body):
                return FOLDS[op](value(body, env | {axis.var: k}) for k in span(axis, env))
            case t.Det(matrix):
                return np.linalg.det(array(matrix, env))
            case t.Inverse(matrix, row, column):
                return np.linalg.inv(array(matrix, env))[
                    round(value(row, env)) - 1, round(value(column, env)) - 1
                ]
        raise AssertionError(term)

    return lambda term: array(term, {})


def read(program, scope=SCOPE):
    """Each name that the program defines: its value, or the error that it gives."""
    extended = python.extend(scope, [lined(program, "program.py")], Files())
    found = {}
    for name in (name for name in extended.names if name not in scope.names):
        try:
            found[name] = extended.lower(tree.Name(name))
        except InputError as error:
            found[name] = error
    return found


def assert_agrees(program, found, given):
    """Every name that was read has NumPy's shape and entries."""
    actual, evaluate = run(program, given), evaluator(given)
    for name, value in found.items():
        if not isinstance(value, InputError):
            expected, got = np.asarray(actual[name], float), evaluate(value.array)
            if expected.shape == (1,) and not value.rank:
                got = got.reshape(1)
            elif expected.ndim == 2 and value.rank < 2:
                got = got.reshape((1, -1) if value.row else (-1, 1))
            assert got.shape == expected.shape, f"{name} in\n{program}"
            assert np.allclose(got, expected, rtol=1e-7, atol=1e-7), f"{name} in\n{program}"
