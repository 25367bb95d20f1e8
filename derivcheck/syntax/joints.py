"""The ways in which a statement is joined to the one before it."""

from typing import Literal

# `or` stands for any joint that claims neither of them,
# and `quoted` for a formula inside a remark.
Joint = Literal["implies", "therefore", "iff", "or", "quoted"]
