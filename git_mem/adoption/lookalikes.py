"""Telling a copy of a commit from another commit that is only described in the same way."""

from collections.abc import Collection, Sequence

from git_mem.adoption import likeness
from git_mem.git import objects, patches
from git_mem.git.history import Commit
from git_mem.git.repository import Repository


def among(
    repo: Repository, made: Sequence[Commit], pairs: Collection[tuple[str, str]]
) -> set[tuple[str, str]]:
    """Each (one of `made`, another commit) where the other is seen to lack the first's change."""
    by_oid = {commit.oid: commit for commit in made if commit.parents}
    held = objects.existing(repo, [other for _, other in pairs])
    asked = [(by_oid[oid], other) for oid, other in pairs if oid in by_oid and other in held]
    spans = []
    paths: set[str] = set()
    for commit, other in asked:
        spans += [(commit.parents[0], commit.oid), (commit.parents[0], other)]
        paths.update(commit.changes)
    hunks = patches.between(repo, spans, paths)
    different = set()
    for commit, other in asked:
        parent = commit.parents[0]
        if not likeness.does_the_same(hunks[parent, commit.oid], hunks[parent, other]):
            different.add((commit.oid, other))
    return different
