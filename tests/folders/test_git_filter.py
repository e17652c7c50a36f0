"""In mode `on`, git behaves as if a tracked file had no block."""

import os
import sys

import pytest

from git_mem.folders import git_filter
from tests.folders.tree import BLOCK, MINE, OPEN

pytestmark = pytest.mark.slow


@pytest.fixture
def diverged(hooked):
    """The branch `other` and main have each moved on, and `other` has edited the context file."""
    hooked.quietly("switch", "-qc", "other")
    hooked.edit("Mine", "Theirs")
    hooked.quietly("commit", "-qam", "Edit the context")
    hooked.edit("Theirs", "Theirs, twice")
    hooked.quietly("commit", "-qam", "Edit it again")
    hooked.quietly("switch", "-q", "main")
    hooked.track({"main.txt": "main\n"})
    hooked.refresh()
    assert OPEN in hooked.read()
    return hooked


@pytest.mark.parametrize(
    "command",
    [
        "merge -q other",
        "switch -q other",
        "rebase -q other",
        "rebase -q --apply other",
        "rebase -q main other",
        "pull -q --rebase . other",
        "checkout -q other -- src",
    ],
)
def test_git_goes_ahead_and_the_block_is_back_when_it_returns(diverged, command):
    diverged.git(*command.split())
    assert "Theirs, twice" in diverged.read()
    assert "first" in diverged.read()
    assert diverged.status() == ["M  src/CLAUDE.md"] * command.startswith("checkout")
    assert OPEN not in diverged.git("log", "-p", "--all")


def test_a_rebase_with_nothing_to_replay_leaves_git_clean_and_the_block_for_later(diverged):
    diverged.git("reset", "-q", "--hard", "HEAD~")
    diverged.git("rebase", "-q", "other")
    assert diverged.status() == []
    diverged.commit("README")
    assert "first" in diverged.read()


def test_a_refresh_that_was_killed_half_way_is_made_good(tree):
    tree.note("one")
    written = tree.read()
    tree.write("src/CLAUDE.md", MINE)
    tree.git("add", "src")
    tree.write("src/CLAUDE.md", written)
    assert tree.refresh() == {"src/CLAUDE.md": "keep"}
    assert tree.status() == []


def test_cherry_picks_go_ahead(diverged):
    diverged.git("cherry-pick", "other~", "other")
    assert diverged.committed() == MINE.replace("Mine", "Theirs, twice")
    assert diverged.status() == []


def test_a_conflict_holds_only_the_users_text_and_is_left_alone(diverged):
    diverged.edit("Mine", "Ours")
    diverged.quietly("commit", "-qam", "Disagree")
    assert diverged.run("git", "merge", "other", check=False).returncode == 1
    conflicted = diverged.read()
    diverged.note("second")
    assert diverged.read() == conflicted
    assert OPEN not in conflicted
    assert diverged.status() == ["UU src/CLAUDE.md"]


def test_stash_sees_only_the_users_edits(tree):
    tree.note("one")
    assert "No local changes" in tree.git("stash")
    tree.edit("Mine", "Edited")
    tree.git("stash", "-q")
    tree.refresh()
    tree.git("stash", "pop", "-q")
    assert "Edited" in tree.read()


def test_a_stashed_generated_file_can_be_popped_after_a_switch(hooked):
    hooked.note("second", "lib/b.py")
    hooked.git("stash", "-qu")
    hooked.git("switch", "-qc", "other")
    hooked.note("third", "lib/b.py")
    hooked.git("stash", "pop", "-q")
    assert "third" in hooked.read("lib/CLAUDE.md")


def test_no_file_is_generated_in_the_way_back_to_a_branch_that_tracks_it(hooked):
    hooked.git("switch", "-qc", "without")
    hooked.git("rm", "-q", "src/CLAUDE.md")
    hooked.git("commit", "-qm", "Drop the context")
    assert hooked.refresh(everywhere=True) == {"src/CLAUDE.md": "skip"}
    hooked.git("switch", "-q", "main")
    assert "first" in hooked.read()
    hooked.git("switch", "-q", "without")
    assert hooked.status() == []


def test_a_deleted_generated_file_comes_back(tree):
    tree.note("one", "lib/b.py")
    (tree.path / "lib/CLAUDE.md").unlink()
    assert tree.refresh() == {"lib/CLAUDE.md": "create"}


def test_a_refresh_stages_nothing_not_even_a_mode(tree):
    tree.edit("Mine", "Edited at length")
    (tree.path / "src/CLAUDE.md").chmod(0o755)
    tree.note("one")
    assert tree.status() == [" M src/CLAUDE.md"]
    tree.edit("Edited at length", "Mine")
    (tree.path / "src/CLAUDE.md").chmod(0o644)
    assert tree.status() == []


def test_a_file_that_is_only_meant_to_be_added_stays_so(tree):
    tree.write("lib/CLAUDE.md", "New\n")
    tree.git("add", "-N", "lib/CLAUDE.md")
    tree.note("one", "lib/b.py")
    assert "one" in tree.read("lib/CLAUDE.md")
    assert tree.status() == [" A lib/CLAUDE.md"]


