"""The commands that make something of a file: `derive`, `graph` and `export`."""

import sys
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from derivcheck.cli import options
from derivcheck.cli.output import complain, say, write
from derivcheck.cli.saving import Destination
from derivcheck.diagnostics import EXPORT_DIFFERS, NO_CLOSED_FORM, UsageError

TIMEOUT = 60.0
# Each format, with the suffixes that ask for it. The first is the default.
_PICTURES = {"mermaid": (".mmd", ".mermaid"), "dot": (".dot", ".gv"), "svg": (".svg",)}
_NOTES = {"markdown": (".md", ".markdown", ".qmd", ".mdx"), "latex": (".tex", ".latex")}
_BY_SUFFIX = "Default: by the suffix of --output, or else {}."


def derive(
    file: options.File,
    expression: Annotated[str, Argument(metavar="EXPR", help="Such as 'diff(y, a)', plain or in LaTeX.")],
    within: options.Within = None,
    latex: Annotated[bool, Option("--latex", help="Print the form in LaTeX.")] = False,
    timeout: options.Patience = TIMEOUT,
) -> int:
    """Print a checked closed form of an expression."""
    from derivcheck.derive.answers import answer
    from derivcheck.run.discover import resolve
    from derivcheck.run.workers import bounded

    name, found = bounded(partial(answer, resolve(file), expression, within, latex), timeout)
    if found is None:
        complain("no closed form was found", NO_CLOSED_FORM)
        return 1
    say(found.text)
    sys.stdout.flush()
    say(found.standing + (f", in the derivation `{name}`" if name else ""), sys.stderr)
    return 0


def graph(
    file: options.File,
    loss: Annotated[
        str | None,
        Option(metavar="NAME", help="The scalar whose gradient flows back (default: the main one)."),
    ] = None,
    within: options.Within = None,
    form: Annotated[str | None, options.choice(_PICTURES, _BY_SUFFIX.format("mermaid"))] = None,
    output: options.NewFile = None,
    timeout: options.Patience = TIMEOUT,
) -> int:
    """Draw the definitions as a computation graph, with gradients."""
    from derivcheck.derive.graph import graph_of
    from derivcheck.report import pictures
    from derivcheck.run.discover import resolve
    from derivcheck.run.workers import bounded

    draw = getattr(pictures, _format(form, output, _PICTURES))
    destination = Destination(output) if output else None
    found = bounded(partial(graph_of, resolve(file), within, loss), timeout)
    _deliver(draw(found), destination)
    if found.derivation and found.derivation != within:
        say(f"This is the derivation `{found.derivation}`; --in chooses another.", sys.stderr)
    return 0


def export(
    file: options.File,
    form: Annotated[str | None, options.choice(_NOTES, _BY_SUFFIX.format("markdown"))] = None,
    output: options.NewFile = None,
    timeout: options.Patience = TIMEOUT,
) -> int:
    """Write a derivation as Markdown or LaTeX notes that verify."""
    from derivcheck.report.export import changed_verdicts, exported
    from derivcheck.run.discover import resolve
    from derivcheck.run.workers import bounded

    form, file = _format(form, output, _NOTES), resolve(file)
    destination = Destination(output) if output else None
    text = bounded(partial(exported, file, form), timeout)
    changes = changed_verdicts(file, text, (output or file).with_suffix(_NOTES[form][0]))
    _deliver(text, destination)
    for change in changes:
        complain(change, EXPORT_DIFFERS)
    return 1 if changes else 0


def _format(chosen: str | None, output: Path | None, formats: dict[str, tuple[str, ...]]) -> str:
    if chosen or output is None:
        return chosen or next(iter(formats))
    for form, suffixes in formats.items():
        if output.suffix.lower() in suffixes:
            return form
    known = ", ".join(suffixes[0] for suffixes in formats.values())
    raise UsageError(f"the name {output} does not say which format: end it in {known}, or give --format")


def _deliver(text: str, destination: Destination | None) -> None:
    """Pictures and notes are written to be edited, so not even our own are replaced."""
    if destination is None or destination.stream is sys.stdout:
        write(text)
    else:
        destination.save(text)
        say(f"Wrote {destination.path}.")
