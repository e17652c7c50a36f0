"""Finding the memories that have had their day."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from git_mem.adoption.line_status import ABANDONED, line_statuses
from git_mem.adoption.past_commits import mark_stale
from git_mem.adoption.reconcile import reconcile_fully
from git_mem.model import COMMIT_SOURCE, Memory, Ref
from git_mem.store import projects, reading
from git_mem.store.validation import digest
from git_mem.workspace import Workspace

STALE, DUPLICATE = "stale", "duplicate"
REASONS = (STALE, DUPLICATE, ABANDONED)


@dataclass(frozen=True)
class Collectable:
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
    statuses = line_statuses(store, project, (workspace.repo, snapshot))
    abandoned = {each.line.id: each.line.name for each in statuses if each.state == ABANDONED}
    found = classify(reading.everything(store, projects.family(store, project)), abandoned)
    return sorted(found, key=lambda each: (REASONS.index(each.reason), -each.memory.ref.key))


def classify(memories: Iterable[Memory], abandoned: Mapping[int, str]) -> Iterator[Collectable]:
    """Pure. Of memories that say the same, the first that every reader of the others sees stays."""
    kept: dict[tuple[str, int | None], Ref] = {}
    on_lines = []
    for memory in memories:
        if memory.archived_at or memory.superseded_by or memory.dropped is not None:
            continue
        line = None if memory.merged_into_project else memory.line_id
        if memory.stale_reason:
            yield Collectable(memory, STALE, memory.stale_reason)
        elif line in abandoned:
            yield Collectable(
                memory, ABANDONED, f"{abandoned[line or 0]} was deleted without landing"
            )
        elif memory.source != COMMIT_SOURCE:  # two commits are two events, however alike
            if line:
                on_lines.append(memory)
            else:
                yield from _if_repeated(memory, None, kept)
    for memory in on_lines:
        yield from _if_repeated(memory, memory.line_id, kept)


def _if_repeated(
    memory: Memory, line: int | None, kept: dict[tuple[str, int | None], Ref]
) -> Iterator[Collectable]:
    prose = " ".join(f"{memory.title}\0{memory.body}".casefold().split())
    saying = digest("\0".join((memory.type, prose, *sorted(memory.files))))
    first = kept.get((saying, None)) or kept.setdefault((saying, line), memory.ref)
    if first != memory.ref:
        yield Collectable(memory, DUPLICATE, f"repeats {first}")
