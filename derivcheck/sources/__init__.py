"""Finds declarations and formulas in files, with their positions."""
