"""The commands that help to start a file: `new`, `examples`, `init` and `schema`."""

import os
import sys
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from derivcheck.cli import options
from derivcheck.cli.output import progress_bar, say, write
from derivcheck.cli.saving import Destination, replace_file
from derivcheck.diagnostics import FileError, UsageError
from derivcheck.run.settings import Settings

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
    insert: Annotated[bool, Option("--write", help="Insert the comments instead of printing them.")] = False,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="Write a file for --context instead.")
    ] = None,
    timeout: options.Patience = Settings.timeout,
) -> int:
    """Write down what `scan` infers, so that `verify` can check the notes."""
    from derivcheck.cli.drafting import Drafter
    from derivcheck.infer.comment import as_comment
    from derivcheck.report.wording import conclusion

    if insert and output:
        raise UsageError("give either --write or --output")
    destination = Destination(output) if output else None
    drafter = Drafter(notes, Settings(timeout=timeout), is_context=output is not None)
    if insert and not os.access(notes, os.W_OK):
        raise FileError(f"{notes} is read-only: write a context instead, with -o FILE")
    with progress_bar() as progress:
        found = drafter.drafted(progress)
    if destination:
        destination.save(found.content.decode())
        say(f"Wrote {output}. Next: derivcheck verify {notes} --context {output}", sys.stderr)
    elif insert:
        if notes.read_bytes() != drafter.content:
            raise FileError(f"{notes} has changed meanwhile, and is left alone; run `init` again")
        replace_file(notes.resolve(), found.content)
        say(f"Wrote the comments into {notes}. Next: derivcheck verify {notes}", sys.stderr)
    else:
        for comment in found.comments:
            place = f"\nBefore {comment.before.whole.position}\n" if comment.before else ""
            write(place + as_comment(comment, notes))
    say(f"{conclusion(found.scanned)}. Those unchecked or given are marked `skip`.", sys.stderr)
    for position in found.lost:
        say(f"{position}: `verify` does not read this display as `scan` does", sys.stderr)
    for file in sorted({step.position.file for step in found.scanned.steps} - {str(notes)}):
        say(f"{file} is included, and has no comments yet: run `init` on it too", sys.stderr)
    return 0


def schema() -> int:
    """Print the JSON Schema of a derivation file, for editors."""
    import json

    from derivcheck.sources.yaml.schema import schema as described

    write(json.dumps(described(), indent=2) + "\n")
    return 0
