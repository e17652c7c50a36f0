"""Options that several commands share."""

import functools
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import click

from git_mem import dates
from git_mem.model import Filters, Ref
from git_mem.text import storable, words
from git_mem.view import View

Handler = Callable[..., Any]

as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
dry_run = click.option("--dry-run", is_flag=True, help="Print the plan, and change nothing.")
yes = click.option("-y", "--yes", is_flag=True, help="Do not ask first.")
COUNT = click.IntRange(0, 10**9, clamp=False)

_CHOOSING = (
    click.option(
        "-t",
        "--type",
        "types",
        multiple=True,
        metavar="TYPE",
        help="Only this type; `summary` for summaries.",
    ),
    click.option(
        "--concept", "concepts", multiple=True, metavar="WORD", help="Only with this concept."
    ),
    click.option(
        "-f",
        "--file",
        "files",
        multiple=True,
        metavar="PATH",
        help="Only about this file, folder or glob.",
    ),
    click.option("--since", metavar="DATE", help="Only from this time on."),
    click.option("--until", metavar="DATE", help="Only up to this time; a bare date is included."),
    click.option("--project", metavar="NAME", help="Another project, or one line (NAME/BRANCH)."),
    click.option("--all", "unmerged", is_flag=True, help="Include unmerged branches."),
    click.option("--all-projects", is_flag=True, help="Include the whole store."),
)


@dataclass(frozen=True)
class Choice:
    """Which memories the user's options ask for."""

    view: View
    filters: Filters


def choosing(handler: Handler) -> Handler:
    """Adds the scope and filter options, and passes them to the command as `choice`."""

    @functools.wraps(handler)
    def with_choice(**given: Any) -> Any:
        since, until = given.pop("since"), given.pop("until")
        view = View.open(
            **{name: given.pop(name) for name in ("project", "unmerged", "all_projects")}
        )
        filters = Filters(
            types=words(given.pop("types")),
            concepts=words(given.pop("concepts")),
            files=tuple(_path(view, path) for path in given.pop("files")),
            since=None if since is None else dates.parse(since),
            until=None if until is None else dates.parse(until, end_of_day=True),
        )
        return handler(choice=Choice(view, filters), **given)

    return functools.reduce(lambda inner, option: option(inner), reversed(_CHOOSING), with_choice)


def paging(handler: Handler) -> Handler:
    """Adds `limit` and `reverse`."""
    limit = click.option(
        "-n",
        "--max-count",
        "limit",
        type=COUNT,
        default=20,
        metavar="N",
        help="Show at most N (20).",
    )
    reverse = click.option(
        "--reverse", is_flag=True, help="Show the same memories in the opposite order."
    )
    return limit(reverse(handler))


def refs(ids: Iterable[str]) -> list[Ref]:
    return [Ref.parse(word) for given in ids for word in given.split(",") if word]


def _path(view: View, path: str) -> str:
    workspace = view.workspace
    is_here = workspace is not None and view.project in (None, workspace.project)
    return storable(workspace.repo.relative(path) if workspace and is_here else path.rstrip("/"))
