"""Finding the commands, listing them by purpose, and guessing which one was meant."""

import importlib
import os

import click

SECTIONS = {
    "Everyday": ("init", "add", "search", "why", "show", "log", "status", "sync"),
    "Correct what is remembered": ("edit", "pin", "archive", "forget"),
    "Look around": ("serve", "timeline", "report", "corpus"),
    "Lessons": ("learn", "review", "promote"),
    "Agents": ("context", "recall", "folders", "clean", "worktree"),
    "Upkeep": ("doctor", "adopt", "gc", "import", "export", "migrate-names", "uninstall"),
    "Run for you, by hooks, agents and the worker": ("hook", "mcp", "flush", "index"),
    "Help": ("help", "completion"),
}
_ALIASES = {"migrate-wings": "migrate-names"}
# What people try, who know the word from git or from another tool.
_OTHER_WORDS = {
    "add": ("remember", "note", "save", "new"),
    "search": ("find", "grep", "query", "ask"),
    "log": ("list", "ls", "history"),
    "forget": ("delete", "remove", "rm"),
    "sync": ("push", "pull", "fetch"),
    "why": ("blame", "explain"),
    "edit": ("update", "amend"),
    "serve": ("viewer", "ui", "web", "open"),
    "init": ("install", "setup"),
}


class LazyGroup(click.Group):
    """Each module in `commands` defines one `command`, which is loaded only when it is wanted."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(_modules())

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        module = _modules().get(_ALIASES.get(cmd_name, cmd_name))
        if module is None:
            return None
        command: click.Command = importlib.import_module(f"git_mem.cli.commands.{module}").command
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        try:
            return super().resolve_command(ctx, args)
        except click.NoSuchCommand as error:
            guesses = " or ".join(map(repr, _meant_by(error.command_name.lower())))
            advice = f"Did you mean {guesses}?" if guesses else "`git mem help` lists them."
            raise click.NoSuchCommand(error.command_name, f"{error.message} {advice}") from None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, _modules()))
        for heading, names in SECTIONS.items():
            rows = []
            for name in names:
                command = self.get_command(ctx, name)
                if command:
                    rows.append((name.ljust(width), command.get_short_help_str(formatter.width)))
            with formatter.section(heading):
                formatter.write_dl(rows)


def _modules() -> dict[str, str]:
    files = os.listdir(os.path.join(os.path.dirname(__file__), "commands"))
    names = [name.removesuffix(".py") for name in files if name.endswith(".py") and name[0] != "_"]
    return {name.rstrip("_").replace("_", "-"): name for name in names}


def _meant_by(word: str) -> list[str]:
    from difflib import get_close_matches

    known = [name for name, others in _OTHER_WORDS.items() if word in others]
    begun = [name for name in _modules() if name.startswith(word)]
    return known or sorted(begun) or get_close_matches(word, _modules(), cutoff=0.65)
