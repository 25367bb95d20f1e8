"""Gives a term its value at one point, drawing each coordinate when it is first read.

world = World(ctx, Analysis(claim), Point(Style(), Random(0)))
frame_at(world).value(claim.left.body, {})  # for `x^2 = x`: a ball around the square of the drawn x
"""
