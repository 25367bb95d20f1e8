"""Turns syntax trees and declarations into typed terms. It holds the only shape rules.

    scope = Scope().extended(declarations)    # with `A: real[m, n]` and `x: real[n]`
    scope.lower(parse_expression(Text("A @ x"))).shape    # "m×1"

Start at `scope`. `latex` resolves what LaTeX leaves open, and `solve` finds what is not declared.
"""
