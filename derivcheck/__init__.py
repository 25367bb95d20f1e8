"""Checks a written derivation line by line.

Names are imported on first use, so that the command line starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from derivcheck.api import scan_file, scan_text, verify_file, verify_text
    from derivcheck.results import Report, StepResult

__version__ = "0.5.0"
__all__ = ["Report", "StepResult", "scan_file", "scan_text", "verify_file", "verify_text"]


def __getattr__(name: str) -> Any:
    if name in __all__:
        return getattr(import_module("derivcheck.api" if name.islower() else "derivcheck.results"), name)
    raise AttributeError(f"module 'derivcheck' has no attribute {name!r}")
