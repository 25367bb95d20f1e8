"""Where a claim has a value: what each line requires, and which of that may be assumed.

In `log(x) = log(x*y) - log(y)`, `x > 0` is assumed, since the first line requires it. `y > 0` must be shown.
"""
