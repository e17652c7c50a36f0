import shutil
import sys
import textwrap

import click

from git_mem import dates, logbook, rendering, text
from git_mem.api import review
from git_mem.api.pin import run_by_agent
from git_mem.cli import options, terminal
from git_mem.errors import NotFoundError
from git_mem.model import Memory
from git_mem.review.items import ACTIONS, ReviewItem
from git_mem.view import View

_SKIP, _QUIT = "s", "q"
_MOST_COLUMNS = 100


@click.command("review")
@click.argument(
    "answer", required=False, type=click.Choice(ACTIONS, case_sensitive=False), metavar="[ANSWER]"
)
@click.argument("names", nargs=-1, metavar="[ITEM...]")
@options.as_json
def command(answer: str | None, names: tuple[str, ...], as_json: bool) -> None:
    """Settle new lessons, contradictions and doubts.

    On a terminal it shows one item at a time, and one key settles each: a new lesson, a request
    that you keep making, two memories that contradict each other, a doubt that `learn` raised, or
    a pin or decision whose code has changed. Elsewhere it lists them.

    A script gives an ANSWER, and the ids of items or of their memories. A lesson or a request takes
    accept, pin or reject; a doubt or changed code takes keep or archive; a pair takes first, second
    or both, for which to keep. An agent may list the items, but not settle them.

    \b
    Examples:
      git mem review
      git mem review --json
      git mem review accept 12 15
    """
    if answer and not names:
        raise click.UsageError(f"name the items to {answer}; `git mem review --json` lists them")
    view = View.open()
    if answer:
        settled = review.settle(view, answer, names)
        if as_json:
            terminal.print_json([each.as_json() for each in settled])
        else:
            click.echo("\n".join(each.outcome for each in settled))
        return
    queue = review.queue(view)
    if as_json:
        terminal.print_json([item.as_json() for item in queue])
    elif not queue:
        click.echo("Nothing waits for review.")
    elif sys.stdin and sys.stdin.isatty() and sys.stdout.isatty() and not run_by_agent():
        _go_through(view, queue)
    else:
        _list(view, queue)


def _list(view: View, queue: list[ReviewItem]) -> None:
    paint = terminal.painter(view.settings)
    rows = []
    for item in queue:
        answers = "|".join(action.name for action in item.actions)
        rows += ["", paint(item.heading, "type"), *_rows(item, paint)]
        rows.append(paint(f"  git mem review {answers} {item.id}", "aside"))
    terminal.page(view.settings, rows[1:])


def _go_through(view: View, queue: list[ReviewItem]) -> None:
    paint = terminal.painter(view.settings)
    skipped: set[str] = set()
    done = 0
    while queue:
        item = queue[0]
        place = paint(f"{done + 1} of {done + len(queue)}", "aside")
        click.echo("\n".join([f"{paint(item.heading, 'type')}  {place}", *_rows(item, paint)]))
        answer = _ask(item, paint)
        if answer == _QUIT:
            break
        if answer == _SKIP:
            skipped.add(item.id)
        else:
            try:
                click.echo(paint(review.settle(view, answer, [item.id])[0].outcome, "good"))
            except NotFoundError:
                logbook.say("it changed while you were reading, and was left as it is")
        click.echo()
        done += 1
        # One answer may settle others, as when a lesson loses to the pin that it contradicts.
        queue = [each for each in review.queue(view) if each.id not in skipped]
    left = len(queue) + len(skipped)
    click.echo(f"{text.count(left, 'item')} left." if left else "Nothing more waits for review.")


def _ask(item: ReviewItem, paint: rendering.Paint) -> str:
    labels = {action.key: action.label for action in item.actions} | {_SKIP: "Skip", _QUIT: "Quit"}
    answers = {action.key: action.name for action in item.actions} | {_SKIP: _SKIP, _QUIT: _QUIT}
    click.echo("  ".join(f"[{paint(key, 'title')}] {label}" for key, label in labels.items()))
    while True:
        try:
            key = click.getchar().lower() or _QUIT
        except EOFError:
            return _QUIT
        if key in answers:
            return answers[key]


def _rows(item: ReviewItem, paint: rendering.Paint) -> list[str]:
    rows = []
    for memory in item.memories:
        rows.append(f"  {paint(memory.ref, 'id')} {paint(text.one_line(memory.title), 'title')}")
        rows += _wrapped(memory.body)
        rows += [paint(row, "aside") for row in _wrapped(_asides(memory))]
    rows += [paint(row, "warning") for row in _wrapped(item.reason, "  ")]
    for source in item.sources:
        day = f"{dates.local(source.created_at):%Y-%m-%d}"
        rows += _wrapped(f"From {source.ref}, {day}: {item.said_in(source)}", "  ")
    return rows


def _asides(memory: Memory) -> str:
    asides = [f"{dates.local(memory.created_at):%Y-%m-%d}", rendering.byline(memory)]
    if memory.pinned:
        asides.append("pinned")
    if memory.personal:
        asides.append("personal")
    if memory.line_id and not memory.adoption:
        asides.append(f"on the branch {memory.branch}")
    if memory.confirmations:
        asides.append(f"in {text.count(memory.confirmations, 'conversation')}")
    if memory.files:
        asides.append(f"about {', '.join(memory.files[:3])}")
    return "; ".join(filter(None, asides))


def _wrapped(said: str, indent: str = "      ") -> list[str]:
    width = min(shutil.get_terminal_size().columns, _MOST_COLUMNS)
    rows = []
    for line in text.printable(said).split("\n"):
        rows += textwrap.wrap(line, width, initial_indent=indent, subsequent_indent="      ")
    return rows
