"""Keeping a conversation's summary on each line up to date."""

from collections.abc import Callable

from git_mem.capture import stamps, summaries, titles
from git_mem.capture.events import TurnWork
from git_mem.capture.observer_prompt import Findings
from git_mem.frozen import replace
from git_mem.model import TURN, Memory, Place, Ref
from git_mem.store import turns, writing
from git_mem.workspace import Workspace


def so_far(workspace: Workspace, work: TurnWork) -> Memory | None:
    """What an observer is shown, before it is known where the turn will be filed."""
    return _open(workspace, work, lambda summary: summary.branch == work.line_name)


def save(
    workspace: Workspace,
    work: TurnWork,
    findings: Findings,
    place: Place,
    key: str,
    *,
    shown: Memory | None,
    grown: Memory | None,
) -> Ref | None:
    """`grown` is the memory that the turn joined, as it was. Returns the summary if it is new."""
    store = workspace.store
    earlier = _open(workspace, work, lambda summary: summary.line_id == place.line_id)
    rest = summaries.without(earlier, grown) if earlier and grown else earlier
    topic = titles.of_conversation(work)
    draft = summaries.extend(rest, work.request, findings.observations, topic.text if topic else "")
    # While the model wrote, the summary that it built on may have been forgotten or adopted.
    if findings.summary and shown == earlier:
        draft = replace(
            findings.summary, files_read=draft.files_read, files_modified=draft.files_modified
        )
        if work.cut_off:  # whatever the model took to be done, nobody has said that it is
            draft = replace(draft, completed=rest.completed if rest else "")
    draft = stamps.stamped(workspace, work, draft, key)
    if earlier is None:
        return writing.add_if_new(store, draft, place)
    latest = max(draft.created_at, earlier.created_at)
    writing.rewrite(store, earlier.ref, replace(draft, created_at=latest))
    # It now tells of later work too, and must not be adopted before that lands.
    writing.mark(store, [earlier.ref], awaits=max(place.awaits, earlier.awaits))
    return None


def _open(
    workspace: Workspace, work: TurnWork, is_wanted: Callable[[Memory], bool]
) -> Memory | None:
    """The conversation's latest. Adding to an adopted one would put unmerged work on the trunk."""
    found = turns.memories_of(
        workspace.store, workspace.project.id, work.last.session, summaries=True
    )
    for summary in reversed(found):
        is_closed = summary.merged_into_project or summary.archived_at
        if summary.kind == TURN and not is_closed and is_wanted(summary):
            return summary
    return None
