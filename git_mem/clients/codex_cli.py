"""Codex. It has Claude Code's events, and runs a hook only once the user trusts it."""

from git_mem import isolation
from git_mem.clients.contract import USUAL_EVENTS, Client

# It gives a server no variables but those that are named.
_SERVER_VARIABLES = (
    *("GIT_MEM_HOME", "GIT_MEM_DISABLED", "XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"),
    *("GIT_CONFIG_GLOBAL", "HF_HOME", "HF_HUB_CACHE", "HF_HUB_OFFLINE"),
)


class CodexCli(Client):
    name = "codex"
    title = "Codex"
    programs = ("codex",)
    mcp_name = "codex"
    variables = ("CODEX_THREAD_ID", "CODEX_SANDBOX")
    transcripts = "*sessions/**/rollout-*.jsonl*"  # `archived_sessions` and `.zst` too

    events = USUAL_EVENTS
    commands_tell_folder = False

    servers_key = "mcp_servers"
    home = ("CODEX_HOME", "~/.codex")
    hooks_path = "hooks.json"
    server_name = "config.toml"

    instruction_names = ("AGENTS.override.md", "AGENTS.md")
    most_instruction_bytes = 32 * 1024

    def server_defaults(self) -> dict[str, object]:
        variables = list(_SERVER_VARIABLES)
        if not isolation.flags():
            variables += ["PYTHONHOME", "PYTHONPATH"]
        return {"startup_timeout_sec": 30, "env_vars": variables}

    def file_defaults(self) -> dict[str, object]:
        """After one second, it would begin the turn without the server's tools."""
        return {"mcp_optional_startup_grace_ms": 10_000}


CLIENT = CodexCli()
