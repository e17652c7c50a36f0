"""Tying a new memory to the worktree, while that still shows what git may never be given."""

import time
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress

from git_mem.errors import GitError, StoreError
from git_mem.frozen import Frozen, replace
from git_mem.git import objects
from git_mem.model import Memory, Ref
from git_mem.staleness import checkout as checkouts
from git_mem.staleness import lines, past, tying
from git_mem.staleness.checkout import Checkout
from git_mem.staleness.lines import Text
from git_mem.store import reading
from git_mem.store import ties as stored
from git_mem.store.ties import READ, REMOVED, WROTE, Tie, TieRecord
from git_mem.workspace import Workspace

_SECONDS = 5.0
_ROUNDING_SECONDS = 1e-5


class EndedTurn(Frozen):
    """What is known of a turn, which may have ended long ago."""

    ended: float
    base: str | None  # HEAD when it began
    commit: str | None  # and when it ended
    # Each such file, and when it was touched. None if that was not seen, as in a transcript.
    uncommitted: Mapping[str, float] | None
    changed: Collection[str]
    edits: Mapping[str, Sequence[str]]  # for each file, rows of a diff: some of those of its edits


def tie_note(workspace: Workspace, memory: Memory) -> None:
    """For a note that has just been added, or any memory whose substance has just been edited."""
    repo, store, ref = workspace.repo, workspace.store, memory.ref
    paths = tying.own_files(memory)
    if ref.is_summary or not (paths or tying.cited(memory)) or not repo.is_checked_out:
        return
    if memory.history and not tying.vouched_at(memory):
        return  # an edit was undone, so it is again about the code of its own time
    checkout = Checkout(repo, "HEAD", time.monotonic() + _SECONDS)
    texts = dict(zip(paths, checkout.files(paths), strict=True))
    # The memory is stored already. Without ties, it gets them from history when it is read.
    with suppress(GitError, StoreError):
        earlier = stored.of(store, [ref]).get(ref)
        ties = _still_there(
            checkout, earlier.record.ties if earlier and earlier.record else (), paths
        )
        if not ties:
            edited = sorted(objects.uncommitted(checkout.git, paths, untracked=True))
            pairs = zip(edited, checkout.at("HEAD", edited), strict=True)
            ties = tying.to_lines({path: (old, texts[path]) for path, old in pairs})
        ties += past.to_names(checkout, None, memory, texts)
        record = TieRecord(tying.basis(memory), tuple(ties))
        if tying.lacks_files(memory, record) and len(paths) == len(memory.files):
            # An agent's start would otherwise pay for it.
            ties += tying.to_files(dict(zip(paths, checkout.at("HEAD", paths), strict=True)))
            record = replace(record, ties=tuple(ties), landing=tying.landing(memory))
        stored.save(store, ref, record)


def tie_turn(workspace: Workspace, refs: Sequence[Ref], work: EndedTurn) -> None:
    """For the memories that a turn has just made, or added to."""
    store = workspace.store
    checkout = Checkout(workspace.repo, "HEAD", time.monotonic() + _SECONDS)
    earlier = stored.of(store, refs)
    for memory in reading.get(store, refs):
        record = earlier[memory.ref].record
        ties: list[Tie] = []
        with suppress(GitError):  # the turn matters more than its ties
            ties = _of_turn(checkout, memory, work, record.ties if record else ())
        # With none, git's history may tell more when the memory is first read.
        stored.save(
            store, memory.ref, TieRecord(tying.basis(memory), tuple(ties)) if ties else None
        )


def _of_turn(
    checkout: Checkout, memory: Memory, work: EndedTurn, earlier: Sequence[Tie]
) -> list[Tie]:
    paths = tying.own_files(memory) or tying.named_files(memory, checkout.repo.root)
    texts = _as_it_left(checkout, work, paths)
    if not memory.files_modified:
        # What it said first was of the version that it read first.
        ties = [tie for tie in earlier if tie.kind == READ]
        known = {tie.paths[0] for tie in ties}
        return ties + tying.to_versions({p: text for p, text in texts.items() if p not in known})
    ties = _not_replaced(earlier, memory, work, texts)
    ties = _with_lines(ties, _to_lines(checkout, work, paths, texts))
    added = {path: _side(work.edits.get(path, ()), "+") for path in paths}
    return ties + tying.to_names(tying.cited(memory), added | texts) if ties else []


