"""One sync with one remote: fetch, read, and then append to this writer's ref."""

import os
import tempfile
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager

from git_mem import logbook
from git_mem.adoption import requests
from git_mem.adoption.reconcile import reconcile_fully
from git_mem.adoption.snapshot import RefSnapshot, upstream
from git_mem.after_change import after_change, only_a_warning
from git_mem.errors import InputError, MemError, NotFoundError
from git_mem.git import remotes
from git_mem.git.hosts import EVERY_REQUEST
from git_mem.git.object_cache import ObjectCache
from git_mem.git.repository import HEADS
from git_mem.git.transport import Remote, RemoteError
from git_mem.locks import Lock
from git_mem.model import Ref
from git_mem.store import checkpoints, reading, registers
from git_mem.store.lines import Line
from git_mem.store.remote_state import RemoteState
from git_mem.store.validation import digest
from git_mem.sync import (
    fetch,
    identity,
    overshared,
    pointers,
    record_format,
    ref_format,
    rewrite_ref,
    send,
)
from git_mem.sync.audience import Audience, Wishes
from git_mem.sync.receive import Receiver
from git_mem.sync.remote_branches import RemoteBranches
from git_mem.sync.remote_trunk import RemoteTrunk
from git_mem.sync.result import Staying, SyncCounts, SyncResult
from git_mem.sync.send import Outgoing
from git_mem.sync.shared_branches import SharedBranches, current_line
from git_mem.text import storable
from git_mem.workspace import Workspace

_CACHE_FOLDER = "git-mem-sync"
_ATTEMPTS = 5
_UNRECORDED = "synced, but the next sync will have to check what was sent"


def sync(
    workspace: Workspace,
    remote: str | None,
    wishes: Wishes,
    before_first_push: Callable[[str, Outgoing], None],
) -> SyncResult:
    """Exchange memories with a remote. `before_first_push` may raise, and then nothing is sent."""
    name = remote or workspace.settings.text("remote") or "origin"
    address = _address(workspace, name)
    lock = Lock(os.path.join(workspace.store.home, "sync.lock"), "syncing")
    with lock, _cache(workspace, address, dry_run=wishes.dry_run) as cache:
        connection = Remote(name, workspace.settings, cache, wishes.attended)
        session = _Session(workspace, connection, address, wishes)
        try:
            return session.dry_run() if wishes.dry_run else session.run(before_first_push)
        except RemoteError as error:
            advice = (
                "Nothing is lost; run `git mem sync` again once `git fetch` and `git push` work"
            )
            raise RemoteError(f"{error}. {advice}") from None


def _uids(workspace: Workspace, refs: Sequence[Ref]) -> set[str]:
    memories = reading.require(workspace.store, refs)
    shareable = pointers.of_project(workspace, (memory.uid for memory in memories))
    for memory in memories:
        if memory.uid not in shareable:
            raise InputError(f"{memory.ref} is local or another project's, so it cannot be sent")
    return set(shareable)


def _line_to_share(workspace: Workspace, snapshot: RefSnapshot) -> list[int]:
    line = current_line(workspace, snapshot)
    if line is None:
        return []
    if line.tip and _is_a_review(workspace, line):
        requests.bind(workspace, snapshot, line, line.tip)
    return [line.id]


def _is_a_review(workspace: Workspace, line: Line) -> bool:
    """Whether it only sits on a teammate's commit, and so lands when that does.

    A branch that follows none is the start of other work, which is stacked on that commit.
    """
    branch = workspace.repo.branch()
    if branch and not upstream(workspace.settings, branch):
        return False
    is_idle = not checkpoints.of_lines(workspace.store, [line.id])
    return is_idle and not workspace.repo.status("--untracked-files=no")


def _address(workspace: Workspace, name: str) -> str:
    names = remotes.names(workspace.settings)
    if name not in names:
        choice = f"choose from {', '.join(names)}, or " if names else ""
        raise NotFoundError(f"there is no remote {name}; {choice}add it with `git remote add`")
    url = workspace.settings.git[f"remote.{name}.url"][0]
    return storable(remotes.normalise(url, workspace.repo.root))


