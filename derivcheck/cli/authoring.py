"""The commands that help to start a file: `new`, `examples`, `init` and `schema`."""

import os
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from derivcheck.cli.output import say, write
from derivcheck.diagnostics import FileError, UsageError

_PACKAGE = Path(__file__).parent.parent


def new(
    name: Annotated[
        str, Argument(metavar="NAME", help="The file to write; .yaml is added if it is missing.")
    ],
) -> int:
    """Write a short commented derivation to start from."""
    import shlex

    path = Path(name if name.lower().endswith((".yaml", ".yml")) else f"{name}.yaml")
    if path.name == ".yaml":
        raise UsageError("give the new file a name, as in `derivcheck new gradients`")
    if not _create({path: (_PACKAGE / "cli" / "template.yaml").read_bytes()}):
        raise FileError(f"{path} already exists, and is left alone; choose another name")
    say(f"Wrote {path}. Check it with: derivcheck verify {shlex.quote(str(path))}")
    return 0


def examples() -> int:
    """Copy the example derivations into ./derivations/."""
    from derivcheck.run.discover import LIBRARY

    # A wheel holds them inside the package; a checkout, beside it.
    shipped = next(folder for folder in (_PACKAGE / LIBRARY, _PACKAGE.parent / LIBRARY) if folder.is_dir())
    files = (
        file for file in sorted(shipped.rglob("*")) if file.is_file() and "__pycache__" not in file.parts
    )
    copies = {LIBRARY / file.relative_to(shipped): file.read_bytes() for file in files}
    written = _create(copies)
    for copy in copies:
        say(f"wrote {copy}" if copy in written else f"kept  {copy} (already there)")
    say("Next: derivcheck verify softmax.yaml")
    return 0


def _create(files: Mapping[Path, bytes]) -> list[Path]:
    """Writes and returns those that are not there yet. A failure leaves no new file or folder."""
    missing = [path for path in files if not os.path.lexists(path)]
    with ExitStack() as undo:
        for path in missing:
            for folder in reversed(path.parents):
                if not folder.is_dir():
                    folder.mkdir()
                    undo.callback(folder.rmdir)
            with path.open("xb") as file:
                undo.callback(path.unlink)
                file.write(files[path])
        undo.pop_all()
    return missing


def init(
    notes: Annotated[Path, Argument(metavar="NOTES", help="A Markdown, LaTeX or Jupyter file.")],
    insert: Annotated[bool, Option("--write", help="Insert the draft instead of printing it.")] = False,
) -> int:
    """Draft the declarations for a file of notes."""
    from derivcheck import infer

    if insert:
        infer.insert(notes)
        say(f"Wrote the draft into {notes}. Confirm its guesses, then verify the file.")
    else:
        write(infer.comment_for(notes).rstrip("\n") + "\n")
    return 0


def schema() -> int:
    """Print the JSON Schema of a derivation file, for editors."""
    import json

    from derivcheck.sources.yaml.schema import schema as described

    write(json.dumps(described(), indent=2) + "\n")
    return 0
