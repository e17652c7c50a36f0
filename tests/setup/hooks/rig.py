"""Repositories whose shims start a stand-in for Python, which notes each call and costs little."""

import os
from pathlib import Path

from git_mem.git.repository import Repository
from git_mem.setup.hooks import install
from tests.sandbox import Repo

TOOLS = Path(__file__).parents[3] / ".tools"
AWKWARD = 'it\'s "a" $café'
# The shims pass -E, -P, -c, a program and `hook` before the hook's name.
_SPY = '#!/bin/sh\nshift 5\necho "$*" >>"$HOME/calls"\nexit "${SPY_STATUS:-0}"\n'


def script(path, *lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join([*lines, ""]))
    path.chmod(0o755)
    return path


def spy(path):
    return script(path, _SPY)


def taken(name):
    """The lines written to a file in HOME since this was last asked."""
    log = Path(os.environ["HOME"], name)
    lines = log.read_text().splitlines() if log.exists() else []
    log.unlink(missing_ok=True)
    return lines


def calls():
    """The hooks that started Python since this was last asked."""
    return [line.split()[0] for line in taken("calls")]


def snapshot(folder):
    """Every file's bytes and mode, and every link's target."""
    return {
        str(path.relative_to(folder)): os.readlink(path)
        if path.is_symlink()
        else (path.is_file() and path.read_bytes(), path.stat().st_mode)
        for path in folder.rglob("*")
    }


class Shop(Repo):
    @property
    def hooks(self):
        return self.path / ".git" / "hooks"

    @property
    def repository(self):
        return Repository.discover(str(self.path))

    def hook(self, name, *lines):
        return script(self.hooks / name, "#!/bin/sh", *lines)

    def install(self, *, consent=False):
        return "\n".join(install.install(self.repository, lambda question: consent))

    def uninstall(self):
        return "\n".join(install.remove(self.repository))

    def merge(self):
        """Merge a new commit, and return the hooks of ours that the merge alone ran."""
        commit = self.git("commit-tree", "-p", "HEAD", "-m", "Work", "HEAD^{tree}")
        calls()
        self.git("merge", "-q", commit)
        return calls()

    def state(self):
        """All that installing may touch."""
        git_dir = self.path / ".git"
        files = {path.name: path.read_bytes() for path in self.path.iterdir() if path.is_file()}
        config = (git_dir / "config").read_bytes()
        names = {path.name for path in git_dir.iterdir() if "hooks" in path.name}
        return snapshot(self.hooks), snapshot(git_dir / "info"), config, names, files
