"""Random work, forgotten at random by processes that are killed.

Each piece of work has a marker of its own. Once it is forgotten, no file of ours has the marker,
and every other memory is whole, in the store and in each copy. GIT_MEM_TEST_SEEDS asks for more.
"""

import os
import random
import re
import signal
import sys
from contextlib import closing
from pathlib import Path

import pytest

from git_mem.model import REQUEST
from git_mem.store import backups
from tests.capture.agent import Agent, enrolled, no_worker  # noqa: F401 - a fixture
from tests.sandbox import sql
from tests.store.test_backups import a_day_passes
from tests.store.test_salvage import home

pytestmark = [pytest.mark.slow, pytest.mark.posix("signals")]

SEEDS = int(os.environ.get("GIT_MEM_TEST_SEEDS", "4"))
KILLER = Path(__file__).with_name("killed_at.py")
MOST_WRITES = 70  # a few more than a `forget` makes here, so some live to the end
TEXT = "title || ' ' || subtitle || ' ' || narrative || ' ' || facts || ' ' || history"
# Without the counted requests, which rightly go with the turns that they count.
OBSERVATIONS = f"SELECT id, {TEXT} FROM observations WHERE kind != '{REQUEST}'"


class Work:
    def __init__(self, chance, trees):
        self.chance, self.trees = chance, trees
        self.markers = []
        self.kinds = [self.note, self.edited, self.succession, self.quoted]
        self.kinds += [self.turn, self.committed, self.halves, self.twins, self.failure]

    def do(self):
        # The text index leaves out the first letters that a word shares with the one before.
        marker = "".join(self.chance.choices("bcdfghjklmnpqrtvwxz", k=12))
        self.markers.append(marker)
        tree = self.chance.choice(self.trees)
        self.chance.choice(self.kinds)(tree, marker)
        for each in self.trees:
            each.mem("flush")
        if self.chance.random() < 0.3:
            tree.mem(
                "corpus",
                "build",
                f"c{len(self.markers) % 2}",
                "--all-projects",
                "-t",
                self.chance.choice(["summary", "bugfix,change,discovery"]),
                check=False,
            )
        if self.chance.random() < 0.4 and (home() / "last-upkeep").exists():
            a_day_passes()

    def note(self, tree, marker):
        return tree.add(f"The door opens to {marker}", "-f", "src/a.py")["id"]

    def edited(self, tree, marker):
        tree.mem("edit", self.note(tree, marker), "--title", f"Door {len(self.markers)} is shut")

    def succession(self, tree, marker):
        tree.add(f"Nobody uses {marker} now", "--supersedes", self.note(tree, marker))

    def quoted(self, tree, marker):
        self.note(tree, marker)
        self.chance.choice(self.trees).add("Hearsay", "-m", f"Ana: The door opens to {marker}")

    def begin(self, tree, marker):
        agent = Agent(tree, self.chance.choice(["s1", "s2", f"own{len(self.markers)}"]))
        agent.prompt(
            f"Fix the deploy script,\nwhose phrase is {marker}", prompt_id=str(len(self.markers))
        )
        agent.edit(f"src/{len(self.markers)}.py")
        return agent

    def end(self, agent, marker):
        agent.stop(f"Fixed deploy {len(self.markers)}, which failed because {marker} was unquoted.")

    def turn(self, tree, marker):
        self.end(self.begin(tree, marker), marker)

    def committed(self, tree, marker):
        agent = self.begin(tree, marker)
        agent.run(f"echo x >> app.txt && git commit -qm 'Quote the phrase {marker}' app.txt")
        self.end(agent, marker)

    def halves(self, tree, marker):
        agent = self.begin(tree, marker)
        tree.mem("flush")
        agent.edit()
        self.end(agent, marker)

    def twins(self, tree, marker):
        agent = self.begin(tree, marker)
        for other in self.trees:
            agent.edit(other.path / f"src/{len(self.markers)}.py")
        self.end(agent, marker)

    def failure(self, tree, marker):
        agent = self.begin(tree, marker)
        error = f"Exit code 2\nerror: unknown phrase {marker}"
        agent.send(
            "PostToolUseFailure", tool_name="Bash", tool_input={"command": "make test"}, error=error
        )
        agent.edit()
        agent.tool("Bash", {"stdout": "ok"}, command="make test")
        self.end(agent, marker)


def observations():
    return dict(sql(OBSERVATIONS))


def copied():
    """The observations in each copy of the store."""
    found = {}
    for path in home().glob("backups/*.db"):
        with closing(backups.open_copy(str(path))) as db:
            found[path] = dict(map(tuple, db.execute(OBSERVATIONS)))
    return found


def holders(trees, marker):
    """Another process reads them: closing the store's file here would drop SQLite's locks."""
    options = ["-rla", "--exclude=COMMIT_EDITMSG", "--exclude-dir=logs", "--exclude-dir=objects"]
    places = [home(), *(tree.path for tree in trees)]
    return trees[0].run("grep", *options, marker[2:], *places, check=False).stdout.splitlines()


def is_killed(chance, tree, *arguments):
    done = tree.run(sys.executable, KILLER, chance.randint(1, MOST_WRITES), *arguments, check=False)
    assert done.returncode in (0, -signal.SIGKILL), done.stderr
    return done.returncode != 0


def forget(chance, trees, marker):
    """As a user would: one memory, and then those that it names and that have the marker."""
    holding = {number for number, text in observations().items() if marker in text}
    chosen = [chance.choice(sorted(holding))] if holding else []
    while chosen:
        tree = chance.choice(trees)
        named = tree.call("forget", "--dry-run", *chosen).stderr
        while chosen[0] in observations():
            if is_killed(chance, tree, "forget", "--yes", *chosen) and chance.random() < 0.3:
                is_killed(chance, tree, "flush")
        left = holding & observations().keys()
        chosen = sorted(left.intersection(map(int, re.findall(r"#(\d+) ", named))))
    chance.choice(trees).mem("flush")


@pytest.mark.parametrize(
    ("seed", "rounds"),
    [(0, 4), *(pytest.param(seed + 1, 12, marks=pytest.mark.full) for seed in range(SEEDS))],
)
def test_the_text_is_in_no_file_and_every_other_memory_is_whole(repo, tmp_path, seed, rounds):
    chance = random.Random(seed)
    blog = enrolled(tmp_path / "blog")
    for each in (repo, blog):
        each.commit("src/a.py")
        each.init("--folders=local")
    trees = [repo, repo.worktree("other"), blog]
    work = Work(chance, trees)
    waiting = []
    for _ in range(rounds):
        for _ in range(2):
            work.do()
            waiting.append(work.markers[-1])
        for tree in trees:
            tree.mem("folders")
            tree.mem("flush")
        marker = waiting.pop(chance.randrange(len(waiting)))
        before, copies = observations(), copied()

        forget(chance, trees, marker)

        assert holders(trees, marker) == []
        gone = {number for number, text in before.items() if marker in text}
        assert observations() == {n: text for n, text in before.items() if n not in gone}
        now = copied()
        assert now == {
            path: {n: text for n, text in had.items() if n not in gone}
            for path, had in copies.items()
        }
        assert sql("SELECT * FROM unfinished_erasures") == []
    assert sql("PRAGMA integrity_check") == [("ok",)]
