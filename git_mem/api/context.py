"""What an agent is told when it starts."""

import os
from collections.abc import Callable

from git_mem.capture import queue
from git_mem.context import briefing
from git_mem.context.briefing import Briefing
from git_mem.context.handing_over import ANYONE, Reader
from git_mem.errors import InputError
from git_mem.frozen import replace
from git_mem.model import Memory
from git_mem.view import View


def start_up_context(
    view: View,
    *,
    folder: str | None = None,
    warn: bool = True,
    is_loaded: Callable[[Memory], bool] = lambda memory: False,
    reader: Reader = ANYONE,
) -> Briefing:
    """`folder` is where the agent starts, relative to the root; memories of it are favoured.

    With `warn`, it begins by saying so if capture is failing. What `is_loaded` by the agent's
    client from its own instruction files is left out.
    """
    notice = ""
    if warn and view.workspace:
        notice = queue.pending(view.workspace).warning
    composed = briefing.compose(view, notice, folder, is_loaded, reader)
    if warn and composed.overflow:
        return replace(composed, notice="; ".join(filter(None, (notice, composed.overflow))))
    return composed


def folder_in(view: View, path: str) -> str | None:
    """`path` as a `folder` for `start_up_context`; None if it is not in the view's worktree."""
    if view.workspace is None or view.project != view.workspace.project:
        return None
    try:
        return view.workspace.repo.relative(os.path.realpath(path))
    except InputError:
        return None
