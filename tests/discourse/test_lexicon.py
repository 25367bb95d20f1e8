"""The tables of words, as patterns."""

import re

import pytest

from derivcheck import lexicon
from derivcheck.lexicon import Words

TABLES = {name: table for name, table in vars(lexicon).items() if isinstance(table, Words)}
TABLES |= lexicon.PROPERTIES | lexicon.JOINTS


@pytest.mark.parametrize("name", TABLES)
def test_each_entry_is_a_pattern_by_itself_and_needs_some_text(name):
    for entry in TABLES[name].entries:
        assert entry == entry.strip() and not re.fullmatch(entry, "")


@pytest.mark.parametrize(
    ("text", "found"),
    [("true since", True), ("sincere", False), ("这是因为对称", True), ("成立since对称", True), ("", False)],
)
def test_english_words_match_whole_and_chinese_ones_anywhere(text, found):
    assert bool(re.search(f"{lexicon.BECAUSE}", text)) == found
