"""A user's git commands, run beside agents' turns and `git mem add`, do what they do without them.

The same seeded commands go to a twin that has no git mem. GIT_MEM_TEST_SEEDS asks for more runs.
"""

import json
import os
import random
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest

from git_mem.folders import blocks
from tests.sandbox import Repo, empty_store

pytestmark = pytest.mark.slow

SEEDS = int(os.environ.get("GIT_MEM_TEST_SEEDS", "2"))
CONTEXT_FILES = ("src/CLAUDE.md", "doc/CLAUDE.md")
GENERATED = "lib/CLAUDE.md"
# With these, equal histories have equal ids.
DATES = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), "2026-01-02T03:04:05Z")


class CollisionError(AssertionError):
    """Git began in the instant for which index.lock is ours."""


class User:
    """Does everything in both repositories, and compares them after each command."""

    def __init__(self, ours, twin, seed):
        self.ours, self.twin = ours, twin
        self.random = random.Random(seed)
        self.serial = count()

    def git(self, *arguments, stdin=""):
        expected = self.twin.run("git", *arguments, stdin=stdin, env=DATES, check=False)
        done = self.ours.run("git", *arguments, stdin=stdin, env=DATES, check=False)
        if done.returncode != expected.returncode and "index.lock" in done.stderr:
            raise CollisionError(arguments, done.stderr)
        assert done.returncode == expected.returncode, (arguments, done.stderr, expected.stderr)
        assert recorded(self.ours) == recorded(self.twin), arguments
        return done.returncode == 0

    def edit(self, name=None):
        """Overwrites the first line in place, so that no older copy of a block is saved with it."""
        name = name or self.random.choice((*CONTEXT_FILES, "src/a.py"))
        line = b"%08d" % next(self.serial)
        for repo in (self.ours, self.twin):
            while not (repo.path / name).read_bytes().startswith(line):
                with (repo.path / name).open("r+b") as file:
                    file.write(line)
        return name

    def stage(self):
        self.git("add", self.edit())

    def commit_all(self):
        self.edit()
        self.git("add", "-A")
        self.git("commit", "-qm", "All")

    def commit_one(self):
        self.git("commit", "-qm", "One", "--", self.edit())

    def discard(self):
        self.git("restore", "--staged", "--worktree", self.edit())

    def stash(self):
        self.edit()
        self.git("stash", "-q")
        self.git("stash", "pop", "-q", "--index")

    def stash_by_hunk(self):
        self.edit()
        self.git("stash", "-p", stdin="y\n" * 3)

    def combine(self):
        branch = f"topic-{next(self.serial)}"
        self.git("commit", "-qam", "Before", "--allow-empty")
        self.git("switch", "-qc", branch)
        self.git("commit", "-qm", "Theirs", "--", self.edit())
        self.git("switch", "-q", "main")
        self.git("commit", "-qm", "Ours", "--", self.edit())
        operation = self.random.choice(("merge", "rebase", "cherry-pick"))
        if not self.git(operation, branch):
            self.git("checkout", "--theirs", "--", ".")
            self.edit("src/a.py")
            self.git("add", "-A")
            self.git(operation, "--continue")

    def work(self, steps):
        kinds = [self.stage, self.commit_all, self.commit_one, self.discard]
        kinds += [self.stash, self.stash_by_hunk, self.combine]
        for step in self.random.sample(kinds * (steps // len(kinds)), steps):
            step()


def recorded(repo):
    """The branches and the index. A generated file may be staged, but never committed."""
    entries = repo.git("ls-files", "--stage").splitlines()
    branches = repo.git("for-each-ref", "refs/heads")
    return branches, [entry for entry in entries if not entry.endswith(GENERATED)]


def users_files(repo):
    found = {}
    for file in repo.path.glob("[!.]*/*"):
        data = blocks.remove(file.read_bytes())
        if data is not None:
            found[file.relative_to(repo.path)] = data
    return found


def take_turn(repo, number):
    edit = {"file_path": str(repo.path / "doc/d.py"), "old_string": "a", "new_string": f"b{number}"}
    for name, fields in [
        ("UserPromptSubmit", {"prompt": f"Fix crash {number}"}),
        ("PostToolUse", {"tool_name": "Edit", "tool_input": edit}),
        ("Stop", {"last_assistant_message": f"Fixed crash {number}: it was a typo."}),
    ]:
        event = {"session_id": "s", "cwd": str(repo.path), "hook_event_name": name, **fields}
        repo.run("git", "mem", "hook", "claude", stdin=json.dumps(event))


def add_note(repo, number):
    repo.run("git", "mem", "add", f"Note {number}", "-f", "src/a.py", "-f", "lib/b.py")


def repeat(action, repo, finished):
    for number in count():
        action(repo, number)
        if finished.is_set():
            return


@pytest.mark.parametrize(
    ("seed", "steps"),
    [(0, 7), *(pytest.param(seed + 1, 14, marks=pytest.mark.full) for seed in range(SEEDS))],
)
def test_git_does_the_same_with_git_mem_at_work_beside_it(tmp_path, seed, steps):
    empty_store()
    try:
        work_beside_agents(tmp_path / "shop", seed, steps)
    except CollisionError:
        # That instant cannot be done away with, but a lock that is held longer is met again.
        work_beside_agents(tmp_path / "again", seed, steps)


def work_beside_agents(folder, seed, steps):
    ours = Repo.create(folder)
    for name in (*CONTEXT_FILES, "src/a.py", "lib/b.py", "doc/d.py"):
        ours.write(name, "The start\n\nMine.\n")
    ours.commit("app.txt")
    twin = ours.clone(folder.with_name(f"{folder.name}-twin"))
    ours.init("--folders=on")
    ours.add("First", "-f", "src/a.py", "-f", "lib/b.py", "-f", "doc/d.py")

    finished = threading.Event()
    with ThreadPoolExecutor() as pool:
        others = [pool.submit(repeat, action, ours, finished) for action in (take_turn, add_note)]
        try:
            User(ours, twin, seed).work(steps)
        finally:
            finished.set()
    for other in others:
        other.result()

    ours.mem("flush")
    assert users_files(ours) == users_files(twin)
    status = ours.run("git", "status", "--porcelain").stdout.splitlines()
    expected = twin.run("git", "status", "--porcelain").stdout.splitlines()
    assert [line for line in status if not line.endswith(GENERATED)] == expected
    locks = [file.name for file in (ours.path / ".git").rglob("*.lock")]
    assert [name for name in locks if not name.startswith("git-mem")] == []
    ours.mem("folders")
    assert "Note" in (ours.path / "src/CLAUDE.md").read_text()
    assert re.search("Fix(ed)? crash", (ours.path / "doc/CLAUDE.md").read_text())
