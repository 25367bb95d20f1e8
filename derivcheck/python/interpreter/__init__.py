"""Walks Python's syntax tree with symbolic values. `program.read_program` is the way in.

    y = 2 * x          # y is a formula in x
    z = foreign(y)     # not read: z is unknown, and so is y, which the call could have changed

It is plain functions over one `state.State`. What libraries' names mean comes from the tables in that state.
"""
