"""Teammates, each with a clone and a store, driven in this process. No hooks are installed."""

import io
import json
import subprocess

from git_mem.api import adopt, archive, edit, forget, remember
from git_mem.exchange import importing, jsonl
from git_mem.model import Draft, Filters
from git_mem.sync import ref_format, session
from git_mem.sync.audience import Wishes
from git_mem.view import View
from git_mem.workspace import Workspace
from tests.sandbox import Repo, empty_store


class Mate(Repo):
    @classmethod
    def join(cls, hub, name, *options, store=None):
        path = hub.path.parent / name
        store = store or path.with_suffix(".store")
        empty_store(store)
        settings = {"user.name": name, "mem.store": store}
        configured = [f"--config={key}={value}" for key, value in settings.items()]
        hub.git("clone", "-q", *configured, *options, hub.path.as_uri(), path)
        Workspace.enrol(str(path))
        mate = cls(path)
        mate.view()
        return mate

    @property
    def workspace(self):
        return Workspace.open(str(self.path))

    @property
    def ref(self):
        return ref_format.own_ref(self.workspace)

    def view(self):
        return View.open(str(self.path))

    def sync(self, remote=None, **options):
        before_first_push = options.pop("before_first_push", lambda remote, outgoing: None)
        return session.sync(self.workspace, remote, Wishes(**options), before_first_push)

    def note(self, title, supersedes=(), **fields):
        refs = [self.memory(old).ref for old in supersedes]
        return remember.remember(self.workspace, Draft(title=title, **fields), supersedes=refs)

    def load(self, *records):
        workspace, data = self.workspace, "\n".join(map(json.dumps, records)).encode()
        importing.load(workspace.store, workspace, jsonl.read(io.BytesIO(data), "records"))

    def memories(self):
        """Hidden ones too."""
        view = View.open(str(self.path), unmerged=True)
        return view.recent(Filters(summaries=True, retired=True), 10_000)

    def memory(self, title):
        (found,) = [memory for memory in self.memories() if memory.title == title]
        return found

    def sees(self):
        return sorted(m.title for m in self.view().recent(Filters(summaries=True), 10_000))

    def forget(self, title):
        forget.forget(self.view(), [self.memory(title).ref])

    def edit(self, known_as, **changes):
        edit.edit(self.view(), self.memory(known_as).ref, changes)

    def archive(self, title, *, undo=False):
        archive.archive(self.view(), [self.memory(title).ref], undo=undo)

    def adopt(self, branch, *, undo=False):
        adopt.adopt(self.workspace, branch=branch, undo=undo)

    def branch(self, name, note=None):
        """Leaves a branch with the commit `Work on <name>` and a note, and goes back to main."""
        self.git("switch", "-qc", name)
        self.commit(f"{name}.txt", message=f"Work on {name}")
        self.note(note or f"note-{name}")
        self.git("switch", "-q", "main")

    def land(self, name):
        self.branch(name)
        self.git("merge", "-q", "--no-ff", name)
        self.git("push", "-q")


class Hub(Repo):
    """The bare remote."""

    def writers(self):
        return self.git("for-each-ref", "--format=%(refname)", ref_format.NAMESPACE).split()

    def history(self):
        """All the text that the writers' refs have ever held."""
        return self.git("log", "-p", *self.writers()) if self.writers() else ""

    def store(self, content):
        done = subprocess.run(
            ["git", "hash-object", "-w", "--stdin"],
            cwd=self.path,
            input=content,
            capture_output=True,
            check=True,
        )
        return done.stdout.decode().strip()

    def publish(self, *lines, ref="refs/git-mem/v1/other", files=None):
        """Point a ref at records that no git mem wrote. A line is a dict, or bytes."""
        rows = [row if isinstance(row, bytes) else json.dumps(row).encode() for row in lines]
        files = {"00000001.jsonl": b"\n".join(rows), **(files or {})}
        listing = "".join(f"100644 blob {self.store(v)}\t{name}\n" for name, v in files.items())
        tree = self.git("mktree", stdin=listing)
        self.git("update-ref", ref, self.git("commit-tree", "-m", "Records", tree))


def record(title, **fields):
    usual = {"record": "memory", "uid": title, "version": 1, "created_at": "2026-03-01T10:00:00Z"}
    return usual | {"title": title} | fields


def sync_all(*mates):
    for mate in mates:
        mate.sync()
