"""The quick way to write a journal entry gives the same bytes as the general one."""

import math

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from miniworld.storage.past.journal import entry_of, is_plain
from miniworld.storage.past.lines import encode, encode_plain
from miniworld.world.transaction import Input, Transaction
from miniworld.world.world import World


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.text() | st.text(st.characters(max_codepoint=127)), st.integers(), st.floats(1, 1e12))
@example("".join(map(chr, range(127))), 0, 0.0)
@example("\x7f", 1, -86400.5)
@example("\ud800", 1, 1780272010.123456)
@example("", 2**64, 1.0)
def test_a_plain_entry_is_written_alike_both_ways(text: str, number: int, at: float) -> None:
    tx = Transaction(World(), Input("line", at, 7, 1, text))
    room = tx.create("room", "Yard", {"description": text, "count": number, "dark": True})
    tx.remember(room, text, "saw")
    assert is_plain(tx)
    assert encode_plain(entry_of(tx)) == encode(entry_of(tx)).encode()


@pytest.mark.parametrize("value", [math.nan, [math.inf], {"weight": 1e-7}])
def test_other_values_are_not_plain(value: object) -> None:
    assert not is_plain(Transaction(World(), Input("edit", 0, data={"value": value})))
    tx = Transaction(World(), Input("line", 0))
    tx.put(1, "props", value)
    assert not is_plain(tx)
