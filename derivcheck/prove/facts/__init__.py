"""What is known in one case of a proof, and what follows from it at once: signs, guards and rewriting.

Given `1 <= i < n`, the sign of `n - i` is positive, and the guard `i = n` is the polynomial 0.
"""
