"""Asking the hosting site what became of a branch after its author last saw it.

This is the only part of adoption that uses the network, and no hook calls it.
"""

import os
from collections.abc import Collection, Sequence

from git_mem import logbook
from git_mem.adoption import live_lines, merged_lines
from git_mem.adoption.branch_text import BranchText
from git_mem.adoption.budget import Budget, Postponed
from git_mem.adoption.comparison import history_since
from git_mem.adoption.landing import BranchChanges
from git_mem.adoption.line_status import waiting_work
from git_mem.adoption.reconcile import reconcile, reconcile_fully
from git_mem.adoption.record_tips import TipRecorder
from git_mem.adoption.snapshot import RefSnapshot
from git_mem.frozen import Frozen, replace
from git_mem.git import history, hosts, objects, remotes
from git_mem.git.object_cache import ObjectCache
from git_mem.git.repository import REMOTES
from git_mem.git.transport import Remote, RemoteError
from git_mem.store import checkpoints, lines
from git_mem.store.checkpoints import Checkpoint
from git_mem.store.lines import Line
from git_mem.workspace import Workspace

_FETCH_SECONDS = 60.0
_MOST_NAMED = 3  # for one line
_MOST_UNNAMED = 30
_UNNAMED_SHARE = 0.25


class Inquiry(Frozen):
    line_id: int
    tip: str
    named: list[int]  # the requests that trunk commits like its work say they came from
    is_unnamed: bool  # the commit most like it names none, as after a rebase


def fetch(
    workspace: Workspace, snapshot: RefSnapshot, line_ids: Collection[int] | None = None
) -> list[tuple[int, str]]:
    """Download the requests that may hold waiting work. Returns (line, request's head) pairs."""
    inquiries = []
    waiting = waiting_work(workspace.store, workspace.project)
    held = objects.existing(workspace.repo, [found.tip for found in waiting.values()])
    for found in waiting.values():
        is_chosen = line_ids is None or found.line_id in line_ids
        if is_chosen and found.base and found.tip in held and not found.verdict:
            inquiries.append(_inquiry(workspace, snapshot, found))
    # The objects stay for later comparisons. They are under no ref, so git's gc takes them in time.
    cache = ObjectCache.at(workspace.repo, os.path.join(workspace.repo.common_dir, "objects"))
    heads = []
    for name in remotes.names(workspace.settings):
        if any(ref.startswith(f"{REMOTES}{name}/") for ref in snapshot.trunk_refs):
            remote = Remote(name, workspace.settings, cache)
            heads += _fetch_from(workspace, snapshot, remote, inquiries)
    return heads


def record(workspace: Workspace, snapshot: RefSnapshot, heads: Sequence[tuple[int, str]]) -> None:
    """Make a checkpoint of each head that holds its line's work, for a thorough reconcile."""
    store = workspace.store
    with store.transaction():
        recorder = TipRecorder(workspace, snapshot, snapshot, Budget(0, thorough=True), Postponed())
        for line_id, head in heads:
            recorder.follow_remote(lines.get(store, line_id), head, is_bound=True, is_request=True)
        checkpoints.postpone(store, recorder.to_recheck, workspace.clone.id)
        if recorder.to_recheck:
            tips = [tip for _, tip in live_lines.long_lived_tips(snapshot)]
            # A request may have been merged into develop before its head was known.
            for carrier in checkpoints.at(store, workspace.project, tips):
                merged_lines.look_again(workspace, carrier)


def bind(workspace: Workspace, snapshot: RefSnapshot, line: Line, tip: str) -> None:
    """Have a line with no commit of its own land with the one that it stands on."""
    with workspace.store.transaction():
        recorder = TipRecorder(workspace, snapshot, snapshot, Budget(0, thorough=True), Postponed())
        recorder.follow_remote(line, tip, is_bound=True)
        checkpoints.postpone(workspace.store, recorder.to_recheck, workspace.clone.id)


