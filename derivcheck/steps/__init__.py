"""Turns a document's chains into steps, each ready to be judged."""

from derivcheck.steps.reader import Reading, read_steps
from derivcheck.steps.step import Step

__all__ = ["Reading", "Step", "read_steps"]
