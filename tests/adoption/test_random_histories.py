"""Real git, driven through seeded random steps: nothing is adopted whose work has not landed.

Every commit adds a file of its own, so the trunk's tree tells, independently of git mem, which work
it holds. A take-back removes such a file, and has landed only while the trunk lacks that file. Work
is also merged into develop, merged in part, and squashed with an edit, as on a hosting site.
A tiny change adds the same line to one shared file, each time at a place of its own.
Hooks are run in this process to keep the test quick.
"""

import os
import random
from dataclasses import dataclass, field
from itertools import pairwise

import pytest

from git_mem import hooks
from git_mem.api import remember
from git_mem.model import Draft
from git_mem.workspace import Workspace
from tests.in_process import closing_databases
from tests.sandbox import Repo, sql

pytestmark = pytest.mark.slow

SEEDS = int(os.environ.get("GIT_MEM_TEST_SEEDS", "6"))
STEPS = 45
SHARED, TINY = "settings.txt", "retries = 3"
SLOTS = [f"slot {n}" for n in range(4 * STEPS)]


@dataclass
class Life:
    """One life of a branch: the files of each tip it has had, and the tip each memory waits for."""

    taken_back: dict = field(default_factory=dict)  # by tip, the files that its commit removed
    tips: list = field(default_factory=list)
    waits: dict = field(default_factory=dict)
    fresh: bool = True  # it has no commit of its own that the trunk lacks

    def has_landed(self, tip, trunk):
        return self.tips[tip] <= trunk and self.taken_back.get(tip) not in trunk


