"""One use of a tool, by any client, reduced to what it says about the work.

A file's content is never kept from a read or a search, and only a little from an edit.
"""

import os
import re

from git_mem.capture.in_hook import outcomes, senders, shell, speech
from git_mem.capture.in_hook.payloads import (
    Json,
    clipped,
    mapping,
    mappings,
    prose,
    sanitise,
    string,
    without_injected,
)
from git_mem.paths import native

READ, EDIT, RUN, OTHER = "read", "edit", "run", "other"
REPLY = "reply"  # the user answered a question, or refused the tool
PLAN = "plan"  # the user approved one, of which the heading is kept
TODO = "todo"  # the agent wrote to its to-do list, and the step's output has what it wrote

_READERS = ("Read", "NotebookRead", "read_file")
_EDITORS = ("Edit", "MultiEdit", "Write", "NotebookEdit", "replace", "write_file")
_POWERSHELL = ("PowerShell", "powershell")
_SHELLS = ("Bash", *_POWERSHELL, "run_shell_command", "exec_command", "shell", "shell_command")
_IS_WINDOWS = os.name == "nt"
_PATCH_FILE = r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+?)\r?$"
_CLIENT_NOISE = r"(?m)^(?:</?untrusted_context>|Process Group PGID: \d+|Output:)\s?"
_OF_A_LIST = ("todo", "task", "plan")  # the name of each tool that writes one has such a word
_MOST_COMMAND = 1000
_MOST_OUTPUT = 1500
_MOST_EDIT = 400
_MOST_QUERY = 200
_MOST_REPLY = 4000
_MOST_EDITS = 5


class ToolUse:
    """Its text is redacted and trimmed. Its paths are still as the agent gave them."""

    def __init__(self, action: str, text: str = "", paths: list[str] | None = None) -> None:
        self.action = action
        self.text = text
        self.paths = [native(path) for path in paths or [] if path and "\0" not in path]
        self.mentions: list[str] = []  # a command's words, which may or may not be paths
        self.output = ""
        self.comments = ""  # of reviewers, if it read any
        self.failed = False
        self.outcome = outcomes.NOT_KNOWN  # of a command
        self.messages: list[str] = []  # marks of what it sent, to an agent or to a scheduler


def read(payload: Json, *, failed: bool) -> ToolUse:
    tool = string(payload, "tool_name")
    given = mapping(payload.get("tool_input"))
    failed = failed or bool(mapping(payload.get("tool_response")).get("error"))
    path = string(given, "file_path", "notebook_path", "absolute_path", "path")
    command = command_of(given)
    if speech.is_refusal(string(payload, "error")):
        reason = speech.reason_for_refusing(string(payload, "error"))
        return ToolUse(REPLY, sanitise(reason, _MOST_REPLY))
    if tool in speech.QUESTION_TOOLS:
        return ToolUse(REPLY, sanitise(speech.answers(payload), _MOST_REPLY))
    if tool == "apply_patch" or (tool in _SHELLS and command.startswith("apply_patch")):
        step = _patch(command)
        failed = failed or bool(outcomes.exit_status(_output(payload)))
    elif tool in _SHELLS:
        return _run(clipped(command), payload, failed=failed)
    elif tool in _EDITORS:
        step = ToolUse(EDIT, _difference(given), [path])
    elif tool in _READERS:
        step = ToolUse(READ, "", [path])
    elif tool == "ExitPlanMode":
        plan = string(given, "plan") or string(mapping(payload.get("tool_response")), "plan")
        step = ToolUse(PLAN, sanitise(plan, _MOST_REPLY).partition("\n")[0])
    else:
        query = string(given, "pattern", "query", "url", "description")
        step = ToolUse(OTHER, sanitise(query, _MOST_QUERY))
        step.mentions = [native(path)]
        step.messages = senders.messages_in(given)
        if tool.startswith("mcp") and not failed:
            _keep_comments(step, tool, payload)
        elif any(word in tool.lower() for word in _OF_A_LIST) and not failed:
            _keep_todos(step, tool, payload)
    step.failed = failed
    return step


def command_of(given: Json) -> str:
    words = given.get("command")
    if not isinstance(words, list):
        return string(given, "command", "cmd", "input")
    if len(words) == 3 and words[1] in ("-c", "-lc"):  # wrapped in a shell
        words = words[2:]
    elif words and isinstance(words[0], str) and words[0].endswith(".exe"):  # in Program Files
        words = [f'"{words[0]}"', *words[1:]]
    return " ".join(word for word in words if isinstance(word, str))


