"""Questions about the content of commits and blobs."""

import os
from collections.abc import Collection, Iterable, Sequence

from git_mem.config import Settings
from git_mem.errors import GitError
from git_mem.git.history import Commit
from git_mem.git.process import NO_FETCH
from git_mem.git.repository import Repository

_MOST_NAMED_PATHS = 200
_USAGE = 129  # what a git too old for an option exits with


def entries(repo: Repository, commit: str, paths: Collection[str]) -> dict[str, str]:
    """The tree entry ("mode oid") of each of `paths` that `commit` has."""
    if not paths:
        return {}
    # An escaped name cannot be given back to git, and too many overflow a command line.
    named = len(paths) <= _MOST_NAMED_PATHS and not any("\\x" in path for path in paths)
    asked = ("--literal-pathspecs", "ls-tree", "-rz", "--full-tree", commit, "--")
    found = {}
    for row in repo.git(*asked, *(paths if named else ()), env=NO_FETCH).split("\0")[:-1]:
        details, _, path = row.partition("\t")
        if path in paths:
            mode, _, oid = details.split()
            found[path] = f"{mode} {oid}"
    return found


def existing(repo: Repository, oids: Iterable[str]) -> set[str]:
    """Those of `oids` that the repository holds."""
    if not (asked := "".join(f"{oid}\n" for oid in oids)):
        return set()
    rows = repo.git("cat-file", "--batch-check=%(objectname)", stdin=asked, env=NO_FETCH)
    return {row for row in rows.split("\n") if " " not in row}


def merged_trees(
    repo: Repository, settings: Settings, pairs: Sequence[tuple[str, str]]
) -> list[str | None]:
    """For each pair of commits, the tree of their merge, or None if they conflict.

    Nothing is written to the repository. A git too old for `merge-tree` answers None.
    """
    import tempfile

    # A custom driver could do anything, and one like `ours` makes every merge look like a no-op.
    drivers = [key for key in settings.git if key.startswith("merge.") and key.endswith(".driver")]
    command = [*(word for key in drivers for word in ("-c", f"{key}=false")), "merge-tree"]
    command += ["--write-tree", "-z", "--no-messages", "--name-only", "--allow-unrelated-histories"]
    with tempfile.TemporaryDirectory(prefix="git-mem-") as scratch:
        objects = os.path.join(repo.common_dir, "objects").replace("\\", "\\\\").replace('"', '\\"')
        env = NO_FETCH | {
            "GIT_OBJECT_DIRECTORY": scratch,
            "GIT_ALTERNATE_OBJECT_DIRECTORIES": f'"{objects}"',
        }
        trees: list[str | None] = []
        while rest := pairs[len(trees) :]:
            asked = "".join(f"{ours} {theirs}\n" for ours, theirs in rest)
            output = repo.git(*command, "--stdin", stdin=asked, env=env, allow=[128, _USAGE])
            answers = [record.split("\0") for record in output.split("\0\0")[:-1]]
            trees += [fields[1] if fields[0] == "1" else None for fields in answers]
            # Git stops at a blob that a partial clone lacks, but may have those of the next pair.
            if unanswered := len(rest) - len(answers):
                trees += [None] * (1 if _is_partial_clone(settings) else unanswered)
    return trees


def _is_partial_clone(settings: Settings) -> bool:
    return any(key.endswith((".promisor", ".partialclone")) for key in settings.git)


def added_lines(repo: Repository, base: str, tip: str) -> dict[str, list[str]]:
    """The lines, stripped and not blank, that each file gains from `base` to `tip`."""
    asked = ("-c", "core.quotePath=false", "diff-tree", "-p", "-U0", "--no-renames", "--no-prefix")
    patch = repo.git(*asked, base, tip, "--", env=NO_FETCH)
    added: dict[str, list[str]] = {}
    for section in f"\n{patch}".split("\ndiff --git "):
        header, _, hunks = section.partition("\n@@")
        lines = [row[1:].strip() for row in hunks.split("\n") if row.startswith("+")]
        if any(lines):
            path = header.rpartition("\n+++ ")[2].removesuffix("\t")
            added[path] = [line for line in lines if line]
    return added


def contents(repo: Repository, names: Sequence[str]) -> list[bytes | None]:
    """The bytes of each object named (`<commit>:<path>`, or an id); None where there is none."""
    asked = os.fsencode("".join(name.replace("\n", " ") + "\n" for name in names))
    output, at = repo.raw("cat-file", "--batch=%(objectsize)", stdin=asked, env=NO_FETCH), 0
    found: list[bytes | None] = []
    for _ in names:
        start = output.index(b"\n", at) + 1
        size = output[at : start - 1]
        found.append(output[start : start + int(size)] if size.isdigit() else None)
        at = start + int(size) + 1 if size.isdigit() else start
    return found


def renames(repo: Repository, commits: Iterable[Commit]) -> dict[str, dict[str, str]]:
    """For each commit that renames files, their old and new paths."""
    possible = [commit for commit in commits if _deletes_and_adds(commit)]
    if not possible:
        return {}
    asked = ("diff-tree", "-r", "-z", "--diff-filter=R", "--name-status", "--stdin")
    pairs = "".join(f"{commit.oid} {commit.parents[0]}\n" for commit in possible)
    try:
        output = repo.git(*asked, "-M", stdin=pairs, env=NO_FETCH)
    except GitError:  # a partial clone lacks the content to compare, but can see exact renames
        output = repo.git(*asked, "-M100%", stdin=pairs, env=NO_FETCH, allow=[128])
    found: dict[str, dict[str, str]] = {}
    fields = iter(output.split("\0")[:-1])
    for field in fields:
        if not field.startswith("R"):
            moves = found[field] = {}
        else:
            old = next(fields)
            moves[old] = next(fields)
    return found


def small_blobs(
    repo: Repository, oids: Sequence[str], largest: int, budget: int
) -> dict[str, bytes]:
    """The content of the blobs up to `largest` bytes, in order until `budget` bytes are read."""
    if not oids:
        return {}
    asked = "".join(f"{oid}\n" for oid in oids)
    chosen = []
    listing = repo.git("cat-file", "--batch-check", stdin=asked, env=NO_FETCH, allow=[128])
    for row in listing.splitlines():
        oid, _, size = row.partition(" blob ")
        if size and int(size) <= min(largest, budget):
            chosen.append(oid)
            budget -= int(size)
    blobs = contents(repo, chosen) if chosen else []
    return {oid: content or b"" for oid, content in zip(chosen, blobs, strict=True)}


def uncommitted(repo: Repository, paths: Collection[str]) -> set[str]:
    """Those of `paths` that are tracked, and edited or deleted in the worktree."""
    inside = [path for path in paths if not path.startswith(("/", "../"))]
    named = inside if len(inside) <= _MOST_NAMED_PATHS else []
    asked = ("--literal-pathspecs", "status", "--porcelain", "-z", "-uno", "--no-renames", "--")
    rows = repo.git(*asked, *named, allow=[128]).split("\0") if inside else []
    return {row[3:] for row in rows} & set(paths)


def _deletes_and_adds(commit: Commit) -> bool:
    changes = commit.changes.values()
    return any(not new for _, new in changes) and any(not old for old, _ in changes)
