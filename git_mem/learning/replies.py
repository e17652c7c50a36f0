"""Checking a model's changes against the turns that it was given. Pure."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from git_mem.english import prose
from git_mem.english.vocabulary import DENYING
from git_mem.errors import InputError
from git_mem.exchange.fields import Fields
from git_mem.frozen import Frozen
from git_mem.learning.batches import Batch, Reading
from git_mem.learning.prompt import ACTIONS, ADD, CORRECT, DROP, PROJECT
from git_mem.lesson import AT_A_FILE, OCCASIONS, ON_A_TOPIC
from git_mem.model import Memory
from git_mem.text import one_line

_TITLE_WIDTH = 200
_WHY_WIDTH = 1000
_QUOTATION_WIDTH = 400
_TOPIC_WIDTH = 60
_MOST_TOPICS = 4
_MOST_CHANGES = 60
_QUOTED = r'"([^"]+)"|“([^”]+)”|(?<!\w)[\'‘](\w.*?)[\'’](?!\w)'
_OF_THE_USER = r"(?i)\b(?:the user|they)\b"
_SPEAKS_FOR_THE_USER = r"(?i)\bthe user (?:said|says|asked|asks|want\w*|prefer\w*|told|insist\w*)\b"


class Proposal(Frozen, kw_only=True):
    action: str
    cited: Sequence[Reading]  # in order
    target: Memory | None  # None for a new lesson
    title: str
    why: str
    user_said: str  # as they wrote it
    when: str
    topics: tuple[str, ...]
    files: tuple[str, ...]
    holds_everywhere: bool


class Checker:
    """For one request. A flawed reply is sent back once; after that its sound changes count."""

    def __init__(self, batch: Batch, known: Sequence[Memory]) -> None:
        self._batch = batch
        self._known = {memory.id: memory for memory in known}
        self._has_complained = False
        self.refused = 0

    def __call__(self, reply: Any) -> list[Proposal]:
        """Raises ValueError, in words for the model."""
        listed = reply.get("changes") if isinstance(reply, Mapping) else reply
        if not isinstance(listed, list) or len(listed) > _MOST_CHANGES:
            raise ValueError(f"it needs a list called changes, of at most {_MOST_CHANGES}")
        sound = []
        flaws = []
        for number, given in enumerate(listed, 1):
            try:
                sound.append(self._proposal(Fields(given, "a change")))
            except (ValueError, InputError) as flaw:
                flaws.append(f"in change {number}, {flaw}")
        if flaws and not (sound and self._has_complained):
            self._has_complained = True
            raise ValueError("; ".join(flaws))
        self.refused = len(flaws)
        return sound

    def _proposal(self, given: Fields) -> Proposal:
        action = given.text("action").lower()
        if action not in ACTIONS:
            raise ValueError(f"the action must be one of {', '.join(ACTIONS)}")
        cited = self._cited(given)
        target = None if action == ADD else self._known.get(_number(given.text("id")))
        if action != ADD and target is None:
            raise ValueError("the id is not that of a lesson or a note")
        title = one_line(given.text("title"), _TITLE_WIDTH)
        why = one_line(given.text("why"), _WHY_WIDTH)
        if (action in (ADD, CORRECT) and not title) or (action == DROP and not why):
            raise ValueError("a lesson needs a title, and a drop needs its why")
        user_said = _as_they_wrote_it(given.text("user_said"), cited)
        _check_attributions(f"{title}. {why}", cited, target)
        files = _known_files(given.texts("files"), cited, target)
        topics = given.texts("topics") or (target.topics if target else ())
        when = given.text("when").lower()
        if when not in OCCASIONS or (when == AT_A_FILE and not files):
            when = ON_A_TOPIC
        return Proposal(
            action=action,
            cited=cited,
            target=target,
            title=title,
            why=why,
            user_said=one_line(user_said, _QUOTATION_WIDTH),
            when=when,
            topics=tuple(one_line(each, _TOPIC_WIDTH) for each in topics[:_MOST_TOPICS]),
            files=files,
            holds_everywhere=given.text("reach").lower() == PROJECT,
        )

    def _cited(self, given: Fields) -> list[Reading]:
        numbers = sorted(set(map(_number, given.texts("turns"))))
        if not numbers or numbers[0] < 1 or numbers[-1] > len(self._batch):
            raise ValueError(f"it must cite turns from 1 to {len(self._batch)}")
        return [self._batch[number - 1] for number in numbers]


def _number(text: str) -> int:
    digits = text.strip().removeprefix("#")
    return int(digits) if digits.isascii() and digits.isdigit() else 0


def _as_they_wrote_it(quotation: str, cited: Sequence[Reading]) -> str:
    if not re.search(r"\w", quotation):
        return ""
    for reading in cited:
        for message in reading.users_words:
            found = _find(quotation, message)
            if found:
                return _with_its_denial(found, message)
    raise ValueError("user_said is not word for word in one message of the user's in those turns")


def _with_its_denial(passage: str, message: str) -> str:
    """Cut from "never mock it", the words "mock it" would say the opposite of what the user did."""
    lead_in = re.split(r"[.!?;:,](?:\s|$)|\n", message[: message.index(passage)])[-1]
    is_denied = not set(prose.words(lead_in)).isdisjoint(DENYING)
    return (lead_in + passage).strip() if is_denied else passage


def _check_attributions(text: str, cited: Sequence[Reading], target: Memory | None) -> None:
    """A lesson that is corrected may keep what it said of the user before."""
    said = [message for reading in cited for message in reading.users_words]
    if target:
        said += [target.title, target.narrative, *target.facts]
    if not said and re.search(_SPEAKS_FOR_THE_USER, text):
        raise ValueError("it speaks for the user, who said nothing in those turns")
    for sentence in re.split(r"(?<=[.!?])\s+(?=[A-Z])", re.sub(r"`[^`]*`", "", text)):
        if re.search(_OF_THE_USER, sentence):
            for quoted in map("".join, re.findall(_QUOTED, sentence)):
                if not any(_find(quoted, message) for message in said):
                    raise ValueError(f"the user did not say {quoted!r} in those turns")


def _find(quotation: str, message: str) -> str:
    """The passage with these very words, whatever their case and the marks between them."""
    words = re.findall(r"\w+", quotation)
    pattern = r"\W+".join(map(re.escape, words))
    # Not `\b`, which finds no boundary within a script that is written without spaces.
    found = re.search(rf"(?i)(?<![a-z0-9]){pattern}(?![a-z0-9'’])[`'\"?!)]*", message)
    return found[0] if words and found else ""


def _known_files(
    paths: Sequence[str], cited: Sequence[Reading], target: Memory | None
) -> tuple[str, ...]:
    """The model may choose among the files of its sources, but cannot add to them."""
    known = set(target.files if target else ())
    if not paths:
        return tuple(sorted(known))
    for reading in cited:
        known.update(reading.memory.files)
    return tuple(path for path in dict.fromkeys(paths) if path in known)
