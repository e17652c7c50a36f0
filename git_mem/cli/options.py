"""Options that several commands share."""

import functools
import os
from collections.abc import Callable
from typing import Any

import click

from git_mem import logbook
from git_mem.api.filters import DATE, FLAG, OFFERED, Filter, build_filters
from git_mem.api.values import LARGEST_COUNT
from git_mem.frozen import Frozen
from git_mem.model import Filters
from git_mem.view import View

Handler = Callable[..., Any]

as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
dry_run = click.option("--dry-run", is_flag=True, help="Print the plan, and change nothing.")
yes = click.option("-y", "--yes", is_flag=True, help="Do not ask first.")
project = click.option(
    "--project", metavar="NAME", help="Another project, or a branch (NAME/BRANCH)."
)
unmerged = click.option("--all", "unmerged", is_flag=True, help="Include unmerged branches.")


class _Count(click.ParamType[int]):
    """For an IntRange, the help would print the bounds, which nobody needs to read."""

    name = "integer"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int:
        return click.IntRange(0, LARGEST_COUNT).convert(value, param, ctx)


COUNT = _Count()
_SHORT = {"types": ["-t"], "files": ["-f"]}


def _filter_option(offered: Filter) -> Callable[[Handler], Handler]:
    names = [*_SHORT.get(offered.field, []), "--" + offered.option.replace("_", "-"), offered.field]
    if offered.takes == FLAG:
        return click.option(*names, is_flag=True, help=offered.help)
    repeats = offered.takes != DATE
    return click.option(*names, multiple=repeats, metavar=offered.metavar, help=offered.help)


_CHOOSING = (
    *map(_filter_option, OFFERED),
    project,
    unmerged,
    click.option("--all-projects", is_flag=True, help="Include the whole store."),
    click.option("--global", "personal", is_flag=True, help="Only your personal notes."),
)


class Choice(Frozen):
    """Which memories the user's options ask for."""

    view: View
    filters: Filters


def choosing(handler: Handler) -> Handler:
    """Adds the scope and filter options, and passes them to the command as `choice`."""

    @functools.wraps(handler)
    def with_choice(**given: Any) -> Any:
        choice = take_choice(given)
        return handler(choice=choice, **given)

    return choice_options(with_choice)


def choice_options(command: Handler) -> Handler:
    for option in reversed(_CHOOSING):
        command = option(command)
    return command


def take_choice(given: dict[str, Any]) -> Choice:
    """Takes the values of `choice_options` out of `given`."""
    is_personal = given.pop("personal")
    view = View.open(
        project=given.pop("project"),
        unmerged=given.pop("unmerged"),
        all_projects=given.pop("all_projects") or is_personal,
    )
    if is_personal:
        view = view.for_personal()
    chosen = {}
    for offered in OFFERED:
        value = given.pop(offered.field)
        chosen[offered.field] = not value if offered.takes == FLAG else value
    filters = build_filters(view, chosen, os.getcwd())
    if filters.since and filters.until and filters.until < filters.since:
        logbook.say("--until is earlier than --since, so nothing can match")
    return Choice(view, filters)


def limit(default: int, purpose: str) -> Callable[[Handler], Handler]:
    names = ("-n", "--max-count", "limit")
    text = f"{purpose} ({default})."
    return click.option(*names, type=COUNT, default=default, metavar="N", help=text)


def paging(handler: Handler) -> Handler:
    """Adds `limit` and `reverse`."""
    reverse = click.option(
        "--reverse", is_flag=True, help="Show the same memories in the opposite order."
    )
    return limit(20, "Show at most N")(reverse(handler))


def paragraphs(of: str) -> Callable[[Handler], Handler]:
    text = f"A paragraph of {of}; - reads standard input."
    return click.option("-m", "--message", "paragraphs", multiple=True, metavar="TEXT", help=text)
