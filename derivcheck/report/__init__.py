"""One result type, many renderings."""
