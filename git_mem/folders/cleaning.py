"""Taking blocks out of a worktree's files, or out of what is about to be committed."""

import os
import re
from collections.abc import Callable, Collection
from functools import partial

from git_mem.errors import InputError
from git_mem.folders import blocks, edits, files, hiding
from git_mem.folders.edits import Edit
from git_mem.frozen import Frozen, replace
from git_mem.git import index, objects
from git_mem.git.repository import Repository

NOTHING_LEFT = "only generated text was staged, so there is nothing to commit"


class Cleaning(Frozen):
    edits: list[Edit]
    leaves_nothing: bool = False  # generated text was all that the commit had


def tag_named(name: str) -> str:
    tag = name.strip().strip("</>")
    if not re.fullmatch(r"[A-Za-z][\w.:-]*", tag):
        raise InputError(f"{name!r} is not the name of a tag; give one like claude-mem-context")
    return tag


def clean_worktree(repo: Repository, tag: str = blocks.TAG, *, dry_run: bool = False) -> Cleaning:
    """Clean every context file, ignored ones too: other tools leave theirs in build folders."""
    plan = []
    for path, entry in sorted(index.named(repo, files.NAMES, in_ignored_folders=True).items()):
        plan += edits.removal(path, files.read(os.path.join(repo.root, path)), entry, tag)
    if dry_run:
        return Cleaning(plan)
    from git_mem.folders import state, strays

    with state.locked(repo):
        strays.remove_drafts(repo)
        return Cleaning(edits.apply(repo, plan))


def clean_index(
    repo: Repository, tag: str = blocks.TAG, *, dry_run: bool = False, spare_shared: bool = False
) -> Cleaning:
    """Clean the staged versions of context files. The worktree is not touched.

    `spare_shared` passes over files that have a block in HEAD, as a teammate may have meant it.
    """
    planner = partial(_index_plan, repo, tag=tag, spare_shared=spare_shared)
    index_file = index.in_use(repo)
    plan = planner(index_file)
    if dry_run or not any(edit.writes for edit in plan):
        return Cleaning(plan)
    _change_index(repo, index_file, planner)
    leaves_nothing = not _is_merging(repo) and not index.staged(repo, index_file)
    return Cleaning(plan, leaves_nothing)


def unstage_generated(repo: Repository, paths: Collection[str]) -> None:
    """Take out of the index those of these generated files that have just been added, as empty."""

    def planner(index_file: str) -> list[Edit]:
        staged = [entry for entry in index.staged(repo, index_file) if entry.path in paths]
        return _emptied(repo, staged)

    index_file = index.in_use(repo)
    if planner(index_file):
        _change_index(repo, index_file, planner)


def _change_index(repo: Repository, index_file: str, planner: Callable[[str], list[Edit]]) -> None:
    def clean(copy: str) -> None:
        index.put(repo, _entries_after(repo, planner(copy)), copy)

    if os.path.realpath(index_file) == os.path.realpath(os.path.join(repo.git_dir, "index")):
        from git_mem.git import index_copy

        index_copy.change(repo, clean, is_required=True)
        return
    entries = _entries_after(repo, planner(index_file))
    index.put(repo, entries, index_file)
    # `git commit -- path` commits a temporary index. The real one waits under its lock.
    waiting = os.path.join(repo.git_dir, "index.lock")
    if os.path.basename(index_file).startswith("next-index-") and os.path.exists(waiting):
        index.put(repo, entries, waiting)


def _emptied(repo: Repository, staged: list[index.IndexEntry]) -> list[Edit]:
    """The removal of each new file that is staged as empty because it is all generated."""
    empty = []
    for entry in staged:
        if entry.is_empty and files.is_context_file(entry.path):
            data = files.read(os.path.join(repo.root, entry.path))
            if data and not hiding.shown_to_git(data, b""):
                empty.append(entry)
    heads = objects.at_head(repo, [entry.path for entry in empty])
    return [Edit(each.path, edits.DELETE, entry=each) for each in empty if heads[each.path] is None]


def _index_plan(repo: Repository, index_file: str, tag: str, spare_shared: bool) -> list[Edit]:
    staged = index.staged(repo, index_file)
    plan = _staged_removals(repo, staged, tag)
    if spare_shared:
        heads = objects.at_head(repo, [edit.path for edit in plan])
        plan = [edit for edit in plan if not blocks.holds(heads[edit.path], tag)]
    for entry in staged:
        if entry.is_file and files.is_draft(entry.path):
            plan.append(Edit(entry.path, edits.DELETE, entry=entry))
    return plan + _emptied(repo, staged)


def _entries_after(repo: Repository, plan: list[Edit]) -> list[index.IndexEntry]:
    return [_cleaned(repo, edit.entry, edit.new) for edit in plan if edit.entry]


def _staged_removals(repo: Repository, staged: list[index.IndexEntry], tag: str) -> list[Edit]:
    entries = [entry for entry in staged if entry.is_file and files.is_context_file(entry.path)]
    if _is_merging(repo):
        # What the other side committed is history already, and not this commit's to change.
        theirs = objects.entries(repo, "MERGE_HEAD", [entry.path for entry in entries])
        entries = [each for each in entries if not theirs.get(each.path, "").endswith(each.oid)]
    plan = []
    blobs = objects.contents(repo, [entry.oid for entry in entries])
    for entry, data in zip(entries, blobs, strict=True):
        plan += edits.removal(entry.path, data, entry, tag)
    return plan


def _is_merging(repo: Repository) -> bool:
    return os.path.exists(os.path.join(repo.git_dir, "MERGE_HEAD"))


def _cleaned(repo: Repository, entry: index.IndexEntry, data: bytes | None) -> index.IndexEntry:
    if data is None:
        return replace(entry, mode="0")
    return replace(entry, oid=index.store(repo, data))
