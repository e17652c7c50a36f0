"""What happened in a period or a range of commits: a weekly report, or release notes."""

import re
from collections.abc import Collection, Iterable, Iterator
from datetime import timedelta

from git_mem import dates
from git_mem.capture import statements
from git_mem.english import prose
from git_mem.explain import report_range
from git_mem.frozen import Frozen, replace
from git_mem.model import (
    ANCESTRY,
    COMMIT_SOURCE,
    LESSON,
    REQUEST,
    RULE,
    SUMMARY,
    TURN,
    Draft,
    Filters,
    Memory,
    Ref,
)
from git_mem.screening import Screen
from git_mem.store import reports, turns
from git_mem.sync import privacy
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
TEMPORARY_COMMIT = re.compile(r"(?i)(?:fixup|squash|amend)! |wip\W*$")
_SQUASH_LOG = "Squashed commit of the following:"


class Item(Frozen, kw_only=True):
    title: str
    detail: str
    commit: str | None  # where to find it in today's history
    author: str | None
    created_at: str
    ref: Ref | None = None  # None for a commit that has no memory
    branch: str | None = None  # None if it was made on the trunk
    merged: bool = True
    stale: bool = False
    project: str | None = None

    def as_json(self) -> dict[str, object]:
        return {
            "ref": self.ref,
            "title": self.title,
            "detail": self.detail,
            "commit": self.commit,
            "branch": self.branch,
            "merged": self.merged,
            "stale": self.stale,
            "project": self.project,
            "author": self.author,
            "created_at": self.created_at,
        }


class Section(Frozen):
    type: str
    heading: str
    items: tuple[Item, ...]

    def as_json(self) -> dict[str, object]:
        return {
            "type": self.type,
            "heading": self.heading,
            "items": [item.as_json() for item in self.items],
        }


class Report(Frozen, kw_only=True):
    project: str | None  # None for the whole store
    range: str | None
    since: str | None
    until: str | None
    sections: tuple[Section, ...]
    next_steps: tuple[str, ...]
    held_back: tuple[str, ...] = ()  # the memories and commits that may hold a credential

    @property
    def items(self) -> list[Item]:
        items: list[Item] = []
        for section in self.sections:
            items += section.items
        return items

    def as_json(self) -> dict[str, object]:
        return {
            "project": self.project,
            "range": self.range,
            "since": self.since,
            "until": self.until,
            "sections": [section.as_json() for section in self.sections],
            "next_steps": list(self.next_steps),
            "held_back": list(self.held_back),
        }


def compile_report(
    view: View, filters: Filters, revisions: str | None = None, allowed: Collection[str] = ()
) -> Report:
    """With no range and no start, it covers the week up to `until`, or up to now."""
    filters = replace(filters, personal=False)  # a report is for other people
    screen = Screen(view.workspace.repo if view.workspace else None, allowed)
    if revisions is not None:
        found = report_range.gather(view, filters, revisions)
        next_steps: tuple[str, ...] = ()
    else:
        filters = replace(filters, since=filters.since or _week_before(filters.until))
        found = list(reports.in_period(view.store, view.scope, filters))
        next_steps = _next_steps(view, filters, screen)
    found = _as_committed(view, list(_without_prompts(view, found)))
    found = _without_credentials(found, screen)
    return Report(
        project=view.project.name if view.project else None,
        range=revisions,
        since=filters.since,
        until=filters.until,
        sections=_sections(found, by_project=view.project is None),
        next_steps=next_steps,
        held_back=tuple(screen.held_back),
    )


def _without_prompts(view: View, found: Iterable[Draft]) -> Iterator[Draft]:
    """A report is for other people to read, so it holds no prompt and nothing local."""
    for draft in found:
        if draft.kind == RULE or draft.local:
            continue
        if not isinstance(draft, Memory):
            yield draft
            continue
        if draft.is_unreviewed or draft.kind == REQUEST:
            continue
        if draft.kind == LESSON:
            yield replace(draft, facts=())  # they quote the user
            continue
        told = []
        if draft.type == SUMMARY and draft.session:
            told = turns.memories_of(view.store, draft.project_id, draft.session, summaries=False)
        yield privacy.without_prompt(draft, told)


def _as_committed(view: View, found: list[Draft]) -> list[Draft]:
    """A turn keeps the id that its commit had then. The commit's own memory follows rewrites."""
    made = [each for each in found if isinstance(each, Memory) and each.made_commits]
    behind = reports.commits_behind(view.store, made)
    standing = reports.still_in_history(view.store, [turn.commit for turn in made if turn.commit])
    current = {}
    for turn in made:
        commit = behind.get(turn.ref.id)
        if commit and (commit.dropped is None or commit.adoption):
            # The commit's body was written for other people, so it leads the entry.
            current[turn.ref] = replace(turn, commit=commit.commit, subtitle=commit.narrative)
        elif turn.commit not in standing:
            current[turn.ref] = replace(turn, commit=None)
    return [current.get(each.ref, each) if isinstance(each, Memory) else each for each in found]


