"""The parameters that tools share. Their names are claude-mem's, so that its prompts still work."""

import inspect
from collections.abc import Callable, Mapping
from typing import Annotated, Any

from pydantic import Field

from git_mem import text
from git_mem.api.filters import DATE, FLAG, OFFERED, PATHS, build_filters
from git_mem.frozen import replace
from git_mem.model import SUMMARY, TYPES, Filters
from git_mem.view import View

Words = list[str] | str | None

Project = Annotated[
    str | None, Field(description="Another project (shop), or one branch of it (shop/feature).")
]
Cwd = Annotated[
    str | None,
    Field(description="A worktree or repository to use in place of the one that you work in."),
]
Kind = Annotated[Words, Field(description="observations, or sessions for summaries; default both.")]
Types = Annotated[Words, Field(description=f"Any of {', '.join(TYPES)}.")]
_CONCEPTS = "Words such as gotcha or pattern."
Concepts = Annotated[Words, Field(description=_CONCEPTS)]

# The filters that have a name or a description of their own here.
_OWN = {
    "concepts": ("concepts", _CONCEPTS),
    "files": ("files", "Files, folders or globs, from the repository's root."),
    "since": ("dateStart", "2026-03-01, or '2 weeks ago'."),
    "until": ("dateEnd", "A bare date is included."),
    "commits": ("commits", "False leaves out commit messages."),
}
# Each tool names the types in its own way.
_FILTERS = {
    each: _OWN.get(each.field, (each.field, each.help)) for each in OFFERED if each.field != "types"
}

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


def with_filters(tool: Callable[..., str]) -> Callable[..., str]:
    """Gives a tool a parameter for each filter, in place of its `**given`."""
    signature = inspect.signature(tool)
    *parameters, _ = signature.parameters.values()
    for offered, (name, description) in _FILTERS.items():
        kind = {FLAG: bool, DATE: str | float | None}.get(offered.takes, Words)
        parameter = inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=True if offered.takes == FLAG else None,
            annotation=Annotated[kind, Field(description=description)],
        )
        parameters.append(parameter)
    vars(tool)["__signature__"] = signature.replace(parameters=parameters)
    return tool


def filters(view: View, given: Mapping[str, Any], *types: Words) -> Filters:
    """`types` may mix the kinds of record with the types of observation."""
    named: set[str] = set()
    for words in types:
        named.update(text.words(items(words)))
    named.discard("all")
    exact = sorted(named - _OBSERVATIONS - _SUMMARIES)
    if named and named <= _SUMMARIES:
        exact = [SUMMARY]
    chosen: dict[str, object] = {"types": exact}
    for offered, (name, _) in _FILTERS.items():
        if given[name] or offered.takes == FLAG:
            chosen[offered.field] = items(given[name]) if offered.takes == PATHS else given[name]
    summaries = not named or not named.isdisjoint(_SUMMARIES)
    return replace(build_filters(view, chosen), summaries=summaries)


def items(given: Words) -> list[str]:
    """A list, or one string with commas."""
    if isinstance(given, str):
        given = given.split(",")
    stripped = [text.storable(value).strip() for value in given or []]
    return [value for value in stripped if value]
