"""Reading what was fetched into the store. Every step can be repeated, in any order."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from git_mem import __version__, api, logbook
from git_mem.adoption import hindsight
from git_mem.errors import InputError, StoreBusyError
from git_mem.git.transport import Remote
from git_mem.store import registers
from git_mem.store.channels import Channel
from git_mem.store.graves import Tombstone
from git_mem.sync import forgetting, layout, pointers, records
from git_mem.sync.fetching import Delivery, News
from git_mem.sync.filing import Filer
from git_mem.sync.layout import Line
from git_mem.sync.records import MEMORY, Record, Text
from git_mem.sync.report import Skipped, Tally
from git_mem.workspace import Workspace

# Hooks give up on the write lock after two seconds, so it is held for a little at a time.
_RECORDS_AT_ONCE = 500
_MOST_COMPLAINTS = 20  # about one ref


class Receiver:
    def __init__(self, workspace: Workspace, channel: Channel, remote: Remote) -> None:
        self._workspace, self._channel, self._cache = workspace, channel, remote.cache
        self._store, self._project = workspace.store, workspace.project
        self._filer = Filer(workspace, remote.name)
        self._latest: dict[str, int] = {}
        self._changed: set[str] = set()
        self._erased = 0
        self._complaints: dict[str, int] = {}
        self.skipped: list[Skipped] = []

    @property
    def tally(self) -> Tally:
        added = self._filer.added.keys()
        return Tally(len(added), len((self._changed | self._filer.revised) - added), self._erased)

    def receive(self, delivery: Delivery) -> None:
        for skipped in delivery.skipped:
            self._report(skipped)
        with self._store.transaction():
            for feed in delivery.lost:
                self._channel.disregard(feed)
        self._look_ahead(delivery.news)
        earlier = len(self._filer.added)
        for news in delivery.news:
            self._read(news)
        arrivals = list(self._filer.added.values())[earlier:]
        if arrivals and not self._store.rehearsing:
            hindsight.mark_stale_among(self._workspace, arrivals)

    def _read(self, news: News) -> None:
        with self._store.transaction():
            self._channel.note_reading(news.ref)
        for lines in self._batches(news, complain=True):
            decoded = [record for line in lines if (record := self._decode(news, line))]
            with self._store.transaction():
                self._take(news.ref, decoded)
        skipped_by = __version__ if news.ref in self._complaints else None
        with self._store.transaction():
            self._channel.note_read(news.ref, news.tip, skipped_by)

    def _look_ahead(self, news: Sequence[News]) -> None:
        """Revisions and tombstones come first, so that text they replace is never stored.

        Erasing is last, because it also scrubs away a summary's words about what was forgotten.
        """
        stones = []
        for lines in (lines for each in news for lines in self._batches(each)):
            urgent = list(_beyond_first_versions(lines))
            stones += [record for record in urgent if isinstance(record, Tombstone)]
            if revisions := _latest_texts(urgent):
                self._revise(revisions)
        self._forget(stones)

    def _revise(self, revisions: Sequence[Text]) -> None:
        for text in revisions:
            self._latest[text.uid] = max(text.version, self._latest.get(text.uid, 0))
        with self._store.transaction():
            stored = pointers.of_project(self._workspace, (text.uid for text in revisions))
            self._filer.file([text for text in revisions if text.uid in stored])

    def _forget(self, stones: Sequence[Tombstone]) -> None:
        with self._store.transaction():
            erased = forgetting.obey(self._workspace, stones) if stones else []
        self._erased += len(erased)
        if erased and not self._store.rehearsing:
            try:
                api.scrub(self._store, erased)
            except StoreBusyError as error:
                logbook.say(str(error))

    def _take(self, ref: str, arrived: Sequence[Record]) -> None:
        store, project, channel = self._store, self._project, self._channel
        names = {record.uid for record in arrived}
        familiar = {uid for uid, _ in registers.of(store, project, names)}
        texts = [t for t in _latest_texts(arrived) if t.version >= self._latest.get(t.uid, 0)]
        self._filer.file(texts)

        states = [records.state_of(record) for record in arrived]
        channel.note_held(ref, states)
        uids = registers.own_uids(store, project, names)
        merged = (((uids[name], kind), s) for (name, kind), s in states if kind != MEMORY)
        registers.merge(store, project, merged)
        predecessors = registers.superseded_by(store, project, (text.uid for text in texts))
        self._changed |= pointers.apply(self._workspace, {*uids.values(), *predecessors})

        # This store may know better than the remote, unless the memory is new to it.
        fresh = (names - familiar) & self._filer.added.keys()
        channel.enqueue(set(uids.values()) - fresh)
        channel.dequeue_uids(fresh)

    def _batches(self, news: News, *, complain: bool = False) -> Iterator[list[Line]]:
        objections = {entry: layout.objection_to_file(entry) for entry in news.files}
        waiting: list[Line] = []
        for entry, content in layout.read(
            self._cache, [e for e in objections if not objections[e]]
        ):
            try:
                waiting += layout.lines(entry, content)
            except InputError as error:
                objections[entry] = str(error)
            while (
                len(waiting) >= _RECORDS_AT_ONCE
                or sum(len(w.content) for w in waiting) > layout.MOST_BYTES
            ):
                yield waiting[:_RECORDS_AT_ONCE]
                del waiting[:_RECORDS_AT_ONCE]
        if waiting:
            yield waiting
        for entry, objection in objections.items():
            if objection and complain:
                self._complain(news, entry.name, objection)

    def _decode(self, news: News, line: Line) -> Record | None:
        try:
            return records.decode(line.content)
        except InputError as error:
            self._complain(news, line.where, str(error))
            return None

    def _complain(self, news: News, where: str, reason: str) -> None:
        count = self._complaints[news.ref] = self._complaints.get(news.ref, 0) + 1
        if count <= _MOST_COMPLAINTS:
            self._report(Skipped(news.ref, where, reason))
        elif count == _MOST_COMPLAINTS + 1:
            self._report(Skipped(news.ref, "further records", "too many to list"))

    def _report(self, skipped: Skipped) -> None:
        """At once, since the sync may yet fail, and a record is not read twice."""
        if skipped not in self.skipped:
            self.skipped.append(skipped)
            logbook.say(str(skipped))


def _beyond_first_versions(lines: Sequence[Line]) -> Iterator[Record]:
    for line in lines:
        if not records.is_plainly_a_first_version(line.content):
            with suppress(InputError):
                yield records.decode(line.content)


def _latest_texts(arrived: Sequence[Record]) -> list[Text]:
    texts = sorted((r for r in arrived if isinstance(r, Text)), key=lambda text: text.version)
    return list({text.uid: text for text in texts}.values())
