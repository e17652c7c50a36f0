"""One use of a tool, by any client, reduced to what it says about the work.

A file's content is never kept from a read or a search, and only a little from an edit.
"""

import re

from git_mem.capture.in_hook import shell
from git_mem.capture.in_hook.payloads import (
    Json,
    clipped,
    mapping,
    mappings,
    prose,
    sanitise,
    string,
)

READ, EDIT, RUN, OTHER = "read", "edit", "run", "other"

_READERS = ("Read", "NotebookRead", "read_file")
_EDITORS = ("Edit", "MultiEdit", "Write", "NotebookEdit", "replace", "write_file")
_SHELLS = ("Bash", "PowerShell", "run_shell_command", "exec_command", "shell", "shell_command")
_PATCH_FILE = r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+?)\r?$"
_CLIENT_NOISE = r"(?m)^(?:</?untrusted_context>|Process Group PGID: \d+|Output:)\s?"
_MOST_COMMAND, _MOST_OUTPUT, _MOST_EDIT, _MOST_QUERY = 1000, 1500, 400, 200
_MOST_EDITS = 5


class ToolUse:
    """Its text is redacted and trimmed. Its paths are still as the agent gave them."""

    def __init__(self, action: str, text: str = "", paths: list[str] | None = None) -> None:
        self.action, self.text, self.paths = (
            action,
            text,
            [p for p in paths or [] if p and "\0" not in p],
        )
        self.mentions: list[str] = []  # a command's words, which may or may not be paths
        self.output, self.failed = "", False


def read(payload: Json, *, failed: bool) -> ToolUse:
    tool, given = string(payload, "tool_name"), mapping(payload.get("tool_input"))
    failed = failed or bool(mapping(payload.get("tool_response")).get("error"))
    path = string(given, "file_path", "notebook_path", "absolute_path", "path")
    command = _command(given)
    if tool == "apply_patch" or (tool in _SHELLS and command.startswith("apply_patch")):
        step = _patch(command)
        failed = failed or bool(shell.exit_status(_output(payload)))
    elif tool in _SHELLS:
        return _run(clipped(command), payload, failed=failed)
    elif tool in _EDITORS:
        step = ToolUse(EDIT, _difference(given), [path])
    elif tool in _READERS:
        step = ToolUse(READ, "", [path])
    else:
        query = string(given, "pattern", "query", "url", "description")
        step = ToolUse(OTHER, sanitise(query, _MOST_QUERY))
        step.mentions = [path]
    step.failed = failed
    return step


def _command(given: Json) -> str:
    words = given.get("command")
    if isinstance(words, list):
        is_wrapped = len(words) == 3 and words[1] in ("-c", "-lc")
        return " ".join(word for word in words[2 * is_wrapped :] if isinstance(word, str))
    return string(given, "command", "cmd", "input")


def _run(command: str, payload: Json, *, failed: bool) -> ToolUse:
    step = ToolUse(RUN, sanitise(command, _MOST_COMMAND), shell.files_viewed(command))
    step.mentions = shell.arguments(command)
    output, is_private = _output(payload), shell.shows_files(command)
    is_check = shell.is_check(step.text)
    status = shell.exit_status(output) if not is_private or failed else None
    # Codex reports no status, and `| tail` hides one: then only the output can tell.
    is_doubtful = is_check or (status is None and isinstance(payload.get("tool_response"), str))
    step.failed = failed or bool(status)
    step.failed |= is_doubtful and not is_private and shell.looks_failed(output)
    if (step.failed or is_check) and not is_private:
        step.output = sanitise(re.sub(_CLIENT_NOISE, "", output), _MOST_OUTPUT)
    return step


def _output(payload: Json) -> str:
    response = payload.get("tool_response")
    fields = mapping(response)
    parts = (response, *(fields.get(name) for name in ("llmContent", "stdout", "stderr")))
    return clipped("\n".join(filter(None, (string(payload, "error"), *map(prose, parts)))))


def _patch(patch: str) -> ToolUse:
    changed = [line for line in patch.split("\n") if line.startswith(("+", "-"))]
    before, after = ("\n".join(x[1:] for x in changed if x[0] == sign) for sign in "-+")
    # A private passage or key may open on a line that did not change, and so go unrecognised.
    text = _excerpt(before, after) if "private" not in patch.lower() else ""
    return ToolUse(EDIT, text, re.findall(_PATCH_FILE, patch))


def _difference(given: Json) -> str:
    edits = mappings(given.get("edits"))[:_MOST_EDITS] or [given]
    return "\n".join(
        _excerpt(string(edit, "old_string"), string(edit, "new_string", "content", "new_source"))
        for edit in edits
    )


def _excerpt(before: str, after: str) -> str:
    """The two sides of an edit, as in a diff."""
    sides = (("-", sanitise(before, _MOST_EDIT)), ("+", sanitise(after, _MOST_EDIT)))
    return "\n".join(f"{sign}{line}" for sign, side in sides if side for line in side.split("\n"))
