"""A pushed branch, and what a hosting site may do with it."""

import shutil

import pytest

from tests.sandbox import Repo
from tests.sync.team import Mate

NOTE = "Padding is legal"


class Host(Repo):
    """A clone without git mem, in which requests are merged."""

    def catch_up(self):
        self.git("switch", "-q", "main")
        self.git("pull", "-q", "--prune")

    def move_on(self, number=20):
        self.catch_up()
        change_line(self, number, "moved on")
        self.git("push", "-q")

    def land(self, how, branch="gzip", source=None):
        self.catch_up()
        source = source or f"origin/{branch}"
        if how == "merge":
            self.git("merge", "-q", "--no-ff", "-m", "Merge it", source)
        elif how == "squash":
            self.git("merge", "-q", "--squash", source)
            self.git("commit", "-qm", "A title only")
        else:
            self.git("cherry-pick", f"main..{source}")
        self.git("push", "-q", "origin", "main")
        if source.startswith("origin/"):
            self.close(branch)

    def close(self, branch="gzip"):
        self.git("push", "-q", "origin", f":{branch}")

    def revert(self):
        self.catch_up()
        self.git("revert", "--no-edit", "HEAD")
        self.git("push", "-q")


@pytest.fixture
def host(hub):
    hub.git("clone", "-q", "--config=user.name=Maintainer", hub.path.as_uri(), "../host")
    made = Host(hub.path.parent / "host")
    made.commit("long.txt", "".join(f"line {n}\n" for n in range(1, 31)), "Begin")
    made.git("push", "-q")
    return made


def change_line(repo, number, text):
    rows = (repo.path / "long.txt").read_text().splitlines()
    rows[number - 1] = text
    repo.commit("long.txt", "\n".join(rows) + "\n", f"Make line {number} say {text}")


def pull(mate):
    mate.git("switch", "-q", "main")
    mate.git("pull", "-q", "--prune")


def push_branch(mate, name="gzip", remote="origin"):
    """Two commits and a note. It stays checked out."""
    pull(mate)
    mate.git("switch", "-qc", name)
    change_line(mate, 3, "padded")
    mate.view()
    mate.commit("gzip.py", "pad\n", "Allow padding")
    mate.note(NOTE)
    mate.git("push", "-qu", remote, name)


def share_and_vanish(mate):
    push_branch(mate)
    mate.sync(branch=True)
    shutil.rmtree(mate.path)


def trunk_only(hub, name="cy", *options):
    """A teammate who never fetches a branch."""
    return Mate.join(hub, name, "--single-branch", *options)
