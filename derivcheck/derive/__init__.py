"""Finds a short closed form for an expression, in the author's own names and layout.

    grad(x.T @ A @ x, x)    # gives (A + A.T) @ x

Nothing here is trusted: `search` offers a candidate only once the judge has proved it. A candidate is made by

    expansion    works out derivatives and sums away Kronecker deltas, giving a sum of `products`
    folding      puts the author's definitions and built-ins back
    writing      turns terms into syntax trees, with `contraction` for matrix products
    summands     takes out common factors
    shortening   replaces a part by a shorter equal one

`evaluation` and `moments` give further candidates. `answers` and `graph` serve the commands.
"""
