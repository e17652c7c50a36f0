"""What the manual shows a user still works."""

import json
import re
import shlex
from collections import Counter
from functools import cache
from itertools import pairwise
from pathlib import Path
from urllib.parse import unquote, urlsplit

import click
import pytest
from markdown_it import MarkdownIt

from git_mem.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
# As far as the shell's own syntax begins.
COMMAND = r"""git mem ((?:"[^"\n]*"|'[^'\n]*'|[^`|&;<>#\n\\"'])+)"""


def examples(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", (ROOT / "docs" / page).read_text())


def commands_in(page):
    """Between backticks, after a console's prompt, and in scripts."""
    found = re.findall(rf"(?m)(?:`|^\$ ){COMMAND}", page.read_text())
    return found + re.findall(COMMAND, "".join(examples(page, "sh")))


def unknown_words(line):
    command, words = main, shlex.split(line)
    while isinstance(command, click.Group) and words and words[0].islower() and words[0][0] != "-":
        name = words.pop(0)
        command = command.get_command(click.Context(command), name)
        if command is None:
            return [name]
    known = {"-h", "--help"}
    for option in command.params:
        known.update(option.opts, option.secondary_opts)
    own = words[: words.index("--")] if "--" in words else words
    given = [word.partition("=")[0] for word in own if re.match(r"--?[a-z][^ ]*$", word)]
    return [flag for flag in given if flag not in known]


def test_every_command_and_option_that_is_shown_exists():
    shown = [line for page in PAGES for line in commands_in(page)]
    assert len(shown) > 200
    assert {line: unknown_words(line) for line in shown if unknown_words(line)} == {}


@cache
def parsed(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text("utf-8"))


def anchors_of(page):
    """As GitHub names headings, with a number after each repeat."""
    tokens, seen = parsed(page), Counter()
    for opening, heading in pairwise(tokens):
        if opening.type == "heading_open":
            words = "".join(part.content for part in heading.children)
            name = re.sub(r"[^\w -]", "", words.lower()).replace(" ", "-")
            yield f"{name}-{seen[name]}" if seen[name] else name
            seen[name] += 1


def links_in(page):
    """The file and the anchor of each link or image that stays in the repository."""
    for token in parsed(page):
        for part in token.children or ():
            address = part.attrGet("href") or part.attrGet("src")
            if address and not (link := urlsplit(address)).scheme:
                file = page.parent / unquote(link.path) if link.path else page
                yield file.resolve(), unquote(link.fragment)


def test_every_link_leads_to_a_file_and_a_heading_that_exist():
    broken = [
        f"{page.name}: {file.name}#{anchor}"
        for page in [*PAGES, ROOT / "CHANGELOG.md"]
        for file, anchor in links_in(page)
        if not file.exists() or (anchor and anchor not in anchors_of(file))
    ]
    assert broken == []


def test_every_page_is_linked_from_another():
    linked = {file for page in PAGES for file, _ in links_in(page) if file != page.resolve()}
    assert [page.name for page in PAGES[1:] if page.resolve() not in linked] == []


@pytest.mark.usefixtures("real_processes")
def test_getting_started_takes_a_note_from_a_branch_to_an_agent(repo):
    repo.commit("src/pay.py", "1\n2\n")
    session = "".join(examples("getting-started.md", "console"))
    typed = re.findall(r"(?m)^\$ (.*)", session[session.index("$ git switch -c") :])
    script = "\n".join(typed).replace("$EDITOR", "echo 3 >>")
    said = repo.run("sh", "-ec", f"exec 2>&1\n{script}").stdout
    for line in (
        "to shop/retry-payments.",
        "adopted 2 memories from retry-payments",
        "Retry only with an idempotency key — The gateway charges twice without one.",
        "Nothing would be recalled.",
        "Retry a failed charge three times  ← wrote this line",
    ):
        assert line in session and line in said


def test_the_reference_names_each_field_of_an_exported_memory(repo):
    repo.git("switch", "-qc", "redis")
    repo.mem("add", "Jobs run on Postgres")
    repo.mem("add", "Jobs run on Redis", "--supersedes", "1")
    fields = {name for line in repo.mem("export").splitlines() for name in json.loads(line)}
    page = (ROOT / "docs" / "reference" / "formats.md").read_text("utf-8")
    assert {"title", "line", "successor_uids"} <= fields
    assert [name for name in fields if f"`{name}`" not in page] == []


def test_the_python_example_runs(repo, capsys):
    (program,) = examples("python.md", "python")
    exec(program.replace("path/to/shop", str(repo.path)), {})
    assert "Jobs run on Postgres" in capsys.readouterr().out
