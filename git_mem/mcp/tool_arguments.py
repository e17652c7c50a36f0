"""The parameters that tools share. Their names are claude-mem's, so that its prompts still work."""

from typing import Annotated, Any

from pydantic import Field

from git_mem import text
from git_mem.api.filters import build_filters
from git_mem.model import SUMMARY, Filters
from git_mem.view import View

Words = list[str] | str | None
Date = str | float | None

Project = Annotated[
    str | None, Field(description="Another project (shop), or one branch of it (shop/feature).")
]
Cwd = Annotated[
    str | None,
    Field(description="Your working folder, if it is not the worktree that you started in."),
]
Kind = Annotated[Words, Field(description="observations, or sessions for summaries; default both.")]
Types = Annotated[
    Words, Field(description="Any of bugfix, feature, refactor, change, discovery, decision.")
]
Concepts = Annotated[Words, Field(description="Words such as gotcha or pattern.")]
Files = Annotated[Words, Field(description="Files, folders or globs, from the repository's root.")]
Start = Annotated[Date, Field(description="2026-03-01, or '2 weeks ago'.")]
End = Annotated[Date, Field(description="A bare date is included.")]

_OBSERVATIONS = frozenset({"observation", "observations"})
# A summary begins with the user's request, and so stands in for claude-mem's prompts.
_SUMMARIES = frozenset({SUMMARY, "summaries", "session", "sessions", "prompt", "prompts"})
_OTHER_NAMES = {
    "remember": {
        **dict.fromkeys(("content", "body", "message"), "narrative"),
        "files_modified": "files",
        "obs_type": "type",
    },
    "get_observations": {"id": "ids"},
    "recall": {"query": "prompt", "file": "files", "path": "files"},
}


def as_meant(tool: str, arguments: dict[str, Any]) -> dict[str, Any]:
    """A call's arguments under our names. The SDK would drop any other without a word."""
    given = {name: value for name, value in arguments.items() if value is not None}
    for other, name in _OTHER_NAMES.get(tool, {}).items():
        if other in given and not given.get(name):
            given[name] = given.pop(other)
    if isinstance(given.get("query"), int):  # such as 404
        given["query"] = str(given["query"])
    return given


def filters(
    view: View,
    *,
    types: tuple[Words, ...],
    concepts: Words,
    files: Words,
    start: Date,
    end: Date,
    commits: bool = True,
) -> Filters:
    """`types` may mix the kinds of record with the types of observation."""
    named: set[str] = set()
    for given in types:
        named.update(text.words(items(given)))
    named.discard("all")
    exact = sorted(named - _OBSERVATIONS - _SUMMARIES)
    if named and named <= _SUMMARIES:
        exact = [SUMMARY]
    return build_filters(
        view,
        types=exact,
        summaries=not named or not named.isdisjoint(_SUMMARIES),
        concepts=concepts,
        files=items(files),
        since=start or None,
        until=end or None,
        commits=commits,
    )


def items(given: Words) -> list[str]:
    """A list, or one string with commas."""
    if isinstance(given, str):
        given = given.split(",")
    stripped = [text.storable(value).strip() for value in given or []]
    return [value for value in stripped if value]
