"""Taking out of a memory what must not leave the machine. Pure."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace

from git_mem.capture import wording
from git_mem.capture.save_turn import is_captured
from git_mem.model import Memory
from git_mem.sync import record_format


def as_shared(memory: Memory, author: str | None, turns: Iterable[Memory] = ()) -> Memory:
    """A memory without the prompt behind it, and without paths from outside the repository.

    `turns` are the observations of a summary's conversation, whose titles it repeats.
    """
    titles = {turn.title: _title(turn) for turn in turns}
    memory = replace(
        memory,
        learned=_retitled(memory.learned, titles),
        completed=_retitled(memory.completed, titles),
    )
    return replace(
        memory,
        title=_title(memory),
        subtitle=_subtitle(memory),
        request="",
        files_read=tuple(filter(record_format.is_inside, memory.files_read)),
        files_modified=tuple(filter(record_format.is_inside, memory.files_modified)),
        commit=memory.commit if record_format.COMMIT.fullmatch(memory.commit or "") else None,
        author=memory.author or author,
    )


def _retitled(text: str, titles: Mapping[str, str]) -> str:
    return "\n".join(titles.get(line, line) for line in text.split("\n"))


def _subtitle(memory: Memory) -> str:
    return "" if is_captured(memory) else memory.subtitle


def _title(memory: Memory) -> str:
    if not _has_prompt(memory) or memory.prompt_free_title or _is_title_sent_anyway(memory):
        return memory.title
    return _title_from_the_outcome(memory)


def _has_prompt(memory: Memory) -> bool:
    """A summary has its prompt as the request, and a captured turn as the subtitle."""
    return bool(memory.request or (is_captured(memory) and memory.subtitle))


def _is_title_sent_anyway(memory: Memory) -> bool:
    """Whether the title stands word for word in the rest of what is sent."""
    title = _plain(memory.title.removesuffix("…"))
    if not title:
        return False
    # Not `\b`, which finds no boundary within a script that is written without spaces.
    whole_words = re.compile(rf"(?<![a-z0-9]){re.escape(title)}(?![a-z0-9])")
    sent = (
        _subtitle(memory),
        memory.narrative,
        *memory.facts,
        memory.investigated,
        memory.learned,
        memory.completed,
        memory.next_steps,
    )
    return any(whole_words.search(_plain(text)) for text in sent)


def _plain(text: str) -> str:
    """Without what a sentence loses in becoming a title: its case, bold type and line breaks."""
    return " ".join(text.replace("**", "").casefold().split())


def _title_from_the_outcome(memory: Memory) -> str:
    outcome = wording.gist(memory.completed or memory.learned or memory.narrative)
    if not outcome and memory.files_modified and record_format.is_inside(memory.files_modified[0]):
        outcome = f"Changed {memory.files_modified[0]}"
    return wording.headline(outcome) or f"Untitled {memory.type}"
