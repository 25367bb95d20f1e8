"""The command line: `main(["verify", "notes.md"])` does what `derivcheck verify notes.md` does.

A command returns its exit status, and imports what it needs only when it runs, so that `--help` stays quick.
"""

import atexit
import gc
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import wraps
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from derivcheck import __version__
from derivcheck.cli import authoring, checking, showing
from derivcheck.cli.output import complain, standard_streams
from derivcheck.diagnostics import FAULT, FileError, UsageError
from derivcheck.text import InputError

_CLOSED_PIPE = 141  # as a shell reports a program that SIGPIPE has ended
_OBJECTS_BETWEEN_COLLECTIONS = 500_000


@contextmanager
def _usage_coded() -> Iterator[None]:
    """Typer prints its own complaints about the arguments, so their code goes into the message."""
    try:
        yield
    except typer.TyperException as error:
        error.message = f"{error.message} [{UsageError.code}]".lstrip()
        raise


class _Program(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        with _usage_coded() if args else nullcontext():  # with no arguments, the "error" is the help page
            return super().parse_args(ctx, args)

    def invoke(self, ctx: Any) -> Any:
        with _usage_coded():
            return super().invoke(ctx)


app = typer.Typer(
    cls=_Program,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    no_args_is_help=True,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"derivcheck {__version__}")
        raise typer.Exit


@app.callback(
    epilog="To start: derivcheck scan NOTES, or derivcheck examples && derivcheck verify softmax.yaml"
)
def _program(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Checks a written derivation line by line, for all sizes and depths."""


def _status(run: Callable[[], int]) -> int:
    """Left to typer, a fault or a closed pipe would exit with 1, like a wrong step."""
    try:
        try:
            status = run()
        except SystemExit as stop:
            # Typer and rich each answer a closed pipe by exiting with 1.
            status = _CLOSED_PIPE if isinstance(stop.__context__, BrokenPipeError) else int(stop.code or 0)
        sys.stdout.flush()
        return status
    except InputError as error:
        complain(f"{error.position}: {error}" if error.position else str(error), error.code)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        return _CLOSED_PIPE
    except OSError as error:
        complain(f"{error.filename}: {error.strerror}" if error.filename else str(error), FileError.code)
        return 2
    except Exception as error:
        from derivcheck.run.workers import FAULT_MESSAGE, describe

        complain(f"{FAULT_MESSAGE}: {describe(error)}", FAULT)
        return 3


def _exiting(command: Callable[..., int]) -> Callable[..., None]:
    @wraps(command)
    def run(**arguments: object) -> None:
        raise typer.Exit(_status(lambda: command(**arguments)))

    return run


app.command(cls=checking.VerifyCommand, epilog=checking.SCAN_EXIT_STATUS)(_exiting(checking.scan))
app.command(cls=checking.VerifyCommand, epilog=checking.EXIT_STATUS)(_exiting(checking.verify))
for _command in (
    checking.watch,
    showing.derive,
    showing.graph,
    showing.export,
    authoring.new,
    authoring.examples,
    authoring.init,
    authoring.schema,
):
    app.command()(_exiting(_command))


def main(argv: Sequence[str] | None = None) -> None:
    """Ends by raising SystemExit."""
    if argv is None:
        # The process is our own, and most of its objects are modules: collecting them only costs time.
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        atexit.register(gc.freeze)
    with standard_streams():
        sys.exit(_status(lambda: app(argv, prog_name="derivcheck")))
