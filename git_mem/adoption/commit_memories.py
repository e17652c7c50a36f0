"""Keeping one memory for each commit, through amends, rebases, merges and resets."""

from collections.abc import Iterable, Mapping, Sequence

from git_mem.adoption import commit_drafts
from git_mem.adoption.trunk import MOST_COMMITS, Movement
from git_mem.frozen import replace
from git_mem.git import history
from git_mem.git.history import Commit
from git_mem.model import Draft, Place, Ref
from git_mem.store import checkpoints, commits, lines, reading, successions, writing
from git_mem.store.checkpoints import Checkpoint
from git_mem.store.commits import FOR_GOOD, CommitMemory
from git_mem.store.lines import Line
from git_mem.store.validation import fingerprint, validate
from git_mem.workspace import Workspace

_MOST_COPIES = 10

# A commit's draft, with the memories of that very commit and those of its copies.
_Known = tuple[Draft, list[CommitMemory], list[CommitMemory]]


def follow_trunks_losses(workspace: Workspace, moved: Movement) -> None:
    store = workspace.store
    for memory in commits.like(store, workspace.project, moved.lost):
        if memory.line_id is not None:
            continue
        successor = moved.successors.get(memory.commit)
        if successor:
            _rewrite(workspace, memory, moved.history.commits[successor])
        else:
            writing.mark(store, [memory.ref], dropped=FOR_GOOD)


def record_on_trunk(workspace: Workspace, trunk: str, made: Sequence[Commit]) -> int:
    """Returns how many were added. Call it after adoption, which brings lines' own commits."""
    store = workspace.store
    added = 0
    claimed: set[Ref] = set()
    for draft, same, copies in _with_memories(workspace, made):
        memories = list(same)
        for copy in copies:
            # Two trunk commits are two memories, however alike; a line's commit is the same one.
            if (same or copy.line_id or copy.dropped) and copy.ref not in claimed:
                memories.append(copy)
        shown = [memory.ref for memory in memories if memory.on_trunk]
        if shown:
            claimed.add(shown[0])
            continue
        dropped = [memory.ref for memory in memories if memory.line_id is None]
        if dropped:
            claimed.add(dropped[0])
            writing.mark(store, [dropped[0]], dropped=None, commit=draft.commit)
        elif _add(workspace, draft, workspace.place(trunk)):
            added += 1
        # It was picked from a line that has not landed; the trunk's copy now stands for it.
        picked = [memory.ref for memory in memories if memory.line_id]
        if picked:
            claimed.add(picked[0])
            writing.mark(store, [picked[0]], dropped=FOR_GOOD)
    return added


def record_on_line(
    workspace: Workspace,
    line: Line,
    made: Sequence[Commit],
    seq: int,
    merged_checkpoints: Iterable[int] = (),
) -> None:
    """Record those of a line's commits that neither it, the trunk nor a line it carries has."""
    carried = {found.line_id for found in checkpoints.with_ids(workspace.store, merged_checkpoints)}
    for draft, same, copies in _with_memories(workspace, made):
        if any(memory.on_trunk or memory.line_id in carried for memory in copies):
            continue
        own = [memory.ref for memory in same if memory.line_id == line.id]
        if own:
            writing.mark(workspace.store, own, dropped=None)
        elif all(memory.dropped for memory in same):
            _add(workspace, draft, workspace.place(line.name, line.id, seq))


def follow_rewrite(
    workspace: Workspace, line: Line, now: Sequence[Commit], rewritten: Mapping[str, str], seq: int
) -> None:
    """Follow a line's commits to their new selves, and hide those that it no longer has."""
    held = {commit.oid: commit for commit in now}
    for memory in commits.of_line(workspace.store, line.id):
        if memory.adopted or memory.commit in held:
            continue
        if memory.commit in rewritten:
            _rewrite(workspace, memory, held[rewritten[memory.commit]])
        elif not memory.dropped:
            writing.mark(workspace.store, [memory.ref], dropped=seq)