def test_a_linked_worktree_has_its_block_and_can_be_removed(hooked):
    hooked.note("second", "lib/b.py")
    other = hooked.worktree("other")
    assert "first" in other.read()
    hooked.git("worktree", "remove", other.path)


def test_a_squash_reaches_the_block_at_its_commit_and_a_plain_commit_writes_nothing(hooked):
    other = hooked.worktree("other")
    other.commit("src/a.py")
    other.note("learned")
    hooked.squash("other")
    before = hooked.read()
    assert "learned" in before
    hooked.commit("src/a.py", message="Fix the rounding")
    assert hooked.read() == before


def test_committing_a_folders_deletion_takes_its_generated_file(hooked):
    hooked.note("second", "lib/b.py")
    hooked.git("rm", "-rq", "lib")
    hooked.git("commit", "-qm", "Drop lib")
    assert not hooked.has("lib")


@pytest.mark.parametrize("folder", ["with space", 'q"uo\\te', "[glob]*", ":(top)é", "#!"])
def test_any_folder_name_is_filtered(tree, folder):
    name = f"{folder}/CLAUDE.md"
    tree.track({name: MINE})
    tree.note("one", name)
    assert "one" in tree.read(name)
    assert tree.status() == []


def test_a_large_crlf_file_stays_unmodified_under_autocrlf(tree):
    tree.git("config", "core.autocrlf", "true")
    tree.git("config", "core.safecrlf", "true")
    tree.track({"src/CLAUDE.md": "line\r\n" * 30_000})
    tree.note("one")
    assert "one" in tree.read()
    assert "\n" not in tree.read().replace("\r\n", "")
    assert tree.status() == []


def test_git_goes_on_when_the_filters_program_is_gone(tree, monkeypatch):
    tree.note("one")
    with monkeypatch.context() as patch:
        patch.setattr(sys, "executable", "/gone/python")
        tree.git("config", git_filter.KEY, git_filter.command())
    tree.edit("Mine", "Edited")
    assert OPEN not in tree.git("diff")  # git-mem on PATH stands in

    folders = os.environ["PATH"].split(os.pathsep)
    kept = [folder for folder in folders if not os.path.exists(f"{folder}/git-mem")]
    for command in (["diff"], ["checkout", "-q", "--", "src"], ["status"]):
        assert tree.run("git", *command, env={"PATH": os.pathsep.join(kept)}).stderr == ""
    assert tree.read() == MINE


def scramble(tree):
    for direction in ("clean", "smudge"):
        tree.git("config", f"filter.crypt.{direction}", "tr a-zA-Z n-za-mN-ZA-M")
    tree.write(".gitattributes", "src/** filter=crypt\n")


def test_a_file_with_another_filter_keeps_it_and_gets_no_block(tree):
    scramble(tree)
    tree.note("one")
    assert tree.read() == MINE
    assert tree.git("check-attr", "filter", "src/CLAUDE.md").endswith("crypt")


def test_a_filter_that_arrives_later_is_never_bypassed_by_a_commit(hooked):
    scramble(hooked)
    hooked.edit("Mine", "Secret")
    hooked.git("commit", "--no-verify", "-qam", "Encrypt")
    assert hooked.committed() == "# Fep\n\nFrperg.\n"
    hooked.refresh()
    assert hooked.git("check-attr", "filter", "src/CLAUDE.md").endswith("crypt")
    assert (hooked.read(), hooked.status()) == ("# Src\n\nSecret.\n", ["?? .gitattributes"])


def test_a_new_context_file_gets_the_projects_filter_both_ways(hooked):
    scramble(hooked)
    hooked.write(".gitattributes", "vault/** filter=crypt\n")
    hooked.quietly("switch", "-qc", "vault")
    hooked.track({".gitattributes": hooked.read(".gitattributes"), "vault/AGENTS.md": "Secret\n"})
    assert hooked.committed("vault/AGENTS.md") == "Frperg\n"
    hooked.git("switch", "-q", "main")
    assert hooked.git("check-attr", "filter", "vault/AGENTS.md").endswith("git-mem")
    hooked.quietly("switch", "-q", "vault")
    assert (hooked.read("vault/AGENTS.md"), hooked.status()) == ("Secret\n", [])


def test_a_block_that_a_branch_has_committed_is_left_as_it_is(tree):
    tree.quietly("switch", "-qc", "shares")
    tree.write("src/CLAUDE.md", MINE + BLOCK)
    tree.unfiltered("commit", "-qam", "Share the block")
    tree.quietly("switch", "-q", "main")
    tree.note("one")
    tree.quietly("switch", "-q", "shares")
    assert tree.refresh(everywhere=True) == {"src/CLAUDE.md": "skip"}
    os.utime(tree.path / "src/CLAUDE.md", (0, 0))
    assert tree.status() == []
