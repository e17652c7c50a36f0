"""Random work and syncs, with a marker in every private place. None may reach the remote."""

import random
import re
from itertools import count

import pytest

from tests.capture.agent import Agent, flush, no_worker  # noqa: F401
from tests.in_process import closing_databases
from tests.sandbox import Repo
from tests.sync.team import Hub

pytestmark = pytest.mark.slow


class Workday:
    """A `secret` marker must never go. A `public` one may, once the commit behind it is pushed."""

    def __init__(self, seed, hub, ana, ben):
        self.chance = random.Random(seed)
        self.hub, self.ana, self.ben = hub, ana, ben
        self.other = Repo.create(hub.path.with_name("payroll"))
        self.private = Hub(hub.path.with_name("private.git"))
        hub.git("init", "-q", "--bare", self.private.path)
        for mate in (ana, ben):
            mate.git("remote", "add", "private", self.private.path)
        self.numbers = count()
        self.unpushed, self.pushed, self.local_notes = set(), set(), []
        self.new_conversation()

    def marker(self, kind="secret"):
        return kind + "".join(chr(ord("a") + int(digit)) for digit in f"{next(self.numbers):03}")

    def new_conversation(self):
        self.agent = Agent(self.ana, self.marker())
        self.has_private_text = False

    def ask(self):
        self.agent.prompt(
            self.chance.choice(["Fix the {} bug", "go on {}", "{}"]).format(self.marker())
        )

    def edit(self, name):
        path = self.ana.write(name, self.marker())
        self.agent.tool("Edit", file_path=str(path), old_string="1", new_string=self.marker())

    def finish(self, marker):
        self.agent.stop(f"The {marker} total was wrong, because tax was added to it twice.")
        flush(self.ana)

    def commit(self, may_go):
        name = f"{self.marker('file')}.txt"
        self.edit(name)
        if self.chance.random() < 0.3:
            self.edit(f"{self.marker()}.txt")
        subject = self.marker("public")
        self.agent.run(f"git add {name} && git commit -qm 'Mend the {subject} total'")
        said = self.marker("public" if may_go and not self.has_private_text else "secret")
        self.finish(said)
        return {subject, said} if said.startswith("public") else {subject}

    def do_talk(self):
        self.ask()
        self.finish(self.marker())

    def do_uncommitted_edit(self):
        self.ask()
        self.edit(f"{self.marker()}.txt")
        self.finish(self.marker())

    def do_commit(self):
        self.ask()
        self.unpushed |= self.commit(may_go=True)

    def do_private_prompt(self):
        self.agent.prompt(f"<private>{self.marker()}</private> Is the table ready?")
        self.has_private_text = True
        self.unpushed |= self.commit(may_go=False)

    def do_another_repository(self):
        self.ask()
        self.agent.tool("Read", file_path=str(self.other.write(self.marker(), "x")))
        self.unpushed |= self.commit(may_go=False)

    def do_abandoned_commit(self):
        self.ask()
        self.commit(may_go=False)
        self.ana.git("reset", "-q", "--keep", "HEAD~")

    def do_branch(self):
        name = self.marker("branch")
        self.ana.git("switch", "-qc", name)
        self.ask()
        markers = self.commit(may_go=True)
        self.ana.git("switch", "-q", "main")
        if self.chance.random() < 0.6:
            self.ana.git("merge", "-q", "--no-ff", name)
            self.unpushed |= markers

    def do_shared_branch(self):
        name = self.marker("branch")
        self.ana.git("switch", "-qc", name, "origin/main", "--no-track")
        self.ask()
        markers = self.commit(may_go=True) | {self.note("public")}
        self.sync_branch()
        private = [self.do_talk, self.do_uncommitted_edit, self.do_abandoned_commit]
        for step in self.chance.sample([*private, self.do_local_note], 2):
            step()
        self.ana.git("push", "-q", "private", name)
        self.sync_branch()
        self.ana.git("push", "-q", "origin", name)
        self.pushed |= markers
        self.ask()
        self.commit(may_go=False)  # it is never pushed
        self.note("secret")
        self.sync_branch()
        assert markers & self.published()
        self.ana.git("switch", "-q", "main")

    def note(self, kind):
        marker = self.marker(kind)
        self.ana.note(marker)
        return marker

    def sync_branch(self):
        self.ana.sync(branch=True)
        assert self.published() <= self.pushed

    def do_local_note(self):
        earlier = self.chance.sample(
            self.local_notes, bool(self.local_notes) and self.chance.randrange(2)
        )
        self.local_notes.append(self.marker())
        self.ana.note(self.local_notes[-1], supersedes=earlier, local=not earlier)

    def do_private_remote(self):
        self.ben.note(self.marker())
        self.ben.sync("private")
        self.ana.sync("private", pull_only=True)

    def do_push(self):
        self.ana.git("push", "-q")
        self.pushed |= self.unpushed

    def do_sync(self):
        self.ana.sync(rewrite=self.chance.random() < 0.2)
        assert self.published() <= self.pushed

    def do_new_conversation(self):
        self.new_conversation()

    def published(self):
        return set(re.findall(r"(?:secret|public)[a-j]{3}", self.hub.history()))


@pytest.mark.parametrize(
    "seed", [1, *(pytest.param(n, marks=pytest.mark.full) for n in range(2, 8))]
)
def test_nothing_private_reaches_the_remote(hub, ana, ben, seed):
    day = Workday(seed, hub, ana, ben)
    ana.git("config", "mem.syncBranches", str(seed % 2 == 0))
    steps = [getattr(day, name) for name in dir(day) if name.startswith("do_")]
    steps += [day.do_sync, day.do_commit, day.do_new_conversation] * 2
    for step in day.chance.choices(steps, k=40):
        with closing_databases():
            step()

    day.do_new_conversation()
    day.do_shared_branch()
    day.do_new_conversation()
    day.ask()
    last = day.commit(may_go=True)
    day.unpushed |= last
    day.do_push()
    day.do_sync()
    assert last <= day.published()
