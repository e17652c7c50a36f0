"""Tying a memory to the code afterwards, from git's history.

This is for commits, and for what was imported, received or stored by an earlier release.
"""

import time
from collections.abc import Mapping, Sequence
from functools import lru_cache

from git_mem.frozen import replace
from git_mem.git import history, objects
from git_mem.git.gitdir import is_object_id
from git_mem.git.history import Commit
from git_mem.model import COMMIT, Memory
from git_mem.redact import MARK
from git_mem.staleness import lines, tying
from git_mem.staleness.checkout import Checkout, sides
from git_mem.staleness.file_history import NEXT_VERSION
from git_mem.staleness.lines import Text
from git_mem.store import file_states
from git_mem.store.database import Store
from git_mem.store.ties import FILE, WROTE, Tie, TieRecord

_LONGEST_TURN_SECONDS = 86_400
_MEMORIES_AT_ONCE = 20

_timeline = lru_cache(maxsize=8)(history.first_parents)


class Past:
    """`trunk` is its tip. A reader who is behind must not decide what a memory knew."""

    def __init__(self, store: Store, checkout: Checkout, trunk: str) -> None:
        self._store = store
        self._checkout = checkout
        self._trunk = trunk

    def prepare(self, memories: Sequence[Memory]) -> None:
        """Ask git at once for what most of these will need."""
        some = memories[:_MEMORIES_AT_ONCE]
        commits = self._checkout.commits(memory.commit for memory in memories)
        names = []
        for memory in some:
            commit = commits.get(memory.commit or "")
            for path in tying.own_files(memory) if commit else ():
                if commit and memory.kind == COMMIT and path in commit.changes:
                    names += sides(commit, path)
                else:
                    names.append(f"{memory.commit}:{path}")
        self._checkout.blobs(names)

    def completed(self, memory: Memory, record: TieRecord | None) -> TieRecord:
        """The record, with whatever it lacks."""
        if record is None:
            record = TieRecord(tying.basis(memory), tuple(self._ties(memory)))
        if not tying.lacks_files(memory, record):
            return record
        ties = [tie for tie in record.ties if tie.kind != FILE] + self._to_files(memory)
        return replace(
            record, ties=tuple(ties), landing=tying.landing(memory), judgement=None, looks=()
        )

    def _ties(self, memory: Memory) -> list[Tie]:
        paths = tying.own_files(memory)
        is_an_agents = tying.is_an_agents(memory)
        is_a_commit = memory.kind == COMMIT and not tying.vouched_at(memory)
        if not (is_a_commit or (is_an_agents and memory.files_modified)):
            base = self._base(memory)
            if base is None:
                return []
            texts = dict(zip(paths, self._checkout.at(base, paths), strict=True))
            if is_an_agents and paths:
                return tying.to_versions(texts)
            named = tying.named_files(memory, self._checkout.repo.root)
            ties = tying.to_versions(dict(zip(named, self._checkout.at(base, named), strict=True)))
            return ties or to_names(self._checkout, base, memory, texts)
        made = self._own_commits(memory, paths)
        changes = {}
        for path in paths:
            changing = [commit for commit in made if path in commit.changes]
            if changing:
                changes[path] = [sides(changing[0], path)[0], sides(changing[-1], path)[1]]
        self._checkout.blobs([name for pair in changes.values() for name in pair])
        pairs = {path: self._checkout.blobs(pair) for path, pair in changes.items()}
        after = {path: pair[1] for path, pair in pairs.items()}
        ties = tying.to_lines(pairs) or _to_edited_lines(memory, paths)
        return ties + tying.to_names(tying.cited(memory), after)

    def _own_commits(self, memory: Memory, paths: Sequence[str]) -> list[Commit]:
        """Oldest first. Once git has pruned a branch's, its squash stands for them."""
        checkout = self._checkout
        known = checkout.commits([memory.commit])
        if memory.kind == COMMIT and known:
            (commit,) = known.values()
            # At the edge of a shallow clone, a commit seems to have written every line.
            return [commit] if commit.parents or not checkout.repo.is_shallow else []
        if not paths:
            return []
        made_at = tying.made_at(memory)
        tips = [*known, self._trunk] if tying.is_on_trunk(memory) else [*known, checkout.head]
        since = made_at - _LONGEST_TURN_SECONDS
        listed = history.touching(checkout.git, tips, paths, since)
        subjects = {made.subject for made in memory.made_commits}
        made = [commit for commit in listed if commit.subject in subjects]
        if made:
            return made
        if tying.landing(memory):
            return list(checkout.commits([tying.landing(memory)]).values())
        if subjects or memory.kind == COMMIT or _to_edited_lines(memory, paths):
            return []
        # Work that was left uncommitted is most likely in the next commit to its files.
        later = [c for c in listed if c.time >= made_at and c.oid != memory.commit]
        return later[:1]

    def _to_files(self, memory: Memory) -> list[Tie]:
        paths = tying.own_files(memory)
        base = self._base(memory)
        # Its own branch's work is no later work. That of a branch which it landed with is.
        if memory.adoption and not (memory.adoption.via or tying.vouched_at(memory)):
            base = next(iter(self._checkout.commits([tying.landing(memory)])), base)
        if base is None or len(paths) < len(memory.files_modified or memory.files_read):
            return []
        watched = {f.path: f.baseline for f in file_states.of_memories(self._store, [memory.ref])}
        if NEXT_VERSION in watched.values():
            return []
        names = []
        for path in paths:
            baseline = watched.get(path, "")
            names.append(baseline if is_object_id(baseline) else f"{base}:{path}")
        return tying.to_files(dict(zip(paths, self._checkout.blobs(names), strict=True)))

    def _base(self, memory: Memory) -> str | None:
        """The commit at which it was made; failing that, the trunk's at the time."""
        if not tying.vouched_at(memory) and self._checkout.commits([memory.commit]):
            return memory.commit
        made_at = tying.made_at(memory)
        # Memories of about one age share a timeline, in a server even from one call to the next.
        span = 1 << (int(time.time()) - made_at).bit_length()
        timeline = _timeline(self._checkout.git, self._trunk, made_at - made_at % span)
        return next((oid for at, oid in timeline if at <= made_at), None)


def to_names(
    checkout: Checkout, commit: str | None, memory: Memory, texts: Mapping[str, Text]
) -> list[Tie]:
    """A name that its own files lack is looked for in all of `commit`, or else of the worktree."""
    names = tying.cited(memory)
    ties = tying.to_names(names, texts)
    placed = {tying.name_of(tie, memory) for tie in ties}
    others = [name for name in names if name not in placed and lines.is_distinctive(name)]
    if others and not memory.personal:
        for name, paths in objects.files_with(checkout.git, others, commit).items():
            ties.append(tying.to_name(name, paths))
    return ties


def _to_edited_lines(memory: Memory, paths: Sequence[str]) -> list[Tie]:
    """From the edits of one line, which a turn's own record has."""
    after: dict[str, list[str]] = {}
    for turn in memory.turns:
        for edit in turn.edits:
            if MARK not in edit.after:
                after.setdefault(edit.path, []).append(edit.after)
    ties = []
    for path in filter(after.__contains__, paths):
        marks = Text("\n".join(after[path]).encode()).marks(len(after[path]))
        ties.append(Tie(WROTE, (path,), tuple(marks), -1, is_seen=False))
    return tying.sampled(ties)
