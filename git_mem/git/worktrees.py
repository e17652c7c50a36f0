"""Listing, making and removing a repository's worktrees."""

import os
from collections.abc import Sequence
from contextlib import suppress

from git_mem import files
from git_mem.errors import GitError
from git_mem.frozen import Frozen
from git_mem.git import gitdir, hosts, index
from git_mem.git.process import GitExitError
from git_mem.git.repository import HEADS, Repository
from git_mem.paths import real_path

CHECKOUT_SECONDS = 3600.0
_FETCH_SECONDS = 600.0


class WorktreeEntry(Frozen):
    """A worktree as git lists it."""

    path: str
    head: str | None
    branch: str | None
    locked: bool


def listed(repo: Repository) -> list[WorktreeEntry]:
    """The main worktree, then the linked ones."""
    blocks = os.fsdecode(repo.raw("worktree", "list", "--porcelain")).split("\n\n")[:-1]
    return [_parse_entry(repo, block) for block in blocks]


def _parse_entry(repo: Repository, block: str) -> WorktreeEntry:
    fields = {}
    for row in block.split("\n"):
        key, _, value = row.partition(" ")
        fields[key] = value
    head = fields.get("HEAD", "")
    branch = fields.get("branch", "").removeprefix(HEADS)
    return WorktreeEntry(
        path=real_path(fields["worktree"]),
        head=head if head.strip("0") else None,
        branch=gitdir.spelling(repo.common_dir, branch) if branch else None,
        locked="locked" in fields,
    )


def add(repo: Repository, path: str, branch: str, sparse: Sequence[str] = ()) -> None:
    """Check out a branch in a new worktree; with `sparse`, only those folders of it."""
    options = ["--no-checkout"] if sparse else []
    patient = repo.with_timeout(CHECKOUT_SECONDS)
    patient.git("worktree", "add", "--quiet", *options, "--", path, branch)
    if sparse:
        inside = Repository.discover(path, CHECKOUT_SECONDS)
        inside.git("sparse-checkout", "set", "--cone", "--", *sparse)
        inside.git("checkout", "--quiet")


def remove(repo: Repository, path: str, *, force: bool = False) -> None:
    patient = repo.with_timeout(CHECKOUT_SECONDS)
    options = ["--force"] if force else []
    # Windows deletes no folder that a process is in.
    with suppress(FileNotFoundError):
        if (real_path(os.getcwd()) + os.sep).startswith(path + os.sep):
            os.chdir(repo.root)
    try:
        patient.git("worktree", "remove", *options, "--", path)
    except GitExitError as error:
        # The user's shell may be there still. Git then stops at its folder, but drops the worktree.
        if b"failed to delete" not in error.stderr or not files.clear_out(path):
            raise


def create_branch(repo: Repository, name: str, commit: str) -> None:
    repo.git("branch", "--no-track", "--", name, commit)


def delete_branch(repo: Repository, name: str) -> None:
    repo.git("branch", "--delete", "--force", "--", name)


def uncommitted(repo: Repository) -> int:
    """How many files are edited, staged or untracked, whatever the user's status would hide."""
    changed = repo.status("--untracked-files=all", "--ignore-submodules=none")
    return len(changed) + _edited_unseen(repo)


def ignored(repo: Repository) -> list[str]:
    """The ignored files, and the folders that hold nothing else."""
    listing = repo.raw(
        "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"
    )
    return [path.removesuffix("/") for path in os.fsdecode(listing).split("\0")[:-1]]


def _edited_unseen(repo: Repository) -> int:
    """Git's status never looks at a file that is marked assume-unchanged or skip-worktree."""
    marked = []
    for path, entry in index.under(repo, ()).items():
        if not (entry and entry.is_frozen and entry.is_file):
            continue
        if os.path.isfile(os.path.join(repo.root, path)):
            marked.append(entry)
    if not marked:
        return 0
    paths = os.fsencode("".join(f"{entry.path}\n" for entry in marked))
    now = repo.raw("hash-object", "--stdin-paths", stdin=paths).decode().split()
    return sum(entry.oid != oid for entry, oid in zip(marked, now, strict=True))


def is_mid_operation(repo: Repository) -> bool:
    """Whether a rebase, merge, pick or bisection is waiting to be finished."""
    marks = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "BISECT_START", "sequencer")
    return repo.is_rebasing or any(os.path.exists(os.path.join(repo.git_dir, m)) for m in marks)


def fetch_pull_request(repo: Repository, remote: str, number: int) -> str:
    """Fetch a pull request from wherever the host keeps it, and return its last commit."""
    # FETCH_HEAD is overwritten by any other fetch, so the answer comes by refs of our own.
    own = f"refs/git-mem/fetched-{os.getpid()}/"
    # A glob that matches nothing is no error, so one connection tries every host's place.
    refspecs = [f"+{glob}:{own}{glob}" for glob in hosts.patterns(number)]
    failure = f"pull request {number} could not be fetched from {remote}"
    attended = os.isatty(0) or os.isatty(2)
    try:
        arguments = ("fetch", "--no-tags", "--", remote, *refspecs)
        repo.reach_remote(*arguments, timeout=_FETCH_SECONDS, attended=attended)
    except GitError as error:
        raise GitError(f"{failure}: {error}") from None
    fetched = {}
    for row in repo.git("for-each-ref", "--format=%(refname) %(objectname)", own).splitlines():
        ref, _, oid = row.removeprefix(own).partition(" ")
        fetched[ref] = oid
    repo.git("update-ref", "--stdin", stdin="".join(f"delete {own}{ref}\n" for ref in fetched))
    best = hosts.best_refs(fetched).get(number)
    if not best:
        raise GitError(
            f"{failure}: it has no ref for it. Some hosts keep none, or delete it once the "
            "request is closed; fetch the request's branch, and pass that as --base"
        )
    return hosts.head(repo, best, fetched[best])
