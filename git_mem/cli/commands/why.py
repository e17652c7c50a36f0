import textwrap
from collections.abc import Iterator, Mapping, Sequence

import click

from git_mem import dates, rendering
from git_mem.cli import options, terminal
from git_mem.context.kinds import is_commit
from git_mem.explain.origins import Branch, Origin
from git_mem.explain.why import Explanation, why
from git_mem.model import Draft, Fate, Memory, Ref
from git_mem.rendering import Paint
from git_mem.text import count, one_line, printable, shorten
from git_mem.view import View

_MOST_BODY_CHARACTERS = 600
_BRIEF_CHARACTERS = 180
_WIDTH = 120
_BODY_WIDTH = 100


@click.command("why")
@click.argument("target", metavar="PATH[:LINE]")
@options.limit(10, "Show at most N memories in each list")
@options.as_json
def command(target: str, limit: int, as_json: bool) -> None:
    """Explain why code is as it is.

    Finds the commit that wrote the line, past any that only reformatted or moved it, and follows
    that commit back through a squash, rebase or merge to its branch's decisions, fixes and original
    messages. Then come the line's earlier wordings, and the notes that bear on it. For a range of
    lines or a whole file, it follows the three commits that wrote the most of it.

    \b
    Examples:
      git mem why src/gateway.py:88
      git mem why src/gateway.py:80-95
      git mem why src/gateway.py
    """
    view = View.open()
    answer = why(view, target, limit=limit)
    if as_json:
        terminal.print_json(answer.as_json())
    else:
        terminal.page(view.settings, _answer(answer, terminal.painter(view.settings), limit))


def _answer(answer: Explanation, paint: Paint, limit: int) -> Iterator[str]:
    numbers = "-".join(map(str, dict.fromkeys(answer.span or ())))
    is_one_line = numbers.isdigit()
    heading = paint(one_line(f"{answer.path}:{numbers}" if numbers else answer.path), "title")
    yield f"{heading}  {one_line(answer.text or '', _WIDTH)}".rstrip()
    if answer.uncommitted:
        which = "This line" if is_one_line else count(answer.uncommitted, "line")
        verb = "is" if answer.uncommitted == 1 else "are"
        yield from ("", f"{which} {verb} not committed yet.")
    for origin in answer.origins:
        yield ""
        yield from _origin(origin, paint, limit, is_one_line=is_one_line)
    yield from _commits("Earlier versions of the line:", answer.earlier[:limit], paint)
    if answer.span:
        yield from _commits("Only reformatted or moved by:", answer.passed[:limit], paint)
    if answer.memories:
        yield from ("", f"{'Other memories' if answer.origins else 'Memories'} of this path:")
        yield from _briefly(answer.memories, paint, answer.fates)
    elif not answer.origins:
        yield from ("", "There are no memories of this path.")


def _origin(origin: Origin, paint: Paint, limit: int, *, is_one_line: bool) -> Iterator[str]:
    lead = "Written in" if is_one_line else f"{count(origin.lines, 'line')} from"
    yield from _commit(lead, origin.commit, paint)
    if origin.merge:
        yield from _commit("Merged in", origin.merge, paint)
    for branch in origin.branches:
        if branch.notes or branch.commits or is_one_line:
            yield ""
            yield from _branch(branch, paint, limit, is_one_line=is_one_line)


def _branch(branch: Branch, paint: Paint, limit: int, *, is_one_line: bool) -> Iterator[str]:
    state = f"landed by {branch.adoption}" if branch.adoption else "not adopted"
    yield f"From the branch {paint(one_line(branch.name), 'title')} ({one_line(state)})"
    yield from _memories(branch.notes, paint, limit)
    for memory in branch.commits[:limit]:
        mark = "  ← wrote this line" if is_one_line and memory.ref == branch.wrote_it else ""
        oid = paint(one_line(memory.commit or "")[:7], "id")
        yield f"  {oid}  {one_line(memory.title, _WIDTH)}{paint(mark, 'good') if mark else ''}"
        yield from _body(memory.narrative, 6)
    yield from _more(len(branch.commits) - limit, "commit")


def _commit(lead: str, commit: Draft, paint: Paint) -> Iterator[str]:
    yield f"{lead} {_commit_row(commit, paint)}"
    yield from _body(commit.narrative, 4)


def _commits(heading: str, commits: Sequence[Draft], paint: Paint) -> Iterator[str]:
    if commits:
        yield from ("", heading)
    for commit in commits:
        yield f"  {_commit_row(commit, paint)}"


def _commit_row(commit: Draft, paint: Paint) -> str:
    byline = one_line(f"({commit.author}, {dates.local(commit.created_at):%Y-%m-%d})")
    oid = paint((commit.commit or "")[:7], "id")
    return f"{oid}  {one_line(commit.title, _WIDTH)}  {paint(byline, 'aside')}"


def _memories(memories: Sequence[Memory], paint: Paint, limit: int) -> Iterator[str]:
    shown = memories[:limit]
    for memory, row in zip(shown, rendering.index(shown, paint), strict=True):
        yield f"  {row}"
        yield from _body(_prose(memory), 6)
    yield from _more(len(memories) - limit, "memory")


def _briefly(memories: Sequence[Memory], paint: Paint, fates: Mapping[Ref, Fate]) -> Iterator[str]:
    rows = rendering.index(memories, paint, fates=fates)
    for memory, row in zip(memories, rows, strict=True):
        yield f"  {row}"
        if not is_commit(memory):
            yield from _body(one_line(_prose(memory), _BRIEF_CHARACTERS), 6)


def _prose(memory: Memory) -> str:
    return memory.narrative or memory.learned or memory.subtitle


def _body(text: str, indent: int) -> Iterator[str]:
    rows = printable(shorten(text, _MOST_BODY_CHARACTERS)).split("\n")
    wrapped = (part for row in rows for part in textwrap.wrap(row, _BODY_WIDTH - indent))
    return (" " * indent + part for part in wrapped)


def _more(number: int, noun: str) -> Iterator[str]:
    if number > 0:
        yield f"  and {count(number, f'more {noun}')}; -n shows more"
