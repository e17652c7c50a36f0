"""Entry points for git's and agents' hooks. Each imports only what its own path needs."""

_AGENTS = ("claude", "codex", "gemini")


def run(name: str, arguments: list[str]) -> int:
    """Returns the exit status, which is 0 unless a commit has to be stopped."""
    if name in _AGENTS:
        from git_mem.hooks import agents

        return agents.run(name)

    from git_mem.hooks import git

    return git.run(name, arguments)
