"""The tools that find, read and add memories. A docstring here is what the agent is told."""

# ruff: noqa: A002, N803 - the parameters' names are claude-mem's

import re
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field

from git_mem import api, dates, rendering
from git_mem.errors import InputError, NotFoundError
from git_mem.mcp import replies, tool_arguments
from git_mem.mcp.access import Access
from git_mem.mcp.tool_arguments import Concepts, Cwd, End, Files, Kind, Project, Start, Types
from git_mem.model import TYPES, Draft, Filters, Memory, Ref, known_type
from git_mem.redact import redact
from git_mem.search import engine
from git_mem.store import reading
from git_mem.store.validation import MOST_CHARACTERS
from git_mem.text import one_line, words
from git_mem.view import View

MOST_ROWS = 200
_ORDERS = {"relevance": "relevance", "date_desc": "newest", "date_asc": "oldest"}

Id = int | str
Ids = list[Id] | Id
Count = Annotated[int, Field(ge=0)]
Order = Literal["relevance", "date_desc", "date_asc"]


@dataclass(frozen=True)
class MemoryTools:
    access: Access

    def search(
        self,
        query: str = "",  # were it optional, the SDK would read "null" or "[1]" as JSON
        limit: Count = 20,
        offset: Annotated[int, Field(ge=0, le=1_000_000)] = 0,
        project: Project = None,
        type: Kind = None,
        obs_type: Types = None,
        dateStart: Start = None,
        dateEnd: End = None,
        orderBy: Order = "relevance",
        concepts: Concepts = None,
        files: Files = None,
        mode: Literal["hybrid", "keyword", "semantic"] = "hybrid",
        unmerged: Annotated[bool, Field(description="Include unmerged branches.")] = False,
        cwd: Cwd = None,
    ) -> str:
        """Search this project's memory of past fixes, decisions, commits and conversations.

        Ask a plain question, or give a name or an error; "phrases", AND, OR and NOT work. With no
        query, lists the newest. Returns an index: read the useful ones with get_observations.
        """
        limit, note = min(limit, MOST_ROWS), None
        with self.access.reading(project, cwd, unmerged=unmerged) as view:
            filters = tool_arguments.filters(
                view,
                types=(type, obs_type),
                concepts=concepts,
                files=files,
                start=dateStart,
                end=dateEnd,
            )
            if query.strip() not in ("", "*"):
                order = _ORDERS[orderBy]
                results = engine.search(
                    view, query, filters, mode=mode, limit=limit + 1, offset=offset, order=order
                )
                found, note = results.memories, replies.note(results.note)
            else:
                found = view.recent(filters, limit + 1, offset, oldest_first=orderBy == "date_asc")
        if not found:
            return "\n".join(filter(None, ["No memories match.", note]))
        more = f"For more, pass offset={offset + limit}." if len(found) > limit else None
        rows = rendering.index(found[:limit], projects=view.project is None)
        return replies.index(rows, more, note)

    def timeline(
        self,
        anchor: Annotated[Id | None, Field(description="An id (12, S3) or a date.")] = None,
        query: Annotated[str, Field(description="Finds the anchor instead.")] = "",
        depth_before: Count = 5,
        depth_after: Count = 5,
        project: Project = None,
        cwd: Cwd = None,
    ) -> str:
        """List what happened before and after one memory, oldest first."""
        with self.access.reading(project, cwd) as view:
            centre = _centre(view, "" if anchor is None else str(anchor).strip(), query)
            depths = (min(depth, MOST_ROWS // 2) for depth in (depth_before, depth_after))
            found = view.timeline(centre, *depths)
        return replies.index(rendering.timeline(found, centre))

    def get_observations(
        self,
        ids: Annotated[Ids, Field(description='Such as [12, 15, "S3"]. Ask for all at once.')],
        orderBy: Order | None = None,
        limit: Annotated[int, Field(ge=1)] = MOST_ROWS,
        project: Annotated[str | None, Field(description="Not needed: ids are unique.")] = None,
    ) -> str:
        """Read memories in full, by the ids that search, timeline or your context gave."""
        refs = list(dict.fromkeys(_refs(ids)))
        if not 0 < len(refs) <= MOST_ROWS:
            raise InputError(f"give from 1 to {MOST_ROWS} ids")
        with self.access.anywhere() as view:
            found = reading.get(view.store, refs)
        absent = ", ".join(map(str, sorted(set(refs) - {memory.ref for memory in found})))
        if not found:
            raise NotFoundError(f"there is no memory {absent}; search lists them")
        if orderBy in ("date_asc", "date_desc"):
            found.sort(key=lambda m: (m.created_at, m.ref), reverse=orderBy == "date_desc")
        return replies.details(found[:limit], absent and f"There is no memory {absent}.")

    def remember(
        self,
        title: Annotated[str, Field(description="The point, in one line.")] = "",
        narrative: Annotated[str, Field(description="The detail, and the reason.")] = "",
        type: Annotated[str, Field(description=f"One of {', '.join(TYPES)}.")] = "discovery",
        facts: list[str] | None = None,
        concepts: Concepts = None,
        files: Annotated[tool_arguments.Words, Field(description="The files it is about.")] = None,
        supersedes: Annotated[Ids | None, Field(description="Memories that it replaces.")] = None,
        local: Annotated[bool, Field(description="Never share it with the team.")] = False,
        project: Project = None,
        cwd: Cwd = None,
        text: Annotated[str, Field(description="Another name for narrative.")] = "",
    ) -> str:
        """Save a decision, a fix or a gotcha that later work should know of.

        It is filed on the current branch, and joins the project when that branch is merged.
        """
        narrative = "\n\n".join(filter(None, (narrative, text)))
        with self.access.writing(project, cwd) as workspace:
            repo = workspace.repo
            draft = Draft(
                title=title.strip() or _headline(narrative),
                type=known_type(type),
                narrative=narrative,
                facts=tuple(facts or ()),
                concepts=tuple(tool_arguments.items(concepts)),
                files_modified=tuple(
                    repo.relative(f, repo.root) for f in tool_arguments.items(files)
                ),
                local=local,
                source="mcp",
            )
            memory = api.remember(workspace, draft, supersedes=_refs(supersedes))
        return one_line(f"Remembered {memory.ref} in {memory.project}: {memory.title}")


def _refs(ids: Ids | None) -> list[Ref]:
    given = ids if isinstance(ids, list) else [] if ids is None else [ids]
    return [Ref.parse(word) for word in words(map(str, given))]


def _headline(narrative: str) -> str:
    # Redacted before it is cut, since half a secret is no longer recognised.
    return one_line(redact(narrative[:MOST_CHARACTERS]).strip().partition("\n")[0], 100)


def _centre(view: View, anchor: str, query: str) -> Memory:
    if not anchor:
        if not query:
            raise InputError("give an anchor, such as 12, or a query to find one by")
        return engine.best(view, query)
    if not re.match(r"\d{4}-\d\d-\d\d", anchor):
        return engine.anchor(view, anchor)
    then = Filters(summaries=True, until=dates.parse(anchor, end_of_day=True))
    if found := view.recent(then, 1) or view.recent(Filters(summaries=True), 1, oldest_first=True):
        return found[0]
    raise NotFoundError("this project has no memories yet")
