"""What an agent's hook must know of a worktree, read from git's own files where it can be."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import suppress

from git_mem.config import Settings
from git_mem.git import process
from git_mem.paths import ignores_case, name_on_disk, real_path

_SECONDS = 3.0

HEADS = "refs/heads/"
_LOGS = f"logs/{HEADS}"
REFTABLE_HEAD = f"ref: {HEADS}.invalid"
# The form of `git status` that `parse_status` reads.
STATUS = ("status", "--porcelain", "-z", "--no-renames")


class GitDir:
    def __init__(self, root: str, git_dir: str) -> None:
        self.root = root
        self.git_dir = git_dir
        self.common_dir = real_path(os.path.join(git_dir, read(git_dir, "commondir")))

    @classmethod
    def around(cls, path: str) -> GitDir | None:
        """The worktree that holds `path`, which need not exist."""
        folder = real_path(path)
        while True:
            link = read(folder, ".git").removeprefix("gitdir: ")
            git_dir = os.path.join(folder, link or ".git")
            if os.path.isfile(os.path.join(git_dir, "HEAD")):
                return cls(folder, real_path(git_dir))
            if link:  # pruned: it is no part of the repository that happens to surround it
                return None
            parent = os.path.dirname(folder)
            if parent == folder:
                return None
            folder = parent

    @property
    def main_folder(self) -> str:
        return main_folder(self.common_dir)

    def mentions_setup(self) -> bool:
        """A guess at whether `settings` would give any, for when git cannot be asked."""
        return "\tstore = " in read(self.common_dir, "config")

    def settings(self) -> Settings | None:
        """Every layer of settings; None unless the repository's own say that it is set up."""
        _, output = self._run("config", "--list", "-z", "--show-scope")
        fields = os.fsdecode(output).split("\0")
        entries = list(zip(fields[::2], fields[1::2], strict=False))
        if not any(scope == "local" and e.startswith("mem.store\n") for scope, e in entries):
            return None
        return Settings("".join(f"{entry}\0" for _, entry in entries))

    def head(self) -> tuple[str | None, str | None]:
        """The branch being worked on, and HEAD's commit."""
        head = read(self.git_dir, "HEAD")
        commit = head
        if head == REFTABLE_HEAD:
            head = self._ask("symbolic-ref", "-q", "HEAD")
            commit = ""
        elif head.startswith("ref: "):
            commit = read(self.common_dir, head.removeprefix("ref: "))
        if not commit.isalnum():  # the ref is packed, symbolic or unborn
            commit = self._ask("rev-parse", "-q", "--verify", "HEAD")
        branch = branch_in(self.git_dir, head)
        return branch and spelling(self.common_dir, branch), commit or None

    def branch(self) -> str | None:
        """As `head` gives it, without starting git for the commit."""
        head = read(self.git_dir, "HEAD")
        return self.head()[0] if head == REFTABLE_HEAD else branch_in(self.git_dir, head)

    def ignores_any(self, paths: Sequence[str]) -> bool:
        """Takes paths relative to the root. One that git cannot vouch for counts as ignored."""
        if any(path.partition("/")[0] == ".git" for path in paths):
            return True
        if not paths:
            return False
        listed = os.fsencode("".join(f"./{path}\0" for path in paths))
        status, _ = self._run("check-ignore", "-z", "--stdin", stdin=listed)
        return status != 1

    def uncommitted(self) -> list[str]:
        """The paths that differ from HEAD or are untracked."""
        _, output = self._run(*STATUS, "--untracked-files=all")
        return parse_status(output)

    def _run(self, *arguments: str, stdin: bytes = b"") -> tuple[int, bytes]:
        done = process.run(self.root, arguments, stdin=stdin, allow=range(256), timeout=_SECONDS)
        return done.returncode, done.stdout

    def _ask(self, *arguments: str) -> str:
        status, output = self._run(*arguments)
        return "" if status else process.decode(output).strip()


def main_folder(common_dir: str) -> str:
    """The folder that outlasts a repository's linked worktrees.

    That is the main worktree, or the folder whose `.git` leads to a bare repository inside it, as
    to `.bare`. If there is neither, it is the git directory.
    """
    parent, name = os.path.split(common_dir)
    if name == ".git" or _linked_from(parent) == common_dir:
        return parent
    return common_dir


