"""A stretch of history as the steps that its branch took: its first-parent commits. Pure."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence

from git_mem.frozen import Frozen
from git_mem.git.history import Changes, Commit
from git_mem.store.validation import digest

_NAMES_A_REVERT = re.compile(r"\breverts commit ([0-9a-f]{7,64})")
_SOUNDS_LIKE_A_REVERT = re.compile(r"(?i)\b(revert|undo\b|back(ed)? ?out\b|roll(ed)? ?back\b)")
# What a rewrite leaves alone, surest first. `--reset-author` and `reset --soft` change the time.
_LIKENESSES: tuple[Callable[[Commit], object], ...] = (
    lambda c: (c.author, c.time, c.subject),
    lambda c: (c.author, c.time, digest_of(c.changes)),
    lambda c: digest_of(c.changes) if c.changes else c.oid,
)


class TrunkCommit(Frozen):
    commit: Commit
    brought: frozenset[str]  # itself, and the commits whose work it merged
    reverts: Mapping[str, str]  # each commit that stays reverted, and the one that reverts it
    sounds_like_a_revert: bool
    discarded: frozenset[str]  # those that it made ancestors while throwing their work away

    def names_as_reverted(self, *oids: str) -> bool:
        return self.revert_of(*oids) is not None

    def revert_of(self, *oids: str) -> str | None:
        """The commit that reverts one of these, whose id a message may have shortened."""
        for named, revert in self.reverts.items():
            if any(oid.startswith(named) for oid in oids):
                return revert
        return None


class History:
    """Some commits, parents first, and the chains of steps that lead through them to `tips`."""

    def __init__(self, commits: Sequence[Commit], tips: Sequence[str]) -> None:
        self.commits = {commit.oid: commit for commit in commits}
        self._positions = {oid: number for number, oid in enumerate(self.commits)}
        self._reached: set[str] = set()
        self.chains: list[list[TrunkCommit]] = []
        self.steps: list[TrunkCommit] = []
        for tip in tips:
            chain = self._chain(tip)
            if chain:
                self.chains.append(chain)
                self.steps += chain

    @property
    def brought(self) -> set[str]:
        oids: set[str] = set()
        for step in self.steps:
            oids |= step.brought
        return oids

    @property
    def kept(self) -> list[Commit]:
        """The commits, less those that a merge threw away."""
        brought = self.brought
        return [commit for commit in self.commits.values() if commit.oid in brought]

    def ancestors(self, *oids: str | None) -> set[str]:
        """Those of the commits that `oids` reach, themselves included."""
        found = set()
        stack = [oid for oid in oids if oid]
        while stack:
            current = stack.pop()
            if current in self.commits and current not in found:
                found.add(current)
                stack += self.commits[current].parents
        return found

    def _chain(self, tip: str) -> list[TrunkCommit]:
        newest_first = []
        oid = tip
        while oid in self.commits and oid not in self._reached:
            commit = self.commits[oid]
            newest_first.append(commit)
            oid = commit.parents[0] if commit.parents else ""
        return [self._step(commit) for commit in reversed(newest_first)]

    def _step(self, commit: Commit) -> TrunkCommit:
        brought: set[str] = set()
        reverts: dict[str, str] = {}
        left_out: list[str] = []
        stack = [commit]
        while stack:
            # Newest first, so that a revert is met before what it reverts.
            stack.sort(key=lambda each: self._positions[each.oid])
            current = stack.pop()
            if current.oid in self._reached:
                continue
            self._reached.add(current.oid)
            brought.add(current.oid)
            if current.oid not in reverts:
                reverts.update(dict.fromkeys(self._reverted_by(current), current.oid))
            # A merge that changes nothing (`-s ours`), or is reverted, brings in no work.
            kept = current.changes and current.oid not in reverts
            parents = current.parents if kept else current.parents[:1]
            stack += [self.commits[oid] for oid in parents if oid in self.commits]
            left_out += current.parents[len(parents) :]
        # No later merge brings them either.
        discarded = frozenset(self.ancestors(*left_out) - self._reached)
        self._reached |= discarded
        suspicious = bool(reverts or _SOUNDS_LIKE_A_REVERT.search(commit.subject))
        return TrunkCommit(commit, frozenset(brought), reverts, suspicious, discarded)

    def _reverted_by(self, commit: Commit) -> list[str]:
        """A host that squashes a revert may keep its title, and drop the id that git wrote."""
        named = _NAMES_A_REVERT.findall(commit.message)
        if named or not (commit.changes and commit.subject.startswith('Revert "')):
            return named
        undone = {path: (after, before) for path, (before, after) in commit.changes.items()}
        alike = [each.oid for each in self.commits.values() if each.changes == undone]
        return [oid for oid in alike if oid in self.ancestors(commit.oid)][-1:]


def successors(old: Iterable[Commit], new: Iterable[Commit]) -> dict[str, str]:
    """For each of `old` that was amended or rebased, the one of `new` that it became."""
    found: dict[str, str] = {}
    waiting = list(old)
    free = list(new)
    for likeness in _LIKENESSES:
        copies: dict[object, list[str]] = {}
        for commit in reversed(free):
            copies.setdefault(likeness(commit), []).append(commit.oid)
        for commit in waiting:
            matches = copies.get(likeness(commit))
            if matches:
                found[commit.oid] = matches.pop()
        taken = set(found.values())
        waiting = [commit for commit in waiting if commit.oid not in found]
        free = [commit for commit in free if commit.oid not in taken]
    return found


def digest_of(changes: Changes) -> str:
    """Stored with verdicts, so the text that is digested must stay as it is."""
    return digest(repr(sorted(changes.items())))
