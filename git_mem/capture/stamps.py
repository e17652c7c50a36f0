"""What marks a memory as made from a turn."""

from git_mem import dates
from git_mem.capture.events import TurnWork
from git_mem.frozen import replace
from git_mem.model import NOTE, TURN, Draft
from git_mem.workspace import Workspace


def stamped(workspace: Workspace, work: TurnWork, draft: Draft, key: str | None) -> Draft:
    last = work.last
    return replace(
        draft,
        kind=TURN if draft.kind == NOTE else draft.kind,
        key=key,
        created_at=dates.from_epoch(last.at),
        commit=last.commit,
        source=last.client,
        session=last.session,
        author=workspace.author,
    )
