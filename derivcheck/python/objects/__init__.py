"""Python's values as the interpreter holds them, and what operators and subscripts do to them.

row = get_item(memory, X, zero)                # a view that shares the buffer of X
operators.in_place(memory, "add", row, one)    # so this changes X too
"""
