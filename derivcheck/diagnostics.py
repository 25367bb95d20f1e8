"""The kinds of fault in users' input, each with the stable code that reports print.

    raise ShapeError("`A` is `m×n`, so it has no inverse", node.span)    # reported as [shape]

docs/diagnostics.md lists these codes, and those of the verdicts in `judge.verdicts`.
"""

from __future__ import annotations

from derivcheck.text import InputError

# The codes of what is reported without being raised.
FAULT = "fault"
NOTHING_CHECKED = "nothing-checked"
NO_CLOSED_FORM = "no-closed-form"
EXPORT_DIFFERS = "export-differs"


class FileError(InputError):
    """A file, or one that it includes, cannot be read or written."""

    code = "file"


class FormatError(InputError):
    """The YAML, notebook or comment around the formulas is malformed, or has a wrong key."""

    code = "format"


class UsageError(InputError):
    """An option, a setting or a baseline cannot be used as it is."""

    code = "usage"


class UnseenError(InputError):
    """Maths looks like a display or a step, but could not be taken as one."""

    code = "unseen"


class LimitError(InputError):
    """The input is past one of the documented limits."""

    code = "limit"


class TimeLimitError(InputError):
    """The work took longer than `--timeout` allows."""

    code = "timeout"


class MalformedError(InputError):
    """A formula is miswritten in any notation: a bracket has no partner, or an operand is missing."""

    code = "syntax"


class UnsupportedError(InputError):
    """The notation may be fine, but derivcheck does not read it."""

    code = "unsupported"


class AmbiguityError(InputError):
    """A formula has more than one meaning."""

    code = "ambiguous"


class NoClaimError(InputError):
    """There is nothing to check: a bare expression, or a line left as `?`."""

    code = "no-claim"


class UndeclaredError(InputError):
    """A name has no declaration."""

    code = "undeclared"


class DeclarationError(InputError):
    """A declaration or definition has no meaning: its type is unknown, or it goes round in a circle."""

    code = "declaration"


class KindError(InputError):
    """A name or value is used as what it is not, such as a real number as an index."""

    code = "type"


class ShapeError(InputError):
    """Shapes or index ranges do not fit."""

    code = "shape"


class PythonError(InputError):
    """Python code that a step needs is not read."""

    code = "python"


class GraphvizError(InputError):
    """Graphviz is missing, or could not draw the graph."""

    code = "graphviz"
