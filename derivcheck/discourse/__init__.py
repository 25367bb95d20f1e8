"""Says what a document states: its steps, with their readings, premises, conditions and doubts.

    reader.read_steps(document).steps    # of `x = 2 \\implies x^2 = 4`: two steps, the first a premise

The steps are plain data, and `judge` gives them their verdicts. `displays` cuts LaTeX into chains,
`chaining` strings those into `steps`, and `notes` follows the definitions and the prose between displays.
"""
