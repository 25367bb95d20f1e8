"""Cuts a LaTeX display into chains, before any expression in it is read.

`|x| = x \\quad \\text{if } x > 0` is one chain, with two sides and a condition.

In order: `layout` finds the rows, `cutting` their `clauses`, and `roles` what each is for. `statements`
gathers the clauses, and `display` makes `chains` of them.
"""
