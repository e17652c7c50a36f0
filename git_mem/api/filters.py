"""The one builder of filters."""

import posixpath
from datetime import date

from git_mem import dates
from git_mem.api import values
from git_mem.api.values import Texts
from git_mem.errors import InputError
from git_mem.model import Filters
from git_mem.store import personal
from git_mem.text import storable
from git_mem.view import View

When = str | float | date | None


def build_filters(
    view: View,
    *,
    types: Texts | None = None,
    concepts: Texts | None = None,
    files: Texts | None = None,
    since: When = None,
    until: When = None,
    sources: Texts | None = None,
    authors: Texts | None = None,
    commits: bool = True,
    summaries: bool = False,
    retired: bool = False,
    current: bool = True,
    folder: str | None = None,
) -> Filters:
    """`files` are relative to `folder`, or without one to the repository's root."""
    with values.about("files"):
        paths = [path_in(view, path, folder) for path in values.strings("files", files) if path]
    start = end = None
    if since is not None:
        with values.about("since"):
            start = dates.parse(str(since))
    if until is not None:
        with values.about("until"):
            end = dates.parse_end(str(until), start)
    return Filters(
        types=values.words("types", types),
        concepts=values.words("concepts", concepts),
        files=tuple(paths),
        since=start,
        until=end,
        sources=values.words("sources", sources),
        authors=tuple(map(storable, values.strings("authors", authors))),
        commits=commits,
        summaries=summaries,
        retired=retired,
        current=current,
    )


def path_in(view: View, path: str, folder: str | None) -> str:
    """`path`, from the root of the view's project."""
    here = view.workspace
    if here and view.project in (None, here.project, personal.PROJECT):
        return storable(here.repo.relative(path, folder or here.repo.root))
    # Another project's files are not here to be looked at.
    normal = posixpath.normpath(path)
    if normal.partition("/")[0] == "..":
        raise InputError(f"{path} is outside the repository; give a path from its root")
    return storable(normal)
