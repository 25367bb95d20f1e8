"""From `let`, `define` and `assume` to a symbol table: `x: real[n]` becomes a symbol with the axis `1..n`.

`blocks` parses them into `Declaration`s, `table` orders and remembers them, and `types`, `definitions` and
`assumptions` lower them.
"""
