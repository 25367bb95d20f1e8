"""One lowering rule for each kind of node: `x[i] + 1` becomes `Add((Ref(x, (), (i,)), ONE))`.

`lowering` sends each node to its rule, and the rules call back through a `Context`.
"""
