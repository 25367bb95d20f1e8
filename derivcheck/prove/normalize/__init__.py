"""The rules that bring each kind of atom to its normal form, so that equal expressions look alike.

`sum(2*x[k] + ind(k == i), k=1..n)` becomes `2*sum(x) + 1`, and `exp(a + log(b))` becomes `b*exp(a)`.
"""
