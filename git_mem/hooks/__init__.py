"""Entry points for git's and agents' hooks. Each imports only what its own path needs."""

_AGENTS = ("claude", "codex", "gemini")


def run(name: str, arguments: list[str]) -> int:
    """Returns the exit status, which is 0 unless a commit has to be stopped."""
    if name in _AGENTS:
        from git_mem.hooks import agents

        return agents.run(name)

    if name == "pre-commit":
        from git_mem.hooks import pre_commit

        return pre_commit.run()

    if name == "filter":
        from git_mem.hooks import clean_filter

        return clean_filter.run()

    from git_mem.hooks import git

    return git.run(name, arguments)
