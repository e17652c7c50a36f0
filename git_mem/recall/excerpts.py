"""The sentence or two of a memory that bear on an occasion."""

import re
from collections.abc import Mapping, Sequence

from git_mem.context import kinds
from git_mem.english import prose
from git_mem.model import Memory
from git_mem.recall import passages
from git_mem.store import word_matches
from git_mem.text import one_line

# In characters. Someone chose each word of a note, while a commit's title says most of it.
_NOTE_WIDTH = 320
_OTHER_WIDTH = 145
_TURN_WIDTH = 300  # and twice that for the best match
_MOST_EXAMINED = 6000
_MOST_SENTENCES = 40
_OPENING_BONUS = 0.4
# Lines of a commit message that credit or cite, and explain nothing.
_TRAILER = (
    r"(?im)^ *(?:[\w-]+-(?:by|to|in|id|on):|(?:refs?|bug|cc|see|link|cve|fixes|closes|source):"
    r"|(?:closes?|fix(?:es|ed)?|refs?|resolves?) +(?:#|gh-|https?:)|https?://\S+$|follow-?up to "
    r"|\(?cherry.picked from|this reverts commit |squashed commit of|commit [0-9a-f]{40}"
    r"|author: |date: ).*\n?"
)
_ADDRESS = r"(?<=\s)https?://\S{40,}"
# A table's row, or "Also:" with its list cut off, says nothing on its own.
_FRAGMENT = r".* \| .* \| |\S+(?: \S+){0,2}:$"
_ITEM = r"\n\s*\n|\n(?= *(?:[-*•]|\d+[.)]|#+) )"


def of(memories: Sequence[Memory], weights: Mapping[str, float]) -> list[str]:
    """One excerpt for each memory; empty if its title is all that it says."""
    every = [_sentences(memory) for memory in memories]
    flat = []
    for sentences in every:
        flat += sentences
    matches = iter(word_matches.among(flat, weights) if flat else [])
    found: list[str] = []
    for memory, sentences in zip(memories, every, strict=True):
        words = [next(matches) for _ in sentences]
        if kinds.is_turn(memory):
            width = _TURN_WIDTH if found else 2 * _TURN_WIDTH
            found.append(passages.excerpt(sentences, words, weights, width))
            continue
        scores = [sum(weights[word] for word in each) for each in words]
        width = _NOTE_WIDTH if kinds.is_deliberate(memory) else _OTHER_WIDTH
        found.append(_excerpt(sentences, scores, width))
    return found


def says_more_than_its_title(memory: Memory) -> bool:
    return bool(_sentences(memory))


def _excerpt(sentences: list[str], scores: list[float], width: int) -> str:
    whole = " ".join(sentences)
    if len(whole) <= width:
        return whole
    scores[0] += _OPENING_BONUS
    best = scores.index(max(scores))
    # What follows a statement often gives its reason or its remedy.
    with_next = " ".join(sentences[best : best + 2])
    if len(with_next) <= width:
        return with_next
    if len(sentences[best]) <= width:
        return sentences[best]
    start = sentences[best][: width - 1]
    return (start.rpartition(" ")[0] or start).rstrip(",;:") + "…"


def _sentences(memory: Memory) -> list[str]:
    if kinds.is_turn(memory):
        # Its reasons may outlast its code, but an agent would act on the code that it quotes.
        return [each for each in passages.sentences(memory) if not (memory.stale and "`" in each)]
    text = memory.narrative[:_MOST_EXAMINED]
    if kinds.is_commit(memory):
        text = re.sub(_ADDRESS, "", re.sub(_TRAILER, "", text))
    if kinds.is_deliberate(memory):
        text = f"{memory.subtitle}\n\n{text}".replace("```", "")
    sentences = []
    for paragraph in [*re.split(_ITEM, prose.without_code(text)), *memory.facts]:
        line = re.sub(r"^(?:[-*•]|#+) ", "", one_line(paragraph[:_MOST_EXAMINED]))
        for sentence in prose.split(line, by_capitals=True):
            is_title = sentence.rstrip(".").casefold() == memory.title.rstrip(".").casefold()
            is_fragment = kinds.is_commit(memory) and re.match(_FRAGMENT, sentence)
            if sentence and not (is_title or is_fragment):
                sentences.append(sentence)
    return sentences[:_MOST_SENTENCES]
