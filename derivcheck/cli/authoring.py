"""The commands that help to start a file: `new`, `examples`, `init` and `schema`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path

from derivcheck.cli.output import Run, say, write
from derivcheck.text import InputError

_PACKAGE = Path(__file__).parent.parent


def _create(path: Path, content: bytes) -> bool:
    """False if something of that name is already there."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with path.open("xb") as file:
            file.write(content)
    except FileExistsError:
        return False
    return True


def new(parser: ArgumentParser) -> Run:
    """Write a short commented derivation to start from."""
    parser.add_argument("name", metavar="NAME", help="the file to write; .yaml is added if it is missing")
    return _new


def _new(arguments: Namespace) -> int:
    import shlex

    name = arguments.name
    path = Path(name if name.lower().endswith((".yaml", ".yml")) else f"{name}.yaml")
    if path.name == ".yaml":
        raise InputError("give the new file a name, as in `derivcheck new gradients`")
    if not _create(path, (_PACKAGE / "cli" / "template.yaml").read_bytes()):
        raise InputError(f"{path} already exists, and is left alone; choose another name")
    say(f"Wrote {path}. Check it with: derivcheck verify {shlex.quote(str(path))}")
    return 0


def examples(parser: ArgumentParser) -> Run:
    """Copy the example derivations into ./derivations/."""
    return _examples


def _examples(arguments: Namespace) -> int:
    from derivcheck.discover import LIBRARY

    # A wheel holds them inside the package; a checkout, beside it.
    shipped = next(folder for folder in (_PACKAGE / LIBRARY, _PACKAGE.parent / LIBRARY) if folder.is_dir())
    for file in sorted(shipped.rglob("*")):
        if file.is_file() and "__pycache__" not in file.parts:
            copy = LIBRARY / file.relative_to(shipped)
            say(f"wrote {copy}" if _create(copy, file.read_bytes()) else f"kept  {copy} (already there)")
    say("Next: derivcheck verify softmax.yaml")
    return 0


def init(parser: ArgumentParser) -> Run:
    """Draft the declarations for a file of notes."""
    parser.add_argument("notes", type=Path, metavar="NOTES", help="a Markdown, LaTeX or Jupyter file")
    parser.add_argument("--write", action="store_true", help="insert the draft instead of printing it")
    return _init


def _init(arguments: Namespace) -> int:
    from derivcheck import drafting

    if arguments.write:
        drafting.insert(arguments.notes)
        say(f"Wrote the draft into {arguments.notes}. Confirm its guesses, then verify the file.")
    else:
        write(drafting.comment_for(arguments.notes).rstrip("\n") + "\n")
    return 0


def schema(parser: ArgumentParser) -> Run:
    """Print the JSON Schema of a derivation file, for editors."""
    return _schema


def _schema(arguments: Namespace) -> int:
    import json

    from derivcheck.sources.schema import schema as described

    write(json.dumps(described(), indent=2) + "\n")
    return 0
