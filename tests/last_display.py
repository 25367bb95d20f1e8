"""What `scan` says of a display that follows some prose."""

from derivcheck.infer.interpretation import Interpreter
from derivcheck.infer.outline import Outline
from derivcheck.sources.load import load


def verdicts(tmp_path, prose, formula):
    (path := tmp_path / "notes.md").write_text(f"{prose}\n\n$${formula}$$\n")
    outline = Outline(load(path, None, False, True))
    found = Interpreter(outline).interpret(outline.units[-1])
    return {found.judged(step)[0].verdict for step in found.steps}
