"""The macros that a site gives all its pages: those of its MathJax, KaTeX, Quarto or MyST set-up.

`macros: {RR: "\\\\mathbb{R}"}` gives `\\newcommand{\\RR}[0]{\\mathbb{R}}`. Scripts are only read as text.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from derivcheck.sources.files import Files
from derivcheck.sources.notes.commands import DEFINER
from derivcheck.sources.notes.marks import Inline
from derivcheck.text import Text

# Each file that marks the top of a site, with the places where that kind of site keeps its set-up.
_SITES = {
    "_config.yml": ("_includes/*.html", "_includes/head/*.html", "_layouts/*.html", "_static/*.js"),
    "_quarto.yml": (),
    "myst.yml": (),
    "conf.py": (),
    "mkdocs.yml": ("docs/javascripts/*.js", "docs/js/*.js"),
    "hugo.toml": ("layouts/partials/*.html",),
    "config.toml": ("layouts/partials/*.html",),
    "config.md": (),
    "docusaurus.config.js": (),
    "astro.config.mjs": (),
    "preamble.sty": (),
}
_INCLUDED = re.compile(r"(?:include-(?:in-header|before-body)|in_header|before_body):(.*(?:\n[ \t]+-.*)*)")
_FILE = re.compile(r"[\w./-]+\.(?:tex|sty|html|q?md|js)\b")
_STRING = r"""(?:"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')"""
_TABLE = re.compile(
    rf"""\b[Mm]acros["']?\s*[:=]\s*\{{(?P<braced>(?:{_STRING}|[^"'{{}}])*+)\}}"""
    r"""|^(?P<indent>[ ]*+)["']?(?:[Mm]acros|(?P<myst>math))["']?:[ ]*"""
    r"(?P<block>(?:\n(?:(?P=indent)[ ]+.*|$))++)",
    re.M,
)
_COMMENT = re.compile(r"(?<!\S)(?://|#(?!\d)).*")
_ENTRY = re.compile(
    rf"""(?<![^\s,])["']?(?P<backslash>\\*+)(?P<name>[A-Za-z]++)["']?\s*:\s*(?:\[\s*|-\s+)?(?P<raw>r(?=["']))?"""
    rf"(?P<body>{_STRING}|\\.*)(?:\s*,\s*\d\s*,\s*(?P<default>{_STRING}))?"
)


def site_macros(page: Text, front_matter: str, files: Files) -> Iterator[Inline]:
    """The nearest set-up comes last, and so wins; last of all comes the page's own front matter."""
    for folder in reversed(files.folders_above(Path(page.file))):
        for name, places in _SITES.items():
            if config := files.consult(folder / name):
                others = [path for place in places for path in files.listing(folder / place)]
                for text in filter(None, [config, *map(files.consult, others)]):
                    yield from _macros(text, files, is_yaml=text.file.endswith(".yml"))
    yield from _macros(page.slice(0, len(front_matter)), files, is_yaml=True)


def _macros(text: Text, files: Files, is_yaml: bool) -> Iterator[Inline]:
    listed = _INCLUDED.findall(text.value) if is_yaml else []
    for name in _FILE.findall(" ".join(listed)):
        if included := files.consult(Path(text.file).parent / name):
            yield from _macros(included, files, is_yaml=False)
    if DEFINER.search(text.value):
        yield Inline(text)
    for table in _TABLE.finditer(text.value):
        is_script = not is_yaml or "<script" in text.value
        for entry in _ENTRY.finditer(_COMMENT.sub("", table["braced"] or table["block"] or "")):
            if table["myst"] and not entry["backslash"]:
                continue  # other sites keep their options under `math`
            body, default = (
                _unquoted(entry[part] or "", is_script, entry["raw"]) for part in ("body", "default")
            )
            count = max(re.findall(r"#(\d)", body), default="0")
            arguments = f"[{count}]" + f"[{default}]" * bool(entry["default"])
            yield Inline(Text(rf"\newcommand{{\{entry['name']}}}{arguments}{{{body}}}", text.file))


def _unquoted(string: str, is_script: bool, raw: str | None) -> str:
    """A script escapes its backslashes between any quotes, and YAML between double ones."""
    if not string.startswith(("'", '"')):
        return string
    return string[1:-1].replace("\\\\", "\\") if not raw and (is_script or string[0] == '"') else string[1:-1]
