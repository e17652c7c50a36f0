"""The reference pages under docs/."""

import re
import textwrap
from collections.abc import Iterable, Iterator

from git_mem.config import SETTINGS
from reference.pages import Page, unwrapped, verbatim
from reference.prose import ENVIRONMENT, FILES, NOTICE, SETTINGS_INTRODUCTION


def commands_page(top: Page) -> str:
    index = [
        (f"[`{child.words[-1]}`](#{child.name})", _prose(child.summary)) for child in top.children
    ]
    blocks = [
        f"<!-- {NOTICE} -->",
        "# Commands",
        "Each takes `-h`, and has a man page such as `git-mem-search`.",
        _table(("Command", "Job"), index),
    ]
    for page in list(top.family())[1:]:
        blocks += [f"## {' '.join(page.words)}", _prose(page.summary), _code(page.usage)]
        blocks += _paragraphs(page.paragraphs)
        if page.options:
            rows = [(f"`{option}`", _prose(text)) for option, text in page.options.items()]
            blocks.append(_table(("Option", "Meaning"), rows))
        blocks += _paragraphs(page.examples)
    return "\n\n".join(blocks) + "\n"


def settings_page() -> str:
    settings = [
        (f"`mem.{name}`", default and f"`{default}`", _prose(meaning))
        for name, (default, meaning) in SETTINGS.items()
    ]
    blocks = [
        f"<!-- {NOTICE} -->",
        "# Settings",
        SETTINGS_INTRODUCTION,
        _code("git config mem.trunk develop\ngit config --global mem.semantic false"),
        _table(("Key", "Default", "Meaning"), settings),
    ]
    for title, column, terms in (("Environment", "Name", ENVIRONMENT), ("Files", "Path", FILES)):
        rows = [(f"`{term}`", _prose(text)) for term, text in terms.items()]
        blocks += [f"## {title}", _table((column, "Meaning"), rows)]
    return "\n\n".join(blocks) + "\n"


def _prose(text: str) -> str:
    parts = unwrapped(text).split("`")
    return "`".join(p if at % 2 else re.sub(r"[<*_~]", r"\\\g<0>", p) for at, p in enumerate(parts))


def _paragraphs(paragraphs: Iterable[str]) -> Iterator[str]:
    for paragraph in paragraphs:
        lead, lines = verbatim(paragraph) if paragraph.startswith("\b") else (paragraph, "")
        if lead:
            yield textwrap.fill(_prose(lead), 100, break_on_hyphens=False)
        if lines:
            yield _code(lines)


def _code(lines: str) -> str:
    return f"```\n{lines}\n```"


def _table(headings: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
    every = [headings, ("---",) * len(headings), *rows]
    escaped = ((cell.replace("|", "\\|") for cell in row) for row in every)
    return "\n".join(f"| {' | '.join(row)} |" for row in escaped)
