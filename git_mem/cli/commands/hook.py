import click

from git_mem import hooks


@click.command("hook", context_settings={"ignore_unknown_options": True})
@click.argument("name")
@click.argument("arguments", nargs=-1, metavar="[ARGUMENT]...")
def command(name: str, arguments: tuple[str, ...]) -> int:
    """Run as a hook of git or of an agent.

    NAME is post-merge, post-checkout, post-commit, post-rewrite, pre-commit or pre-push, with git's
    arguments; or claude, codex, gemini, copilot, opencode or cursor, with the event on standard
    input. `git mem init` sets these up. A hook's own trouble never fails git or the agent.

    \b
    Example, in a hook manager's post-merge step:
      git mem hook post-merge "$@"
    """
    return hooks.run(name, list(arguments))
