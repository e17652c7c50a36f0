"""Finding the memories that an id or a commit's id names."""

import re
from collections.abc import Sequence

from git_mem.frozen import replace
from git_mem.model import Filters, Memory, Ref
from git_mem.store import commits
from git_mem.view import View

_MOST = 200


def named_by_any(view: View, words: Sequence[str], filters: Filters) -> list[Memory]:
    found: dict[Ref, Memory] = {}
    for word in words[:_MOST]:
        found |= {memory.ref: memory for memory in named_by(view, word, filters)}
    return list(found.values())


def named_by(view: View, text: str, filters: Filters) -> list[Memory]:
    """Those in view, if `text` is an id or a commit's id. An id finds a summary too."""
    if re.fullmatch(r"#?[Ss]?[0-9]{1,6}|[#Ss][0-9]{1,15}", text):
        refs = [Ref.parse(text)]
        filters = replace(filters, summaries=filters.summaries or not filters.types)
    else:
        refs = of_commit(view, text)[:_MOST]
        # An agent's commit is shown as the turn that made it.
        successors = [memory.superseded_by for memory in view.get(refs)]
        refs += [Ref.of(successor) for successor in successors if successor]
    if not refs:
        return []
    found = view.recent(replace(filters, only=tuple(refs)), _MOST)
    return sorted(found, key=lambda memory: refs.index(memory.ref))


def of_commit(view: View, text: str) -> list[Ref]:
    """The memory of the commit whose id begins so, or else those that it adopted."""
    return commits.with_prefix(view.store, text.lower()) if may_be_commit(text) else []


def may_be_commit(text: str) -> bool:
    return re.fullmatch(r"[0-9a-fA-F]{7,64}", text) is not None
