"""Why each memory matched, as plain pieces of text that a page can mark."""

import re

from git_mem.search import snippets
from git_mem.search.engine import Results
from git_mem.web.responses import Json

_WIDTH = 200


def of(results: Results, query: str) -> list[Json]:
    memories = results.memories
    found: list[Json] = []
    for memory, snippet in zip(memories, snippets.of(memories, query, _WIDTH), strict=True):
        title = _pieces(memory.title, snippet.pattern)
        text = _pieces(snippet.text, snippet.pattern)
        found.append({"title": title, "text": text, "repeats": results.repeats.get(memory.ref)})
    return found


def _pieces(text: str, pattern: str) -> list[str]:
    """Every second piece is a matching word."""
    return re.split(f"({pattern})", text) if pattern else [text]
