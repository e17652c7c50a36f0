"""Taking what may be kept out of a client's JSON, whose shape is never trusted."""

from collections.abc import Mapping

from git_mem.redact import redact
from git_mem.redact.private import has_private
from git_mem.text import storable

Json = Mapping[str, object]

# What tools and clients inject. Captured again, a memory would echo for ever.
_INJECTED = (
    "hook_context",
    "git-mem-context",
    "git-mem-rules",
    "git-mem-recall",
    "git-mem-reference",
    "git-mem-note",
    "claude-mem-context",
    "system-reminder",
    "session_context",
)
OMITTED = "[…]"
_GAP = f"\n{OMITTED}\n"
_MOST_EXAMINED = 50_000  # characters, at each end


def sanitise(text: str, most: int) -> str:
    """`text` without injected or secret parts; if it is long, only its start and its end.

    Redaction comes first: a secret that was cut in two would no longer look like one.
    """
    kept = without_injected(redact(storable(clipped(text))))
    kept = kept.replace("\r\n", "\n").strip()
    if len(kept) <= most:
        return kept
    return kept[: most * 2 // 3] + _GAP + kept[-(most // 3) :]


def holds_private_text(value: object) -> bool:
    """Whether any string in a JSON value has a private passage."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return any(map(holds_private_text, value))
    return isinstance(value, str) and has_private(value)


def without_injected(text: str) -> str:
    for tag in _INJECTED:
        text = _without(text, f"<{tag}>", f"</{tag}>")
    return text


def clipped(text: str) -> str:
    """The ends of a text so long that examining all of it would keep the agent waiting."""
    if len(text) <= 3 * _MOST_EXAMINED:
        return text
    # No word or line is split. A private passage or key may have opened in the part left out.
    pieces = text[:_MOST_EXAMINED].rsplit(maxsplit=1)
    start = pieces[0] if pieces else ""
    if "private" in text.lower():
        return start + _GAP
    return start + _GAP + text[-_MOST_EXAMINED:].partition("\n")[2]


def string(fields: Json, *names: str) -> str:
    """The first of these members that is text."""
    for name in names:
        value = fields.get(name)
        if value and isinstance(value, str):
            return value
    return ""


def strings(value: object) -> list[str]:
    return [item for item in value if isinstance(item, str)] if isinstance(value, list) else []


def mapping(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def mappings(value: object) -> list[Json]:
    if not isinstance(value, list):
        return []
    return [item for item in value if isinstance(item, dict)]


def prose(value: object) -> str:
    """A message's content, which is text or a list of blocks that may hold some."""
    if isinstance(value, str):
        return value
    texts = []
    for block in mappings(value):
        text = string(block, "text")
        if text:
            texts.append(text)
    return "\n".join(texts)


def _without(text: str, opening: str, closing: str) -> str:
    kept = []
    position = 0
    while True:
        start = text.find(opening, position)
        if start < 0:
            break
        end = text.find(closing, start)
        if end < 0:
            break
        kept.append(text[position:start])
        position = end + len(closing)
    return "".join(kept) + text[position:]