def _without_credentials(found: list[Draft], screen: Screen) -> list[Draft]:
    """A detail is cut and put on one line, so the texts that it comes from are read too."""
    screen.known.look_up(f"{draft.title}\n{draft.body}" for draft in found)
    kept = []
    for draft in found:
        name = draft.ref if isinstance(draft, Memory) else (draft.commit or "")[:7]
        texts = (draft.subtitle, draft.narrative, draft.completed, _detail(draft))
        if screen.passes(name, draft.title, *texts):
            kept.append(draft)
    return kept


def _next_steps(view: View, filters: Filters, screen: Screen) -> tuple[str, ...]:
    if filters.types:
        return ()
    summaries = view.judged(view.recent(replace(filters, types=(SUMMARY,)), _MOST_NEXT_STEPS))
    steps = []
    for summary in summaries:
        if summary.next_steps and screen.passes(summary.ref, summary.next_steps):
            steps.append(gist_of(summary.next_steps))
    return tuple(dict.fromkeys(steps))


def _week_before(until: str | None) -> str:
    last_day = dates.local(until or dates.now()).date()
    return dates.parse(str(last_day - timedelta(DEFAULT_DAYS - 1)))


def _sections(found: Iterable[Draft], *, by_project: bool) -> tuple[Section, ...]:
    by_type: dict[str, list[Item]] = {kind: [] for kind in HEADINGS}
    for draft in sorted(_distinct(found, by_project), key=_oldest_first):
        by_type.setdefault(draft.type, []).append(_item(draft))
    sections = []
    for kind, items in by_type.items():
        if items:
            sections.append(Section(kind, HEADINGS.get(kind, kind.capitalize()), tuple(items)))
    return tuple(sections)


def _oldest_first(draft: Draft) -> tuple[str, int]:
    key = draft.ref.key if isinstance(draft, Memory) else 0
    return draft.created_at, key


def _fullest_notes_first(draft: Draft) -> tuple[bool, int]:
    return draft.source == COMMIT_SOURCE, -len(_detail(draft))


def _distinct(found: Iterable[Draft], by_project: bool) -> list[Draft]:
    """A commit that repeats another entry's title, as squashes do, adds nothing to a report."""
    seen: set[tuple[int, str, str]] = set()
    kept = []
    for draft in sorted(found, key=_fullest_notes_first):
        project_id = draft.project_id if by_project and isinstance(draft, Memory) else 0
        title = re.sub(r" \(#\d+\)$", "", draft.title).casefold()
        key = (project_id, draft.type, title)
        if draft.source == COMMIT_SOURCE and (key in seen or TEMPORARY_COMMIT.match(draft.title)):
            continue
        seen.add(key)
        kept.append(draft)
    return kept


def _item(draft: Draft) -> Item:
    item = Item(
        title=one_line(draft.title),
        detail=_detail(draft),
        commit=_commit_in_history(draft),
        author=draft.author,
        created_at=draft.created_at,
    )
    if not isinstance(draft, Memory):
        return item
    item = replace(item, ref=draft.ref, stale=draft.stale, project=draft.project.partition("/")[0])
    if draft.line_id:
        item = replace(item, branch=draft.branch, merged=bool(draft.merged_into_project))
    return item


def _commit_in_history(draft: Draft) -> str | None:
    """A squashed or rebased commit is gone from history; the commit that landed it is not."""
    is_a_commit = draft.source == COMMIT_SOURCE or draft.made_commits
    commit = draft.commit if is_a_commit else None
    if not isinstance(draft, Memory) or draft.adoption is None:
        return commit
    if commit is not None and draft.adoption.evidence == ANCESTRY:
        return commit
    return draft.adoption.commit or commit


def _detail(draft: Draft) -> str:
    if draft.kind == TURN and draft.type != SUMMARY and not draft.subtitle:
        return gist_of(" ".join(statements.beyond(draft.title, draft.narrative)))
    for text in (draft.subtitle, draft.narrative, draft.completed, *draft.facts):
        if text.startswith(_SQUASH_LOG):
            continue
        gist = gist_of(re.sub(rf"(?i)\A{re.escape(draft.title)}(?:\.\s|\n\n)", "", text))
        if gist.rstrip(".") not in ("", draft.title):
            return gist
    return ""


def gist_of(text: str) -> str:
    """The first paragraph, cut at the end of a sentence if it is long."""
    paragraph = one_line(re.split(r"\n\s*\n|```", text.strip(), maxsplit=1)[0])
    if len(paragraph) <= _DETAIL_WIDTH:
        return paragraph
    whole = prose.split(paragraph[:_DETAIL_WIDTH])[:-1]
    return " ".join(whole) or shorten(paragraph, _DETAIL_WIDTH)
