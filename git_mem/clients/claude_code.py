"""Claude Code. Its events are the model for all, and it alone has settings for one repository."""

import os
from collections.abc import Sequence

from git_mem.capture.in_hook.payloads import Json
from git_mem.clients.contract import USUAL_EVENTS, Client, HookCommand, folder_from, in_each

_INSTRUCTIONS = ("CLAUDE.md", "CLAUDE.local.md")
_READS_AGENTS_MD = [2, 1, 358]  # the earliest version that was seen to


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

    def user_instructions(self) -> list[str]:
        return [os.path.join(self.folder(), "CLAUDE.md"), *_rules(self.folder())]

    def project_instructions(self, folders: Sequence[str]) -> list[str]:
        paths = in_each(folders, *_INSTRUCTIONS, ".claude/CLAUDE.md")
        above = [folders[0]]
        while above[-1] != os.path.dirname(above[-1]):
            above.append(os.path.dirname(above[-1]))
        has_its_own = any(map(os.path.exists, paths + in_each(above, *_INSTRUCTIONS)))
        if not has_its_own and _version() >= _READS_AGENTS_MD:
            paths = in_each(folders, "AGENTS.md")
        return paths + _rules(os.path.join(folders[0], ".claude"))

    def imports(self, name: str, path: str) -> bool:
        return True

    def handler(self, event: str, command: HookCommand) -> dict[str, object]:
        # On Windows it uses Git Bash, but the other clients that run its hooks use PowerShell.
        line = command.either if os.name == "nt" else command.posix
        return super().handler(event, command) | {"command": line}

    def translate(self, payload: Json) -> Json:
        """Only its variables tell a hook that it was started with `-p`, or by a script."""
        return {"entrypoint": os.environ.get("CLAUDE_CODE_ENTRYPOINT"), **payload}


def _rules(settings_folder: str) -> list[str]:
    found = []
    for folder, _, names in os.walk(os.path.join(settings_folder, "rules")):
        found += [os.path.join(folder, name) for name in sorted(names) if name.endswith(".md")]
    return found


def _version() -> list[int]:
    """It gives its hooks `AI_AGENT=claude-code_2-1-358_harness`."""
    version = os.environ.get("AI_AGENT", "").partition("claude-code_")[2].partition("_")[0]
    return [int(part) for part in version.split("-") if part.isdecimal()]


CLIENT = ClaudeCode()
