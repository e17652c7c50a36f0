"""Following an agent from worktree to worktree, so that the MCP tools can."""

import json
import re

from git_mem.capture.in_hook import intake, shell, step_places, tool_use
from git_mem.capture.in_hook.payloads import Json, mapping, string
from git_mem.capture.in_hook.recorder import Recorder
from git_mem.capture.in_hook.tool_use import ToolUse
from git_mem.capture.in_hook.whereabouts import Whereabouts
from git_mem.clients.contract import Client
from git_mem.git.gitdir import GitDir

_REMEMBERED = r"Remembered #(\d{1,15}) "


def is_announcement(event: Json) -> bool:
    """Whether one of our tools is about to be called."""
    is_before = event.get("hook_event_name") == "PreToolUse"
    return is_before and intake.is_skipped(string(event, "tool_name"), ())


def follow(client: Client, recorder: Recorder, event: Json, step: ToolUse | None) -> None:
    """`event` has the client's own `cwd`, wherever the step was placed."""
    if not client.mcp_name:
        return
    whereabouts = Whereabouts(recorder.spool)
    is_command = step is not None and step.action == tool_use.RUN
    here = None
    if client.commands_tell_folder or not is_command:
        here = _in_clone(recorder, string(event, "cwd"))
    root = whereabouts.follow(client.name, event, here, _changed(recorder, event, step))
    tool = string(event, "tool_name")
    if not (root and intake.is_skipped(tool, ())):
        return
    if is_announcement(event):
        whereabouts.announce(string(event, "tool_use_id"), root)
    elif tool.endswith("_remember") and step and not step.failed:
        _confirm(event, root)


def _changed(recorder: Recorder, event: Json, step: ToolUse | None) -> GitDir | None:
    if step is None or step.failed:
        return None
    if step.action == tool_use.EDIT:
        return recorder.worktree
    if step.action == tool_use.RUN and shell.writes(step.text):
        return _in_clone(recorder, step_places.folder_of_command(step.text, event))
    return None


def _in_clone(recorder: Recorder, folder: str) -> GitDir | None:
    tree = GitDir.around(folder)
    return tree if tree and tree.common_dir == recorder.worktree.common_dir else None


def _confirm(event: Json, root: str) -> None:
    """Only now is it certain who called `remember`."""
    from git_mem.api.remember import confirm
    from git_mem.model import Ref

    told = re.search(_REMEMBERED, json.dumps(event.get("tool_response")))
    confirm(root, mapping(event.get("tool_input")), Ref.parse(told[1]) if told else None)
