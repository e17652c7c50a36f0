"""Memories as text: a row of an index first, the detail on request."""

from collections.abc import Callable, Sequence

from git_mem import dates
from git_mem.model import SUMMARY_FIELDS, Memory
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
_TITLE_WIDTH = 120

# Takes text and its role (id, type, aside, warning, title), and may colour it.
Paint = Callable[[str, str], str]


def plain(text: str, role: str) -> str:
    return text


def index(memories: Sequence[Memory], paint: Paint = plain, *, projects: bool = False) -> list[str]:
    """One aligned row each: id, date, type, title, tokens to read, and where it came from."""
    kinds = [one_line(memory.type, 16) for memory in memories]
    id_width = max((len(str(memory.ref)) for memory in memories), default=0)
    kind_width = max(map(len, kinds), default=0)
    rows = []
    for memory, kind in zip(memories, kinds, strict=True):
        origin = _origin(memory) or (one_line(memory.project) if projects else "")
        cells = (
            paint(str(memory.ref).ljust(id_width), "id"),
            f"{dates.local(memory.created_at):%Y-%m-%d}",
            paint(kind.ljust(kind_width), "type"),
            one_line(memory.title, _TITLE_WIDTH),
            paint(f"~{memory.tokens}", "aside"),
            origin and paint(f"({origin})", "aside"),
            byline(memory) and paint(byline(memory), "aside"),
            *(paint(f"[{warning}]", "warning") for warning in _warnings(memory)),
        )
        rows.append("  ".join(filter(None, cells)))
    return rows


def detail(memory: Memory, paint: Paint = plain) -> list[str]:
    evidence = memory.adoption and f"{memory.adoption}; evidence: {memory.adoption.evidence}"
    adopted = memory.merged_into_project and f"into {memory.merged_into_project} ({evidence})"
    headers = {
        "Type": memory.type,
        "Date": f"{dates.local(memory.created_at):%Y-%m-%d %H:%M %z}",
        "Author": memory.author,
        "Project": memory.project,
        "Adopted": adopted,
        "Commit": memory.commit,
        "Source": memory.source + ", never synced" * memory.local,
        "Remote": memory.received_from,
        "Concepts": ", ".join(memory.concepts),
        "Modified": ", ".join(memory.files_modified),
        "Read": ", ".join(memory.files_read),
    }
    rows = [f"{paint(str(memory.ref), 'id')} {paint(one_line(memory.title), 'title')}"]
    rows += [paint(f"[{warning}]", "warning") for warning in _warnings(memory)]
    rows += [f"{name + ':':<10}{one_line(value)}" for name, value in headers.items() if value]
    sections = [
        memory.subtitle,
        memory.narrative,
        "\n".join(f"- {fact}" for fact in memory.facts),
        *(
            f"{name.replace('_', ' ').capitalize()}: {text}"
            for name in SUMMARY_FIELDS
            if (text := getattr(memory, name))
        ),
    ]
    for section in filter(None, sections):
        rows += ["", *(f"    {row}".rstrip() for row in printable(section).split("\n"))]
    return rows


def byline(memory: Memory) -> str:
    """What came from a remote is someone else's text, and is always shown with its author."""
    return f"by {one_line(memory.author or 'unknown', 40)}" if memory.received_from else ""


def _origin(memory: Memory) -> str:
    if memory.merged_into_project:
        return one_line(f"{memory.project} → {memory.merged_into_project}")
    return one_line(memory.project) if memory.line_id else ""


def _warnings(memory: Memory) -> list[str]:
    warnings = (
        memory.stale_reason and f"stale: {one_line(memory.stale_reason)}",
        memory.superseded_by and f"superseded by #{memory.superseded_by}",
        memory.archived_at and "archived",
        memory.dropped is not None and "its commit was dropped or replaced",
    )
    return [warning for warning in warnings if isinstance(warning, str)]


def timeline(memories: Sequence[Memory], anchor: Memory, paint: Paint = plain) -> list[str]:
    """The index of `memories`, with `>` before the anchor's row."""
    marks = (">" if memory.ref == anchor.ref else " " for memory in memories)
    return [f"{mark} {row}" for mark, row in zip(marks, index(memories, paint), strict=True)]
