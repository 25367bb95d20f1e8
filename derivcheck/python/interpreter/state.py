"""What the functions of the interpreter share while they read one program.

Python's grammar is recursive: a call runs a block, and a comprehension assigns to its targets. Those two
steps are fields here, so that the modules for expressions need not import those for statements.
"""

from __future__ import annotations

import ast
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from derivcheck.python.interpreter.branches import Jump
from derivcheck.python.interpreter.frames import Frame
from derivcheck.python.interpreter.toplevel import TopLevel
from derivcheck.python.libraries.table import Libraries
from derivcheck.python.naming import Namer
from derivcheck.python.objects.values import Memory, Value
from derivcheck.sources.files import Files


@dataclass(eq=False)
class State:
    memory: Memory
    namer: Namer
    libraries: Libraries
    files: Files
    top: TopLevel
    execute_block: Callable[[State, list[ast.stmt], Frame], Jump | None]
    assign: Callable[[State, ast.expr, Value, Frame], None]
    depth: int = 0  # of calls
    loaded: dict[tuple[Path, str], Value] = field(default_factory=dict)  # modules, by folder and dotted name
