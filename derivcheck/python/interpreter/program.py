"""Reads the `python` blocks of a derivation, and the files that they import, as one program."""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence

from derivcheck.diagnostics import PythonError
from derivcheck.python.arrays.facts import Facts
from derivcheck.python.budget import MAX_WORK, Budget, BudgetExceeded
from derivcheck.python.interpreter.assignments import assign
from derivcheck.python.interpreter.frames import Frame, Source
from derivcheck.python.interpreter.imports import new_module, run_module
from derivcheck.python.interpreter.state import State
from derivcheck.python.interpreter.statements import execute_block
from derivcheck.python.interpreter.taint import taint
from derivcheck.python.interpreter.toplevel import TopLevel
from derivcheck.python.libraries.table import Libraries
from derivcheck.python.naming import Namer
from derivcheck.python.objects.values import Memory, Unknown, Value
from derivcheck.sources.files import Files
from derivcheck.text import InputError, Text


def read_program(
    blocks: Sequence[Text],
    files: Files,
    libraries: Libraries,
    facts: Facts,
    namer: Namer,
    declared: Callable[[str], Value],
    inputs: set[str],
) -> TopLevel:
    """`declared` gives the value that a name has before the first line."""
    memory, top = Memory(facts), TopLevel(new_module("__main__", declared), inputs)
    memory.package("__main__").cell("__main__").value = top.module
    state = State(memory, namer, libraries, files, top, execute_block, assign)
    frames = [Frame(top.module, Source(block, block.file)) for block in blocks]
    bodies = [frame.source.parse() for frame in frames]
    for body in bodies:
        top.scan(body)
    with Budget(MAX_WORK).charged():
        for body, frame in zip(bodies, frames, strict=True):
            _read_block(state, body, frame)
    return top


def _read_block(state: State, body: list[ast.stmt], frame: Frame) -> None:
    for at, node in enumerate(body):
        try:
            run_module(state, [node], frame)
        except (BudgetExceeded, RecursionError) as excess:
            why = str(excess) if isinstance(excess, BudgetExceeded) else "it is nested too deeply"
            _give_up(state, PythonError(why, frame.source.at(node)), body[at:], frame)
            break


def _give_up(state: State, error: InputError, rest: list[ast.stmt], frame: Frame) -> None:
    try:
        with Budget(MAX_WORK).charged():
            taint(state.memory, error, rest, frame)
    except (BudgetExceeded, RecursionError):
        state.top.module.state.value = Unknown(error)
