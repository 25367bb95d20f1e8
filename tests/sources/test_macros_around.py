"""Macros that lie outside the notes: in a main file, a package, or the set-up of a site."""

import pytest

from derivcheck import verify_file

PAGE = "<!-- derivcheck\nlet: {x: real}\n-->\n\n$$\\twice{x} = x + x$$\n"
CHAPTER = "% derivcheck\n% let: {x: real}\n\n\\[\\twice{x} = x + x\\]\n"
MACRO = r"\newcommand{\twice}[1]{2 \cdot #1}"


def main(preamble, name="part/one"):
    return (
        f"\\documentclass{{book}}\n{preamble}\n\\begin{{document}}\n\\include{{{name}}}\n\\end{{document}}\n"
    )


@pytest.mark.parametrize(
    "files",
    [
        {"book.tex": main(MACRO), "another.tex": main(MACRO.replace("2", "3"), "two")},
        {"book.tex": main(r"\usepackage{mine}"), "mine.sty": MACRO},
        {"book.tex": main("").replace("{book}", "{mine}"), "mine.cls": MACRO},
        {"macros.tex": MACRO},
        {"part/mine.sty": MACRO},
    ],
)
def test_a_chapter_has_the_macros_of_its_book(project, files):
    for name, text in files.items():
        project(name, text)
    assert verify_file(project("part/one.tex", CHAPTER)).passed


@pytest.mark.parametrize(
    "files",
    [
        {"_config.yml": "tex:\n  macros:\n    one: '1'\n    twice: ['2 \\cdot #1', 1]\nother: 1\n"},
        {"_config.yml": 'macros:\n  "twice": ["2 \\\\cdot #1", 1]  # doubles\n'},
        {
            "_config.yml": "",
            "_includes/head.html": "TeX: {Macros: {a: '{b}',\n twice: ['2 \\\\cdot #1', 1]}}",
        },
        {"_quarto.yml": "format:\n  pdf:\n    include-in-header: defs.tex\n", "defs.tex": MACRO},
        {"myst.yml": "project:\n  math:\n    '\\twice': '2 \\cdot #1'\n"},
        {"conf.py": 'mathjax3_config = {"tex": {"macros": {"twice": [r"2 \\cdot #1", 1]}}}'},
        {"astro.config.mjs": '[rehypeKatex, {macros: {"\\\\twice": "2 \\\\cdot #1"}}]'},
    ],
)
def test_a_page_has_the_macros_of_its_site(project, files):
    for name, text in files.items():
        project(name, text)
    assert verify_file(project("posts/one.md", PAGE)).passed


def test_options_under_math_are_no_macros(project):
    front = "---\nmath:\n  left: '$$'\n  '\\twice': '2 \\left( #1 \\right)'\n---\n"
    assert verify_file(project("one.md", front + PAGE)).passed


def test_the_cache_notices_a_new_or_edited_main_file(project):
    chapter = project("part/one.tex", CHAPTER)
    found = [verify_file(chapter).steps[0].verdict]
    for macro in (MACRO, MACRO.replace("2", "3")):
        project("book.tex", main(macro))
        found.append(verify_file(chapter).steps[0].verdict)
    assert found == ["invalid", "proved", "refuted"]


def test_nothing_outside_the_project_is_read(project):
    project("../macros.tex", MACRO)
    assert not verify_file(project("one.tex", "% !TEX root = ../macros.tex\n" + CHAPTER)).passed


def test_a_file_that_was_only_searched_keeps_its_own_errors(project):
    project("one.tex", CHAPTER + MACRO)
    project("other.tex", "% derivchek\n")
    assert [error.position.file for error in verify_file(".").errors] == ["other.tex"]
