"""Arrays with their shapes, and the rules by which shapes combine: `m×n` times `n×1` is `m×1`."""
