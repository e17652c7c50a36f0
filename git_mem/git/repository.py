"""A repository as seen from one of its worktrees: its folders, settings, refs and HEAD."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from git_mem.config import Settings, store_home
from git_mem.errors import GitError, InputError, NotSetUpError
from git_mem.frozen import Frozen
from git_mem.git import gitdir, process
from git_mem.paths import as_on_disk, native, real_path

HEADS = gitdir.HEADS
REMOTES = "refs/remotes/"
_MOST_NAMED_PATHS = 200
# Windows allows a command line 32,767 characters. This leaves room for quotes, magic and options.
_MOST_NAMED_CHARACTERS = 24_000


class Repository(Frozen):
    root: str  # the worktree's top folder; for a bare repository, its git directory
    git_dir: str  # this worktree's own
    common_dir: str  # shared by all worktrees
    timeout: float = process.PATIENT_SECONDS

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Repository) and self.environment == other.environment

    def __hash__(self) -> int:
        return hash(self.git_dir)

    @classmethod
    def discover(
        cls, folder: str | None = None, timeout: float = process.PATIENT_SECONDS
    ) -> Repository:
        """The repository around `folder`; without one, the one that git itself would use."""
        ambient = {} if folder else _ambient_repository()
        if folder and gitdir.is_in_use(real_path(folder)):
            ambient = {"GIT_DIR": real_path(folder)}  # for safe.bareRepository=explicit
        folder = folder or os.getcwd()
        paths = _locate(folder, ambient, timeout)
        git_dir, common_dir = paths[:2]
        root = paths[2] if len(paths) > 2 else git_dir
        return cls(root, git_dir, common_dir, timeout)

    def with_timeout(self, seconds: float) -> Repository:
        return Repository(self.root, self.git_dir, self.common_dir, seconds)

    def main_worktree(self) -> Repository:
        """The repository as seen from its main worktree; if it is bare, from its git directory."""
        folder = gitdir.main_folder(self.common_dir)
        if self.is_main_worktree and (self.has_worktree or self.root == folder):
            return self
        return Repository.discover(folder, self.timeout)

    @property
    def has_worktree(self) -> bool:
        return self.root != self.git_dir

    @property
    def is_checked_out(self) -> bool:
        """After `--no-checkout` there is no index, and `git status` calls every file deleted."""
        has_index = os.path.exists(os.path.join(self.git_dir, "index"))
        return self.has_worktree and (has_index or self.resolve() is None)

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

    @property
    def environment(self) -> dict[str, str]:
        """The variables that tie git to this worktree."""
        if self.has_worktree:
            return {"GIT_DIR": self.git_dir, "GIT_WORK_TREE": self.root}
        return {"GIT_DIR": self.git_dir}

    def raw(
        self,
        *arguments: str,
        stdin: bytes = b"",
        env: Mapping[str, str] | None = None,
        allow: Sequence[int] = (),
        retry_if_locked: bool = False,
    ) -> bytes:
        """What a git command prints. Exit statuses in `allow` are not failures."""
        done = process.run(
            self.root,
            arguments,
            stdin=stdin,
            env={**self.environment, **(env or {})},
            allow=allow,
            timeout=self.timeout,
            retry_if_locked=retry_if_locked,
        )
        return done.stdout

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

    def reach_remote(
        self, *arguments: str, env: Mapping[str, str] | None = None, timeout: float, attended: bool
    ) -> str:
        """What `ls-remote`, `fetch` or `push` prints. See `process.run` for `attended`."""
        variables = {**self.environment, **(env or {})}
        done = process.run(
            self.root, arguments, env=variables, timeout=timeout, remote=True, attended=attended
        )
        return process.decode(done.stdout)

    def settings(self) -> Settings:
        return Settings(os.fsdecode(self.raw("config", "--list", "-z")))

    def configure(self, key: str, value: str | None) -> None:
        """Set, or with None unset, a key in the repository's own configuration."""
        # A hook in another worktree may hold config.lock.
        if value is None:
            self.raw("config", "--local", "--unset-all", key, allow=[5], retry_if_locked=True)
        else:
            self.raw("config", "--local", "--replace-all", key, value, retry_if_locked=True)

    def refs(self) -> dict[str, str]:
        """Each branch and remote-tracking branch's commit; for a symbolic ref, its target."""
        listing = self.git(
            "for-each-ref", "--format=%(refname) %(objectname) %(symref)", HEADS, REMOTES
        )
        refs = {}
        for row in listing.split("\n"):
            if row:
                name, oid, target = row.split(" ")
                refs[name] = target or oid
        return gitdir.respelled(self.common_dir, refs)

    def branch(self) -> str | None:
        """The branch being worked on here, even in the middle of a rebase or bisection."""
        head = gitdir.read(self.git_dir, "HEAD")
        if head == gitdir.REFTABLE_HEAD:
            head = self.git("symbolic-ref", "-q", "HEAD", allow=[1])
        branch = gitdir.branch_in(self.git_dir, head)
        if not branch:
            return None
        return process.decode(os.fsencode(gitdir.spelling(self.common_dir, branch)))

    def resolve(self, revision: str = "HEAD") -> str | None:
        """The commit that `revision` names, if there is one."""
        if revision.startswith("-"):
            return None
        if revision == "HEAD":
            head = gitdir.read(self.git_dir, "HEAD")
            if gitdir.is_object_id(head):
                return head
        commit = self.git("rev-parse", "-q", "--verify", f"{revision}^{{commit}}", allow=[1, 128])
        return commit or None

    def status(self, *options: str, allow: Sequence[int] = ()) -> list[str]:
        """The paths that `git status` lists, spelled as the file system spells them."""
        output = self.raw("--literal-pathspecs", *gitdir.STATUS, *options, allow=allow)
        return gitdir.parse_status(output)

    def is_clean(self) -> bool:
        return not self.is_checked_out or not self.status("--untracked-files=normal")

    def relative(self, path: str, start: str | None = None) -> str:
        """`path`, as typed in the folder `start`, relative to the root and with `/`."""
        absolute = os.path.abspath(os.path.join(native(start or os.getcwd()), native(path)))
        # Git knows a file by its real folder, while the user may reach it through a link.
        folder, name = os.path.split(absolute)
        in_real_folder = as_on_disk(os.path.join(os.path.realpath(folder), name))
        for spelling in (in_real_folder, absolute, real_path(absolute)):
            if (spelling + os.sep).startswith(self.root.rstrip(os.sep) + os.sep):
                return os.path.relpath(spelling, self.root).replace(os.sep, "/")
        raise InputError(f"{path} is outside the repository at {self.root}")


