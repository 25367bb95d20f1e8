"""Integrals, limits and series: a closed form where one is shown to exist, and whether they converge.

`integrate(exp(-a*x), x=0..inf)` becomes `1/a` in a case where `a > 0` is known.
"""