def follow_checked_out(workspace: Workspace, branch: str, head: str) -> None:
    """Have a branch that was made at a request's head land with that request."""
    snapshot, _ = reconcile(workspace, wanted=branch)
    line = lines.with_uid(workspace.store, snapshot.markers.get(branch))
    if line:
        with workspace.store.transaction():
            record(workspace, snapshot, [(line.id, head)])
            checkpoints.set_request(workspace.store, line.id, head)
            # Its author may have shared its memories, and rebased it since.
            if lines.received(workspace.store, workspace.project):
                for carrier in checkpoints.at(workspace.store, workspace.project, [head]):
                    merged_lines.look_again(workspace, carrier)
        reconcile_fully(workspace)


def are_due(workspace: Workspace) -> bool:
    if not workspace.settings.flag("fetchRequests"):
        return False
    return bool(checkpoints.unasked_lines(workspace.store, workspace.clone.id))


def fetch_if_allowed(workspace: Workspace) -> None:
    """For the worker: ask once about each line that the trunk has come to resemble."""
    if are_due(workspace):
        line_ids = checkpoints.unasked_lines(workspace.store, workspace.clone.id)
        checkpoints.set_asked(workspace.store, workspace.clone.id)
        snapshot, _ = reconcile(workspace)
        try:
            record(workspace, snapshot, fetch(workspace, snapshot, line_ids))
        except RemoteError as error:
            logbook.write(workspace.store.home, f"worker, in {workspace.clone.folder}: {error}")


def _inquiry(workspace: Workspace, snapshot: RefSnapshot, found: Checkpoint) -> Inquiry:
    repo = workspace.repo
    name = lines.get(workspace.store, found.line_id).name
    targets = snapshot.trunk_tips
    targets += [tip for other, tip in live_lines.long_lived_tips(snapshot) if other != name]
    # Work that was cut from develop begins where it left that.
    found = replace(found, base=history.merge_base(repo, found.tip, targets))
    work = BranchChanges(found, history.diff(repo, found.base, found.tip))
    commits = []
    for step in history_since(repo, targets, [found]).steps:
        if step.commit.parents and not step.commit.changes.keys().isdisjoint(work.changes):
            commits.append(step.commit)
    if not commits:
        return Inquiry(found.line_id, found.tip, [], False)
    shares = BranchText(workspace.store, repo, [work]).shares(found, commits)
    ranked = sorted(zip(shares, commits, strict=True), key=lambda pair: -pair[0])
    requests = [hosts.request_named_by(commit.message) for _, commit in ranked]
    named = [number for number in requests if number][:_MOST_NAMED]
    is_unnamed = requests[0] is None and ranked[0][0] >= _UNNAMED_SHARE
    return Inquiry(found.line_id, found.tip, named, is_unnamed)


def _fetch_from(
    workspace: Workspace, snapshot: RefSnapshot, remote: Remote, inquiries: Sequence[Inquiry]
) -> list[tuple[int, str]]:
    named: set[int] = set()
    for inquiry in inquiries:
        named.update(inquiry.named)
    is_unnamed = any(inquiry.is_unnamed for inquiry in inquiries)
    if is_unnamed:
        listed = remote.refs(*hosts.EVERY_REQUEST)
    elif named:
        listed = remote.refs(*(glob for number in named for glob in hosts.patterns(number)))
    else:
        return []
    refs = hosts.best_refs(listed)
    newest = sorted(refs)[-_MOST_UNNAMED:] if is_unnamed else []
    wanted = {number: refs[number] for number in (*named, *newest) if number in refs}
    held = objects.existing(workspace.repo, [listed[ref] for ref in wanted.values()])
    missing = [ref for ref in wanted.values() if listed[ref] not in held]
    remote.fetch(dict.fromkeys(missing, snapshot.trunk_tips[0]), _FETCH_SECONDS)
    heads = []
    for number, ref in wanted.items():
        head = hosts.head(workspace.repo, ref, listed[ref])
        commits = history.reachable(workspace.repo, [head], snapshot.trunk_tips)
        for inquiry in inquiries:
            if number in inquiry.named or inquiry.tip in commits:
                heads.append((inquiry.line_id, head))
    return heads
