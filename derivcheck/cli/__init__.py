"""The command line.

A command is a function `(parser) -> run`: it adds its arguments, and returns what to call with them.
Each imports what it needs only when it runs, so that `--help` stays quick.
"""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Sequence

from derivcheck import __version__
from derivcheck.cli import authoring, checking
from derivcheck.cli.output import complain
from derivcheck.text import InputError

_COMMANDS = (
    checking.verify,
    checking.watch,
    authoring.new,
    authoring.examples,
    authoring.init,
    authoring.schema,
)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="derivcheck",
        description="Checks a written derivation line by line, for all sizes and depths.",
        epilog="To start: derivcheck examples && derivcheck verify softmax.yaml",
    )
    parser.add_argument("--version", action="version", version=f"derivcheck {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for command in _COMMANDS:
        own = commands.add_parser(command.__name__, help=command.__doc__, description=command.__doc__)
        own.set_defaults(run=command(own), parser=own)
    return parser


def _run(argv: Sequence[str]) -> int:
    parser = _parser()
    command = getattr(parser.parse_known_args(argv)[0], "parser", None)
    if command is None or argv[0].startswith("-"):
        parser.parse_args(argv)
        parser.print_help(sys.stderr)
        return 2
    arguments = command.parse_intermixed_args(argv[1:])  # options may stand between the paths
    status: int = arguments.run(arguments)
    sys.stdout.flush()
    return status


def main(argv: Sequence[str] | None = None) -> int:
    try:
        return _run(sys.argv[1:] if argv is None else argv)
    except InputError as error:
        complain(f"{error.position}: {error}" if error.position else str(error))
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except OSError as error:
        complain(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        return 2
    except Exception as error:
        from derivcheck.workers import describe

        complain(f"a fault in derivcheck itself: {describe(error)}")
        return 3