@contextmanager
def _cache(workspace: Workspace, address: str, *, dry_run: bool) -> Iterator[ObjectCache]:
    repo = workspace.repo
    name = digest(ref_format.own_ref(workspace) + address)[:16]
    folder = os.path.join(repo.common_dir, _CACHE_FOLDER, name)
    if dry_run:
        with tempfile.TemporaryDirectory(prefix="git-mem-") as scratch:
            yield ObjectCache.at(repo, scratch, folder)
    else:
        yield ObjectCache.at(repo, folder)


class _Session:
    def __init__(self, workspace: Workspace, remote: Remote, address: str, wishes: Wishes) -> None:
        self._workspace = workspace
        self._store = workspace.store
        self._remote = remote
        self._address = address
        self._ref = ref_format.own_ref(workspace)
        self._state = RemoteState.find(self._store, workspace.project, address)
        self._listed: dict[str, str] = {}
        self._wishes = wishes
        self._allowed = _uids(workspace, wishes.allow)
        self._named: list[int] = []  # the line that --branch is for
        self._has_garbage = False
        self._strangers: set[str] = set()
        self._snapshot = RefSnapshot({}, "", [], {}, None)  # until the remote has been listed
        self._identity = identity.ProjectIdentity(name="")  # until the remote has been listed

    def dry_run(self) -> SyncResult:
        fetched = self._fetch()
        with self._store.transaction(dry_run=True):
            snapshot, receiver = self._begin()
            receiver.receive(fetched, snapshot, self._remote_branches(snapshot))
            too_much = self._review(snapshot)
            self._state.enqueue_absent(record_format.MEMORY)
            if self._wishes.pull_only:
                return self._result(receiver, Outgoing(), [], too_much)
            outgoing = self._pack(snapshot)
            return self._result(receiver, outgoing, self._refs_to_rewrite(outgoing), too_much)

    def run(self, before_first_push: Callable[[str, Outgoing], None]) -> SyncResult:
        snapshot, receiver = self._begin()
        outgoing = Outgoing()
        rewritten: list[str] = []
        try:
            fetched = self._receive(receiver)
            too_much = self._review(snapshot)
            if self._wishes.rewrite and too_much:
                # First, so that the part of each that may go is then sent anew.
                rewritten, fetched = self._rewrite(receiver, self._own_refs(), too_much)
            if not self._wishes.pull_only:
                outgoing = self._exchange(snapshot, receiver, fetched, before_first_push)
                due = self._refs_to_rewrite(outgoing)
                if due:
                    rewritten += self._rewrite(receiver, due, outgoing.outdated)[0]
        except BaseException:
            self._tell_of_progress(receiver.tally, outgoing.tally)
            raise
        finally:
            if receiver.tally and not self._wishes.in_background:
                after_change(self._workspace)
        with only_a_warning(self._store.home, "synced, but the cache may keep replaced text"):
            if self._has_garbage or self._remote.cache.is_cluttered:
                writer_refs = self._state.writer_refs().values()
                self._remote.cache.keep_only(each.tip for each in writer_refs if each.tip)
        if self._state.is_unreviewed and not (too_much and self._wishes.in_background):
            with only_a_warning(self._store.home, _UNRECORDED), self._store.transaction():
                self._state.note_review()
        return self._result(receiver, outgoing, sorted(set(rewritten)), too_much)

    def _tell_of_progress(self, received: SyncCounts, sent: SyncCounts) -> None:
        """Neither half of a sync can be taken back when a later step fails."""
        if received:
            logbook.say(f"received and kept {received} from {self._remote.name}")
        if sent:
            logbook.say(f"sent {sent} to {self._remote.name}")

    def _begin(self) -> tuple[RefSnapshot, Receiver]:
        snapshot, _ = reconcile_fully(self._workspace)
        self._state = RemoteState.open(self._store, self._workspace.project, self._address)
        if self._wishes.branch:
            self._named = _line_to_share(self._workspace, snapshot)
        return snapshot, Receiver(self._workspace, self._state, self._remote)

    def _fetch(self) -> fetch.Fetched:
        self._listed = self._remote.refs(f"{ref_format.NAMESPACE}*", f"{HEADS}*", *EVERY_REQUEST)
        writers = {r: tip for r, tip in self._listed.items() if r.startswith(ref_format.NAMESPACE)}
        repo = self._workspace.repo
        snapshot = self._snapshot = RefSnapshot.of(repo, self._workspace.settings, repo.refs())
        membership = identity.Membership(
            self._workspace, self._state, self._remote.cache, snapshot, self._listed
        )
        known = self._state.writer_refs()
        fetched = fetch.fetch(self._remote, writers, known, self._own_refs(), membership.strangers)
        self._identity = membership.identity
        self._strangers = fetched.strangers
        if fetched.lost:
            self._has_garbage = True
        return fetched

    def _receive(self, receiver: Receiver) -> fetch.Fetched:
        fetched = self._fetch()
        receiver.receive(fetched, self._snapshot, self._remote_branches(self._snapshot))
        return fetched

    def _remote_branches(self, snapshot: RefSnapshot) -> RemoteBranches:
        return RemoteBranches(self._remote, snapshot, self._listed)

    def _audience(self, snapshot: RefSnapshot) -> Audience:
        trunk = RemoteTrunk(self._remote.cache, snapshot, self._remote.name, self._listed)
        remote = self._remote_branches(snapshot)
        branches = SharedBranches(self._workspace, self._state, remote, self._named)
        return Audience(self._workspace, self._state, trunk, branches, self._wishes)

    def _pack(self, snapshot: RefSnapshot) -> Outgoing:
        if self._allowed or self._wishes.forward:
            with self._store.transaction():
                self._state.enqueue(self._allowed)
                if self._wishes.forward:
                    self._state.enqueue_absent(record_format.MEMORY)
        audience = self._audience(snapshot)
        branches = audience.branches
        for line_id in branches.wanted & branches.open.keys():
            waiting = branches.memories_of(branches.open[line_id])
            with self._store.transaction():
                self._state.enqueue(memory.uid for memory in waiting)
        outgoing = send.pack(audience)
        if self._wishes.rewrite:
            outgoing.outdated.update(branches.unpushed_tips())
        return outgoing

    def _review(self, snapshot: RefSnapshot) -> dict[str, Staying]:
        """What this user's refs hold that should not have gone, when it is time to look."""
        if not (self._wishes.rewrite or self._state.is_unreviewed):
            return {}
        audience = self._audience(snapshot)
        found: dict[str, Staying] = {}
        for ref in self._read_whole(self._own_refs()):
            found |= overshared.in_ref(audience, self._remote.cache, self._listed[ref])
        return found

    def _exchange(
        self,
        snapshot: RefSnapshot,
        receiver: Receiver,
        fetched: fetch.Fetched,
        before_first_push: Callable[[str, Outgoing], None],
    ) -> Outgoing:
        """A cloned machine has the same ref as its original, so a push may have to follow one."""
        for _ in range(_ATTEMPTS):
            outgoing = self._pack(snapshot)
            if outgoing.records and not self._state.has_pushed:
                before_first_push(self._remote.name, outgoing)
            is_due = outgoing.records or self._has_outdated_identity(fetched)
            if not is_due or self._push(outgoing, afresh=self._ref in fetched.invalid):
                with only_a_warning(self._store.home, _UNRECORDED), self._store.transaction():
                    self._state.allow(outgoing.allowances)
                    self._state.dequeue(outgoing.done)
                return outgoing
            fetched = self._receive(receiver)
        raise RemoteError(f"{self._ref} keeps moving on the remote {self._remote.name}")

    def _has_outdated_identity(self, fetched: fetch.Fetched) -> bool:
        """Whether this writer's ref names no project, or not in the way that it now would."""
        cache, tip = self._remote.cache, self._listed.get(self._ref)
        if not tip or self._ref in fetched.invalid or not cache.holds([tip]):
            return False
        (declared,) = identity.declared_at(cache, [tip])
        return not (declared and declared.is_as_good_as(self._identity))

    def _write(self, rows: Iterable[bytes], parent: str | None) -> str:
        trailers = self._identity.as_trailers()
        return ref_format.write(self._workspace, self._remote.cache, rows, parent, trailers)

    def _push(self, outgoing: Outgoing, *, afresh: bool) -> bool:
        """Returns False if the ref has moved since it was listed."""
        expected = self._listed.get(self._ref)
        if expected and not self._remote.cache.holds([expected]):
            raise MemError(
                f"cannot add to {self._ref}, which could not be fetched; if that persists, run "
                f"`git push {self._remote.name} :{self._ref}`, and the next sync makes it anew"
            )
        rows = map(record_format.encode, outgoing.records)
        parent = None if afresh else expected
        tip = self._write(rows, parent)
        # First, since a push that seems to fail may have arrived: no version is ever used twice.
        with self._store.transaction():
            registers.save(self._store, self._state.project, outgoing.registers)
        if not self._move(self._ref, tip, expected):
            return False
        self._listed[self._ref] = tip
        with only_a_warning(self._store.home, _UNRECORDED), self._store.transaction():
            self._state.note_writing(self._ref)
            self._state.note_held(self._ref, record_format.holdings(outgoing.records))
            self._state.note_sources(self._ref, record_format.versions(outgoing.records))
            self._state.note_read(self._ref, tip)
        return True

    def _move(self, ref: str, tip: str, expected: str | None) -> bool:
        """Returns False if someone else has moved it."""
        try:
            self._remote.push(ref, tip, expected)
        except RemoteError as error:
            found = self._remote.refs(ref).get(ref)
            if found == expected:
                raise
            if found != tip:
                return False
            # The connection broke afterwards, or only one of several push URLs failed.
            logbook.say(f"the push arrived, but git reported an error: {error}")
        return True

    def _own_refs(self) -> list[str]:
        """This writer's, and those that the store wrote from other clones."""
        own = {each.ref for each in self._state.writer_refs().values() if each.own}
        own.add(self._ref)
        return sorted(own & self._listed.keys())

    def _read_whole(self, refs: Iterable[str]) -> list[str]:
        read_tips = {each.ref: each.tip for each in self._state.writer_refs().values()}
        return [ref for ref in refs if read_tips.get(ref) == self._listed[ref]]

    def _refs_to_rewrite(self, outgoing: Outgoing) -> list[str]:
        """All of this store's if the user asks, and else those that have forgotten text."""
        if self._wishes.rewrite or outgoing.outdated:
            return self._own_refs()
        holding = self._state.refs_holding_forgotten(record_format.MEMORY)
        return [ref for ref in self._own_refs() if ref in holding]

    def _rewrite(
        self, receiver: Receiver, refs: Iterable[str], withheld: Collection[str]
    ) -> tuple[list[str], fetch.Fetched]:
        rewritten = self._read_whole(refs)
        for ref in rewritten:
            tip = self._listed[ref]
            rows = rewrite_ref.kept_lines(self._state, self._remote.cache, tip, withheld)
            if not self._move(ref, self._write(rows, None), tip):
                raise RemoteError(f"{ref} moved on the remote {self._remote.name} meanwhile")
        self._has_garbage = True
        return rewritten, self._receive(receiver)

    def _result(
        self,
        receiver: Receiver,
        outgoing: Outgoing,
        rewritten: list[str],
        too_much: Mapping[str, Staying],
    ) -> SyncResult:
        holding = self._state.refs_holding_forgotten(record_format.MEMORY) if rewritten else []
        return SyncResult(
            remote=self._remote.name,
            ref=self._ref,
            dry_run=self._store.is_dry_run,
            received=receiver.tally,
            sent=outgoing.tally,
            outgoing=outgoing.memories,
            staying=outgoing.staying,
            overshared=list(too_much.values()),
            is_mended=self._wishes.rewrite,
            archived_by=receiver.archived_by,
            left_behind=outgoing.left_behind,
            pins=receiver.pins,
            adoptions=receiver.adoptions,
            skipped=receiver.skipped,
            held_back=outgoing.held_back,
            other_projects=sorted(self._strangers),
            rewritten=rewritten,
            still_holding=[ref for ref in holding if ref not in rewritten],
        )