def _as_it_left(checkout: Checkout, work: EndedTurn, paths: Sequence[str]) -> dict[str, Text]:
    """Those of the files whose version at the turn's end can still be had."""
    if work.uncommitted is None:
        return {}
    texts = {}
    for path in paths:
        written = checkouts.stamp(checkout.repo.root, path)[0] / 1e9
        is_untouched = written <= work.uncommitted.get(path, work.ended) + _ROUNDING_SECONDS
        if is_untouched and (written or path in work.uncommitted):
            (texts[path],) = checkout.files([path])
    committed = [path for path in paths if path not in texts and path not in work.uncommitted]
    if work.commit and committed and checkout.commits([work.commit]):
        texts |= zip(committed, checkout.at(work.commit, committed), strict=True)
    return texts


def _to_lines(
    checkout: Checkout, work: EndedTurn, paths: Sequence[str], texts: Mapping[str, Text]
) -> list[Tie]:
    paths = [path for path in paths if path in work.changed]
    before = {}
    if work.base and checkout.commits([work.base]):
        before = dict(zip(paths, checkout.at(work.base, paths), strict=True))
    ties = []
    by_other_means = {}
    for path in paths:
        rows = work.edits.get(path, ())
        old = before.get(path, lines.OPAQUE)
        claimed = _side(rows, "+").marks(len(rows), [_side(rows, "-"), old])
        # The edits say which lines are this turn's, in a file that others have changed too.
        if path in texts:
            claimed = sorted(texts[path].having(claimed))
        if claimed:
            version = old.version if path in before else -1
            ties.append(Tie(WROTE, (path,), tuple(claimed), version, is_seen=path in texts))
        elif path in texts:
            by_other_means[path] = (old, texts[path])
    return _with_lines(ties, tying.to_lines(by_other_means))


def _with_lines(ties: Sequence[Tie], more: Sequence[Tie]) -> list[Tie]:
    """One tie for each file, and none of removed lines if there are any of written ones."""
    by_file: dict[tuple[str, str], Tie] = {}
    for tie in (*ties, *more):
        first = by_file.get((tie.kind, tie.paths[0]), tie)
        marks = tuple(dict.fromkeys(first.marks + tie.marks))
        by_file[tie.kind, tie.paths[0]] = replace(first, marks=marks)
    every = list(by_file.values())
    return tying.sampled([tie for tie in every if tie.kind == WROTE] or every)


def _not_replaced(
    ties: Sequence[Tie], memory: Memory, work: EndedTurn, texts: Mapping[str, Text]
) -> list[Tie]:
    """The lines of the memory's earlier turns, less those that this one has itself done over."""
    own = [t for t in ties if t.kind in (WROTE, REMOVED) and t.paths[0] in memory.files_modified]
    standing = []
    for tie in own:
        path = tie.paths[0]
        if path in work.changed and path in texts:
            standing.append(tying.kept(tie, tie.marks, [texts[path]]))
        else:
            rows = work.edits.get(path, ())
            removed = _side(rows, "-").having(tie.marks) - _side(rows, "+").having(tie.marks)
            standing.append(set(tie.marks) - removed)
    return tying.keeping(own, standing)


def _still_there(checkout: Checkout, ties: Sequence[Tie], paths: Collection[str]) -> list[Tie]:
    own = [tie for tie in ties if tie.kind == WROTE and tie.paths[0] in paths]
    return tying.keeping(own, [tying.kept(t, t.marks, checkout.files(t.paths)) for t in own])


def _side(rows: Sequence[str], sign: str) -> Text:
    return Text("\n".join(row[1:] for row in rows if row.startswith(sign)).encode())
