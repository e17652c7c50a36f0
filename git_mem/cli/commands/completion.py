from pathlib import Path

import click
from click.shell_completion import ShellComplete

from git_mem.text import one_line

_SCRIPTS = Path(__file__).parents[1] / "shells"
# Homebrew gives zsh the completion that comes with git, which calls bash's function.
_SHELLS = {"bash": ["bash"], "zsh": ["zsh", "bash"], "fish": ["fish"]}


@click.command("completion")
@click.argument("words", nargs=-1, required=True, metavar="SHELL")
# What the scripts call: the words are then those after `git mem`, and the last is being typed.
@click.option("--of", "is_typing", is_flag=True, hidden=True)
@click.pass_context
def command(context: click.Context, words: tuple[str, ...], is_typing: bool) -> None:
    """Print the completion script for bash, zsh or fish.

    The script adds `git mem` to git's own completion, and does not replace it. Save it once: it
    asks the installed git mem for its commands and options. For zsh, source the file in .zshrc.

    \b
    Examples:
      git mem completion bash > ~/.local/share/bash-completion/completions/git-mem
      git mem completion zsh > ~/.git-mem.zsh
      git mem completion fish > ~/.config/fish/conf.d/git-mem.fish
    """
    if is_typing:
        _print_candidates(context.find_root().command, list(words[:-1]), words[-1])
    elif len(words) == 1 and words[0] in _SHELLS:
        scripts = [(_SCRIPTS / f"git-mem.{shell}").read_bytes() for shell in _SHELLS[words[0]]]
        click.echo(b"\n".join(scripts), nl=False)
    else:
        raise click.UsageError(f"give one of {', '.join(_SHELLS)}")


def _print_candidates(main: click.Command, before: list[str], typing: str) -> None:
    for item in ShellComplete(main, {}, "git mem", "").get_completions(before, typing):
        # For a path, the shell's own completion is better.
        if item.type == "plain":
            click.echo(f"{item.value}\t{one_line(item.help or '')}".rstrip())
