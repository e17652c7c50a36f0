"""Asking the hosting site what became of a branch after its author last saw it.

This is the only part of adoption that uses the network, and no hook calls it.
"""

import os
import re
from collections.abc import Collection, Sequence

from git_mem import logbook
from git_mem.adoption import likeness, live_lines, merged_lines
from git_mem.adoption.apply import restore_collected
from git_mem.adoption.branch_text import BranchText
from git_mem.adoption.budget import Budget, Postponed
from git_mem.adoption.comparison import history_since
from git_mem.adoption.landing import BranchChanges
from git_mem.adoption.line_status import waiting_work
from git_mem.adoption.reconcile import reconcile
from git_mem.adoption.record_tips import TipRecorder
from git_mem.adoption.snapshot import RefSnapshot
from git_mem.adoption.trunk import MOST_COMMITS
from git_mem.frozen import Frozen, replace
from git_mem.git import history, objects, remotes
from git_mem.git.object_cache import ObjectCache
from git_mem.git.repository import REMOTES
from git_mem.git.transport import Remote, RemoteError
from git_mem.store import checkpoints, lines
from git_mem.store.checkpoints import Checkpoint
from git_mem.workspace import Workspace

_FETCH_SECONDS = 60.0
_MOST_NAMED = 3  # for one line
_MOST_UNNAMED = 30
_UNNAMED_SHARE = 0.25
_EVERY_REQUEST = ("refs/pull/*/head", "refs/merge-requests/*/head")


class Inquiry(Frozen):
    line_id: int
    tip: str
    named: list[str]  # the requests that trunk commits like its work say they came from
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
            recorder.follow_remote(lines.get(store, line_id), head, is_request=True)
        checkpoints.postpone(store, recorder.to_recheck, workspace.clone.id)
        if recorder.to_recheck:
            tips = [tip for _, tip in live_lines.long_lived_tips(snapshot)]
            for carrier in checkpoints.at(store, workspace.project, tips):
                _look_again(workspace, carrier)


def fetch_if_allowed(workspace: Workspace) -> None:
    """For the worker: ask once about each line that the trunk has come to resemble."""
    line_ids = checkpoints.unasked_lines(workspace.store, workspace.clone.id)
    if line_ids and workspace.settings.flag("fetchRequests"):
        checkpoints.set_asked(workspace.store, workspace.clone.id)
        snapshot, _ = reconcile(workspace)
        try:
            record(workspace, snapshot, fetch(workspace, snapshot, line_ids))
        except RemoteError as error:
            logbook.write(workspace.store.home, f"worker, in {workspace.clone.folder}: {error}")


def _look_again(workspace: Workspace, carrier: Checkpoint) -> None:
    """A request may have been merged into develop before its head was known."""
    store = workspace.store
    known = [carrier.base] if carrier.base else []
    commits = history.commits(workspace.repo, [carrier.tip], known, limit=MOST_COMMITS)
    carried = merged_lines.find_edited(workspace, carrier, commits)
    for number in checkpoints.carried_by(store, carrier.id):
        carried.pop(number, None)
    checkpoints.set_carried(store, carrier.id, carried)
    restore_collected(store, carried)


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
    requests = [likeness.request_named_by(commit) for _, commit in ranked]
    named = [ref for ref in requests if ref][:_MOST_NAMED]
    is_unnamed = requests[0] is None and ranked[0][0] >= _UNNAMED_SHARE
    return Inquiry(found.line_id, found.tip, named, is_unnamed)


def _fetch_from(
    workspace: Workspace, snapshot: RefSnapshot, remote: Remote, inquiries: Sequence[Inquiry]
) -> list[tuple[int, str]]:
    named: set[str] = set()
    for inquiry in inquiries:
        named.update(inquiry.named)
    if any(inquiry.is_unnamed for inquiry in inquiries):
        listed = remote.refs(*_EVERY_REQUEST)
        newest = sorted(listed, key=_number)[-_MOST_UNNAMED:]
    elif named:
        listed = remote.refs(*sorted(named))
        newest = []
    else:
        return []
    wanted = {ref: listed[ref] for ref in (*named, *newest) if ref in listed}
    held = objects.existing(workspace.repo, wanted.values())
    missing = [ref for ref, head in wanted.items() if head not in held]
    remote.fetch(dict.fromkeys(missing, snapshot.trunk_tips[0]), _FETCH_SECONDS)
    heads = []
    for ref, head in wanted.items():
        commits = history.reachable(workspace.repo, [head], snapshot.trunk_tips)
        for inquiry in inquiries:
            if ref in inquiry.named or inquiry.tip in commits:
                heads.append((inquiry.line_id, head))
    return heads


def _number(ref: str) -> int:
    return int(re.sub(r"[^0-9]", "", ref) or 0)
