"""What marks a memory as made from a turn."""

from git_mem import dates
from git_mem.capture.events import TurnWork
from git_mem.frozen import replace
from git_mem.model import Draft
from git_mem.workspace import Workspace

# Begins the key of every observation and summary of a turn, which tells them from imported ones.
KEY_PREFIX = "turn:"


def is_captured(memory: Draft) -> bool:
    return (memory.key or "").startswith(KEY_PREFIX)


def stamped(workspace: Workspace, work: TurnWork, draft: Draft, key: str | None) -> Draft:
    last = work.last
    return replace(
        draft,
        key=key,
        created_at=dates.from_epoch(last.at),
        commit=last.commit,
        source=last.client,
        session=last.session,
        author=workspace.author,
    )
