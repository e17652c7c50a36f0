"""Which version of each file a conversation left, and which a check ran on.

Nothing is hashed in a hook. A file is hashed later, and counts only if it has not been saved since.
"""

import os
from collections.abc import Collection, Sequence

from git_mem.errors import GitError
from git_mem.frozen import replace
from git_mem.git import history
from git_mem.git.repository import Repository
from git_mem.store.progress import CheckRun, Progress

UNKNOWN = "?"  # in place of a blob's id

_MOST_FILES = 200
_MOST_BYTES = 5_000_000
_FILE_CLOCK_SECONDS = 0.01  # a file's time comes from a coarser clock than an event's


def as_of(repo: Repository, paths: Sequence[str], at: float) -> dict[str, str]:
    """The blob of each file that is still as it was then. It is empty for one that is gone."""
    blobs = {}
    present = []
    for path in paths[:_MOST_FILES]:
        try:
            status = os.stat(os.path.join(repo.root, path))
        except OSError:
            blobs[path] = ""
            continue
        is_as_left = status.st_mtime <= at + _FILE_CLOCK_SECONDS
        is_a_file = os.path.isfile(os.path.join(repo.root, path))
        if is_as_left and is_a_file and status.st_size <= _MOST_BYTES:
            present.append(path)
    if present:
        oids = repo.git("hash-object", "--", *present, allow=[128]).split()
        blobs.update(zip(present, oids, strict=False))
    return blobs


def with_checked_code(repo: Repository, record: Progress, dirty: Collection[str] = ()) -> Progress:
    """With the code that each new pass ran on. `dirty` was uncommitted when its turn ended."""
    checks = []
    for run in record.checks:
        is_new = run.commit and run.blobs is None
        checks.append(_with_code(repo, record, run, dirty) if is_new else run)
    return replace(record, checks=tuple(checks))


def _with_code(
    repo: Repository, record: Progress, run: CheckRun, dirty: Collection[str]
) -> CheckRun:
    assert run.commit
    unknown = replace(run, commit=None)
    if repo.root != record.root:
        return unknown
    try:
        committed = history.diff(repo, run.commit, repo.resolve() or run.commit)
        edited = repo.status("--untracked-files=no")
    except GitError:
        return unknown
    own = [path for path in record.files if not path.startswith(("/", "../"))]
    paths = list(dict.fromkeys([*own, *committed, *edited, *dirty]))
    if len(paths) > _MOST_FILES:
        return unknown
    blobs = as_of(repo, paths, run.at - _FILE_CLOCK_SECONDS)  # a doubt counts against a pass
    # Nothing tells when a file was deleted.
    if record.edited_at > run.at:
        blobs = {path: oid for path, oid in blobs.items() if oid}
    return replace(run, blobs=tuple((path, blobs.get(path, UNKNOWN)) for path in paths))
