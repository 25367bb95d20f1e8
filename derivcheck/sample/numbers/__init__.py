"""Arithmetic with error bounds (balls) and with derivatives (dual numbers).

ctx = Context(bits=192, goal=40, work=10_000)
x = Dual(ctx, tag := ctx.new_tag(), 3, 1)
slope(x * x, tag)  # 6
"""
