"""Memories as text: a row of an index first, the detail on request."""

from collections.abc import Callable, Collection, Mapping, Sequence

from git_mem import dates
from git_mem.model import SUMMARY_FIELDS, Correction, Fate, Memory, Ref
from git_mem.text import one_line, printable

ICONS = {
    "bugfix": "🔴",
    "feature": "🟣",
    "refactor": "🔄",
    "change": "✅",
    "discovery": "🔵",
    "decision": "⚖️",
    "summary": "🎯",
}
OTHER_ICON = "📝"
PERSONAL = "[personal]"
NEIGHBOUR = "[neighbour, not a match]"
_TITLE_WIDTH = 120
_REASON_WIDTH = 200
_UNEXPLAINED = "The turn ended before the agent explained its work."

# Takes text and its role (id, type, aside, warning, title), and may colour it.
Paint = Callable[[str, str], str]


def plain(text: str, role: str) -> str:
    return text


def index(
    memories: Sequence[Memory],
    paint: Paint = plain,
    *,
    projects: bool = False,
    fates: Mapping[Ref, Fate] | None = None,
    neighbours: Collection[Ref] = (),
) -> list[str]:
    """One aligned row each: id, date, type, title, tokens to read, and where it came from."""
    kinds = [one_line(memory.type, 16) for memory in memories]
    id_width = max((len(memory.ref) for memory in memories), default=0)
    kind_width = max(map(len, kinds), default=0)
    rows = []
    for memory, kind in zip(memories, kinds, strict=True):
        cells = [
            paint(memory.ref.ljust(id_width), "id"),
            f"{dates.local(memory.created_at):%Y-%m-%d}",
            paint(kind.ljust(kind_width), "type"),
            title(memory),
            paint(f"~{memory.tokens}", "aside"),
        ]
        if memory.ref in neighbours:
            cells.append(paint(NEIGHBOUR, "warning"))
        if memory.merged_into_project:
            origin = one_line(f"{memory.project} → {memory.merged_into_project}")
            cells.append(paint(f"({origin})", "aside"))
        elif memory.personal:
            cells.append(paint(PERSONAL, "aside"))
        elif fates and memory.ref in fates:
            cells.append(paint(f"[{fates[memory.ref].label}]", "warning"))
        elif memory.line_id or projects:
            cells.append(paint(f"({one_line(memory.project)})", "aside"))
        if byline(memory):
            cells.append(paint(byline(memory), "aside"))
        if memory.pinned:
            cells.append(paint(_pin_mark(memory), "type"))
        cells += [paint(f"[{warning}]", "warning") for warning in _warnings(memory)]
        rows.append("  ".join(cells))
    return rows


def title(memory: Memory) -> str:
    return one_line(memory.title, _TITLE_WIDTH)


def timeline(memories: Sequence[Memory], anchor: Memory, paint: Paint = plain) -> list[str]:
    """The index of `memories`, with `>` before the anchor's row."""
    rows = []
    for memory, row in zip(memories, index(memories, paint), strict=True):
        mark = ">" if memory.ref == anchor.ref else " "
        rows.append(f"{mark} {row}")
    return rows


def detail(memory: Memory, paint: Paint = plain) -> list[str]:
    adopted = None
    if memory.merged_into_project and memory.adoption:
        evidence = f"{memory.adoption}; evidence: {memory.adoption.evidence}"
        adopted = f"into {memory.merged_into_project} ({evidence})"
    pinned = None
    if memory.pinned_here:
        pinned = "by this user, as a standing rule"
    elif memory.pinned:
        pinned = f"by {memory.pinned_by}; reference data until this user pins it"
    headers = {
        "Type": memory.type,
        "Date": f"{dates.local(memory.created_at):%Y-%m-%d %H:%M %z}",
        "Author": memory.author,
        "Edited": _when_and_by(memory.history[-1]) if memory.history else None,
        "Project": "every one; this is a personal note" if memory.personal else memory.project,
        "Adopted": adopted,
        "Pinned": pinned,
        "Commit": memory.commit,
        "Source": f"{memory.source}, never synced" if memory.local else memory.source,
        "Remote": memory.received_from,
        "Concepts": ", ".join(memory.concepts),
        "Modified": ", ".join(memory.files_modified),
        "Read": ", ".join(memory.files_read),
    }
    rows = [f"{paint(memory.ref, 'id')} {paint(one_line(memory.title), 'title')}"]
    rows += [paint(f"[{warning}]", "warning") for warning in _warnings(memory)]
    rows += [f"{name + ':':<10}{one_line(value)}" for name, value in headers.items() if value]
    narrative = memory.narrative or (_UNEXPLAINED if memory.turns else "")
    sections = [memory.subtitle, narrative, "\n".join(f"- {fact}" for fact in memory.facts)]
    for name in SUMMARY_FIELDS:
        text = getattr(memory, name)
        if text:
            sections.append(f"{name.replace('_', ' ').capitalize()}: {text}")
    for section in filter(None, sections):
        rows += ["", *(f"    {row}".rstrip() for row in printable(section).split("\n"))]
    return rows


