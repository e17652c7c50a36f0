"""The filters that users can give. Every front end makes its parameters from `OFFERED`."""

import os
import posixpath
from collections.abc import Mapping
from datetime import date
from typing import Any, TypedDict

from git_mem import dates
from git_mem.api import values
from git_mem.api.values import Texts
from git_mem.errors import InputError
from git_mem.frozen import Frozen
from git_mem.model import Filters
from git_mem.store import personal, selection
from git_mem.text import storable
from git_mem.view import View

# What a filter takes: any number of the first three, one date, or false.
WORDS, NAMES, PATHS, DATE, FLAG = "words", "names", "paths", "date", "flag"


class Filter(Frozen):
    field: str  # of `Filters`, and its name in Python and MCP
    option: str  # on the command line and in HTTP, where a flag says what to leave out
    takes: str
    metavar: str
    help: str


_SOURCES = "manual, mcp, git, import, or an agent such as claude"
OFFERED = (
    Filter("types", "type", WORDS, "TYPE", "Only this type; `summary` for summaries."),
    Filter("concepts", "concept", WORDS, "WORD", "Only with this concept."),
    Filter("files", "file", PATHS, "PATH", "Only about this file, folder or glob."),
    Filter("sources", "source", WORDS, "NAME", f"Only from this source: {_SOURCES}."),
    Filter("authors", "author", NAMES, "NAME", "Only by this name, or a part."),
    Filter("commits", "no_commits", FLAG, "", "Leave out the memories made from commits."),
    Filter("since", "since", DATE, "DATE", "Only from this time on."),
    Filter("until", "until", DATE, "DATE", "Only up to this time; a bare date is included."),
)


class FilterArguments(TypedDict, total=False):
    """`OFFERED`, for the type checkers of programs that use the library."""

    types: Texts
    concepts: Texts
    files: Texts
    sources: Texts
    authors: Texts
    commits: bool
    since: str | float | date | None
    until: str | float | date | None


def build_filters(view: View, given: Mapping[str, Any], folder: str | None = None) -> Filters:
    """`given` is by field. Paths are relative to `folder`, or else to the repository's root."""
    found: dict[str, Any] = {}
    for offered in OFFERED:
        field, value = offered.field, given.get(offered.field)
        if value is None:
            continue
        with values.about(field):
            if offered.takes == WORDS:
                value = values.words(field, value)
            elif offered.takes == NAMES:
                names = [storable(name).strip() for name in values.strings(field, value)]
                value = tuple(filter(None, names))
            elif offered.takes == PATHS:
                paths = filter(None, values.strings(field, value))
                value = tuple(path_in(view, path, folder) for path in paths)
            elif field == "until":
                value = dates.parse_end(str(value), found.get("since"))
            elif offered.takes == DATE:
                value = dates.parse(str(value))
        found[field] = value
    endings = tuple(path for path in found.get("files", ()) if _names_nothing(view, path))
    return Filters(**found, file_endings=endings)


def _names_nothing(view: View, path: str) -> bool:
    """From the root. People know a file by its name, and leave out the folders above it."""
    here = view.workspace
    is_at_hand = here and view.project in (None, here.project)
    if here and is_at_hand and os.path.lexists(os.path.join(here.repo.root, path)):
        return False
    return not selection.knows_path(view.store, view.scope, path)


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
