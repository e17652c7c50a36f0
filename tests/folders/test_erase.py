"""A forgotten memory leaves every block, also those that no refresh would touch."""

import pytest

from tests.capture.agent import Agent
from tests.folders.tree import MINE, Tree

SECRET = "The quokka password | is <here>"


@pytest.fixture
def shop(repo):
    tree = Tree(repo.path)
    tree.track({"src/a.py": "", "src/CLAUDE.md": MINE})
    return tree


def test_in_a_worktree_where_an_agent_is_at_work(shop):
    shop.turn("on").note("Kept")
    ref = shop.note(SECRET)
    other = shop.worktree("other")
    other.refresh()
    Agent(other).prompt("Go on")
    Agent(other).edit("src/a.py")
    assert "quokka" in other.read()

    shop.forget(ref)

    assert "quokka" not in other.read() + shop.read()
    assert other.read().startswith(MINE) and "Kept" in other.read()
    assert other.status() == []


def test_in_another_clone_and_from_outside_any(shop, tmp_path):
    clone = Tree(shop.clone(tmp_path / "second").init().path).turn("local")
    ref = clone.note(SECRET)
    assert "quokka" in clone.read("src/CLAUDE.local.md")
    Tree(tmp_path).mem("forget", "--yes", ref)
    assert not clone.has("src/CLAUDE.local.md")


def test_after_the_mode_was_turned_off_by_hand(shop):
    ref = shop.turn("on").note(SECRET)
    shop.git("config", "mem.folders", "off")
    shop.forget(ref)
    assert shop.read().startswith(MINE) and "quokka" not in shop.read()


def test_in_a_committed_block_which_is_named(shop):
    shop.turn("shared").note("Kept")
    ref = shop.note(SECRET)
    shop.refresh(everywhere=True)
    shop.git("commit", "-qam", "Share the block")
    other = shop.worktree("other")

    said = shop.call("forget", "--yes", ref).stderr

    for tree in (shop, other):
        assert "quokka" not in tree.read() and "Kept" in tree.read()
        assert tree.status() == [" M src/CLAUDE.md"]
        assert f"{tree.path}/src/CLAUDE.md" in said


def test_a_teammates_block_loses_the_row_with_the_title_and_not_that_with_the_id(shop):
    ref = shop.note("The quokka password")
    rows = f"| {ref} | 10:00 | x | Their own | ~5 |\n"
    rows += "| #70 | 10:00 | x | The quokka password | ~5 |\n"
    shop.track({"lib/CLAUDE.md": f"<git-mem-context>\n{rows}</git-mem-context>\n"})
    shop.forget(ref)
    assert "Their own" in shop.read("lib/CLAUDE.md")
    assert "quokka" not in shop.read("lib/CLAUDE.md")


def test_in_a_file_with_a_merge_conflict(shop):
    ref = shop.turn("on").note(SECRET)
    conflict = "<<<<<<< ours\na\n=======\nb\n>>>>>>> theirs\n"
    shop.write("src/CLAUDE.md", conflict + shop.read())
    shop.forget(ref)
    assert shop.read().startswith(conflict + MINE)
    assert "quokka" not in shop.read()
