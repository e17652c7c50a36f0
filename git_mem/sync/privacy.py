"""Taking out of a memory what must not leave the machine. Pure."""

import re
from collections.abc import Iterable, Mapping

from git_mem.capture import statements
from git_mem.capture.stamps import is_captured
from git_mem.frozen import replace
from git_mem.model import Correction, Memory
from git_mem.sync import record_format


def as_shared(memory: Memory, author: str | None, turns: Iterable[Memory] = ()) -> Memory:
    """A memory without the prompt behind it, and without paths from outside the repository.

    `turns` are the observations of a summary's conversation, whose titles it repeats.
    """
    titles = {}
    for turn in turns:
        for version in (turn, *turn.earlier_versions()):
            titles[version.title] = _title(turn)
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


def shared_edits(memory: Memory) -> tuple[Correction, ...]:
    """The corrections that still stand, each with the fields that it decides and that may leave."""
    decided: dict[Correction, list[str]] = {}
    for name, correction in memory.corrections.items():
        if name not in private_fields(memory):
            decided.setdefault(correction, []).append(name)
    return tuple(replace(each, fields=tuple(names), earlier=()) for each, names in decided.items())


def private_fields(memory: Memory) -> tuple[str, ...]:
    """Those that hold the user's prompt."""
    return ("request", "subtitle") if is_captured(memory) else ("request",)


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
    private = private_fields(memory)
    # An edit may have cleared it, and left the title that was made from it.
    return any(getattr(memory, name) or name in memory.corrections for name in private)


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
    outcome = statements.gist(memory.completed or memory.learned or memory.narrative)
    if not outcome and memory.files_modified and record_format.is_inside(memory.files_modified[0]):
        outcome = f"Changed {memory.files_modified[0]}"
    return statements.headline(outcome) or f"Untitled {memory.type}"
