"""One sync with one remote: fetch, read, and then append to this writer's ref."""

import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from filelock import FileLock, Timeout

from git_mem import aftermath
from git_mem.adoption.reconcile import reconcile_fully
from git_mem.adoption.sight import Sight
from git_mem.errors import MemError, NotFoundError
from git_mem.git import remotes
from git_mem.git.object_cache import ObjectCache
from git_mem.git.repository import HEADS
from git_mem.git.transport import Remote, RemoteError
from git_mem.store import registers
from git_mem.store.admission import digest
from git_mem.store.channels import Channel
from git_mem.sync import fetching, layout, outgoing, records, rewriting
from git_mem.sync.outgoing import Parcel
from git_mem.sync.publicity import RemoteTrunk
from git_mem.sync.receiving import Receiver
from git_mem.sync.report import Report
from git_mem.text import storable
from git_mem.workspace import Workspace

_CACHE_FOLDER = "git-mem-sync"
_LOCK_SECONDS = 120
_ATTEMPTS = 5


def sync(
    workspace: Workspace,
    remote: str | None = None,
    *,
    dry_run: bool = False,
    pull_only: bool = False,
    rewrite: bool = False,
    attended: bool = False,
    before_first_push: Callable[[str, Parcel], None] = lambda remote, parcel: None,
) -> Report:
    """Exchange memories with a remote. `before_first_push` may raise, and then nothing is sent.

    `attended` says that someone is at a terminal, so that git may ask for credentials.
    """
    name = remote or workspace.settings.text("remote") or "origin"
    address = _address(workspace, name)
    with _alone(workspace.store.home), _cache(workspace, address, dry_run=dry_run) as cache:
        session = _Session(workspace, Remote(name, workspace.settings, cache, attended), address)
        try:
            if dry_run:
                return session.rehearse(pull_only=pull_only, rewrite=rewrite)
            return session.run(before_first_push, pull_only=pull_only, rewrite=rewrite)
        except RemoteError as error:
            advice = (
                "Nothing is lost; run `git mem sync` again once `git fetch` and `git push` work"
            )
            raise RemoteError(f"{error}. {advice}") from None


def _address(workspace: Workspace, name: str) -> str:
    names = remotes.names(workspace.settings)
    if name not in names:
        choice = f"choose from {', '.join(names)}, or " if names else ""
        raise NotFoundError(f"there is no remote {name}; {choice}add it with `git remote add`")
    url = workspace.settings.git[f"remote.{name}.url"][0]
    return storable(remotes.normalise(url, workspace.repo.root))


@contextmanager
def _alone(home: str) -> Iterator[None]:
    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(os.path.join(home, "sync.lock"), timeout=_LOCK_SECONDS))
        except Timeout:
            raise MemError("another sync is still running; try again when it ends") from None
        yield


@contextmanager
def _cache(workspace: Workspace, address: str, *, dry_run: bool) -> Iterator[ObjectCache]:
    repo = workspace.repo
    name = digest(layout.own_ref(workspace) + address)[:16]
    folder = os.path.join(repo.common_dir, _CACHE_FOLDER, name)
    if dry_run:
        with tempfile.TemporaryDirectory(prefix="git-mem-") as scratch:
            yield ObjectCache.at(repo, scratch, folder)
    else:
        yield ObjectCache.at(repo, folder)


