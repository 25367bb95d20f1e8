# One file can change the verdicts of another, so the hook checks them all; the cache skips the unchanged.
- id: derivcheck
  name: derivcheck
  description: Check the derivations in notes and derivation files.
  entry: derivcheck verify --quiet
  args: ["."]
  language: python
  files: (?i)\.(mdx?|markdown|qmd|rmd|myst|tex|latex|ltx|sty|ipynb|ya?ml|py|toml|json)$
  pass_filenames: false
  require_serial: true
- id: derivcheck-scan
  name: derivcheck scan
  description: Find the mistakes in notes that declare nothing.
  entry: derivcheck scan --quiet
  args: ["."]
  language: python
  files: (?i)\.(mdx?|markdown|qmd|rmd|myst|tex|latex|ltx|sty|ipynb|ya?ml|py|toml|json)$
  pass_filenames: false
  require_serial: true
