"""What happened in a period or a range of commits: a weekly report, or release notes."""

import re
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from datetime import timedelta

from git_mem import dates
from git_mem.explain import report_range
from git_mem.model import COMMIT_SOURCE, SUMMARY, Draft, Filters, Memory
from git_mem.store import reports
from git_mem.text import one_line, shorten
from git_mem.view import View

DEFAULT_DAYS = 7
# In the order of a report. Any other type follows, under its own name.
HEADINGS = {
    "feature": "Features",
    "bugfix": "Bug fixes",
    "decision": "Decisions",
    "discovery": "Discoveries",
    "refactor": "Refactoring",
    "change": "Other changes",
}
_DETAIL_WIDTH = 280
_MOST_NEXT_STEPS = 5
_SCAFFOLDING = re.compile(r"(?i)(?:fixup|squash|amend)! |wip\W*$")
_SQUASH_LOG = "Squashed commit of the following:"


@dataclass(frozen=True, kw_only=True)
class Item:
    ref: str | None  # None for a commit that has no memory
    title: str
    detail: str
    commit: str | None  # where to find it in today's history
    branch: str | None  # None if it was made on the trunk
    merged: bool
    stale: bool
    project: str | None
    author: str | None
    created_at: str


@dataclass(frozen=True)
class Section:
    type: str
    heading: str
    items: tuple[Item, ...]


@dataclass(frozen=True, kw_only=True)
class Report:
    project: str | None  # None for the whole store
    range: str | None
    since: str | None
    until: str | None
    sections: tuple[Section, ...]
    next_steps: tuple[str, ...]

    @property
    def items(self) -> list[Item]:
        return [item for section in self.sections for item in section.items]

    def as_json(self) -> dict[str, object]:
        return asdict(self)


def compile_report(view: View, filters: Filters, revisions: str | None = None) -> Report:
    """With no range and no start, it covers the week up to `until`, or up to now."""
    if revisions is not None:
        found, summaries = report_range.gather(view, filters, revisions), []
    else:
        filters = replace(filters, since=filters.since or _week_before(filters.until))
        found = list(reports.in_period(view.store, view.scope, filters))
        latest = replace(filters, types=(SUMMARY,))
        summaries = [] if filters.types else view.recent(latest, _MOST_NEXT_STEPS)
    return Report(
        project=view.project.name if view.project else None,
        range=revisions,
        since=filters.since,
        until=filters.until,
        sections=_sections(found, by_project=view.project is None),
        next_steps=tuple(dict.fromkeys(_gist(s.next_steps) for s in summaries if s.next_steps)),
    )


def _week_before(until: str | None) -> str:
    last_day = dates.local(until or dates.now()).date()
    return dates.parse(str(last_day - timedelta(DEFAULT_DAYS - 1)))


def _sections(found: Iterable[Draft], *, by_project: bool) -> tuple[Section, ...]:
    by_type: dict[str, list[Item]] = {kind: [] for kind in HEADINGS}
    for draft in sorted(_distinct(found, by_project), key=_in_order):
        by_type.setdefault(draft.type, []).append(_item(draft))
    return tuple(
        Section(kind, HEADINGS.get(kind, kind.capitalize()), tuple(items))
        for kind, items in by_type.items()
        if items
    )


def _in_order(draft: Draft) -> tuple[str, int]:
    return draft.created_at, draft.ref.key if isinstance(draft, Memory) else 0


def _distinct(found: Iterable[Draft], by_project: bool) -> list[Draft]:
    """A commit that repeats another entry's title, as squashes do, adds nothing to a report."""
    seen, kept = set[tuple[int, str, str]](), []
    for draft in sorted(found, key=lambda d: (d.source == COMMIT_SOURCE, -len(_detail(d)))):
        owner = draft.project_id if by_project and isinstance(draft, Memory) else 0
        key = (owner, draft.type, re.sub(r" \(#\d+\)$", "", draft.title).casefold())
        if draft.source != COMMIT_SOURCE or not (key in seen or _SCAFFOLDING.match(draft.title)):
            seen.add(key)
            kept.append(draft)
    return kept


def _item(draft: Draft) -> Item:
    memory = draft if isinstance(draft, Memory) else None
    adoption = memory.adoption if memory else None
    commit = draft.commit if draft.source == COMMIT_SOURCE else None
    # A squashed or rebased commit is gone from history; the commit that landed it is not.
    if adoption and (commit is None or adoption.evidence != "ancestry"):
        commit = adoption.commit or commit
    return Item(
        ref=str(memory.ref) if memory else None,
        title=one_line(draft.title),
        detail=_detail(draft),
        commit=commit,
        branch=memory.branch if memory and memory.line_id else None,
        merged=not (memory and memory.line_id and not memory.merged_into_project),
        stale=bool(memory and memory.stale),
        project=memory.project.partition("/")[0] if memory else None,
        author=draft.author,
        created_at=draft.created_at,
    )


def _detail(draft: Draft) -> str:
    candidates = (draft.subtitle, draft.narrative, draft.completed, *draft.facts)
    gists = (_gist(text) for text in candidates if not text.startswith(_SQUASH_LOG))
    return next((gist for gist in gists if gist.rstrip(".") not in ("", draft.title)), "")


def _gist(text: str) -> str:
    """The first paragraph, cut at the end of a sentence if it is long."""
    paragraph = one_line(re.split(r"\n\s*\n|```", text.strip(), maxsplit=1)[0])
    if len(paragraph) <= _DETAIL_WIDTH:
        return paragraph
    sentences, stop, _ = paragraph[:_DETAIL_WIDTH].rpartition(". ")
    return sentences + "." if stop else shorten(paragraph, _DETAIL_WIDTH)
