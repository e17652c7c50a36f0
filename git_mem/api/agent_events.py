"""What happens at each of an agent's events. One that recalls nothing imports no more than this."""

from git_mem import background
from git_mem.capture.in_hook import intake, spool
from git_mem.capture.in_hook.intake import Fields
from git_mem.capture.in_hook.payloads import Json
from git_mem.capture.in_hook.recorder import Recorder
from git_mem.config import Settings
from git_mem.git.gitdir import GitDir

STARTS = ("SessionStart", "SubagentStart")


def record(client: str, worktree: GitDir, settings: Settings, payload: Json) -> Fields | None:
    """Queue the event and, if it ends a turn, have that turned into memories.

    Returns the event as it was kept, if it was.
    """
    kind = intake.kind_of(payload)
    if kind is None:
        return None
    recorder = Recorder(client, worktree, settings)
    event = recorder.take(kind, payload)
    if kind == spool.STOP and recorder.has_folder_blocks:
        from git_mem.api import agent_start_stop

        agent_start_stop.refresh_blocks(worktree, settings)
    has_ended = kind in (spool.STOP, spool.END) and payload["hook_event_name"] not in STARTS
    if has_ended and recorder.spool.conversations():
        background.wake(recorder.spool.home, worktree.main_folder)
    return event