def _run(command: str, payload: Json, *, failed: bool) -> ToolUse:
    is_powershell = string(payload, "tool_name") in _POWERSHELL
    if _IS_WINDOWS or is_powershell or shell.may_be_for_windows(shell.without_messages(command)):
        step, is_private = _on_windows(command, payload)
    else:
        step, is_private = _on_posix(command, payload)
    output = _output(payload)
    # In a transcript, what was recalled follows the output, and may itself tell of a failure.
    own_output = without_injected(output).rstrip()
    if failed:
        step.outcome = outcomes.FAILED
    elif mapping(payload.get("tool_input")).get("run_in_background"):
        step.outcome = outcomes.UNFINISHED
    else:
        response = payload.get("tool_response")
        step.outcome = outcomes.of(step.text, response, own_output, may_read=not is_private)
    step.failed = step.outcome == outcomes.FAILED
    if (step.failed or shell.is_check(step.text)) and not is_private:
        from git_mem.capture.in_hook import disclosure

        if not disclosure.discloses(shell.without_messages(command)):
            step.output = sanitise(re.sub(_CLIENT_NOISE, "", output), _MOST_OUTPUT)
    elif ("gh " in command or "glab " in command) and not is_private:
        _keep_comments(step, "", payload)
    return step


def _on_posix(command: str, payload: Json) -> tuple[ToolUse, bool]:
    """The step, and whether its output may be the content of files or variables."""
    typed = sanitise(command, _MOST_COMMAND)
    command = shell.without_messages(command)
    step = ToolUse(RUN, typed, _paths_of(shell.files_viewed(command, folder_of(payload)), payload))
    step.mentions = list(map(native, shell.arguments(command)))
    return step, shell.shows_files(command)


def _on_windows(command: str, payload: Json) -> tuple[ToolUse, bool]:
    """The shell may still be Git Bash, so the command is read in both ways."""
    from git_mem.capture.in_hook import windows_shells

    command = windows_shells.decoded(command)
    if isinstance(mapping(payload.get("tool_input")).get("command"), list):
        command = windows_shells.unwrapped(command)
    step, is_private = _on_posix(command, payload)
    command = shell.without_messages(command)
    viewed = _paths_of(windows_shells.files_viewed(command, folder_of(payload)), payload)
    step.paths = list(dict.fromkeys(path for path in viewed + step.paths if "\0" not in path))
    step.mentions = [*map(native, windows_shells.arguments(command)), *step.mentions]
    return step, is_private or windows_shells.may_show_files(command)


def folder_of(payload: Json) -> str:
    """The folder that the tool was told to run its command in, if any."""
    return native(string(mapping(payload.get("tool_input")), "workdir", "dir_path", "directory"))


def _keep_todos(step: ToolUse, tool: str, payload: Json) -> None:
    from git_mem.capture.in_hook import todos

    written = todos.written(tool, mapping(payload.get("tool_input")), payload.get("tool_response"))
    if written:
        step.action, step.output = TODO, written


def _keep_comments(step: ToolUse, tool: str, payload: Json) -> None:
    from git_mem.capture.in_hook import review_comments

    if review_comments.are_read_by(step.text, tool):
        step.comments = review_comments.kept_of(_output(payload))


def _paths_of(viewed: list[tuple[str, str]], payload: Json) -> list[str]:
    paths = []
    for folder, name in viewed:
        path = os.path.join(folder, name)
        # Claude Code reports the folder that a command ended in, from which its `cd` leads astray.
        is_there = os.path.isfile(os.path.join(string(payload, "cwd"), path))
        paths.append(path if is_there else name)
    return paths


def _output(payload: Json) -> str:
    response = payload.get("tool_response")
    parts = [string(payload, "error"), prose(response)]
    for name in ("llmContent", "stdout", "stderr"):
        parts.append(prose(mapping(response).get(name)))
    return clipped("\n".join(part for part in parts if part))


def _patch(patch: str) -> ToolUse:
    paths = re.findall(_PATCH_FILE, patch)
    if "private" in patch.lower():
        # A private passage or key may open on a line that did not change, and go unrecognised.
        return ToolUse(EDIT, "", paths)
    removed = []
    added = []
    for line in patch.split("\n"):
        if line.startswith("-"):
            removed.append(line[1:])
        elif line.startswith("+"):
            added.append(line[1:])
    return ToolUse(EDIT, _excerpt("\n".join(removed), "\n".join(added)), paths)


def _difference(given: Json) -> str:
    excerpts = []
    for edit in mappings(given.get("edits"))[:_MOST_EDITS] or [given]:
        before = string(edit, "old_string")
        after = string(edit, "new_string", "content", "new_source")
        excerpts.append(_excerpt(before, after))
    return "\n".join(excerpts)


def _excerpt(before: str, after: str) -> str:
    """The two sides of an edit, as in a diff."""
    sides = []
    for sign, text in (("-", before), ("+", after)):
        kept = sanitise(text, _MOST_EDIT)
        if kept:
            sides.append(sign + kept.replace("\n", f"\n{sign}"))
    return "\n".join(sides)
