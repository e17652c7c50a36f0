"""The one comparison of memories with a reader's checkout."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from zlib import crc32

from git_mem.errors import GitError, StoreError
from git_mem.frozen import replace
from git_mem.git import history
from git_mem.git.process import GitTimeoutError
from git_mem.model import UNCHECKED, Memory, Ref
from git_mem.staleness import losses, tying
from git_mem.staleness.checkout import Checkout, stamp
from git_mem.staleness.lines import ABSENT
from git_mem.store import projects, reading
from git_mem.store import ties as stored
from git_mem.store.ties import Judgement, TieRecord
from git_mem.workspace import Workspace

_MEMORIES_AT_ONCE = 20
_MOST_POSTPONED = 50
_IN_A_SLICE = 8
_MOST_LOOKS = 4  # each branch may have its own


def judge(
    workspace: Workspace,
    checkout: Checkout,
    trunk: str,
    memories: Sequence[Memory],
    *,
    postpones: bool = False,
) -> dict[Ref, Memory]:
    """These observations, with `staleness` and `stale_reason` as they are in the checkout.

    `trunk` is its tip. What there is no time for is left as it was stored and, if it
    `postpones`, to the worker.
    """
    judge = _Judge(workspace, checkout, trunk, memories)
    for start in range(0, len(memories), _MEMORIES_AT_ONCE):
        judge.compare(memories[start : start + _MEMORIES_AT_ONCE])
    judge.explain()
    judge.save(postpones=postpones)
    return judge.results


def finish_postponed(workspace: Workspace, trunk: str) -> bool:
    """Search the history for a few memories that a reader had no time for. Returns if all are."""
    store = workspace.store
    due = stored.take_postponed(store, projects.family(store, workspace.project), _IN_A_SLICE)
    for head, refs in due.items():
        checkout = Checkout(workspace.repo, head, committed=True)
        if checkout.commits([head]):
            judge(workspace, checkout, trunk or head, reading.get(store, refs))
    return not due


class _Judge:
    def __init__(
        self, workspace: Workspace, checkout: Checkout, trunk: str, memories: Sequence[Memory]
    ) -> None:
        self.results = {memory.ref: memory for memory in memories}
        self._workspace = workspace
        self._checkout = checkout
        self._trunk = trunk
        self._stored = stored.of(workspace.store, self.results)
        self._records: dict[Ref, TieRecord] = {}
        self._suspects: list[tuple[Memory, str]] = []  # each with a digest of its losses
        self._late: list[Ref] = []
        self._lacking: dict[str, Collection[str] | None] = {checkout.head: ()}
        for ref, found in self._stored.items():
            if found.record and found.record.basis == tying.basis(self.results[ref]):
                self._records[ref] = found.record

    def compare(self, memories: Sequence[Memory]) -> None:
        checkout, records = self._checkout, self._records
        untied = [
            m for m in memories if m.ref not in records or tying.lacks_files(m, records[m.ref])
        ]
        if untied:
            self._tie(untied)
        tied = [memory for memory in memories if memory.ref in records]
        if checkout.is_committed:
            with suppress(GitError):
                checkout.files({p for m in tied for tie in records[m.ref].ties for p in tie.paths})
        for memory in tied:
            with self._attempt(memory):
                found = self._look(memory)
                if found:
                    self._suspects.append((memory, found))
                else:
                    self._clear(memory)

    def explain(self) -> None:
        unknown = []
        for memory, found in self._suspects:
            if tying.is_an_agents(memory) and not memory.stale:
                self.results[memory.ref] = replace(memory, staleness=UNCHECKED)
            with self._attempt(memory):
                if not self._is_settled(memory, found):
                    unknown.append(memory)
        if unknown:
            self._search(unknown)
        if self._suspects:
            self._mark()

    def _tie(self, memories: Sequence[Memory]) -> None:
        from git_mem.staleness.past import Past

        past = Past(self._workspace.store, self._checkout, self._trunk)
        # Git is started once for them all. If that fails, so does each below, by itself.
        with suppress(GitError):
            past.prepare(memories)
        for memory in memories:
            with self._attempt(memory):
                self._records[memory.ref] = past.completed(memory, self._records.get(memory.ref))

    def _look(self, memory: Memory) -> str:
        """A digest of what the checkout lacks. Files are not searched again in the same state."""
        checkout, record = self._checkout, self._records[memory.ref]
        if checkout.is_committed or not record.ties:
            return _digest(losses.in_checkout(checkout, memory, record.ties))
        paths = [path for tie in record.ties for path in tie.paths]
        checksums = [text.checksum for text in checkout.files(paths)]
        key = _digest([paths, checksums, len(memory.history)])
        found = dict(record.looks).get(key)
        if found is None:
            found = _digest(losses.in_checkout(checkout, memory, record.ties))
            looks = ((key, found), *record.looks)[:_MOST_LOOKS]
            self._records[memory.ref] = replace(record, looks=looks)
        return found

    def _search(self, unknown: Sequence[Memory]) -> None:
        from git_mem.staleness import causes  # most readers never come this far

        checkout = self._checkout
        with suppress(GitError):
            checkout.commits(memory.commit for memory in unknown)
            for memory in unknown:
                for tie in self._records[memory.ref].ties:
                    checkout.expect(tie.paths, causes.since(checkout, memory))
        for memory in sorted(unknown, key=lambda each: each.created_at, reverse=True):
            with self._attempt(memory):
                self._inquire(memory)

    def _mark(self) -> None:
        from git_mem.staleness import wording

        judgements = {}
        for memory, _ in self._suspects:
            judgement = self._records[memory.ref].judgement
            if judgement and memory.ref not in self._late:
                judgements[memory.ref] = judgement
        subjects = {}
        with suppress(GitError):  # without them, a reason still has the commit's id
            oids = {each.cause.commit for each in judgements.values() if each.cause} - {""}
            subjects = history.subjects(self._checkout.repo, oids)
        for memory, _ in self._suspects:
            cause = judgements[memory.ref].cause if memory.ref in judgements else None
            if cause:
                ties = self._records[memory.ref].ties
                subject = subjects.get(cause.commit, "")
                is_gone = self._are_files_gone(memory)
                self.results[memory.ref] = wording.marked(memory, ties, cause, subject, is_gone)
            elif memory.ref not in self._late:
                self._clear(memory)

    def save(self, *, postpones: bool) -> None:
        """It only spares the next reader some work, so it waits for no other writer."""
        store = self._workspace.store
        new = {ref: r for ref, r in self._records.items() if r != self._stored[ref].record}
        late = self._late[:_MOST_POSTPONED] if postpones else []
        if not (new or late):
            return
        with suppress(StoreError, OSError), store.short_timeout(0):
            with store.transaction():
                for ref, record in new.items():
                    stored.save(store, ref, record, self._stored[ref])
                stored.postpone(store, late, self._checkout.head)
            if late:
                from git_mem import background

                background.wake(store.home, self._workspace.clone.folder)

    @contextmanager
    def _attempt(self, memory: Memory) -> Iterator[None]:
        try:
            yield
        except GitTimeoutError:
            self._late.append(memory.ref)
        except GitError:  # as in a partial clone, which lacks the history: nothing is known
            pass

    def _inquire(self, memory: Memory) -> None:
        from git_mem.staleness.causes import CauseFinder

        checkout, record = self._checkout, self._records[memory.ref]
        self._records[memory.ref] = replace(record, judgement=None)
        is_made_here = self._stored[memory.ref].clone_id == self._workspace.clone.id
        is_made_here = is_made_here and not memory.received_from
        finder = CauseFinder(checkout, memory, record.ties, is_made_here=is_made_here)
        cause = finder.cause(losses.in_checkout(checkout, memory, record.ties))
        record = replace(record, ties=tuple(finder.ties))
        found = _digest(losses.in_checkout(checkout, memory, record.ties))
        state = self._state(record, found, is_lasting=bool(cause and cause.commit))
        self._records[memory.ref] = replace(
            record, judgement=Judgement(state, checkout.head, cause)
        )

    def _is_settled(self, memory: Memory, found: str) -> bool:
        """Whether the judgement that an earlier reader came to holds for this one."""
        record = self._records[memory.ref]
        judgement = record.judgement
        if judgement is None:
            return False
        commit = judgement.cause.commit if judgement.cause else ""
        if judgement.state != self._state(record, found, is_lasting=bool(commit)):
            return False
        if judgement.head not in self._lacking:
            self._lacking[judgement.head] = history.lacking(
                self._checkout.git, judgement.head, self._checkout.head
            )
        lacking = self._lacking[judgement.head]
        if lacking is None or commit in lacking:
            return False
        if judgement.head != self._checkout.head:  # so that the next reader here need not ask
            judgement = replace(judgement, head=self._checkout.head)
            self._records[memory.ref] = replace(record, judgement=judgement)
        return True

    def _state(self, record: TieRecord, found: str, *, is_lasting: bool) -> str:
        """All that a judgement rests on. One that names no commit is overturned by any change."""
        checkout = self._checkout
        parts: list[object] = [found]
        if not is_lasting:
            parts += [checkout.head, stamp(checkout.repo.common_dir, "logs/refs/stash")]
            for tie in record.ties:
                for each in checkout.worktrees:
                    parts += [stamp(each.repo.root, path) for path in tie.paths]
        return _digest(parts)

    def _are_files_gone(self, memory: Memory) -> bool:
        paths = set(tying.own_files(memory))
        for tie in self._records[memory.ref].ties:
            paths.update(tie.paths)
        with suppress(GitError):
            return set(self._checkout.files(paths)) == {ABSENT}
        return False

    def _clear(self, memory: Memory) -> None:
        """The store says what the trunk has deleted, which this reader may yet have."""
        self.results[memory.ref] = memory
        if memory.stale and self._records[memory.ref].ties and not self._are_files_gone(memory):
            self.results[memory.ref] = replace(memory, staleness="", stale_reason=None)


def _digest(value: object) -> str:
    """Empty for an empty value."""
    return f"{crc32(repr(value).encode()):x}" if value else ""