def nameable(paths: Collection[str]) -> Collection[str]:
    """An escaped name cannot be given back to git, and too many overflow a command line.

    There are then no pathspecs, which matches everything.
    """
    is_fit = len(next(batches(paths), ())) == len(paths) and not any(
        "\\x" in path for path in paths
    )
    return paths if is_fit else ()


def batches(words: Iterable[str]) -> Iterator[list[str]]:
    """The words, in runs that each fit a command line."""
    batch: list[str] = []
    size = 0
    for word in words:
        size += len(word)
        if batch and (len(batch) == _MOST_NAMED_PATHS or size > _MOST_NAMED_CHARACTERS):
            yield batch
            batch, size = [], len(word)
        batch.append(word)
    if batch:
        yield batch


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


def _locate(folder: str, env: Mapping[str, str], timeout: float) -> list[str]:
    """The git directory, the common directory and, if there is one, the worktree's top folder."""
    arguments = ["rev-parse", "--absolute-git-dir", "--git-common-dir", "--show-toplevel"]
    try:
        output = process.run(folder, arguments, env=env, timeout=timeout).stdout
    except process.GitExitError as error:
        if isinstance(error, process.NotARepositoryError) or not os.path.isdir(folder):
            message = f"{folder} is not in a git repository; run this inside one"
            raise NotSetUpError(message) from None
        # Without a worktree, git answers the first two questions and fails at the third.
        output = error.stdout
        if output.count(b"\n") < 2:
            raise GitError(process.decode(error.stderr).strip() or str(error)) from None
    lines = os.fsdecode(output).split("\n")[:-1]
    return [real_path(os.path.join(folder, line)) for line in lines]


def _ambient_repository() -> dict[str, str]:
    return {name: os.environ[name] for name in ("GIT_DIR", "GIT_WORK_TREE") if name in os.environ}
