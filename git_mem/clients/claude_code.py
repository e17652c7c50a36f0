"""Claude Code. Its events are the model for all, and it alone has settings for one repository."""

import os

from git_mem.capture.in_hook.payloads import Json
from git_mem.clients.contract import USUAL_EVENTS, Client, HookCommand, folder_from


class ClaudeCode(Client):
    name = "claude"
    title = "Claude Code"
    programs = ("claude",)
    mcp_name = "claude-code"
    variables = ("CLAUDECODE",)
    transcripts = "projects/**/*.jsonl"

    # Never WorktreeCreate, which would replace the client's own way of making worktrees.
    events = (*USUAL_EVENTS, "PostToolUseFailure", "StopFailure")
    # It tells which of a conversation's agents is about to call, and so from which worktree.
    matchers = (("PreToolUse", "mcp__.*git-mem__.*"),)

    home = ("CLAUDE_CONFIG_DIR", "~/.claude")
    hooks_path = "settings.json"

    def server_file(self) -> str:
        return os.path.join(folder_from("CLAUDE_CONFIG_DIR", "~"), ".claude.json")

    def handler(self, event: str, command: HookCommand) -> dict[str, object]:
        # On Windows it uses Git Bash, but the other clients that run its hooks use PowerShell.
        line = command.either if os.name == "nt" else command.posix
        return super().handler(event, command) | {"command": line}

    def translate(self, payload: Json) -> Json:
        """Only its variables tell a hook that it was started with `-p`, or by a script."""
        return {"entrypoint": os.environ.get("CLAUDE_CODE_ENTRYPOINT"), **payload}


CLIENT = ClaudeCode()
