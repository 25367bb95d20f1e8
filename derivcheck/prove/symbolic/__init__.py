"""Works on terms, before any normal form: opens definitions and takes derivatives.

With `z: x^2` defined, `diff(sin(z), x)` becomes the term `cos(z) * dz`, and `dz` is defined as `2*x`.
"""