def complete_landed(workspace: Workspace, changed: Sequence[Checkpoint]) -> None:
    """Record commits that were only ever on a line's remote branch, now that they have landed."""
    for found in changed:
        if found.remote and found.landed and found.base:
            made = history.commits(workspace.repo, [found.tip], [found.base], limit=MOST_COMMITS)
            line = lines.get(workspace.store, found.line_id)
            for draft, same, copies in _with_memories(workspace, made):
                if not same and not copies:
                    _add(workspace, draft, workspace.place(line.name, line.id, found.seq))


def filed_on(workspace: Workspace, commit: Commit) -> set[int | None]:
    """The lines that have a memory of this commit; None for the trunk, which may have a copy."""
    line_ids = set()
    for _, same, copies in _with_memories(workspace, [commit]):
        trunk_copies = [copy for copy in copies if copy.line_id is None]
        for memory in same + trunk_copies:
            if not memory.dropped:
                line_ids.add(None if memory.on_trunk else memory.line_id)
    return line_ids


def _with_memories(workspace: Workspace, made: Sequence[Commit]) -> list[_Known]:
    drafts = _drafts(made, is_shallow=workspace.repo.is_shallow)
    fingerprints = [fingerprint(draft) for draft in drafts]
    formers = [former for draft in drafts for former in draft.former_fingerprints]
    oids = [commit.oid for commit in made]
    by_commit: dict[str | None, list[CommitMemory]] = {}
    by_fingerprint: dict[str, list[CommitMemory]] = {}
    for memory in commits.like(workspace.store, workspace.project, oids, fingerprints + formers):
        by_commit.setdefault(memory.commit, []).append(memory)
        by_fingerprint.setdefault(memory.fingerprint, []).append(memory)
    found = []
    for draft, key in zip(drafts, fingerprints, strict=True):
        alike = list(by_fingerprint.get(key, []))
        for former in draft.former_fingerprints:
            alike += by_fingerprint.get(former, [])
        copies = [memory for memory in alike if memory.commit != draft.commit][-_MOST_COPIES:]
        found.append((draft, by_commit.get(draft.commit, []), copies))
    return _without_lookalikes(workspace, made, found)


def _without_lookalikes(
    workspace: Workspace, made: Sequence[Commit], known: list[_Known]
) -> list[_Known]:
    """A script gives many commits one message, time and list of files. A copy has the change too.

    Where the content has been pruned or was never fetched, the rest has to do.
    """
    pairs: set[tuple[str, str]] = set()
    for draft, _, copies in known:
        pairs.update((draft.commit or "", copy.commit) for copy in copies)
    if not pairs:
        return known

    from git_mem.adoption import lookalikes

    different = lookalikes.among(workspace.repo, made, pairs)
    return [
        (draft, same, [copy for copy in copies if (draft.commit, copy.commit) not in different])
        for draft, same, copies in known
    ]


def _drafts(made: Sequence[Commit], *, is_shallow: bool) -> list[Draft]:
    drafts = []
    for commit in made:
        if len(commit.parents) > 1 or commit.subject.startswith("fixup! "):
            continue
        # The boundary of a shallow clone seems to add every file.
        if is_shallow and not commit.parents:
            commit = replace(commit, changes={})
        drafts.append(validate(commit_drafts.draft(commit)))
    return drafts


def _add(workspace: Workspace, valid: Draft, place: Place) -> bool:
    if writing.is_forgotten(workspace.store, valid, place.project_id):
        return False
    writing.add_valid(workspace.store, valid, place)
    return True


def _rewrite(workspace: Workspace, memory: CommitMemory, commit: Commit) -> None:
    store = workspace.store
    draft = validate(commit_drafts.draft(commit))
    if fingerprint(draft) == memory.fingerprint:
        writing.mark(store, [memory.ref], commit=commit.oid)
        return
    (before,) = reading.get(store, [memory.ref])
    writing.rewrite(store, memory.ref, draft)
    is_reworded = (before.title, before.narrative) != (draft.title, draft.narrative)
    if before.superseded_by and is_reworded:
        # The turn that made it has only the old message, and can stand for it no longer.
        successions.settle(store, [memory.ref])
