"""Cursor's editor and CLI. This follows its documented contract, and has never met the program."""

import json
from collections.abc import Sequence
from contextlib import suppress

from git_mem.capture.in_hook import intake
from git_mem.capture.in_hook.payloads import Json, mapping, string, strings
from git_mem.clients import contract
from git_mem.clients.contract import HOOK_SECONDS, Client, HookCommand
from git_mem.git.gitdir import GitDir
from git_mem.paths import native

# None of those that grant permission, at which a wrong reply would block the agent.
_EVENTS = {
    "sessionStart": "SessionStart",
    "beforeSubmitPrompt": "UserPromptSubmit",
    "postToolUse": "PostToolUse",
    "postToolUseFailure": "PostToolUseFailure",
    "afterFileEdit": "PostToolUse",
    "afterAgentResponse": intake.RESPONSE,
    "stop": "Stop",
    "preCompact": "PreCompact",
    "sessionEnd": "SessionEnd",
}
_TOOLS = {"Shell": "Bash", "StrReplace": "Edit", "Delete": "Edit"}
_ARGUMENTS = {"working_directory": "workdir", "cwd": "workdir", "contents": "content"}


class Cursor(Client):
    name = "cursor"
    title = "Cursor"
    programs = ("cursor", "cursor-agent")
    variables = ("CURSOR_AGENT",)

    events = tuple(_EVENTS)
    deaf_at = ("beforeSubmitPrompt", "afterFileEdit")
    stop_has_words = False
    starts_after_compaction = False
    start_ends_turn = False

    hooks_form = contract.FLAT
    allows_comments = True
    home = ("", "~/.cursor")  # no variable moves it
    hooks_path = "hooks.json"
    server_name = "mcp.json"

    def project_instructions(self, folders: Sequence[str]) -> list[str]:
        return contract.in_each(folders[-1:], "AGENTS.md")

    def handler(self, event: str, command: HookCommand) -> dict[str, object]:
        return {"command": command.native, "timeout": HOOK_SECONDS}

    def server_defaults(self) -> dict[str, object]:
        """The editor does not start a user's server in the project's folder."""
        return {"env": {"GIT_MEM_WORKSPACE": "${workspaceFolder}"}}

    def translate(self, payload: Json) -> Json:
        name = self.event_name(payload)
        event = {
            "hook_event_name": _EVENTS.get(name, name),
            "session_id": string(payload, "conversation_id", "session_id"),
            "cwd": _workspace(payload),
            "model": string(payload, "model"),
            "prompt": string(payload, "prompt"),
            "last_assistant_message": string(payload, "text"),
        }
        if name == "stop" and payload.get("status") in ("aborted", "error"):
            error = intake.INTERRUPTED if payload["status"] == "aborted" else "unknown"
            return {**event, "hook_event_name": intake.CUT_OFF, "error": error}
        if name == "afterFileEdit":
            edits = {"file_path": payload.get("file_path"), "edits": payload.get("edits")}
            return {**event, "tool_name": "Edit", "tool_input": edits}
        if "tool_name" in payload:
            return {**event, **_tool(payload)}
        return event

    def reply(self, event: str, context: str, notice: str) -> Json:
        return {"additional_context": context} if context else {}


def _workspace(payload: Json) -> str:
    """Of a window's folders, the first that is set up. A user's hooks run in none of them."""
    roots = list(map(native, strings(payload.get("workspace_roots"))))
    for root in roots:
        worktree = GitDir.around(root)
        if worktree and worktree.mentions_setup():
            return root
    return roots[0] if roots else string(payload, "cwd")


def _tool(payload: Json) -> dict[str, object]:
    name = string(payload, "tool_name")
    arguments = contract.renamed(_unpacked(payload.get("tool_input")), _ARGUMENTS)
    arguments["workdir"] = string(arguments, "workdir") or string(payload, "cwd")
    use = {
        "tool_name": _TOOLS.get(name, name),
        "tool_input": arguments,
        "tool_use_id": payload.get("tool_use_id"),
    }
    if "error_message" in payload:
        was_stopped = payload.get("failure_type") == "permission_denied"
        if was_stopped or payload.get("is_interrupt") is True:  # which is no fault of the command
            return use | contract.refusal("")
        return use | {"error": string(payload, "error_message")}
    result = _unpacked(payload.get("tool_output"))
    streams = [string(result, "output", "stdout"), string(result, "stderr")]
    return use | contract.command_result("\n".join(filter(None, streams)), result.get("exitCode"))


def _unpacked(value: object) -> Json:
    """It sends some objects as JSON in a string."""
    if isinstance(value, str):
        with suppress(ValueError, RecursionError):
            return mapping(json.loads(value))
    return mapping(value)


CLIENT = Cursor()
