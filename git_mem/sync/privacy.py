"""Taking out of a memory what must not leave the machine. Pure."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace

from git_mem.capture import wording
from git_mem.capture.save_turn import is_captured
from git_mem.model import SUMMARY, Memory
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
        subtitle="" if is_captured(memory) else memory.subtitle,
        request="",
        files_read=tuple(filter(record_format.is_inside, memory.files_read)),
        files_modified=tuple(filter(record_format.is_inside, memory.files_modified)),
        commit=memory.commit if record_format.COMMIT.fullmatch(memory.commit or "") else None,
        author=memory.author or author,
    )


def _retitled(text: str, titles: Mapping[str, str]) -> str:
    return "\n".join(titles.get(line, line) for line in text.split("\n"))


def _title(memory: Memory) -> str:
    return _title_from_the_outcome(memory) if _quotes_the_prompt(memory) else memory.title


def _quotes_the_prompt(memory: Memory) -> bool:
    """A summary has its prompt as the request, and a captured turn as the subtitle."""
    prompt = memory.request or (memory.subtitle if is_captured(memory) else "")
    if not prompt:
        return False
    if memory.type == SUMMARY and is_captured(memory):
        return True
    title, asked = _bare(memory.title), _bare(wording.gist(prompt) or prompt)
    outcome = _bare(" ".join((memory.narrative, *memory.facts)))
    if title in outcome:
        return False
    # Of a prompt that was cut short, the title may quote the rest.
    is_cut = prompt.endswith("…")
    return is_cut or asked[: len(title)] in title or _is_spliced(title, _bare(prompt), outcome)


def _is_spliced(title: str, prompt: str, outcome: str) -> bool:
    """Whether a title is some of the prompt, followed by any of the answer."""
    words = title.split()
    return any(
        " ".join(words[:cut]) in prompt and " ".join(words[cut:]) in outcome
        for cut in range(1, len(words) + 1)
    )


def _title_from_the_outcome(memory: Memory) -> str:
    outcome = wording.gist(memory.completed or memory.learned or memory.narrative)
    if not outcome and memory.files_modified and record_format.is_inside(memory.files_modified[0]):
        outcome = f"Changed {memory.files_modified[0]}"
    return wording.headline(outcome) or f"Untitled {memory.type}"


def _bare(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.casefold()))