def is_in_use(folder: str) -> bool:
    """Whether a folder is a git directory that git made here, and not one that came in a checkout.

    Git checks out nothing called `.git`, so a checkout can forge neither sign.
    """
    if not os.path.isfile(os.path.join(folder, "HEAD")):
        return False
    if ".git" in folder.split(os.sep):
        return True
    worktrees = os.path.join(folder, "worktrees")
    for name in os.listdir(worktrees) if os.path.isdir(worktrees) else []:
        git_dir = os.path.join(worktrees, name)
        link = os.path.join(git_dir, read(git_dir, "gitdir"))
        if _linked_from(os.path.dirname(link)) == git_dir:
            return True
    return False


def _linked_from(folder: str) -> str | None:
    """The git directory that a folder's `.git` file names."""
    link = read(folder, ".git").removeprefix("gitdir: ")
    return real_path(os.path.join(folder, link)) if link else None


def parse_status(output: bytes) -> list[str]:
    """The paths that STATUS lists. Each follows two letters and a space."""
    return [entry[3:] for entry in os.fsdecode(output).split("\0") if entry]


def branch_in(git_dir: str, head: str) -> str | None:
    """The branch that a HEAD names, or that a rebase or bisection has detached it from."""
    ref = head.removeprefix("ref: ")
    if ref.startswith(HEADS):
        return ref.removeprefix(HEADS)
    for folder in ("rebase-merge", "rebase-apply"):
        ref = read(git_dir, f"{folder}/head-name")
        if ref.startswith(HEADS):
            return ref.removeprefix(HEADS)
    bisected = read(git_dir, "BISECT_START")
    if bisected and not is_object_id(bisected):
        return bisected
    return None


def spelling(common_dir: str, branch: str) -> str:
    """A branch's name as it was created, where `git switch Main` finds the file of `main`.

    Git writes the typed name into HEAD, and the next commit may give it to that file too. The
    branch's log is only ever added to, and so keeps its name.
    """
    if not (ignores_case() and os.path.lexists(os.path.join(common_dir, HEADS, branch))):
        return branch  # git tells packed branches apart by their exact names
    folder = os.path.join(common_dir, _LOGS)
    if not os.path.lexists(os.path.join(folder, branch)):
        folder = os.path.join(common_dir, HEADS)
    names: list[str] = []
    for name in branch.split("/"):
        names.append(name_on_disk(os.path.join(folder, *names), name))
    return "/".join(names)


def respelled(common_dir: str, refs: dict[str, str]) -> dict[str, str]:
    """Git's list of refs, with each branch under its `spelling`."""
    if not ignores_case():
        return refs
    logs = os.path.join(common_dir, "logs", "")
    logged: set[str] = set()
    for folder, _, names in os.walk(os.path.join(common_dir, _LOGS)):
        start = os.path.join(folder, "").removeprefix(logs).replace(os.sep, "/")
        logged.update(start + name for name in names)
    found = dict(refs)
    for ref in refs:
        if ref.startswith(HEADS) and ref not in logged:
            proper = HEADS + spelling(common_dir, ref.removeprefix(HEADS))
            if proper != ref:
                # Under one of its names, git may be listing an older, packed tip.
                listed, loose = found.pop(ref), read(common_dir, ref)
                found[proper] = loose if is_object_id(loose) else listed
    return found


def is_object_id(text: str) -> bool:
    return len(text) in (40, 64) and not text.strip("0123456789abcdef")


def read(folder: str, name: str) -> str:
    """One of git's one-line files; empty if there is none."""
    try:
        with open(os.path.join(folder, name), "rb") as file:
            return os.fsdecode(file.read()).strip()
    except OSError:
        return ""


def ref_stamp(common_dir: str) -> int:
    """Changes when a ref of the repository does. It starts no git.

    Git replaces a ref, or a list of them, by renaming a lock file, which touches the folder.
    """
    paths = [os.path.join(common_dir, name) for name in ("packed-refs", "reftable")]
    for kind in ("heads", "remotes"):
        paths += [folder for folder, _, _ in os.walk(os.path.join(common_dir, "refs", kind))]
    return _stamp(paths)


def checkout_stamp(common_dir: str) -> int:
    """Changes when a worktree comes, goes or switches, or git alters its files or settings."""
    folder = os.path.join(common_dir, "worktrees")
    git_dirs = [common_dir]
    with suppress(OSError):
        git_dirs += [os.path.join(folder, name) for name in os.listdir(folder)]
    names = ("HEAD", "reftable", "index", "config")
    return _stamp([os.path.join(git_dir, name) for git_dir in git_dirs for name in names])


def _stamp(paths: Sequence[str]) -> int:
    times = []
    for path in paths:
        with suppress(OSError):
            times.append((path, os.stat(path).st_mtime_ns))
    return hash(frozenset(times))
