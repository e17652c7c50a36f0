"""GitHub Copilot CLI, and Copilot in VS Code, which reads the same files."""

import json
import os
import re
import time
from collections.abc import Sequence
from contextlib import suppress

from git_mem.capture.in_hook.payloads import Json, mapping, mappings, string, strings
from git_mem.clients import contract
from git_mem.clients.contract import HOOK_SECONDS, Client, HookCommand

_VS_CODE_TOOLS = {
    "run_in_terminal": "Bash",
    "create_file": "Write",
    "replace_string_in_file": "Edit",
    "insert_edit_into_file": "Edit",
}
_ARGUMENTS = {
    "old_str": "old_string",
    "new_str": "new_string",
    "file_text": "content",
    "filePath": "file_path",
    "oldString": "old_string",
    "newString": "new_string",
}
_BEFORE_STATUS = " with exit code "
_SHELL = r"shellId: ([\w.-]+)"
_TRANSCRIPT_BYTES = 1_000_000  # from its end
_TRANSCRIPT_WAITS = (0.03, 0.03, 0.03, 0.06, 0.15, 0.3, 0.6, 1.2)  # in seconds


class CopilotCli(Client):
    name = "copilot"
    title = "Copilot CLI"
    programs = ("copilot",)
    mcp_name = "copilot"
    variables = ("COPILOT_CLI", "COPILOT_AGENT", "AI_AGENT")  # the last two are VS Code's

    # Under these names, it sends events that are close to Claude Code's.
    events = (*contract.USUAL_EVENTS, "PostToolUseFailure")
    starts_after_compaction = False
    start_ends_turn = False

    hooks_form = contract.FLAT
    home = ("COPILOT_HOME", "~/.copilot")
    hooks_path = "hooks/git-mem.json"
    server_name = "mcp-config.json"

    def user_instructions(self) -> list[str]:
        return contract.in_each([self.folder()], "copilot-instructions.md") if _is_cli() else []

    def project_instructions(self, folders: Sequence[str]) -> list[str]:
        others = ("AGENTS.md", "CLAUDE.md", "GEMINI.md") if _is_cli() else ()
        return contract.in_each(folders[:1], ".github/copilot-instructions.md", *others)

    def imports(self, name: str, path: str) -> bool:
        is_relative = not name.startswith(("/", "~"))
        return _is_cli() and is_relative and os.path.basename(path) != "GEMINI.md"

    def handler(self, event: str, command: HookCommand) -> dict[str, object]:
        lines = {"bash": command.posix, "powershell": command.powershell}
        return {"type": "command", **lines, "timeoutSec": HOOK_SECONDS}

    def server(self, words: list[str]) -> dict[str, object]:
        return {"type": "local", **super().server(words)}

    def server_defaults(self) -> dict[str, object]:
        return {"tools": ["*"]}

    def event_name(self, payload: Json) -> str:
        is_nameless_start = "agentName" in payload and "hook_event_name" not in payload
        return "SubagentStart" if is_nameless_start else super().event_name(payload)

    def translate(self, payload: Json) -> Json:
        name = self.event_name(payload)
        # A subagent has a conversation of its own, whose prompt and end are not the user's.
        if payload.get("parent_agent_id") and name in ("UserPromptSubmit", "Stop"):
            return {}
        session = string(payload, "parent_agent_id", "session_id", "sessionId")
        event = {**payload, "hook_event_name": name, "session_id": session}
        if name == "Stop" and "last_assistant_message" not in payload:
            event["last_assistant_message"] = _closing_words(_transcript(payload))
        if "tool_name" in payload:
            event |= _tool(string(payload, "tool_name"), payload.get("tool_input"))
        if "tool_result" in payload and name == "PostToolUse":
            told = string(mapping(payload["tool_result"]), "text_result_for_llm")
            event |= _result(told, mapping(event.get("tool_input")))
        return event

    def reply(self, event: str, context: str, notice: str) -> Json:
        for_the_cli = {"additionalContext": context} if context else {}
        if "COPILOT_CLI" in os.environ:
            return for_the_cli
        return {**for_the_cli, **super().reply(event, context, notice)}


def _tool(name: str, given: object) -> dict[str, object]:
    arguments = contract.renamed(mapping(given), _ARGUMENTS)
    patch = given if isinstance(given, str) else string(arguments, "input", "patch")
    if patch.lstrip().startswith("*** "):
        return {"tool_name": "apply_patch", "tool_input": {"command": patch}}
    if name.startswith("git-mem-"):
        name = f"mcp__git-mem__{name.removeprefix('git-mem-')}"
    elif name == "Edit" and arguments.get("command") == "view":
        name = "Read"
    elif name in ("editFiles", "multi_replace_string_in_file"):
        edits = mappings(arguments.get("replacements"))
        paths = [*strings(arguments.get("files")), *(string(edit, "filePath") for edit in edits)]
        patch = "".join(f"*** Update File: {path}\n" for path in paths)
        return {"tool_name": "apply_patch", "tool_input": {"command": patch}}
    return {"tool_name": _VS_CODE_TOOLS.get(name, name), "tool_input": arguments}


def _result(text: str, given: Json) -> dict[str, object]:
    """A command's output ends in a note such as `<shellId: 0 completed with exit code 3>`.

    So does that of a later look at a shell in which one was left running.
    """
    output, bracket, note = text.rstrip().rpartition("<")
    _, has_status, status = note.removesuffix(">").rpartition(_BEFORE_STATUS)
    shell = re.search(_SHELL, note) if bracket else None
    if not (bracket and has_status and status.removeprefix("-").isdecimal()):
        return contract.unfinished(text, shell[1]) if shell else contract.command_result(text, None)
    if shell and "shellId" in given and "command" not in given:
        return {"tool_response": {"shellId": shell[1], "exitCode": int(status)}}
    return contract.command_result(output.rstrip(), int(status))


def _transcript(stop: Json) -> list[Json]:
    """Its last records, latest first. The CLI writes them a tenth of a second after the fact."""
    path = string(stop, "transcript_path")
    records = _last_records(path)
    if path and "COPILOT_CLI" in os.environ:
        for seconds in _TRANSCRIPT_WAITS:
            if records and not _is_before(records[0], stop):
                break
            time.sleep(seconds)
            records = _last_records(path)
    return records


def _is_before(record: Json, event: Json) -> bool:
    return "" < string(record, "timestamp") < string(event, "timestamp")


def _last_records(path: str) -> list[Json]:
    if not os.path.isfile(path):
        return []
    with suppress(OSError), open(path, "rb") as file:
        file.seek(max(0, os.path.getsize(path) - _TRANSCRIPT_BYTES))
        return [record for record in map(_record, reversed(file.readlines())) if record]
    return []


def _closing_words(records: list[Json]) -> str:
    for record in records:
        words = string(mapping(record.get("data")), "content")
        if record.get("agentId"):
            continue
        if record.get("type") == "user.message":
            break
        if record.get("type") == "assistant.message" and words:
            return words
    return ""


def _record(line: bytes) -> Json:
    with suppress(ValueError):
        return mapping(json.loads(line))
    return {}


def _is_cli() -> bool:
    """In VS Code, settings decide which other instruction files are loaded."""
    return "COPILOT_CLI" in os.environ or "VSCODE_PID" not in os.environ


CLIENT = CopilotCli()
