from git_mem.folders import git_filter, switch_mode
from git_mem.workspace import Workspace
from tests.folders.tree import MINE, OPEN


def plumbing(tree):
    files = [*(tree.path / ".git/info").iterdir(), tree.path / ".git/config"]
    return {file.name: file.read_bytes() for file in files}


def test_with_folders_off_none_of_this_is_even_imported(plain):
    plain.init()
    for command in (["add", "one", "-f", "src/a.py"], ["hook", "post-merge", "0"]):
        imports = plain.run("git", "mem", *command, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
        assert "git_mem.after_change" in imports
        assert "git_mem.folders" not in imports
    assert plain.read() == MINE
    assert "git mem init --folders" in plain.refusal("folders")


def test_each_mode_takes_over_cleanly_from_the_last(tree):
    tree.note("one", "src/a.py", "lib/b.py")
    assert tree.status() == ["?? lib/CLAUDE.md"]

    tree.turn("local")
    assert (tree.read(), tree.status()) == (MINE, [])
    assert "one" in tree.read("src/CLAUDE.local.md")

    tree.turn("shared").note("two")
    assert (tree.read(), tree.status()) == (MINE, [])
    tree.refresh(everywhere=True)
    assert tree.status() == [" M src/CLAUDE.md", "?? lib/CLAUDE.md"]

    tree.turn("on")
    assert "two" in tree.read()
    assert tree.status() == ["?? lib/CLAUDE.md"]

    tree.turn("off")
    assert (tree.read(), tree.status()) == (MINE, [])


def test_mode_on_names_its_limits_and_offers_local(tree):
    said = " ".join(switch_mode.enable(tree.workspace, "on"))
    assert all(words in said for words in ("git mem clean", "--folders=local"))


def test_local_mode_fills_linked_worktrees_without_pinning_them(tree):
    tree.turn("local").note("one", "lib/b.py")
    other = tree.worktree("other")
    other.refresh()
    assert "one" in other.read("lib/CLAUDE.local.md")
    tree.git("worktree", "remove", other.path)


def test_a_shared_block_leaves_out_private_memories_and_outlives_the_mode(tree):
    tree.turn("shared").note("public")
    tree.note("private", local=True)
    tree.refresh(everywhere=True)
    tree.git("commit", "-qam", "Share")
    tree.turn("off")
    assert "public" in tree.read()
    assert "private" not in tree.read()
    assert tree.status() == []


def test_disabling_restores_every_worktree_and_gits_own_files(plain):
    Workspace.enrol(str(plain.path))
    plain.write(".git/info/exclude", "no final newline")
    before, other = plumbing(plain), plain.worktree("other")
    plain.turn("local").note("one", "src/a.py", "lib/b.py")
    plain.turn("on")
    assert OPEN in other.read()
    assert switch_mode.disable(other.workspace) == ["Removed 3 folder blocks."]
    assert plumbing(plain) == before
    assert plain.read() == other.read() == MINE
    assert plain.status() == other.status() == []
    assert not list(plain.path.rglob("git-mem-folders"))


def test_problems_are_named_and_enabling_again_mends_them(tree):
    tree.note("one")
    assert switch_mode.problems(tree.workspace) == []
    tree.git("config", "--unset", git_filter.KEY)
    (tree.path / ".git/info/attributes").unlink()
    assert len(switch_mode.problems(tree.workspace)) == 2
    assert switch_mode.problems(tree.turn("on").workspace) == []
    assert tree.status() == []
    tree.git("config", "mem.folders", "off")
    assert "blocks remain" in switch_mode.problems(tree.workspace)[0].message
