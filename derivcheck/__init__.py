"""Checks a written derivation line by line."""
