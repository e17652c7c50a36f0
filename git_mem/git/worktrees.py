"""Listing, making and removing a repository's worktrees."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace

from git_mem.errors import GitError
from git_mem.git import index
from git_mem.git.repository import HEADS, Repository

CHECKOUT_SECONDS = 3600.0


@dataclass(frozen=True)
class WorktreeEntry:
    """A worktree as git lists it."""

    path: str
    head: str | None
    branch: str | None
    locked: bool


def listed(repo: Repository) -> list[WorktreeEntry]:
    """The main worktree, then the linked ones."""
    entries = []
    for block in os.fsdecode(repo.raw("worktree", "list", "--porcelain")).split("\n\n")[:-1]:
        told = {key: value for key, _, value in (row.partition(" ") for row in block.split("\n"))}
        entries.append(
            WorktreeEntry(
                path=os.path.realpath(told["worktree"]),
                head=told["HEAD"] if told.get("HEAD", "").strip("0") else None,
                branch=told.get("branch", "").removeprefix(HEADS) or None,
                locked="locked" in told,
            )
        )
    return entries


def main_checkout(repo: Repository) -> Repository:
    return repo if repo.is_main_worktree else Repository.discover(listed(repo)[0].path)


def add(repo: Repository, path: str, branch: str, sparse: Sequence[str] = ()) -> None:
    """Check out a branch in a new worktree; with `sparse`, only those folders of it."""
    patient = replace(repo, timeout=CHECKOUT_SECONDS)
    patient.git("worktree", "add", "--quiet", *["--no-checkout"] * bool(sparse), "--", path, branch)
    if sparse:
        inside = Repository.discover(path, CHECKOUT_SECONDS)
        inside.git("sparse-checkout", "set", "--cone", "--", *sparse)
        inside.git("checkout", "--quiet")


def remove(repo: Repository, path: str, *, force: bool = False) -> None:
    patient = replace(repo, timeout=CHECKOUT_SECONDS)
    patient.git("worktree", "remove", *["--force"] * force, "--", path)


def create_branch(repo: Repository, name: str, commit: str) -> None:
    repo.git("branch", "--no-track", "--", name, commit)


def delete_branch(repo: Repository, name: str) -> None:
    repo.git("branch", "--delete", "--force", "--", name)


def uncommitted(repo: Repository) -> int:
    """How many files are edited, staged or untracked, whatever the user's status would hide."""
    asked = ("status", "--porcelain", "-z", "-uall", "--no-renames", "--ignore-submodules=none")
    return repo.raw(*asked).count(b"\0") + _edited_unseen(repo)


def _edited_unseen(repo: Repository) -> int:
    """Git's status never looks at a file that is marked assume-unchanged or skip-worktree."""
    marked = [
        entry
        for entry in index.under(repo, ()).values()
        if entry and entry.is_frozen and entry.is_file
        if os.path.isfile(os.path.join(repo.root, entry.path))
    ]
    paths = os.fsencode("".join(f"{entry.path}\n" for entry in marked))
    now = repo.raw("hash-object", "--stdin-paths", stdin=paths).decode().split() if marked else []
    return sum(entry.oid != oid for entry, oid in zip(marked, now, strict=True))


def is_mid_operation(repo: Repository) -> bool:
    """Whether a rebase, merge, pick or bisection is waiting to be finished."""
    marks = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "BISECT_START", "sequencer")
    return repo.is_rebasing or any(os.path.exists(os.path.join(repo.git_dir, m)) for m in marks)


def fetch_pull_request(repo: Repository, remote: str, number: int) -> str:
    """Fetch a pull request as GitHub and Gitea publish it, or else as GitLab does."""
    from git_mem.git import gitpython

    # FETCH_HEAD is overwritten by any other fetch, so the answer comes by a ref of our own.
    landing, failures = f"refs/git-mem/fetched-{os.getpid()}", []
    for ref in (f"refs/pull/{number}/head", f"refs/merge-requests/{number}/head"):
        try:
            gitpython.run(repo, "fetch", "--no-tags", "--", remote, f"+{ref}:{landing}")
        except GitError as error:
            failures.append(error)
            if "find remote ref" not in str(error):
                break
        else:
            commit = repo.git("rev-parse", landing)
            repo.git("update-ref", "-d", landing)
            return commit
    raise GitError(f"pull request {number} could not be fetched from {remote}: {failures[0]}")
