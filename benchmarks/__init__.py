"""Measures of soundness, robustness and speed. docs/performance.md says how to run them."""