class _Session:
    def __init__(self, workspace: Workspace, remote: Remote, address: str) -> None:
        self._workspace, self._remote, self._address = workspace, remote, address
        self._store, self._ref = workspace.store, layout.own_ref(workspace)
        self._channel = Channel.find(self._store, workspace.project, address)
        self._listed: dict[str, str] = {}
        self._has_garbage = False

    def rehearse(self, *, pull_only: bool, rewrite: bool) -> Report:
        delivery = self._fetch()
        with self._store.transaction(dry_run=True):
            sight, receiver = self._begin()
            receiver.receive(delivery)
            parcel = Parcel() if pull_only else self._pack(sight)
            return self._report(receiver, parcel, self._own_refs() if rewrite else [])

    def run(
        self, before_first_push: Callable[[str, Parcel], None], *, pull_only: bool, rewrite: bool
    ) -> Report:
        sight, receiver = self._begin()
        try:
            if pull_only:
                receiver.receive(self._fetch())
                parcel = Parcel()
            else:
                parcel = self._exchange(sight, receiver, before_first_push)
            rewritten = self._rewrite(receiver) if rewrite else []
        finally:
            if receiver.tally:
                aftermath.after_change(self._workspace)
        if self._has_garbage or self._remote.cache.is_cluttered:
            self._remote.cache.keep_only(f.tip for f in self._channel.feeds().values() if f.tip)
        return self._report(receiver, parcel, rewritten)

    def _begin(self) -> tuple[Sight, Receiver]:
        sight, _ = reconcile_fully(self._workspace)
        self._channel = Channel.open(self._store, self._workspace.project, self._address)
        return sight, Receiver(self._workspace, self._channel, self._remote)

    def _fetch(self) -> fetching.Delivery:
        self._listed = self._remote.refs(f"{layout.NAMESPACE}*", f"{HEADS}*")
        writers = {r: tip for r, tip in self._listed.items() if r.startswith(layout.NAMESPACE)}
        delivery = fetching.fetch(self._remote, writers, self._channel.feeds(), self._own_refs())
        self._has_garbage |= bool(delivery.lost)
        return delivery

    def _pack(self, sight: Sight) -> Parcel:
        trunk = RemoteTrunk(self._remote.cache, sight, self._remote.name, self._listed)
        return outgoing.pack(self._workspace, self._channel, trunk)

    def _exchange(
        self, sight: Sight, receiver: Receiver, before_first_push: Callable[[str, Parcel], None]
    ) -> Parcel:
        """A cloned machine has the same ref as its original, so a push may have to follow one."""
        for _ in range(_ATTEMPTS):
            delivery = self._fetch()
            receiver.receive(delivery)
            parcel = self._pack(sight)
            if parcel.records and not self._channel.has_pushed:
                before_first_push(self._remote.name, parcel)
            if not parcel.records or self._push(parcel, afresh=self._ref in delivery.ruined):
                with self._store.transaction():
                    self._channel.dequeue(parcel.done)
                return parcel
        raise RemoteError(f"{self._ref} keeps moving on the remote {self._remote.name}")

    def _push(self, parcel: Parcel, *, afresh: bool) -> bool:
        """Returns False if the ref has moved since it was listed."""
        store, channel, expected = self._store, self._channel, self._listed.get(self._ref)
        if expected and not self._remote.cache.holds([expected]):
            raise MemError(
                f"cannot add to {self._ref}, which could not be fetched; if that persists, run "
                f"`git push {self._remote.name} :{self._ref}`, and the next sync makes it anew"
            )
        rows = map(records.encode, parcel.records)
        tip = layout.write(self._workspace, self._remote.cache, rows, None if afresh else expected)
        # First, since a push that seems to fail may have arrived: no version is ever used twice.
        with store.transaction():
            registers.save(store, channel.project, parcel.registers)
        try:
            self._remote.push(self._ref, tip, expected)
        except RemoteError:
            if self._remote.refs(self._ref).get(self._ref) == expected:
                raise
            return False
        self._listed[self._ref] = tip
        with store.transaction():
            channel.note_writing(self._ref)
            channel.note_held(self._ref, map(records.state_of, parcel.records))
            channel.note_read(self._ref, tip)
        return True

    def _own_refs(self) -> list[str]:
        """This writer's, and those that the store wrote from other clones."""
        own = {self._ref, *(feed.ref for feed in self._channel.feeds().values() if feed.own)}
        return sorted(own & self._listed.keys())

    def _rewrite(self, receiver: Receiver) -> list[str]:
        cache, feeds = self._remote.cache, self._channel.feeds()
        refs = [r for r in self._own_refs() if r in feeds and feeds[r].tip == self._listed[r]]
        for ref in refs:
            rows = rewriting.kept_lines(self._channel, cache, self._listed[ref])
            tip = layout.write(self._workspace, cache, rows, None)
            self._remote.push(ref, tip, self._listed[ref])
        self._has_garbage = True
        receiver.receive(self._fetch())
        return refs

    def _report(self, receiver: Receiver, parcel: Parcel, rewritten: list[str]) -> Report:
        holding = self._channel.refs_holding_forgotten(records.MEMORY) if rewritten else []
        return Report(
            remote=self._remote.name,
            ref=self._ref,
            dry_run=self._store.rehearsing,
            received=receiver.tally,
            sent=parcel.tally,
            outgoing=parcel.memories,
            waiting=parcel.waiting,
            skipped=receiver.skipped,
            rewritten=rewritten,
            still_holding=[ref for ref in holding if ref not in rewritten],
        )
