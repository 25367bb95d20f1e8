"""Commands with faulty arguments get an error with its place."""

import pytest

from derivcheck.discourse import reading
from derivcheck.text import InputError, Text


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (r"a = b \kern", "lacks a length"),
        (r"a = \dv", "lacks an argument"),
        (r"a = \qty(b", "never closed"),
        (r"a = \only<2{b}", "never closed"),
        (r"a = \only<99>{b}", "overlay cannot be read"),
        (r"a = \only<2,>{b}", "overlay cannot be read"),
        (r"a = \alt<2>{b}", "lacks an argument"),
        (r"a = \onslide<1> b \onslide<2> c", "put that in braces"),
        (r"a = b \only<2>{+ c}", "grows between slides"),
        (r"\begin{numcases}{a =} b & c", "never closed"),
        (r"\begin{IEEEeqnarray}", "lacks an argument"),
        (r"\usepackage", "lacks an argument"),
        (r"\boxed{" * 200 + "a" + "}" * 200, "nests over"),
    ],
)
def test_a_faulty_argument_is_named(source, message):
    with pytest.raises(InputError, match=message) as raised:
        reading.split_display(Text(source))
    assert raised.value.span is not None
