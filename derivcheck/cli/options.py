"""The options that commands share. A default of None lets `[tool.derivcheck]` speak."""

from collections.abc import Callable, Collection
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, BadParameter, Option

from derivcheck.settings import FORMATS, is_count, is_duration


def _only(fits: Callable[[Any], bool], wanted: str) -> Callable[[Any], Any]:
    def checked(value: Any) -> Any:
        if value is not None and not fits(value):
            raise BadParameter(f"give {wanted}, not {value}")
        return value

    return checked


def _file(*names: str, help: str) -> Any:
    return Option(*names, metavar="FILE", readable=False, help=help)


def _seconds(help: str) -> Any:
    return Option(metavar="SECONDS", callback=_only(is_duration, "a positive number"), help=help)


def choice(formats: Collection[str], help: str) -> Any:
    known = _only(formats.__contains__, "one of " + ", ".join(formats))
    return Option("--format", metavar="|".join(formats), callback=known, help=help)


Paths = Annotated[
    list[Path] | None,
    Argument(metavar="PATH...", readable=False, help="Files and folders (default: derivations/)."),
]
Strict = Annotated[bool | None, Option(help="Fail steps that are only tested, and unused definitions.")]
Quiet = Annotated[bool | None, Option("--quiet/--no-quiet", "-q", help="Show failures only.")]
Shapes = Annotated[bool | None, Option(help="Show the shapes in each line.")]
Hints = Annotated[bool | None, Option(help="Search for a repair of each failed step (default: yes).")]
Cache = Annotated[bool | None, Option(help="Reuse the results of unchanged files (default: yes).")]
Context = Annotated[Path | None, _file("--context", help="Declarations for notes that you cannot edit.")]
Baseline = Annotated[Path | None, _file("--baseline", help="Let the failures listed in FILE stand.")]
Output = Annotated[
    Path | None, _file("--output", "-o", help="Write the report to FILE, and show the failures.")
]
WriteBaseline = Annotated[
    str | None,
    Option(metavar="[FILE]", help="Record today's failures in FILE, or in the file that --baseline names."),
]
Timeout = Annotated[float | None, _seconds("Time limit for each step (default: 10).")]
Jobs = Annotated[
    int | None,
    Option(
        "--jobs",
        "-j",
        metavar="N",
        callback=_only(is_count, "1 or more"),
        help="Number of workers (default: one per core).",
    ),
]
Format = Annotated[str | None, choice(FORMATS, "Default: text, or github under GitHub Actions.")]
File = Annotated[Path, Argument(metavar="FILE", readable=False, help="A derivation file.")]
NewFile = Annotated[Path | None, _file("--output", "-o", help="Write to FILE, which must not exist yet.")]
Within = Annotated[
    str | None, Option("--in", metavar="NAME", help="Use the names and assumptions of this derivation.")
]
Patience = Annotated[float, _seconds("Time limit.")]
