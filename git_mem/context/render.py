"""The text of an agent's context. Pure."""

from collections.abc import Sequence

from git_mem import dates, frames
from git_mem.model import SUMMARY_FIELDS, Memory
from git_mem.rendering import ICONS, OTHER_ICON, byline
from git_mem.text import one_line

_TAG = "git-mem-context"
_FETCHING = (
    "~N is the tokens to read one in full: get_observations(ids) or `git mem show ID`. "
    "For more: search, timeline or `git mem search QUERY`."
)
_NO_FILE = "General"
_TITLE_WIDTH = 100


def frame(index: Sequence[str], summaries: Sequence[str], notice: str = "") -> str:
    """The whole context, from the rows of its two sections."""
    sections = (
        [frames.PREAMBLE, _FETCHING if index or summaries else "No memories to list here."],
        [f"Warning: {_quoted(notice, 400)}"] if notice else [],
        index,
        summaries,
    )
    body = "\n\n".join("\n".join(rows) for rows in sections if rows)
    return frames.frame(_TAG, body)


def index(memories: Sequence[Memory]) -> list[str]:
    """A legend, then one row for each memory, by day and file, newest first."""
    days: dict[str, dict[str, list[Memory]]] = {}
    for memory in sorted(memories, key=lambda m: (m.created_at, m.id), reverse=True):
        files = days.setdefault(_day(memory), {})
        files.setdefault(next(iter(memory.files), _NO_FILE), []).append(memory)
    rows = [_legend(memories)] if memories else []
    for day, files in days.items():
        rows.append(f"## {day}")
        for path, group in files.items():
            if path != _NO_FILE or len(files) > 1:
                rows.append(f"### {_quoted(path, _TITLE_WIDTH)}")
            rows += [_row(memory, ICONS.get(memory.type, OTHER_ICON)) for memory in group]
    return rows


def conversations(summaries: Sequence[Memory], width: int) -> list[str]:
    """One row for each summary. With a `width`, the first is shown in full, to that a field."""
    rows = [_row(summary, _day(summary)) for summary in summaries]
    if rows and width:
        rows[1:1] = _fields(summaries[0], width)
    return ["## Recent conversations", *rows] if rows else []


def _fields(summary: Memory, width: int) -> list[str]:
    rows = []
    for name in ("narrative", *SUMMARY_FIELDS):
        text = getattr(summary, name)
        if text and text.rstrip(".") != summary.title:
            label = name.replace("_", " ").capitalize()
            rows.append(f"  {label}: {_quoted(_run_on(text), width)}")
    return rows


def _legend(memories: Sequence[Memory]) -> str:
    present = {memory.type for memory in memories}
    entries = [f"{icon} {kind}" for kind, icon in ICONS.items() if kind in present]
    entries += [f"{OTHER_ICON} other"] if present - ICONS.keys() else []
    return f"Legend: {', '.join(entries)}"


def _row(memory: Memory, label: str) -> str:
    row = f"{memory.ref} {label} {_quoted(memory.title, _TITLE_WIDTH)} ~{memory.tokens}"
    return f"{row} {_quoted(byline(memory), _TITLE_WIDTH)}".rstrip()


def _run_on(lines: str) -> str:
    return "; ".join(filter(None, (line.strip() for line in lines.split("\n")))).replace(
        ".; ", ". "
    )


def _day(memory: Memory) -> str:
    return dates.local(memory.created_at).date().isoformat()


def _quoted(text: str, width: int) -> str:
    """Users' text, unable to start a row of its own."""
    return one_line(text[: 4 * width], width)
