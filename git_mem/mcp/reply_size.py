"""How much of a reply the client shows. Past that, its model gets a preview or a file's name."""

import json
from contextvars import ContextVar

# Codex shows 10,000 tokens, which it counts as four bytes each, and Gemini CLI 40,000 characters.
# Claude Code and OpenCode show about 50,000.
USUAL_BYTES = 39_000
COPILOT_BYTES = 20_000

_most_bytes = ContextVar("most_bytes", default=USUAL_BYTES)


def choose_for(client_name: str) -> None:
    """For the call in hand."""
    _most_bytes.set(COPILOT_BYTES if "copilot" in client_name.lower() else USUAL_BYTES)


def most() -> int:
    return _most_bytes.get()


def of(text: str) -> int:
    """In UTF-8 and with JSON's escapes, which is the most that any client counts."""
    return len(json.dumps(text, ensure_ascii=False).encode(errors="replace"))


def cut(text: str, room: int) -> str:
    """`text`, or as much of its start as fits in `room`."""
    while of(text) > room:
        text = text[: len(text) * room // of(text) - 2] + "…"
    return text
