"""The store as records that an import can rebuild it from."""

from collections.abc import Iterator, Sequence
from functools import cache

from git_mem.exchange import line_export
from git_mem.model import PERSONAL_ID, Ref
from git_mem.store import lines, projects, reading, successions
from git_mem.store.database import Store


def records(store: Store, project_ids: Sequence[int] | None) -> Iterator[dict[str, object]]:
    """Personal notes are in an export of the whole store, and in no project's."""
    if project_ids is not None and len(project_ids) > 1:
        project_ids = [number for number in project_ids if number != PERSONAL_ID]

    @cache
    def home(project_id: int) -> dict[str, object]:
        project = projects.get(store, project_id)
        identity = {"uid": project.uid, "name": project.name, "remote": project.remote}
        return {**identity, "aliases": projects.aliases(store, project)}

    successor_uids = successions.successor_uids(store)
    described: set[int] = set()
    for memory in reading.everything(store, project_ids):
        record = memory.as_json_with_history()
        if memory.turns:  # as they were captured, so that an edit can still be undone
            record["turns"] = [turn.as_json() for turn in memory.turns]
        record["home"] = home(memory.project_id)
        record["dropped"] = memory.dropped
        record["prompt_free_title"] = memory.prompt_free_title
        if memory.superseded_by:
            successors = reading.get(store, [Ref.of(memory.superseded_by)])
            record["superseded_by_uid"] = successors[0].uid if successors else None
        if memory.ref in successor_uids:
            record["successor_uids"] = successor_uids[memory.ref]
        if memory.line_id:
            line = lines.get(store, memory.line_id)
            is_first = line.id not in described
            described.add(line.id)
            record["line"] = line_export.describe(store, line, with_checkpoints=is_first)
            record |= {"awaits": memory.awaits, "vetoed": memory.vetoed}
        yield record
