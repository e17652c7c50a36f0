"""What happens at each of an agent's events. A tool event imports nothing beyond this."""

from git_mem.capture.in_hook import intake, spool
from git_mem.capture.in_hook.payloads import Json
from git_mem.capture.in_hook.recorder import Recorder
from git_mem.config import Settings
from git_mem.git.gitdir import GitDir

STARTS = ("SessionStart", "SubagentStart")


def record(client: str, worktree: GitDir, settings: Settings, payload: Json) -> None:
    """Queue the event and, if it ends a turn, have that turned into memories."""
    kind = intake.kind_of(payload)
    if kind is None:
        return
    recorder = Recorder(client, worktree, settings)
    recorder.take(kind, payload)
    if kind == spool.STOP and recorder.has_folder_blocks:
        from git_mem.api import agent_start_stop

        agent_start_stop.refresh_blocks(worktree, settings)
    has_ended = kind in (spool.STOP, spool.END) and payload["hook_event_name"] not in STARTS
    if has_ended and recorder.spool.conversations():
        from git_mem import background

        background.wake(recorder.spool.home, worktree.main_folder)
