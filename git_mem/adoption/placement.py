"""Filing new memories on the trunk or line where they were made."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from git_mem import dates
from git_mem.adoption import markers, uncommitted
from git_mem.adoption.apply import apply_landings, landings
from git_mem.adoption.first_parent import History
from git_mem.adoption.reconcile import reconcile
from git_mem.adoption.snapshot import DETACHED, RefSnapshot
from git_mem.adoption.uncommitted import UNTIL_COMMITTED, Edits
from git_mem.frozen import Frozen, replace
from git_mem.git import gitbutler, history
from git_mem.git.history import oid_in
from git_mem.model import Draft, Place, Ref
from git_mem.staleness import following
from git_mem.store import checkpoints, commits, lines, writing
from git_mem.store.checkpoints import Checkpoint
from git_mem.store.lines import Line
from git_mem.workspace import Workspace

_MOST_COMMITS = 100


class Moment(Frozen):
    """Where work stood at some earlier time, for memories that are filed afterwards."""

    branch: str | None  # None if HEAD was detached
    commit: str | None = None
    at: float | None = None  # seconds since the epoch
    line_uid: str | None = None  # the branch's or worktree's mark, if it had one
    worktree: str = ""  # its folder's name, which a detached line goes by
    clean: bool = False  # there was no uncommitted work
    edited: tuple[str, ...] = ()  # the files that the work changed and left uncommitted
    files: tuple[str, ...] = ()  # all that it changed


def record(
    workspace: Workspace, draft: Draft, moment: Moment | None = None, *, moved: Ref | None = None
) -> Ref:
    """Store a memory made now, in this worktree, or at `moment`; or bring the `moved` one here."""
    with workspace.store.transaction():
        snapshot = _catch_up(workspace, moment)
        edits = Edits({})
        if not moment:
            on_trunk = workspace.repo.branch() == snapshot.trunk
            edits = uncommitted.about(workspace.repo, draft.files, on_trunk=on_trunk)
        place, commit = _place(workspace, snapshot, moment, edits, draft.files)
        made = replace(
            draft, commit=draft.commit or commit, author=draft.author or workspace.author
        )
        ref = moved or writing.add(workspace.store, made, place)
        if moved:
            writing.move(workspace.store, moved, made, place)
        if edits.blobs or place.awaits == UNTIL_COMMITTED:
            uncommitted.watch(workspace, [ref], edits, None)
        if place.line_id is None:
            following.note_uncommitted(workspace, [ref])
        else:
            apply_landings(workspace, [place.line_id])
        return ref


def record_for_all(workspace: Workspace, draft: Draft) -> Ref:
    """Store a memory that holds on every branch at once, as the trunk's do. Use a transaction."""
    snapshot, _ = reconcile(workspace)
    if workspace.repo.branch() == snapshot.trunk:
        return record(workspace, draft)
    commit = next(iter(snapshot.trunk_tips), None)
    made = replace(draft, commit=commit, author=draft.author or workspace.author)
    return writing.add(workspace.store, made, workspace.place(snapshot.trunk))


def follow_edits(workspace: Workspace, refs: Sequence[Ref], moment: Moment) -> None:
    """Have memories that are being filed for `moment` follow the edits that it left uncommitted."""
    if not moment.edited:
        return
    store = workspace.store
    # They may have been committed by now, and a reconcile would then take them for discarded.
    snapshot, _ = reconcile(workspace)
    uncommitted.watch(workspace, refs, Edits(dict.fromkeys(moment.edited, "")), moment.at)
    branch = workspace.repo.branch()
    head = snapshot.tip(workspace.repo, branch)
    if not (head and moment.commit) or head == moment.commit:
        return
    made = history.commits(workspace.repo, [head], [moment.commit], limit=_MOST_COMMITS)
    if branch == snapshot.trunk:
        uncommitted.follow_onto_trunk(workspace, made)
    line = lines.with_uid(store, snapshot.markers.get(branch or ""))
    for found in checkpoints.at(store, workspace.project, [commit.oid for commit in made]):
        if gitbutler.is_workspace(branch) or (line and found.line_id == line.id):
            owner = lines.get(store, found.line_id)
            held = History(made, []).ancestors(found.tip)
            commits_held = [commit for commit in made if commit.oid in held]
            uncommitted.follow_onto_line(workspace, owner, found.seq, commits_held)
            apply_landings(workspace, [owner.id])


@contextmanager
def filing(
    workspace: Workspace, moment: Moment | None = None
) -> Iterator[tuple[Place, str | None]]:
    """A transaction in which to add memories, with their place and the commit there.

    If their work has landed already, they are adopted as it ends.
    """
    with workspace.store.transaction():
        files = moment.files if moment else ()
        place, commit = _place(workspace, _catch_up(workspace, moment), moment, Edits({}), files)
        yield place, commit
        if place.line_id is not None:
            apply_landings(workspace, [place.line_id])


