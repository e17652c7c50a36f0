"""What an agent is told when it starts."""

from git_mem.capture import queue
from git_mem.context import briefing
from git_mem.context.briefing import Briefing
from git_mem.view import View


def start_up_context(view: View, *, warn: bool = True) -> Briefing:
    """With `warn`, it begins by saying so if capture is failing."""
    if warn and view.workspace:
        return briefing.compose(view, queue.pending(view.workspace).warning)
    return briefing.compose(view)
