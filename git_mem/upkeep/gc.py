"""Finding the memories that `gc` offers to archive: stale, duplicate and abandoned ones."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from git_mem.adoption.line_status import ABANDONED, line_statuses
from git_mem.adoption.past_commits import mark_stale
from git_mem.adoption.reconcile import reconcile_fully
from git_mem.adoption.snapshot import RefSnapshot
from git_mem.context.kinds import is_deliberate
from git_mem.frozen import Frozen
from git_mem.git.repository import HEADS
from git_mem.model import COMMIT_SOURCE, GONE, UNDONE, Memory, Ref
from git_mem.store import collected, projects, reading
from git_mem.store.validation import digest
from git_mem.view import View
from git_mem.workspace import Workspace

STALE = "stale"
DUPLICATE = "duplicate"
REASONS = (STALE, DUPLICATE, ABANDONED)
_PATIENT_SECONDS = 600


class Collectable(Frozen):
    memory: Memory
    reason: str
    detail: str

    def as_json(self) -> dict[str, object]:
        return self.memory.as_json() | {"reason": self.reason, "detail": self.detail}


def find(workspace: Workspace) -> list[Collectable]:
    """The project's stale, duplicate and abandoned memories, by reason and then newest first."""
    store, project = workspace.store, workspace.project
    snapshot, _ = reconcile_fully(workspace)
    mark_stale(workspace)
    statuses = line_statuses(store, project, (workspace.repo, snapshot), most_searched=None)
    abandoned = {each.line.id: each.line.name for each in statuses if each.state == ABANDONED}
    every = list(reading.everything(store, projects.family(store, project)))
    found = classify(_on_trunk(View.of(workspace, snapshot), snapshot, every), abandoned)
    return sorted(found, key=lambda each: (REASONS.index(each.reason), -each.memory.ref.key))


def _on_trunk(view: View, snapshot: RefSnapshot, memories: Sequence[Memory]) -> list[Memory]:
    """As they hold on the trunk: archiving is for every reader, whatever this one has checked out.

    A commit is history whatever became of its lines, so it goes only with its files.
    """
    if not snapshot.trunk_tips:
        return list(memories)
    landed = [memory for memory in memories if _unmerged_line(memory) is None]
    asked = [memory for memory in landed if memory.stale or memory.source != COMMIT_SOURCE]
    tip = snapshot.refs.get(HEADS + snapshot.trunk, snapshot.trunk_tips[0])
    judged = {each.ref: each for each in view.judged(asked, seconds=_PATIENT_SECONDS, at=tip)}
    return [judged.get(memory.ref, memory) for memory in memories]


def note_archived(workspace: Workspace, archived: Iterable[Collectable]) -> None:
    """Have the abandoned ones return if their work lands after all."""
    collected.add(workspace.store, [each.memory for each in archived if each.reason == ABANDONED])


def classify(memories: Iterable[Memory], abandoned: Mapping[int, str]) -> Iterator[Collectable]:
    """Pure. `abandoned` has the names of abandoned lines, by id.

    A note that someone chose to write on such a line tells of a dead end, and is worth keeping.
    """
    on_trunk = []
    on_lines = []
    for memory in memories:
        if memory.archived_at or memory.superseded_by or memory.dropped is not None:
            continue
        if memory.pinned:
            continue
        line_id = _unmerged_line(memory)
        if memory.stale_reason and _is_spent(memory):
            yield Collectable(memory, STALE, memory.stale_reason)
        elif line_id is not None and line_id in abandoned and not is_deliberate(memory):
            detail = f"{abandoned[line_id]} was deleted without landing"
            yield Collectable(memory, ABANDONED, detail)
        elif memory.source == COMMIT_SOURCE:
            continue  # two commits are two events, however alike
        elif line_id is None:
            on_trunk.append(memory)
        else:
            on_lines.append(memory)
    yield from _duplicates([*on_trunk, *on_lines])


def _is_spent(memory: Memory) -> bool:
    """One whose lines only changed is kept, because the later change may be the bug."""
    return memory.staleness == GONE or (memory.staleness == UNDONE and memory.is_withheld)


def _duplicates(memories: Iterable[Memory]) -> Iterator[Collectable]:
    """The first of equals stays, if whoever sees the others sees it: on the trunk or their line."""
    kept: dict[tuple[str, int | None], Ref] = {}
    for memory in memories:
        content = _content_digest(memory)
        line_id = _unmerged_line(memory)
        first = kept.get((content, None)) or kept.get((content, line_id))
        if first:
            yield Collectable(memory, DUPLICATE, f"repeats {first}")
        else:
            kept[content, line_id] = memory.ref


def _content_digest(memory: Memory) -> str:
    prose = " ".join(f"{memory.title}\0{memory.body}".casefold().split())
    return digest("\0".join((memory.type, prose, *sorted(memory.files))))


def _unmerged_line(memory: Memory) -> int | None:
    return None if memory.merged_into_project else memory.line_id