def _catch_up(workspace: Workspace, moment: Moment | None) -> RefSnapshot:
    branch = moment.branch if moment else workspace.repo.branch()
    wanted = DETACHED if _is_here(workspace, moment) and not branch else branch
    return reconcile(workspace, wanted=wanted)[0]


def _is_here(workspace: Workspace, moment: Moment | None) -> bool:
    repo = workspace.repo
    return not moment or (not repo.branch() and repo.root.endswith(moment.worktree))


def _place(
    workspace: Workspace,
    snapshot: RefSnapshot,
    moment: Moment | None,
    edits: Edits,
    files: Sequence[str],
) -> tuple[Place, str | None]:
    branch = moment.branch if moment else workspace.repo.branch()
    now = moment or Moment(branch=branch, commit=snapshot.tip(workspace.repo, branch))
    held = _checkpoint_of_change(workspace, now, edits) if edits.change else None
    if held:
        line = lines.get(workspace.store, held.line_id)
        return workspace.place(line.name, line.id, held.seq), now.commit
    if branch == snapshot.trunk:
        return workspace.place(branch), now.commit
    line = _line(workspace, snapshot, now, is_here=_is_here(workspace, moment))
    if not gitbutler.is_workspace(branch):
        return workspace.place(
            line.name, line.id, _awaited(workspace, line, now, edits)
        ), now.commit
    if _is_unfinished(now, edits) or not now.commit:
        return workspace.place(line.name, line.id, UNTIL_COMMITTED), now.commit

    from git_mem.adoption import applied_branches

    return applied_branches.place(workspace, snapshot, line, now.commit, files), now.commit


def _is_unfinished(moment: Moment, edits: Edits) -> bool:
    return bool(moment.edited or (edits.blobs and edits.is_sure))


def _checkpoint_of_change(workspace: Workspace, now: Moment, edits: Edits) -> Checkpoint | None:
    """Under jj HEAD follows no bookmark, and the work in hand may be a bookmark's tip already."""
    store = workspace.store
    alive = [line.id for line in lines.alive(store, workspace.clone.id)]
    every = checkpoints.latest(store, alive, remote=False).values()
    waiting = [found for found in every if not found.verdict]
    if not edits.blobs:
        return next((found for found in waiting if found.tip == now.commit), None)
    changes = checkpoints.changes(store, [found.id for found in waiting])
    for found in waiting:
        blobs = {path: oid_in(after) for path, (_, after) in changes[found.id].items()}
        if edits.blobs.items() <= blobs.items():
            return found
    return None


def _line(workspace: Workspace, snapshot: RefSnapshot, moment: Moment, *, is_here: bool) -> Line:
    store = workspace.store
    current_uid = None
    if moment.branch:
        current_uid = snapshot.markers.get(moment.branch)
    elif is_here:
        current_uid = markers.of_worktree(workspace.repo.git_dir)
    line = lines.with_uid(store, moment.line_uid) or lines.with_uid(store, current_uid)
    if line:
        return line
    # The branch or worktree went before its memories were filed.
    name = moment.branch or moment.worktree
    for line in lines.named(store, workspace.project, name):
        if line.clone_id == workspace.clone.id:
            return line
    line = lines.create(store, workspace.project.id, name, clone_id=workspace.clone.id)
    return lines.change(store, line, gone_at=dates.now())


def _awaited(workspace: Workspace, line: Line, moment: Moment, edits: Edits) -> int:
    """The checkpoint that a memory waits for: the tip's, or the next if its work is unfinished."""
    store = workspace.store
    tip = [moment.commit or ""]
    is_unfinished = _is_unfinished(moment, edits)
    seqs = [c.seq for c in checkpoints.at(store, workspace.project, tip) if c.line_id == line.id]
    # The next commit under jj's HEAD may be any change at all.
    if edits.change and (is_unfinished or not seqs):
        return UNTIL_COMMITTED
    if seqs:
        if not is_unfinished and any(each.seq >= max(seqs) for each in landings(store, line)):
            # It would be adopted at once, so even an untracked file is reason to wait.
            is_unfinished = not (moment.clean if moment.at else workspace.repo.is_clean())
        return max(seqs) + is_unfinished
    seqs = [m.awaits for m in commits.like(store, workspace.project, tip) if m.line_id == line.id]
    if seqs and moment.at:
        return max(seqs) + is_unfinished
    return checkpoints.next_seq(store, line.id, moment.at)
