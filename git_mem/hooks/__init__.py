"""Entry points for git's and agents' hooks. Each imports only what its own path needs."""


def run(name: str, arguments: list[str]) -> int:
    """Returns the exit status, which is 0 unless a commit has to be stopped."""
    if name == "pre-commit":
        from git_mem.hooks import pre_commit

        return pre_commit.run()

    if name == "filter":
        from git_mem.hooks import clean_filter

        return clean_filter.run()

    if not name.startswith(("pre-", "post-")):  # as all of git's do
        from git_mem import clients
        from git_mem.hooks import agents

        if name in clients.NAMES:
            return agents.run(name)

    from git_mem.hooks import git

    return git.run(name, arguments)
