"""Gemini CLI. Capture knows its names for events and tools, which its transcripts use too."""

from git_mem.clients.contract import HOOK_SECONDS, Client, HookCommand


class GeminiCli(Client):
    name = "gemini"
    title = "Gemini CLI"
    programs = ("gemini",)
    mcp_name = "gemini"
    variables = ("GEMINI_CLI",)
    transcripts = "tmp/*/chats/**/*.json*"

    events = ("SessionStart", "BeforeAgent", "AfterTool", "AfterAgent", "SessionEnd")
    most_bytes = 60_000
    # When it resumes, it drops a message that begins with a hook's text, prompt and all.
    briefs_at_start = False

    allows_comments = True
    home = ("GEMINI_CLI_HOME", "~", ".gemini")
    hooks_path = "settings.json"
    server_name = "settings.json"

    instruction_names = ("GEMINI.md",)

    def imports(self, name: str, path: str) -> bool:
        return name.isascii() and (name[0].isalpha() or name[0] in "./")

    def handler(self, event: str, command: HookCommand) -> dict[str, object]:
        milliseconds = HOOK_SECONDS * 1000
        return super().handler(event, command) | {"name": "git-mem", "timeout": milliseconds}


CLIENT = GeminiCli()
