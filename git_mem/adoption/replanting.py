"""Recognising work whose commits this clone lacks, in files that had moved on.

A checkpoint has only the id of each file's content. But if a trunk commit is that work, then its
change, made to the file that the branch began with, gives exactly the content with that id.
"""

import hashlib
import os
import tempfile
from collections.abc import Iterator, Sequence

from git_mem.adoption.first_parent import History
from git_mem.adoption.landing import BranchChanges
from git_mem.git import objects
from git_mem.git.history import Changes, Commit, oid_in
from git_mem.git.process import NotFetchedError
from git_mem.git.repository import Repository

_MOST_TRIED = 20
_MOST_REBASED = 100
_CONFLICTS = range(1, 256)  # what merge-file exits with, as it does for a binary file


def find(
    repo: Repository, history: History, work: BranchChanges, commits: Sequence[Commit]
) -> list[Commit]:
    """Those of `commits` that are the work, or the last of its rebased commits."""
    spans = []
    for commit in commits:
        for span in _spans(history, work, commit):
            if _may_be(work.changes, span):
                spans.append((commit, span))
    spans.sort(key=lambda pair: len(pair[1]))  # a squash changes no other file
    try:
        return [commit for commit, span in spans[:_MOST_TRIED] if _is(repo, work.changes, span)]
    except NotFetchedError:
        return []


def _spans(history: History, work: BranchChanges, last: Commit) -> Iterator[Changes]:
    """What `last` changes. If it may be a rebased tip, also with each commit before it."""
    span: Changes = {}
    commit: Commit | None = last
    for _ in range(_MOST_REBASED if last.time == work.checkpoint.time else 1):
        if not (commit and commit.parents):
            return
        for path, (before, after) in commit.changes.items():
            span[path] = (before, span[path][1] if path in span else after)
        if not commit.changes.keys().isdisjoint(work.changes):
            yield dict(span)
        commit = history.commits.get(commit.parents[0])


def _may_be(work: Changes, span: Changes) -> bool:
    """Whether each file is as the work left it, or else had moved on and was edited in place."""
    for path, (base, wanted) in work.items():
        if path not in span:
            return False
        old, new = span[path]
        are_files = all(entry.startswith("100") for entry in (base, wanted, old, new))
        is_edit = are_files and old not in (base, new) and _mode(new) == _mode(wanted)
        if new != wanted and not is_edit:
            return False
    return True


def _is(repo: Repository, work: Changes, span: Changes) -> bool:
    for path, (base, wanted) in work.items():
        old, new = span[path]
        if new != wanted and not _gives(repo, [base, old, new], oid_in(wanted)):
            return False
    return True


def _gives(repo: Repository, entries: list[str], wanted: str) -> bool:
    """Whether the first file, changed as the second was into the third, has the id `wanted`."""
    contents = objects.contents(repo, [oid_in(entry) for entry in entries])
    with tempfile.TemporaryDirectory(prefix="git-mem-") as scratch:
        files: list[str] = []
        for content in contents:
            if content is None:
                return False
            files.append(os.path.join(scratch, str(len(files))))
            with open(files[-1], "wb") as file:
                file.write(content)
        merged = repo.raw("merge-file", "-q", "-p", *files, allow=_CONFLICTS)
    algorithm = "sha1" if len(wanted) == 40 else "sha256"
    return hashlib.new(algorithm, b"blob %d\0%s" % (len(merged), merged)).hexdigest() == wanted


def _mode(entry: str) -> str:
    return entry.partition(" ")[0]