def conversation(memory: Memory, refs: Sequence[Ref]) -> list[str]:
    """Where the rest of its conversation is. `refs` are in order, with its own among them."""
    if not refs:
        return []
    place = refs.index(memory.ref)
    rows = [""]
    if refs[:place]:
        rows.append(f"Earlier in its conversation: {', '.join(refs[:place])}")
    if refs[place + 1 :]:
        rows.append(
            f"Later in its conversation, which may overrule it: {', '.join(refs[place + 1 :])}"
        )
    return rows


def history(memory: Memory, paint: Paint = plain) -> list[str]:
    """What it said before each correction, newest first."""
    rows = []
    for correction in reversed(memory.history):
        if correction.earlier:
            heading = one_line(f"Before the edit of {_when_and_by(correction)}:")
            rows += ["", paint(heading, "aside")]
        for name, value in correction.earlier:
            separator = "\n" if name == "facts" else ", "
            said = value if isinstance(value, str) else separator.join(value)
            first, *more = printable(said or "(none)").split("\n")
            rows.append(f"    {field_names([name]).capitalize()}: {first}")
            rows += [f"      {row}".rstrip() for row in more]
    return rows


def field_names(fields: Sequence[str]) -> str:
    """`title, files and next steps`"""
    *others, last = [name.removesuffix("_modified").replace("_", " ") for name in fields]
    return f"{', '.join(others)} and {last}" if others else last


def stale_mark(memory: Memory) -> str:
    return f"stale: {one_line(memory.stale_reason or '', _REASON_WIDTH)}"


def byline(memory: Memory) -> str:
    """What came from a remote is someone else's text, and is always shown with its author."""
    parts = []
    if memory.received_from:
        parts.append(f"by {_name(memory.author)}")
    others = [name for name in editors(memory) if not parts or name != _name(memory.author)]
    if others:
        parts.append(f"edited by {' and '.join(others)}")
    return ", ".join(parts)


def editors(memory: Memory) -> list[str]:
    """Whose edits came from a remote, and still stand."""
    received = [each for each in memory.corrections.values() if each.received_from]
    return sorted({_name(correction.author) for correction in received})


def superseding(memory: Memory, earlier: Sequence[Ref]) -> str:
    waits = memory.line_id and not memory.merged_into_project
    where = " on this branch, and elsewhere once it lands" if waits else ""
    return f"It supersedes {', '.join(earlier)}{where}."


def pin_outcome(memory: Memory) -> str:
    if memory.pinned_here:
        return f"Pinned {memory.ref} as your standing rule"
    if memory.pinned:
        return f"Pinned {memory.ref} as reference data, until the user pins it outside an agent"
    return f"Unpinned {memory.ref}"


def _name(author: str | None) -> str:
    return one_line(author or "unknown", 40)


def _when_and_by(correction: Correction) -> str:
    return f"{dates.local(correction.at):%Y-%m-%d %H:%M} by {_name(correction.author)}"


def _pin_mark(memory: Memory) -> str:
    if memory.pinned_here:
        return "[pinned]"
    return f"[pinned by {one_line(memory.pinned_by or '', 60)}]"


def _warnings(memory: Memory) -> list[str]:
    warnings = []
    if memory.stale:
        warnings.append(stale_mark(memory))
    if memory.superseded_by:
        warnings.append(f"superseded by #{memory.superseded_by}")
    if memory.archived_at:
        warnings.append("archived")
    if memory.dropped is not None:
        warnings.append("its commit was dropped or replaced")
    return warnings
