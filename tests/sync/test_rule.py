"""What was received, and what stands in for something local, goes only where it was meant to."""

import pytest

from git_mem.sync import rule
from tests.sync.team import Hub, sync_all


@pytest.fixture
def private(hub, ana, ben, tmp_path):
    hub.git("init", "-q", "--bare", tmp_path / "private.git")
    for mate in (ana, ben):
        mate.git("remote", "add", "private", tmp_path / "private.git")
    return Hub(tmp_path / "private.git")


def test_what_came_from_one_remote_goes_to_another_only_when_asked(hub, private, ana, ben):
    ben.note("okapi"), ben.note("walrus")
    ben.sync("private"), ana.sync("private")
    assert {each.reason for each in ana.sync().staying} == {rule.RECEIVED}
    assert hub.writers() == []

    ana.sync(allow=[ana.memory("okapi").ref])
    assert "okapi" in hub.history() and "walrus" not in hub.history()
    ana.sync(forward=True)
    assert "walrus" in hub.history()


def test_a_remote_is_known_by_its_address_and_not_by_its_name(hub, private, ana, ben):
    ben.note("okapi")
    ben.sync("private"), ana.sync("private")
    ana.git("remote", "rename", "private", "team")
    ana.git("remote", "add", "private", hub.path)
    ana.sync("private")
    assert hub.writers() == []

    private.git("update-ref", "-d", ben.ref)
    ana.sync("team")
    assert "okapi" in private.history()


def test_an_edit_that_came_from_one_remote_stays_off_another(hub, private, ana, ben):
    ana.note("Mine")
    ana.sync(), ana.sync("private"), ben.sync("private")
    ben.edit("Mine", narrative="The okapi deal closes in May.")
    ben.sync("private"), ana.sync("private"), ana.sync()
    assert "okapi" in ana.memory("Mine").narrative
    assert "okapi" not in hub.history()


def test_what_supersedes_a_local_note_is_local_for_good(hub, ana):
    ana.note("okapi first", local=True)
    ana.note("okapi second", supersedes=["okapi first"])
    ana.note("okapi third", supersedes=["okapi second"])
    ana.forget("okapi first")
    ana.forget("okapi second")
    assert [each.reason for each in ana.sync(dry_run=True).staying] == [rule.LOCAL]
    ana.sync()
    assert "okapi" not in hub.history()


def test_another_tools_account_of_a_conversation_stays(hub, ana, ben):
    ana.load({"title": "okapi", "source": "claude-mem"}, {"title": "A note", "key": "turn:left"})
    sync_all(ana, ben)
    assert ben.sees() == ["A note"]
