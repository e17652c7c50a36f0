"""Keeping one memory for each commit, through amends, rebases, merges and resets."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from git_mem.adoption import commit_drafts
from git_mem.adoption.trunk import MOST_COMMITS, Movement
from git_mem.git import history
from git_mem.git.history import Commit
from git_mem.model import Draft, Place, Ref
from git_mem.store import checkpoints, commits, lines, writing
from git_mem.store.checkpoints import Checkpoint
from git_mem.store.commits import CommitMemory
from git_mem.store.lines import Line
from git_mem.store.validation import fingerprint, validate
from git_mem.workspace import Workspace

# No checkpoint comes before the first, so a memory dropped "at" 0 is never adopted.
_FOR_GOOD = 0


def follow_trunks_losses(workspace: Workspace, moved: Movement) -> None:
    store, gained = workspace.store, moved.history.commits
    for memory in commits.like(store, workspace.project, moved.lost):
        if memory.line_id is not None:
            continue
        if successor := moved.successors.get(memory.commit):
            _rewrite(workspace, memory, gained[successor])
        else:
            writing.mark(store, [memory.ref], dropped=_FOR_GOOD)


def record_on_trunk(workspace: Workspace, trunk: str, made: Sequence[Commit]) -> int:
    """Returns how many were added. Call it after adoption, which brings lines' own commits."""
    store, added, claimed = workspace.store, 0, set[Ref]()
    for draft, same, copies in _with_memories(workspace, made):
        # Two trunk commits are two memories, however alike; a line's commit is the same one.
        copies = [m for m in copies if (same or m.line_id or m.dropped) and m.ref not in claimed]
        memories = [*same, *copies]
        if shown := next((memory for memory in memories if memory.on_trunk), None):
            claimed.add(shown.ref)
            continue
        if back := next((memory for memory in memories if memory.line_id is None), None):
            claimed.add(back.ref)
            writing.mark(store, [back.ref], dropped=None, commit=draft.commit)
        else:
            added += _add(workspace, draft, workspace.place(trunk))
        # It was picked from a line that has not landed; the trunk's copy now stands for it.
        picked = [memory.ref for memory in memories if memory.line_id][:1]
        claimed.update(picked)
        writing.mark(store, picked, dropped=_FOR_GOOD)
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
        if own := [memory.ref for memory in same if memory.line_id == line.id]:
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
    return {
        None if memory.on_trunk else memory.line_id
        for _, same, copies in _with_memories(workspace, [commit])
        for memory in (*same, *(copy for copy in copies if copy.line_id is None))
        if not memory.dropped
    }


def _with_memories(
    workspace: Workspace, made: Sequence[Commit]
) -> list[tuple[Draft, list[CommitMemory], list[CommitMemory]]]:
    """Each commit's draft, with the memories of that very commit and those of its copies."""
    is_shallow = workspace.repo.is_shallow
    drafts = [
        # The boundary of a shallow clone seems to add every file.
        validate(commit_drafts.draft(replace(c, changes={}) if is_shallow and not c.parents else c))
        for c in made
        if len(c.parents) < 2 and not c.subject.startswith("fixup! ")
    ]
    marks = [fingerprint(draft) for draft in drafts]
    by_key: dict[str | None, list[CommitMemory]] = {}
    for memory in commits.like(workspace.store, workspace.project, [c.oid for c in made], marks):
        by_key.setdefault(memory.commit, []).append(memory)
        by_key.setdefault(memory.fingerprint, []).append(memory)
    return [
        (d, by_key.get(d.commit, []), [m for m in by_key.get(mark, []) if m.commit != d.commit])
        for d, mark in zip(drafts, marks, strict=True)
    ]


def _add(workspace: Workspace, admitted: Draft, place: Place) -> bool:
    if writing.is_forgotten(workspace.store, admitted, place.project_id):
        return False
    writing.add(workspace.store, admitted, place)
    return True


def _rewrite(workspace: Workspace, memory: CommitMemory, commit: Commit) -> None:
    draft = validate(commit_drafts.draft(commit))
    if fingerprint(draft) == memory.fingerprint:
        writing.mark(workspace.store, [memory.ref], commit=commit.oid)
    else:
        writing.rewrite(workspace.store, memory.ref, draft)
