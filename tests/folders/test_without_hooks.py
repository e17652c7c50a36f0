"""In mode `on`, no generated text reaches git, though not one hook runs."""

import shlex

import pytest

from git_mem.folders import git_filter
from git_mem.git import info_files
from tests.folders.tree import BLOCK, CLOSE, MINE, OPEN

pytestmark = pytest.mark.slow


@pytest.fixture
def shop(tree):
    """`src/CLAUDE.md` is tracked and has a block, and `lib/CLAUDE.md` is generated."""
    tree.note("okapi", "src/a.py", "lib/b.py", local=True)
    assert "okapi" in tree.read() and "okapi" in tree.read("lib/CLAUDE.md")
    return tree


def shell(tree, script):
    tree.run("sh", "-ec", script)


def every_object(tree):
    asked = "git cat-file --batch-all-objects --batch"
    return tree.run(*shlex.split(asked)).stdout


def context_files(tree):
    return [
        name for name in tree.git("ls-tree", "-r", "--name-only", "HEAD").split() if ".md" in name
    ]


CONFLICT = """git switch -qc other; echo theirs >app.txt; git commit -qam Theirs; git switch -q main
echo ours >app.txt; git commit -qam Ours
{} && exit 1; echo both >app.txt; git add -A; git {} --continue"""


@pytest.mark.parametrize(
    "script",
    [
        "echo more >>app.txt; git add -A; git commit -qm Work",
        "echo more >>app.txt; cd lib; git add -f CLAUDE.md ../app.txt; git commit -qm Work",
        "git update-index --add lib/CLAUDE.md; git commit -q --amend --no-edit",
        "git add -N .; git add -u; git commit -q --allow-empty -m Work",
        "export GIT_INDEX_FILE=.git/own; git add -A\n"
        "git reset -q $(git commit-tree -m x $(git write-tree))",
        "echo more >>app.txt; git stash -qu; git stash pop -q; git add -A; git commit -qm Work",
        "git stash -qa; git stash pop -q; git add -A; git commit -q --allow-empty -m Work",
        CONFLICT.format("git format-patch -1 --stdout other | git am", "am"),
        CONFLICT.format("git rebase other", "rebase"),
        CONFLICT.format("git rebase --apply other", "rebase"),
        CONFLICT.format("git cherry-pick other", "cherry-pick"),
        CONFLICT.format("git merge other", "merge"),
    ],
)
def test_neither_a_block_nor_a_generated_file_is_committed(shop, script):
    shell(shop, script)
    assert "okapi" not in every_object(shop)
    assert context_files(shop) == ["src/CLAUDE.md"]
    assert shop.committed() == MINE
    shop.refresh()
    assert "okapi" in shop.read("lib/CLAUDE.md")


@pytest.mark.parametrize(
    ("script", "committed"),
    [
        ("mv src core; mv lib util", ["core/CLAUDE.md"]),
        ("cp -r src core; cp -r lib util", ["core/CLAUDE.md", "src/CLAUDE.md"]),
        ("git mv src/CLAUDE.md AGENTS.md; touch AGENTS.md", ["AGENTS.md"]),
    ],
)
def test_a_block_stays_hidden_when_its_file_moves(shop, script, committed):
    shell(shop, f"{script}; git add -A; git commit -qm Move")
    assert "okapi" not in every_object(shop)
    assert context_files(shop) == committed
    assert shop.committed(committed[0]) == MINE


@pytest.mark.parametrize("newline", ["\n", "\r\n"], ids=["lf", "crlf"])
@pytest.mark.parametrize(
    "spoil",
    [
        lambda text: text.replace(f"{OPEN}\n", ""),
        lambda text: text.replace(f"{CLOSE}\n", ""),
        lambda text: text + text[text.index(OPEN) :],
    ],
    ids=["unopened", "unclosed", "doubled"],
)
def test_a_broken_block_is_hidden_and_the_text_around_it_is_not(shop, spoil, newline):
    shop.write("src/CLAUDE.md", (spoil(shop.read()) + "Last.\n").replace("\n", newline))
    shop.git("commit", "-qam", "Edit")
    assert "okapi" not in every_object(shop)
    assert shop.committed().split() == [*MINE.split(), "Last."]


def test_a_conflict_marker_elsewhere_does_not_uncover_the_block(shop):
    shop.edit("Mine.", "<<<<<<< ours\nMine.")
    shop.git("commit", "-qam", "Edit")
    assert shop.committed() == MINE.replace("Mine.", "<<<<<<< ours\nMine.")


def test_a_block_in_the_index_does_not_let_a_newer_one_in(shop):
    blob = shop.git("hash-object", "-w", "--stdin", stdin=MINE + BLOCK)
    shop.git("update-index", "--cacheinfo", f"100644,{blob},src/CLAUDE.md")
    shop.edit("Mine", "Edited")
    shop.git("commit", "-qam", "Edit")
    assert shop.committed() == MINE.replace("Mine", "Edited") + BLOCK


def test_text_typed_into_a_generated_file_is_committed_and_never_overwritten(shop):
    shop.git("switch", "-qc", "other")
    blob = shop.git("hash-object", "-w", "--stdin", stdin="Theirs\n")
    shop.git("update-index", "--add", "--cacheinfo", f"100644,{blob},lib/CLAUDE.md")
    shell(
        shop,
        "git commit -qm Theirs; git symbolic-ref HEAD refs/heads/main; git reset -q",
    )
    shop.write("lib/CLAUDE.md", "Typed.\n" + shop.read("lib/CLAUDE.md"))
    assert "overwritten" in shop.run("git", "merge", "other", check=False).stderr
    shell(shop, "git add -A; git commit -qm Typed")
    assert shop.committed("lib/CLAUDE.md") == "Typed.\n"


def test_a_file_that_was_announced_is_committed_empty_and_stays_unmodified(shop):
    shell(shop, "git add -N .; git commit -qam Work")
    assert (shop.committed("lib/CLAUDE.md"), shop.status()) == ("", [])
    shop.mem("clean")
    assert shop.status() == []


def test_what_an_earlier_release_generated_or_staged_is_not_committed(shop):
    repo = shop.workspace.repo
    info_files.remove(repo, "attributes", git_filter._BY_NAME)
    shell(shop, "git add -A")
    assert shop.status() == ["?? lib/CLAUDE.md"]
    blob = shop.git("hash-object", "-w", "--no-filters", "lib/CLAUDE.md")
    shop.git("update-index", "--add", "--cacheinfo", f"100644,{blob},lib/CLAUDE.md")
    shop.turn("on")
    shell(shop, "mv src core; git add -A; git commit -qm Move")
    assert "okapi" not in shop.git("log", "-p")


def test_blocks_leave_a_worktree_that_jj_snapshots(shop):
    (shop.path / ".jj").mkdir()
    shop.refresh()
    assert shop.read() == MINE and not shop.has("lib/CLAUDE.md")
