"""Real repositories to run git and git mem in, sealed off from the user's own."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from functools import cache
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from git_mem.git.gitdir import GitDir
from git_mem.setup.hooks.shims import EVERY
from git_mem.store import opening
from git_mem.store.database import Store
from tests import in_process

GITCONFIG = """\
[user]
\tname = Dev
\temail = dev@example.com
[core]
\tfsync = none
[init]
\tdefaultBranch = main
[pull]
\trebase = false
[advice]
\tdetachedHead = false
[gc]
\tauto = 0
[maintenance]
\tauto = false
[mem]
\tsemantic = false
"""
# Only what finds programs and downloads the embedding model is inherited.
INHERITED = ("PATH", "HF_", "SSL_CERT", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "PYENV_")
# Without these, Windows starts no program, and Python has no random numbers or sockets.
INHERITED += ("SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PROGRAMFILES", "PROCESSOR_")
IS_POSIX = hasattr(os, "fork")
MODELS = os.environ.get("HF_HOME") or str(Path.home() / ".cache" / "huggingface")
# Options for git. From 2.54 it takes hooks from its configuration too.
UNHOOKED = ["-c", "core.hooksPath=/dev/null"]
for _hook in EVERY:
    UNHOOKED += ["-c", f"hook.git-mem-{_hook}.enabled=false"]
_serial = count()


def sealed_environment(root):
    home = root / "home"
    home.mkdir()
    (home / ".gitconfig").write_text(GITCONFIG)
    kept = {
        name: value
        for name, value in os.environ.items()
        if name.startswith(INHERITED) or name.lower().endswith("_proxy")
    }
    if not IS_POSIX:
        folders = ("USERPROFILE", "APPDATA", "LOCALAPPDATA", "TEMP", "TMP")
        kept |= dict.fromkeys([*folders, "WIN_PD_OVERRIDE_LOCAL_APPDATA"], str(home))
    return kept | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "HF_HOME": MODELS,
        "HOME": str(home),
        "TMPDIR": str(home),
        "GIT_MEM_HOME": str(root / "store"),
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_EDITOR": "true",
        "LANG": "C.UTF-8",
        "TZ": "UTC",
    }


def seal(folder, monkeypatch):
    environment = sealed_environment(folder)
    for name in set(os.environ) - set(environment) - {"PYTEST_CURRENT_TEST"}:
        monkeypatch.delenv(name)
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(folder)
    in_process.take_time_zone()


def copy_repository(template, folder, name):
    copy = shutil.copytree(template / name, folder / name)
    config = copy / "config"
    if (copy / ".git").exists():
        config = copy / ".git/config"
        Repo(copy).git("update-index", "--refresh")
    _move_paths(config, template, folder)


def _spellings(path):
    """On Windows, git writes slashes, and its configuration and JSON double each backslash."""
    return str(path), path.as_posix(), str(path).replace("\\", "\\\\")


def _moves(template, folder):
    return dict(zip(_spellings(template), _spellings(folder), strict=True)).items()


def _move_paths(file, template, folder):
    content = file.read_bytes()
    for move in _moves(template, folder):
        content = content.replace(*map(os.fsencode, move))
    file.write_bytes(content)


def copy_clone(template, folder, clone, store):
    """Copy a clone and its store from one folder to another, as if they had been made there."""
    copy_repository(template, folder, clone)
    shutil.copytree(template / store, folder / store)
    for note in (folder / clone / ".git").glob(opening.NOTE):
        _move_paths(note, template, folder)
    with closing(sqlite3.connect(folder / store / "memory.db")) as db, db:
        for move in _moves(template, folder):
            db.execute("UPDATE clones SET path = replace(path, ?, ?)", move)
            db.execute("UPDATE clones SET seen = replace(seen, ?, ?)", move)
            db.execute("UPDATE projects SET remote = replace(remote, ?, ?)", move)


def empty_store(home=None):
    """Copying a store is ten times quicker than having git mem make one."""
    home = Path(home or os.environ["GIT_MEM_HOME"])
    if not home.exists():
        home.mkdir(mode=0o700)
        (home / "memory.db").write_bytes(_empty_database())


@cache
def _empty_database():
    with TemporaryDirectory() as folder:
        Store(folder).close()
        return Path(folder, "memory.db").read_bytes()


def sql(query, *values):
    """Rows of the store, read without running git mem: this shows what a hook did."""
    path = Path(os.environ["GIT_MEM_HOME"], "memory.db")
    with closing(sqlite3.connect(path, timeout=30, isolation_level=None)) as db:
        return db.execute(query, values).fetchall()


def pointer(title):
    """The `merged_into_project` of the one observation with this title."""
    ((value,),) = sql("SELECT merged_into_project FROM observations WHERE title = ?", title)
    return value


class Repo:
    """A worktree to run commands in. Each fails the test unless `check=False`.

    With `quick`, `commit` and `worktree` only set the scene: git skips its hooks, and the one that
    it would have started is run in this process. `git`, `run` and `squash` start real hooks,
    unless the test uses `replayed_hooks`.
    """

    def __init__(self, path, *, quick=False):
        self.path, self.quick = Path(path), quick

    @classmethod
    def create(cls, path, *options):
        """A new repository with one commit, where git mem is not set up."""
        path.mkdir(parents=True)
        repo = cls(path)
        repo.git("init", "-q", *options)
        _remove_sample_hooks(path)
        repo.write("app.txt", "".join(f"{n}\n" for n in range(1, 41)))
        repo.commit("README", str(path), "Start")
        return repo

    def run(self, *command, stdin="", env=None, check=True):
        """Any program, as a real process."""
        done = subprocess.run(
            [str(word) for word in command],
            cwd=self.path,
            env=os.environ | (env or {}),
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            errors="surrogateescape",
            timeout=600,
        )
        return _checked(done, check)

    def call(self, *arguments, stdin="", env=None, check=True):
        """Like `run("git", "mem", ...)`, but in this process."""
        words = [str(word) for word in arguments]
        return _checked(in_process.run(words, self.path, env or {}, stdin), check)

    def git(self, *arguments, **options):
        return self.run("git", *arguments, **options).stdout.strip()

    def mem(self, *arguments, **options):
        return self.call(*arguments, **options).stdout.strip()

    def json(self, *arguments, **options):
        return json.loads(self.mem(*arguments, "--json", **options))

    def incomplete_forget(self, *chosen):
        """What a `forget` says when it erases memories, but cannot clean some file."""
        done = self.call("forget", "--yes", *chosen, check=False)
        assert done.returncode == 3, done.stderr
        return done.stderr

    def refusal(self, *arguments, **options):
        """The message of a git mem command that must fail."""
        done = self.call(*arguments, check=False, **options)
        assert done.returncode in (1, 2), done.stdout
        return done.stderr

    def init(self, *options):
        self.mem("init", "--no-history", *options)
        return self

    def write(self, name, content):
        file = self.path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else os.fsencode(content))
        return file

    def commit(self, name, content=None, message=None):
        """Write a file, by default with new content, and commit everything. Returns the id."""
        self.write(name, f"{name} {next(_serial)}\n" if content is None else content)
        self.git("add", "-A")
        self._git_then(self, "post-commit", "commit", "-qm", message or f"Edit {name}")
        _, commit = GitDir.around(str(self.path)).head()
        return commit

    def set_line(self, number, text):
        rows = (self.path / "app.txt").read_text().splitlines()
        rows[number - 1] = text
        return self.commit("app.txt", "\n".join(rows) + "\n", f"Set line {number} to {text}")

    def add(self, title, *options):
        return self.json("add", title, *options)

    def load(self, *records):
        self.mem("import", "-", stdin="".join(json.dumps(record) + "\n" for record in records))

    def titles(self, *options):
        """What `git mem log` shows here."""
        return [memory["title"] for memory in self.json("log", "-n", 1000, *options)]

    def worktree(self, name):
        tree = Repo(self.path.parent / name, quick=self.quick)
        self._git_then(tree, "post-checkout", "worktree", "add", "-q", "-b", name, tree.path)
        return tree

    def feature(self, name):
        """A worktree on a new branch, with two commits and the memory `note-<name>`."""
        tree = self.worktree(name)
        tree.commit(f"{name}.txt", message=f"Begin {name}")
        tree.add(f"note-{name}")
        tree.commit(f"{name}.txt", message=f"Finish {name}")
        return tree

    def squash(self, branch, message="A title only"):
        """Returns what the hooks printed."""
        self.git("merge", "-q", "--squash", branch)
        return self.run("git", "commit", "-qm", message).stderr

    def clone(self, path, *options):
        self.git("clone", "-q", "--no-local", *options, self.path, path)
        _remove_sample_hooks(Path(path))
        return Repo(path)

    def _git_then(self, tree, hook, *arguments):
        """Run git here, which ends by starting `hook` in `tree`."""
        if self.quick:
            self.git(*UNHOOKED, *arguments)
            tree.mem("hook", hook)
        else:
            self.git(*arguments)


def _remove_sample_hooks(path):
    """They are most of a new repository's files, and so of the cost of copying one."""
    for sample in (*path.glob(".git/hooks/*.sample"), *path.glob("hooks/*.sample")):
        sample.unlink()


def _checked(done, check):
    assert not check or done.returncode == 0, f"{done.args}: {done.stdout}{done.stderr}"
    # A hook exits 0 even on a bug.
    assert "Traceback" not in done.stderr, done.stderr
    assert "unexpected error" not in done.stderr, done.stderr + _log()
    assert not check or "git mem: git " not in done.stderr, done.stderr
    return done


def _log():
    log = Path(os.environ["GIT_MEM_HOME"], "git-mem.log")
    return log.read_text() if log.exists() else ""


def cut_down_to(old, new):
    """`new` without the fields that have been added since `old`."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {name: cut_down_to(old[name], new[name]) for name in old if name in new}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return list(map(cut_down_to, old, new))
    return new
