"""OpenCode. It has no command hooks, so a plugin of ours, `opencode.js`, sends its events."""

import json
import os
from collections.abc import Sequence

from git_mem import files
from git_mem.capture.in_hook.payloads import Json, mapping, string
from git_mem.clients import contract
from git_mem.clients.contract import HOOK_SECONDS, Client, HookCommand

_TOOLS = {
    "read": "Read",
    "edit": "Edit",
    "write": "Write",
    "bash": "Bash",
    "patch": "apply_patch",
    "question": "AskUserQuestion",
}
_ARGUMENTS = {
    "filePath": "file_path",
    "oldString": "old_string",
    "newString": "new_string",
    "patchText": "command",
}


class OpenCode(Client):
    name = "opencode"
    title = "OpenCode"
    programs = ("opencode",)
    mcp_name = "opencode"
    variables = ("OPENCODE",)

    events = (
        *("UserPromptSubmit", "PostToolUse", "PostToolUseFailure", "Stop"),
        *("SubagentStart", "SubagentStop", "PreCompact"),
    )
    deaf_at = ("PostToolUseFailure",)  # a tool's own error; a failed command is not one
    most_bytes = 60_000
    briefs_at_start = False
    starts_after_compaction = False

    hooks_form = contract.SCRIPT
    allows_comments = True
    allows_last_commas = True
    servers_key = "mcp"
    home = ("XDG_CONFIG_HOME", "~/.config", "opencode")
    hooks_path = "plugins/git-mem.js"
    server_name = "opencode.json"  # it reads this beside an `opencode.jsonc`, if there is one

    instruction_names = ("AGENTS.md",)

    def project_instructions(self, folders: Sequence[str]) -> list[str]:
        return super().project_instructions(folders) or contract.in_each(folders, "CLAUDE.md")

    def script(self, command: HookCommand) -> str:
        template = files.content(os.path.join(os.path.dirname(__file__), "opencode.js")).decode()
        hook = {"words": command.words, "milliseconds": HOOK_SECONDS * 1000}
        return template.replace("HOOK_OF_THIS_INSTALLATION", json.dumps(hook))

    def server(self, words: list[str]) -> dict[str, object]:
        return {"type": "local", "command": words}

    def server_defaults(self) -> dict[str, object]:
        return {"timeout": 30_000}

    def translate(self, payload: Json) -> Json:
        name = string(payload, "tool_name")
        if not name:
            return payload
        if name.startswith("git-mem_"):
            name = f"mcp__git-mem__{name.removeprefix('git-mem_')}"
        arguments = contract.renamed(mapping(payload.get("tool_input")), _ARGUMENTS)
        event = {**payload, "tool_name": _TOOLS.get(name, name), "tool_input": arguments}
        error = string(payload, "error")
        if error.startswith("The user rejected"):
            return event | contract.refusal(error.partition("following feedback: ")[2])
        answers = payload.get("answers")
        if isinstance(answers, list):  # the labels chosen for each question, in their order
            by_place = {str(place): labels for place, labels in enumerate(answers)}
            return event | {"tool_response": {"answers": by_place}}
        output = string(payload, "output")
        if "exit" in payload and payload["exit"] is None:
            return event | contract.unfinished(output)
        return event | contract.command_result(output, payload.get("exit"))


CLIENT = OpenCode()
