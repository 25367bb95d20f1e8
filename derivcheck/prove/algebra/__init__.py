"""The normal form as data: polynomials over interned atoms, their order, and SymPy's test for equality.

`2*x[i]/exp(y)` is one monomial, with the atoms `Entry` and `Exp` at the powers 1 and -1.
Nothing here knows of assumptions.
"""
