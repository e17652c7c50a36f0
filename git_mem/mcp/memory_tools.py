"""The tools that find, read and add memories. A docstring here is what the agent is told."""

# ruff: noqa: A002, N803 - the parameters' names are claude-mem's

from typing import Annotated, Literal

from pydantic import Field

from git_mem import rendering
from git_mem.api import find, values
from git_mem.api.recall_preview import preview
from git_mem.api.remember import build_draft, missing_files, near_duplicates, remember, title_from
from git_mem.errors import InputError, NotFoundError
from git_mem.frozen import Frozen
from git_mem.mcp import replies, tool_arguments
from git_mem.mcp.access import Access
from git_mem.mcp.tool_arguments import Concepts, Cwd, Kind, Project, Types
from git_mem.model import TYPES, Memory
from git_mem.text import one_line

MOST_ROWS = 200
_ORDERS = {"relevance": "relevance", "date_desc": "newest", "date_asc": "oldest"}

Id = int | str
Ids = list[Id] | Id
Count = Annotated[int, Field(ge=0)]
Order = Literal["relevance", "date_desc", "date_asc"]


class MemoryTools(Frozen):
    access: Access

    @tool_arguments.with_filters
    def search(
        self,
        query: str = "",  # were it optional, the SDK would read "null" or "[1]" as JSON
        limit: Count = 20,
        offset: Annotated[int, Field(ge=0, le=1_000_000)] = 0,
        project: Project = None,
        type: Kind = None,
        obs_type: Types = None,
        orderBy: Order = "relevance",
        mode: Literal["hybrid", "keyword", "semantic"] = "hybrid",
        unmerged: Annotated[bool, Field(description="Include unmerged branches.")] = False,
        cwd: Cwd = None,
        **given: object,
    ) -> str:
        """Search this project's memory of past fixes, decisions, commits and conversations.

        Ask a plain question, or give a name or an error; "phrases", AND, OR and NOT work. With no
        query, lists the newest. Returns an index: read the useful ones with get_observations.
        """
        limit = min(limit, MOST_ROWS)
        with self.access.reading(project, cwd, unmerged=unmerged) as opened:
            view = opened.with_dead_ends()
            filters = tool_arguments.filters(view, given, type, obs_type)
            results = find.find(
                view,
                None if query.strip() in ("", "*") else query,
                filters,
                mode=mode,
                order=_ORDERS[orderBy],
                limit=limit + 1,
                offset=offset,
            )
            fates = view.fates_of(results.memories[:limit])
        found = results.memories
        note = replies.note(*results.notes, self.access.caveat(cwd))
        if not found:
            return f"No memories match.\n{note}" if note else "No memories match."
        rows = rendering.index(
            found[:limit], projects=view.project is None, fates=fates, neighbours=results.neighbours
        )
        shown = replies.how_many_fit(rows)
        more = f"For more, pass offset={offset + shown}." if len(found) > shown else None
        return replies.index(rows[:shown], more, note)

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
            centre = find.anchor(view, "" if anchor is None else str(anchor), query)
            before = min(depth_before, MOST_ROWS // 2)
            after = min(depth_after, MOST_ROWS // 2)
            found = find.timeline(view, centre.memory, before, after)
        return replies.timeline(
            found, centre.memory, replies.note(centre.note, self.access.caveat(cwd))
        )

    def get_observations(
        self,
        ids: Annotated[Ids, Field(description='Such as [12, 15, "S3"]. Ask for all at once.')],
        orderBy: Order | None = None,
        limit: Annotated[int, Field(ge=1)] = MOST_ROWS,
        project: Annotated[str | None, Field(description="Not needed: ids are unique.")] = None,
    ) -> str:
        """Read memories in full, by the ids that search, timeline or your context gave."""
        refs = values.refs(ids)
        if not 0 < len(refs) <= MOST_ROWS:
            raise InputError(f"give from 1 to {MOST_ROWS} ids")
        with self.access.anywhere() as view:
            found = find.read_in_full(view, refs, missing_ok=True)
            around = {memory.ref: find.conversation_of(view, memory) for memory in found}
        absent = ", ".join(sorted(set(refs) - {memory.ref for memory in found}))
        if not found:
            raise NotFoundError(f"there is no memory {absent}; search lists them")
        if orderBy in ("date_asc", "date_desc"):
            found.sort(key=lambda m: (m.created_at, m.ref), reverse=orderBy == "date_desc")
        return replies.details(found[:limit], around, absent and f"There is no memory {absent}.")

    def recall(
        self,
        prompt: Annotated[str, Field(description="The task, in the user's words.")] = "",
        files: Annotated[
            tool_arguments.Words,
            Field(description="Files that you will read; or lines that you will edit: a.py:10-20."),
        ] = None,
        cwd: Cwd = None,
    ) -> str:
        """Get the few memories that bear on a task, a file or some lines, with what they say.

        Call it when you begin a task and before you edit, unless git mem reminds you by itself.
        """
        with self.access.reading(None, cwd) as view:
            shown = preview(view, prompt, tool_arguments.items(files))
        note = replies.note(self.access.caveat(cwd))
        return "\n".join(filter(None, (shown.text or "No memories bear on that.", note)))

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
        pin: Annotated[bool, Field(description="Put it in every start-up context.")] = False,
        all_branches: Annotated[
            bool, Field(description="It holds on every branch now, as a broken tool does.")
        ] = False,
    ) -> str:
        """Save a decision, a fix or a gotcha that later work should know of.

        Use it when the user corrects you, an approach fails, a cause surprises you, or a command
        finally works. It is filed on the current branch, and joins the project when that is merged.
        """
        narrative = "\n\n".join(filter(None, (narrative, text)))
        with self.access.writing(project, cwd) as (workspace, doubt):
            draft = build_draft(
                workspace,
                title.strip() or title_from(narrative),
                narrative,
                kind=type,
                facts=facts,
                concepts=concepts,
                files=tool_arguments.items(files),
                local=local,
                source="mcp",
            )
            memory = remember(
                workspace,
                draft,
                supersedes=supersedes,
                pin=pin,
                all_branches=all_branches,
                doubt=doubt,
            )
            if doubt and doubt.is_held and not all_branches:
                return one_line(f"Remembered {memory.ref} for your worktree: {memory.title}")
            rows = [one_line(f"Remembered {memory.ref} in {memory.project}: {memory.title}")]
            if values.refs(supersedes):
                rows.append(rendering.superseding(memory, values.refs(supersedes)))
            rows += [f"Note: {one_line(warning)}." for warning in missing_files(workspace, memory)]
            alike = near_duplicates(workspace, memory)
        if alike:
            rows.append(_about_near_duplicates(memory, alike))
        return "\n".join(rows)


def _about_near_duplicates(memory: Memory, alike: list[Memory]) -> str:
    listed = replies.framed("\n".join(rendering.index(alike)))
    told = f"Earlier memories may say the same:\n{listed}"
    replaceable = [other for other in alike if not (other.pinned_here or other.personal)]
    if not replaceable:
        return told
    return (
        f"{told}\nIf yours repeats or corrects one, call remember once more with the best wording "
        f"and both ids, as in supersedes=[{replaceable[0].id}, {memory.id}], so that one is left."
    )
