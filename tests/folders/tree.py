"""A worktree whose memories are written in this process, which is much quicker."""

from git_mem.api import forget, remember
from git_mem.folders import switch_mode
from git_mem.folders.refresh import refresh
from git_mem.model import Draft
from git_mem.view import View
from git_mem.workspace import Workspace
from tests.sandbox import UNHOOKED, Repo

MINE = "# Src\n\nMine.\n"
OPEN, CLOSE = "<git-mem-context>", "</git-mem-context>"
BLOCK = f"{OPEN}\ngenerated\n{CLOSE}\n"


class Tree(Repo):
    @property
    def workspace(self):
        return Workspace.open(str(self.path))

    def turn(self, mode):
        switch_mode.enable(self.workspace, mode)
        return self

    def note(self, title, *files, **fields):
        draft = Draft(title=title, files_modified=files or ("src/a.py",), **fields)
        return remember.remember(self.workspace, draft).ref

    def forget(self, ref):
        forget.forget(View.of(self.workspace), [ref])

    def refresh(self, **options):
        """What became of each file."""
        return {edit.path: edit.action for edit in refresh(self.workspace, **options)}

    def read(self, name="src/CLAUDE.md"):
        return (self.path / name).read_bytes().decode()

    def has(self, name):
        return (self.path / name).exists()

    def committed(self, name="src/CLAUDE.md"):
        return self.run("git", "show", f"HEAD:{name}").stdout

    def status(self):
        return self.run("git", "status", "--porcelain", "-uall").stdout.splitlines()

    def quietly(self, *arguments):
        """Run git with no hooks."""
        return self.git(*UNHOOKED, *arguments)

    def track(self, files):
        for name, content in files.items():
            self.write(name, content)
        self.git("--literal-pathspecs", "add", "-f", "--", *files)
        self.quietly("commit", "-qm", "Edit")

    def unfiltered(self, *arguments):
        """Run git as a teammate without git mem would."""
        return self.quietly("-c", "filter.git-mem.process=", *arguments)

    def edit(self, old, new, name="src/CLAUDE.md"):
        assert old in self.read(name)
        self.write(name, self.read(name).replace(old, new))

    def worktree(self, name):
        return Tree(super().worktree(name).path)
