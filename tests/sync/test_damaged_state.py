"""What a store remembers of a remote may be damaged without losing or doubling anything."""

import pytest

from tests.sync.team import sync_all

pytestmark = pytest.mark.slow


def test_a_ref_whose_recorded_tip_is_damaged_is_read_again(ana, ben):
    ana.note("First")
    sync_all(ana, ben)
    for number, damage in enumerate(["garbage", "two\nlines", "--all", b"\xff", "0" * 40]):
        ben.workspace.store.run("UPDATE sync_feeds SET tip = ?", [damage])
        ben.workspace.store.run("UPDATE sync_channels SET family = ?", [damage])
        ana.note(f"Note {number}")
        ana.sync()
        result = ben.sync()
        assert (result.received.memories, result.sent.memories, result.skipped) == (1, 0, [])
    assert ben.sees() == ana.sees()
