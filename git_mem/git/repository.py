"""A repository as seen from one of its worktrees: its folders, settings, refs and HEAD."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from git_mem.config import Settings, store_home
from git_mem.errors import GitError, InputError, NotSetUpError
from git_mem.git import gitdir, process

HEADS = gitdir.HEADS
REMOTES = "refs/remotes/"


@dataclass(frozen=True)
class Repository:
    root: str  # the worktree's top folder; for a bare repository, its git directory
    git_dir: str  # this worktree's own
    common_dir: str  # shared by all worktrees
    timeout: float = process.PATIENT_SECONDS

    @classmethod
    def discover(
        cls, folder: str | None = None, timeout: float = process.PATIENT_SECONDS
    ) -> Repository:
        """The repository around `folder`; without one, the one that git itself would use."""
        ambient = {} if folder else _ambient_repository()
        folder = folder or os.getcwd()
        asked = ["rev-parse", "--absolute-git-dir", "--git-common-dir", "--show-toplevel"]
        done = process.run(folder, asked, env=ambient, allow=[128], timeout=timeout)
        lines = os.fsdecode(done.stdout).split("\n")[:-1]
        if len(lines) < 2:
            if b"not a git repository" in done.stderr or not os.path.isdir(folder):
                raise NotSetUpError(f"{folder} is not in a git repository; run this inside one")
            raise GitError(process.decode(done.stderr).strip())
        git_dir, common_dir, root = (
            os.path.realpath(os.path.join(folder, line)) for line in (*lines, lines[0])[:3]
        )
        return cls(root, git_dir, common_dir, timeout)

    @property
    def has_worktree(self) -> bool:
        return self.root != self.git_dir

    @property
    def is_main_worktree(self) -> bool:
        return self.git_dir == self.common_dir

    @property
    def is_shallow(self) -> bool:
        return os.path.exists(os.path.join(self.common_dir, "shallow"))

    @property
    def is_rebasing(self) -> bool:
        folders = ("rebase-merge", "rebase-apply")
        return any(os.path.isdir(os.path.join(self.git_dir, name)) for name in folders)

    def raw(
        self,
        *arguments: str,
        stdin: bytes = b"",
        env: Mapping[str, str] | None = None,
        allow: Sequence[int] = (),
    ) -> bytes:
        """What a git command prints. Exit statuses in `allow` are not failures."""
        pinned = {"GIT_DIR": self.git_dir}
        if self.has_worktree:
            pinned["GIT_WORK_TREE"] = self.root
        pinned.update(env or {})
        return process.run(
            self.root, arguments, stdin=stdin, env=pinned, allow=allow, timeout=self.timeout
        ).stdout

    def git(
        self,
        *arguments: str,
        stdin: str = "",
        env: Mapping[str, str] | None = None,
        allow: Sequence[int] = (),
    ) -> str:
        """`raw`, as text without its final newline."""
        output = self.raw(*arguments, stdin=os.fsencode(stdin), env=env, allow=allow)
        return process.decode(output).removesuffix("\n")

    def settings(self) -> Settings:
        return Settings(os.fsdecode(self.raw("config", "--list", "-z")))

    def configure(self, key: str, value: str | None) -> None:
        """Set, or with None unset, a key in the repository's own configuration."""
        import time

        change = ["--unset-all", key] if value is None else ["--replace-all", key, value]
        # Git does not wait for config.lock, which a hook in another worktree may hold.
        for pause in (0.01, 0.03, 0.1, 0.3, None):
            try:
                self.git("config", "--local", *change, allow=[5] if value is None else [])
                return
            except GitError as error:
                if pause is None or "could not lock" not in str(error):
                    raise
                time.sleep(pause)

    def refs(self) -> dict[str, str]:
        """Each branch and remote-tracking branch's commit; for a symbolic ref, its target."""
        listing = self.git(
            "for-each-ref", "--format=%(refname) %(objectname) %(symref)", HEADS, REMOTES
        )
        rows = (line.split(" ") for line in listing.split("\n") if line)
        return {name: target or oid for name, oid, target in rows}

    def branch(self) -> str | None:
        """The branch being worked on here, even in the middle of a rebase or bisection."""
        head = gitdir.read(self.git_dir, "HEAD")
        if head == gitdir.REFTABLE_HEAD:
            head = self.git("symbolic-ref", "-q", "HEAD", allow=[1])
        branch = gitdir.branch_in(self.git_dir, head)
        return branch and process.decode(os.fsencode(branch))

    def resolve(self, revision: str = "HEAD") -> str | None:
        """The commit that `revision` names, if there is one."""
        if revision == "HEAD" and gitdir.is_object_id(head := gitdir.read(self.git_dir, "HEAD")):
            return head
        asked = ("rev-parse", "-q", "--verify", f"{revision}^{{commit}}")
        return None if revision.startswith("-") else self.git(*asked, allow=[1, 128]) or None

    def is_clean(self) -> bool:
        asked = ("status", "--porcelain", "-z", "--untracked-files=normal")
        return not self.has_worktree or not self.git(*asked)

    def relative(self, path: str, start: str | None = None) -> str:
        """`path`, as typed in the folder `start`, relative to the root and with `/`."""
        absolute = os.path.abspath(os.path.join(start or os.getcwd(), path))
        # Git knows a file by its real folder, while the user may reach it through a link.
        folder, name = os.path.split(absolute)
        in_real_folder = os.path.join(os.path.realpath(folder), name)
        for spelling in (in_real_folder, absolute, os.path.realpath(absolute)):
            if (spelling + os.sep).startswith(self.root.rstrip(os.sep) + os.sep):
                return os.path.relpath(spelling, self.root).replace(os.sep, "/")
        raise InputError(f"{path} is outside the repository at {self.root}")


def ambient_settings(timeout: float = process.PATIENT_SECONDS) -> Settings:
    """The settings that git sees in the working folder, which need not be in a repository."""
    listing = process.run(os.getcwd(), ["config", "--list", "-z"], timeout=timeout).stdout
    return Settings(os.fsdecode(listing))


def store_for_reports() -> str:
    """The store that this folder would use, for logging a failure that may be git's own."""
    try:
        return store_home(ambient_settings(timeout=1.0))
    except (GitError, OSError):
        return store_home()


def _ambient_repository() -> dict[str, str]:
    return {name: os.environ[name] for name in ("GIT_DIR", "GIT_WORK_TREE") if name in os.environ}
