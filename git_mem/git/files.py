"""Questions about single files: where they moved, what they hold, and whether they are edited."""

from collections.abc import Collection, Iterable, Sequence

from git_mem.errors import GitError
from git_mem.git import trees
from git_mem.git.history import Commit
from git_mem.git.process import NO_FETCH
from git_mem.git.repository import Repository

_MOST_NAMED_PATHS = 200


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
    contents = trees.contents(repo, chosen) if chosen else []
    return {oid: content or b"" for oid, content in zip(chosen, contents, strict=True)}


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
