"""Each command's help text, taken apart."""

from __future__ import annotations

import inspect
import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass

import click

from git_mem import cli
from reference.prose import DESCRIPTION


@dataclass(frozen=True)
class Page:
    words: tuple[str, ...]  # such as git, mem, worktree, add
    summary: str
    usage: str
    paragraphs: tuple[str, ...]  # those that begin with \b keep their line breaks
    examples: tuple[str, ...]
    options: dict[str, str]
    children: tuple[Page, ...]

    @classmethod
    def of(cls, context: click.Context, more: str = "") -> Page:
        command = context.command
        summary, *paragraphs = inspect.cleandoc(command.help or "").split("\f")[0].split("\n\n")
        paragraphs = more.split("\n\n") if more else paragraphs
        examples = [text for text in paragraphs if text.startswith("\b\nExample")]
        options = (param for param in command.params if isinstance(param, click.Option))
        records = filter(None, (option.get_help_record(context) for option in options))
        return cls(
            words=tuple(context.command_path.split()),
            summary=unwrapped(summary),
            usage=" ".join([context.command_path, *command.collect_usage_pieces(context)]),
            paragraphs=tuple(text for text in paragraphs if text not in examples),
            examples=tuple(examples) or _examples_in_group(context),
            options={names.replace(" [=", "[="): _meaning(text) for names, text in records},
            children=tuple(map(cls.of, _subcommands(context))),
        )

    @property
    def name(self) -> str:
        return "-".join(self.words)

    def family(self) -> Iterator[Page]:
        yield self
        for child in self.children:
            yield from child.family()


def top_page() -> Page:
    return Page.of(
        click.Context(cli.main, info_name="git mem", **cli.main.context_settings), DESCRIPTION
    )


def _subcommands(context: click.Context) -> Iterator[click.Context]:
    group = context.command
    if isinstance(group, click.Group):
        for name in group.list_commands(context):
            if (command := group.get_command(context, name)) and not command.hidden:
                yield click.Context(command, context, name)


def _examples_in_group(context: click.Context) -> tuple[str, ...]:
    """A subcommand without examples takes those of its group that show it."""
    group = (context.parent and context.parent.command.help) or ""
    rows = (row.strip() for row in group.split("\n"))
    shown = [row for row in rows if f"{row} ".startswith(f"{context.command_path} ")]
    return ("\n".join(["\b", "Example:", *shown]),) if shown else ()


def _meaning(text: str) -> str:
    """An option's help, less click's note of a range such as [x>=1]."""
    return re.sub(r"\s*\[[^]]*x[<>]=?\d+\]$", "", text)


def unwrapped(paragraph: str) -> str:
    return " ".join(paragraph.split())


def verbatim(paragraph: str) -> tuple[str, str]:
    """A \\b paragraph's lead-in, unless that only says `Example:`, and its lines."""
    first, _, rest = paragraph.removeprefix("\b\n").partition("\n")
    if not first.endswith(":"):
        return "", textwrap.dedent(paragraph.removeprefix("\b\n")).strip("\n")
    return "" if re.fullmatch("Examples?:", first) else first, textwrap.dedent(rest).strip("\n")