class Walk:
    def __init__(self, repo, seed):
        self.repo, self.random = repo, random.Random(seed)
        self.alive, self.lives, self.serial, self.trail = {}, [], 0, []
        self.free_slots = self.random.sample(SLOTS[::2], len(SLOTS) // 2)

    def git(self, *arguments, hook="post-checkout"):
        self.trail.append(" ".join(arguments))
        done = self.repo.run("git", *arguments, check=False)
        if done.returncode and arguments[0] == "rebase":
            self.repo.run("git", "rebase", "--abort", check=False)
        elif done.returncode:
            self.repo.git("reset", "-q", "--hard")
        hooks.run(hook, [])
        return done.returncode == 0

    def files(self, revision):
        """Its files, and the slots that have the tiny change, which count as files too."""
        rows = self.repo.git("show", f"{revision}:{SHARED}", check=False).splitlines()
        slots = {slot for slot, row in pairwise(rows) if row == TINY}
        return slots | set(self.repo.git("ls-tree", "--name-only", revision).split())

    def name(self, prefix):
        self.serial += 1
        return f"{prefix}{self.serial}"

    def moved(self, branch):
        life, own = self.alive[branch], self.files(branch) - self.files("main")
        if own and not life.fresh:
            life.tips.append(own)

    def branch(self, _):
        name = self.random.choice("abcd")
        if name not in self.alive:
            self.start(name, self.random.choice(["main", "develop", *self.alive]))

    def start(self, name, base):
        self.git("switch", "-qc", name, base)
        self.alive[name] = Life()
        self.lives.append(self.alive[name])
        return name

    def commit(self, branch):
        self.git("switch", "-q", branch)
        self.repo.write(name := self.name("file"), f"{name}\n")
        self.repo.git("add", name)
        self.git("commit", "-qm", f"Add {name}", hook="post-commit")
        if branch != "main":
            self.alive[branch].fresh = False
            self.moved(branch)

    def tiny(self, branch):
        self.git("switch", "-q", branch)
        slot = f"{self.free_slots.pop()}\n"
        text = (self.repo.path / SHARED).read_text()
        self.repo.write(SHARED, text.replace(slot, f"{slot}{TINY}\n"))
        self.git(
            "commit", "-qam", self.random.choice(["Retry", self.name("Retry ")]), hook="post-commit"
        )
        if branch != "main":
            self.alive[branch].fresh = False
            self.moved(branch)

    def repeated_tiny(self, branch):
        """Often it is all that a branch does. Other work then repeats it, and may land."""
        if self.random.random() < 0.6:
            branch = self.start(self.name("tiny"), "main")
        self.tiny(branch)
        self.note(branch)
        other = self.random.choice(["main", "main", *self.alive])
        self.tiny(other)
        if other not in ("main", branch):
            self.random.choice([self.merge, self.squash, self.edited_squash])(other)

    def trunk_commit(self, _):
        self.commit("main")

    def note(self, branch):
        self.git("switch", "-q", branch)
        title, life = self.name("note"), self.alive[branch]
        self.trail.append(f"mem add {title}")
        remember.remember(Workspace.open(), Draft(title=title))
        life.waits[title] = len(life.tips) - (bool(life.tips) and not life.fresh)

    def merge(self, branch):
        self.git("switch", "-q", "main")
        self.git("merge", "-q", self.random.choice(["--ff", "--no-ff"]), branch, hook="post-merge")

    def squash(self, branch):
        self.git("switch", "-q", "main")
        self.git("merge", "-q", "--squash", branch)
        self.git("commit", "-qm", self.name("Squash "), hook="post-commit")

    def edited_squash(self, branch):
        own = sorted(self.files(branch) - self.files("main"))
        listed = self.repo.git("log", "--no-merges", "--format=* %s", f"main..{branch}")
        self.git("switch", "-q", "main")
        self.repo.run("git", "merge", "-q", "--squash", branch, check=False)
        if own and (self.repo.path / own[0]).exists():
            self.repo.git("add", self.repo.write(own[0], f"{own[0]}\nreviewed\n"))
        self.git("commit", "-qm", self.name("Title "), "-m", listed, hook="post-merge")

    def partial_merge(self, branch):
        self.random.choice([self.merge, self.squash, self.edited_squash])(f"{branch}~")

    def take_back(self, branch):
        life = self.alive[branch]
        own = sorted(self.files(branch) - self.files("main") - self.files("develop") - set(SLOTS))
        if len(own) > 1 and not life.fresh:
            self.git("switch", "-q", branch)
            name = self.random.choice(own)
            self.repo.git("rm", "-q", name)
            self.git("commit", "-qm", f"Take {name} back", hook="post-commit")
            self.moved(branch)
            life.taken_back[len(life.tips) - 1] = name

    def into_develop(self, branch):
        self.git("switch", "-q", "develop")
        style = self.random.choice(["--ff", "--no-ff", "--squash"])
        self.git("merge", "-q", style, branch, hook="post-merge")
        self.git("commit", "-qm", self.name("Squash "), hook="post-commit")

    def release(self, _):
        self.random.choice([self.merge, self.squash])("develop")

    def rebase(self, branch):
        self.git("rebase", "-q", "main", branch, hook="post-rewrite")
        self.moved(branch)

    def update(self, branch):
        self.git("switch", "-q", branch)
        self.git("merge", "-q", "main", hook="post-merge")
        self.moved(branch)

    def delete(self, branch):
        self.git("switch", "-q", "main")
        self.git("branch", "-qD", branch)
        del self.alive[branch]

    def step(self):
        weights = {"branch": 3, "commit": 5, "note": 5, "trunk_commit": 1, "merge": 1, "squash": 2}
        weights |= {"rebase": 1, "update": 1, "delete": 1, "edited_squash": 1}
        weights |= {"partial_merge": 1, "take_back": 2, "into_develop": 1, "release": 1}
        weights |= {"tiny": 1, "repeated_tiny": 2}
        (action,) = self.random.choices(list(weights), list(weights.values()))
        branch = self.random.choice(list(self.alive) or [None])
        getattr(self, action if branch else "branch")(branch)
        return action, branch


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(n, marks=pytest.mark.full) for n in range(1, SEEDS))]
)
def test_memories_are_adopted_only_when_their_work_has_landed(tmp_path, monkeypatch, capsys, seed):
    repo = Repo.create(tmp_path / "shop")
    monkeypatch.chdir(repo.path)
    repo.commit(SHARED, "".join(f"{slot}\n" for slot in SLOTS))
    repo.git("branch", "develop")
    Workspace.enrol()
    walk = Walk(repo, seed)
    verified = set()
    for _ in range(STEPS):
        with closing_databases():
            action, branch = walk.step()
        trunk = walk.files("main")
        adopted = {title for (title,) in sql("SELECT title FROM observations WHERE adoption_id")}
        for life in walk.lives:
            for title in adopted & life.waits.keys():
                tips = range(life.waits[title], len(life.tips))
                landed = any(life.has_landed(tip, trunk) for tip in tips)
                assert landed or title in verified, (title, walk.trail)
        # Later steps may remove a file again, or bring one back.
        verified = adopted
        life = walk.alive.get(branch)
        is_whole = life and life.tips and life.has_landed(len(life.tips) - 1, trunk)
        if action in ("merge", "squash") and is_whole and not life.taken_back:
            due = {title for title, tip in life.waits.items() if tip < len(life.tips) - 1}
            assert due <= adopted, walk.trail
    assert "error" not in capsys.readouterr().err
