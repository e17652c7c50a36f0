"""The hooks in .pre-commit-hooks.yaml, run by the real pre-commit."""

import ast
import shutil
import sys
from pathlib import Path

import pytest

from git_mem.workspace import Workspace
from tests.folders.tree import BLOCK, MINE, OPEN, Tree
from tests.sandbox import pointer

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
STANDALONE = (
    "scripts/context_blocks.py",
    "git_mem/__init__.py",
    "git_mem/errors.py",
    "git_mem/files.py",
    "git_mem/text.py",
    "git_mem/folders/__init__.py",
    "git_mem/folders/blocks.py",
    "git_mem/folders/files.py",
)


@pytest.fixture
def use(plain, tmp_path):
    """Installs hooks from a repository with only the files that they may depend on."""
    source = Tree.create(tmp_path / "git-mem")
    for name in (".pre-commit-hooks.yaml", "scripts/adopt.sh", *STANDALONE):
        shutil.copy(ROOT / name, source.write(name, ""))
    revision = source.commit("README")

    def install(hook, *stages):
        config = f"repos: [{{repo: '{source.path}', rev: '{revision}', hooks: [{{id: {hook}}}]}}]\n"
        plain.track({".pre-commit-config.yaml": config})
        plain.run("pre-commit", "install", *(f"--hook-type={stage}" for stage in stages))

    return install


def test_the_manifest_is_valid(plain):
    assert (
        plain.run("pre-commit", "validate-manifest", ROOT / ".pre-commit-hooks.yaml").stdout == ""
    )


def test_the_script_needs_only_an_old_standard_library(plain):
    for name in STANDALONE:
        ast.parse((ROOT / name).read_text(encoding="utf-8"), feature_version=(3, 7))
    plain.write("src/CLAUDE.md", MINE + BLOCK)
    plain.run(sys.executable, "-IS", ROOT / STANDALONE[0], "src/CLAUDE.md", check=False)
    assert plain.read() == MINE


def test_clean_fixes_a_teammates_commit(plain, use):
    use("git-mem-clean")
    plain.write("src/CLAUDE.md", "Edited\n" + BLOCK)
    plain.write("lib/CLAUDE.md", BLOCK)
    plain.git("add", "-A")
    assert "block removed" in plain.run("git", "commit", "-m", "Edit", check=False).stderr
    plain.git("commit", "-qam", "Edit")
    assert plain.committed() == "Edited\n"
    assert plain.git("ls-files", "lib") == "lib/b.py"


def test_check_stops_a_block_but_not_one_that_git_never_sees(plain, use):
    use("git-mem-check")
    plain.write("src/CLAUDE.md", "Edited\n" + BLOCK)
    stopped = plain.run("git", "commit", "-am", "Edit", check=False)
    assert "src/CLAUDE.md: holds a generated block" in stopped.stderr
    Workspace.enrol(str(plain.path))
    plain.turn("on").note("one")
    plain.git("commit", "-qam", "Edit")
    assert plain.committed() == "Edited\n"
    assert OPEN in plain.read()


def test_adopt_follows_a_merge_with_unstaged_edits_stashed(plain, use):
    Workspace.enrol(str(plain.path))
    other = plain.turn("on").worktree("other")
    other.track({"src/a.py": "changed\n"})
    other.note("learned")
    use("git-mem-adopt", "post-merge")
    plain.edit("Mine", "Unstaged")
    assert "adopted" in plain.run("git", "merge", "other").stderr
    assert pointer("learned") == "shop"
    assert "Unstaged" in plain.read()
    assert plain.status() == [" M src/CLAUDE.md"]


def test_adopt_adds_nothing_to_the_frameworks_own_line_when_nothing_happened(plain, use):
    use("git-mem-adopt", "post-commit")
    said = plain.run("git", "commit", "-q", "--allow-empty", "-m", "Nothing").stderr
    assert said.splitlines()[-1].endswith("Passed")


@pytest.mark.parametrize(
    ("variables", "called"),
    [
        ({"IS_SQUASH_MERGE": "1"}, "post-merge 1"),
        ({"CHECKOUT_TYPE": "1", "FROM_REF": "a", "TO_REF": "b"}, "post-checkout a b 1"),
        ({"REWRITE_COMMAND": "amend"}, "post-rewrite amend"),
        ({}, "post-commit"),
    ],
)
def test_adopt_calls_the_git_mem_on_path_and_never_fails(plain, variables, called):
    plain.write("bin/git-mem", '#!/bin/sh\necho "$@"; exit 9\n').chmod(0o755)
    env = {f"PRE_COMMIT_{name}": value for name, value in variables.items()}
    env["PATH"] = f"{plain.path / 'bin'}:{Path(shutil.which('git')).parent}"
    assert (
        plain.run("/bin/sh", "-c", '"$0"; exit $?', ROOT / "scripts/adopt.sh", env=env).stderr
        == f"\nhook {called}\n"
    )
