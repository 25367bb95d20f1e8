"""Names, shapes and layouts: syntax trees become typed terms."""
