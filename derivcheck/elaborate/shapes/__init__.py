"""Arrays with their shapes, and the only rules by which shapes combine.

matrices.matmul(W, x).shape    # `m×1`, for a `m×n` and a `n×1`; any other `x` raises ShapeError
"""
