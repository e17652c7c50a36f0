"""Search results for a person: the matching words marked, and near-duplicates folded away."""

import re
import shutil
from collections.abc import Iterator

from git_mem import rendering
from git_mem.rendering import Paint
from git_mem.search import snippets
from git_mem.search.engine import Results

_INDENT = "    "
_WIDEST = 120


def rows(results: Results, query: str, paint: Paint, *, projects: bool) -> Iterator[str]:
    memories, repeats = results.memories, results.repeats
    listed = {memory.ref for memory in memories}
    shown = [memory for memory in memories if repeats.get(memory.ref) not in listed]
    width = min(shutil.get_terminal_size().columns, _WIDEST) - len(_INDENT)
    index = rendering.index(shown, paint, projects=projects, neighbours=results.neighbours)
    for memory, row, snippet in zip(shown, index, snippets.of(shown, query, width), strict=True):
        title = rendering.title(memory)
        before, _, after = row.partition(f"  {title}  ")
        yield f"{before}  {_marked(title, snippet.pattern, paint)}  {after}"
        if snippet.text:
            yield _INDENT + _marked(snippet.text, snippet.pattern, paint)
        alike = [each.ref for each in memories if repeats.get(each.ref) == memory.ref]
        if alike:
            yield _INDENT + paint(f"and {len(alike)} like it: {' '.join(alike)}", "aside")


def _marked(text: str, pattern: str, paint: Paint) -> str:
    return re.sub(pattern, lambda word: paint(word[0], "match"), text) if pattern else text
