"""What an agent is told when it starts."""

from git_mem.capture import queue
from git_mem.context import briefing
from git_mem.context.briefing import Briefing
from git_mem.view import View


def start_up_context(view: View, *, folder: str | None = None, warn: bool = True) -> Briefing:
    """`folder` is where the agent starts, relative to the root; memories of it are favoured.

    With `warn`, it begins by saying so if capture is failing.
    """
    notice = ""
    if warn and view.workspace:
        notice = queue.pending(view.workspace).warning
    return briefing.compose(view, notice, folder)
