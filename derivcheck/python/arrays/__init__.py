"""Immutable arrays of symbolic shape. An array is one term: its entry at arbitrary indices.

grids.matmul(W, x)    # shape (m,), with the entry sum(W[i, k] * x[k], k = 1..n)
"""
