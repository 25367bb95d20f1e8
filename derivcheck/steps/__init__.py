"""Turns a document's chains into steps, each ready to be judged."""

from derivcheck.steps.reader import Definition, Reading, read_steps
from derivcheck.steps.step import Step

__all__ = ["Definition", "Reading", "Step", "read_steps"]
