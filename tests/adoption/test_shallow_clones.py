"""A shallow fetch withdraws nothing, and deepening finds what it skipped."""

import pytest

from tests.sandbox import Repo, empty_store, pointer

pytestmark = pytest.mark.slow


@pytest.fixture
def forge(tmp_path):
    forge = Repo.create(tmp_path / "forge")
    forge.commit("old.txt", message="Long ago")
    forge.commit("x.txt")
    return forge


@pytest.fixture
def thin(forge, tmp_path):
    """A clone of depth 1, whose branch `a` the forge has too."""
    empty_store()
    thin = Repo(forge.clone(tmp_path / "shop", "--depth", "1").path, quick=True).init()
    tree = thin.worktree("a")
    tree.set_line(3, "three")
    tree.add("note-a")
    tree.git("push", "-q", "origin", "a")
    return thin


def skip_to_the_tip(thin):
    thin.git("fetch", "-q", "--depth", "1")
    thin.titles()
    thin.git("reset", "-q", "--hard", "origin/main")
    return thin.titles()


@pytest.mark.parametrize("fetched_already", [False, True])
def test_a_shallow_fetch_and_a_reset_to_it_withdraw_nothing(forge, thin, fetched_already):
    forge.squash("a")
    thin.git("pull", "-q")
    for _ in range(2):
        forge.set_line(3, "changed again")
        forge.set_line(3, "and again")
        if fetched_already:
            thin.git("fetch", "-q")
            thin.titles()
        assert {"note-a", "A title only"} <= set(skip_to_the_tip(thin))


def test_a_reset_of_local_work_still_withdraws_after_a_gap(forge, thin):
    forge.commit("y.txt")
    forge.commit("y.txt")
    thin.git("fetch", "-q", "--depth", "1")
    thin.titles()
    thin.squash("a")
    assert pointer("note-a") == "forge"
    thin.git("reset", "-q", "--hard", "HEAD~")
    assert "note-a" not in thin.titles()


@pytest.mark.parametrize("deepen", ["--unshallow", "--deepen=5"])
def test_deepening_finds_a_skipped_squash_commit_and_deletion(forge, thin, deepen):
    thin.add("about old", "-f", "old.txt")
    forge.git("rm", "-q", "old.txt")
    deletion = forge.set_line(30, "thirty")
    forge.squash("a")
    forge.commit("y.txt")
    assert "note-a" not in skip_to_the_tip(thin)
    forge.commit("y.txt")
    forge.commit("y.txt")
    skip_to_the_tip(thin)
    thin.git("fetch", "-q", deepen)
    memories = {memory["title"]: memory for memory in thin.json("log", "-n", 100)}
    assert {"note-a", "Set line 30 to thirty"} <= memories.keys()
    assert "Long ago" not in memories
    assert memories["about old"]["stale_reason"] == f"old.txt was deleted in {deletion[:7]}"


@pytest.mark.parametrize(
    "undo", [("revert", "--no-edit", "HEAD"), ("reset", "-q", "--hard", "HEAD~")]
)
def test_deepening_finds_a_skipped_revert_or_forced_push(forge, thin, undo):
    forge.squash("a")
    thin.git("pull", "-q")
    forge.git(*undo)
    forge.set_line(30, "thirty")
    assert "note-a" in skip_to_the_tip(thin)
    thin.git("fetch", "-q", "--unshallow")
    assert "note-a" not in thin.titles()


def test_a_landing_seen_at_the_boundary_is_traced_to_its_own_commit(forge, thin):
    forge.squash("a")
    squash = forge.git("rev-parse", "HEAD")
    forge.commit("y.txt")
    assert "note-a" in skip_to_the_tip(thin)
    thin.git("fetch", "-q", "--unshallow")
    (note,) = [memory for memory in thin.json("log") if memory["title"] == "note-a"]
    assert note["adoption"]["commit"] == squash
