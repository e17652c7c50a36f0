"""What an episode settled, in the user's own words and the agent's last answer. Pure.

Lines are dropped to fit, but never a reply while an answer before it stays. So a proposal cannot
stand without the ruling on it.
"""

from collections.abc import Sequence

from git_mem.english import prose
from git_mem.model import Memory
from git_mem.recall import passages, task_words
from git_mem.recall.episodes import Episode
from git_mem.recall.exchanges import Exchange
from git_mem.recall.passages import Words
from git_mem.text import one_line, shorten
from git_mem.turn import QUESTION, REVIEWER, UNKNOWN, USER

# In characters.
_MESSAGE = 900
_LAST_ANSWER = 1000
_ANSWER = 700
_LESSER_ANSWER = 330
_QUESTION = 160
_DOCUMENT = 330
_BRIEF_REPLY = 60  # which means little without the question that it answers

_AROUND_A_PASTE = "\"'`“” \n"

_USER = "The user: "
_UNKNOWN = "The prompt: "
_ASKED = "The agent asked: "
_REVIEWER = "A reviewer wrote: "
_LAST = "The agent: "
_EARLIER = "The agent (what follows may correct this): "
_LEFT_OUT = "(Earlier messages are left out.)"
_UNTITLED = "What a conversation settled"


# What is dropped first, when there is too little room. After these go the oldest lines.
_BACKGROUND, _THE_MATCH, _NEEDED = range(3)


class _Line:
    def __init__(self, text: str, need: int = _NEEDED, *, is_an_answer: bool = False) -> None:
        self.text = text
        self.need = need
        self.is_an_answer = is_an_answer


class Dialogue:
    def __init__(self, episode: Episode, words: Words, *, has_its_lines: bool) -> None:
        """`has_its_lines` if the code in hand is known to be the episode's own."""
        self._episode = episode
        self._has_its_lines = has_its_lines
        self._words = words
        self._lines: list[_Line] = []
        exchanges = episode.exchanges
        standing = [each for each in exchanges if self._stands(each)]
        for each in exchanges:
            self._lines += self._heard(each)
            if each in standing:
                self._lines += self._answer(each, is_last=each is standing[-1])

    def within(self, size: int) -> list[str]:
        """The lines that fit in so many bytes. There are none if the last ruling does not."""
        lines = list(self._lines)
        for line in sorted(self._lines, key=lambda line: line.need):
            if line.need != _NEEDED and _size(lines) > size:
                lines.remove(line)
        whole = len(lines)
        while _size(lines) > size:
            lines.pop(0)
        if len(lines) == whole:
            return [line.text for line in lines]
        if all(line.is_an_answer for line in lines) and self._episode.has_a_ruling:
            return []
        return [_LEFT_OUT, *(line.text for line in lines)] if lines else []

    def _stands(self, exchange: Exchange) -> bool:
        following = self._episode.following(exchange)
        if following and following.takes_back:
            return False
        if exchange.memory.is_withheld and not _restates_a_ruling(exchange):
            return False
        return bool(self._statements(exchange))

    def _statements(self, exchange: Exchange) -> list[str]:
        every = passages.statements(exchange.answer)
        if not exchange.memory.stale or self._has_its_lines or _restates_a_ruling(exchange):
            return every
        # Its reasons may outlast its code, but an agent would act on the code that it quotes.
        return [sentence for sentence in every if "`" not in sentence]

    def _heard(self, exchange: Exchange) -> list[_Line]:
        lines = []
        previous = self._episode.previous(exchange)
        if previous and 0 < len(exchange.said) <= _BRIEF_REPLY and _ends_by_asking(previous):
            question = shorten(_last_sentence(previous), _QUESTION)
            lines.append(_Line(_ASKED + question, _BACKGROUND))
        for part in exchange.heard:
            if part.speaker == QUESTION:
                lines.append(_Line(_ASKED + one_line(part.text, _QUESTION)))
            elif part.speaker == USER and part.text.strip(_AROUND_A_PASTE):
                sentences = prose.split(one_line(part.text))
                lines.append(_Line(_USER + passages.within(sentences, self._words, _MESSAGE)))
            elif part.speaker == UNKNOWN and not passages.reasons_of_a_plan(part.text):
                sentences = prose.split(one_line(part.text))
                text = _UNKNOWN + passages.within(sentences, self._words, _DOCUMENT)
                if len(part.text) <= _DOCUMENT:  # it may be a person's ruling all the same
                    lines.append(_Line(text))
                elif exchange is self._episode.best:
                    lines.append(_Line(text, _BACKGROUND))
        for comment in exchange.turn.said_by(REVIEWER):
            if any(map(task_words.is_specific, passages.words_in(comment, self._words))):
                text = passages.within(prose.split(one_line(comment)), self._words, _DOCUMENT)
                lines.append(_Line(_REVIEWER + text, _THE_MATCH))
        return lines

    def _answer(self, exchange: Exchange, *, is_last: bool) -> list[_Line]:
        episode = self._episode
        following = episode.following(exchange)
        later = episode.exchanges[episode.exchanges.index(exchange) + 1 :]
        is_accepted = following in later and following is not None and following.assents
        is_best = exchange is episode.best
        is_ruled_on = any(each.is_a_ruling and not each.assents for each in later)
        is_an_offer = is_ruled_on and _ends_by_asking(exchange)
        if not (is_last or is_accepted or (is_best and not is_an_offer)):
            return []
        # The answer to a ruling says most where it takes up the user's words.
        ruled = task_words.of(exchange.said) if exchange.is_a_ruling else []
        words = dict.fromkeys(filter(task_words.is_specific, ruled), 0.5) | dict(self._words)
        width = _LESSER_ANSWER
        if is_last and (is_best or _restates_a_ruling(exchange)):
            width = _LAST_ANSWER
        elif is_best and (exchange.did_work or not is_ruled_on):
            width = _ANSWER
        text = passages.within(self._statements(exchange), words, width)
        is_final = not later or (is_accepted and len(later) == 1)
        label = _LAST if is_final else _EARLIER
        need = _NEEDED if is_last else _THE_MATCH if is_best else _BACKGROUND
        return [_Line(label + text, need, is_an_answer=True)]


def title(episode: Episode, memory: Memory) -> str:
    return memory.title if title_stands(episode, memory) else _UNTITLED


def title_stands(episode: Episode, memory: Memory) -> bool:
    """A title is drawn from an answer, so it may be the very proposal that was overruled."""
    its = [each for each in episode.exchanges if each.memory.ref == memory.ref]
    committed = [each for each in its if memory.title in (c.subject for c in each.turn.commits)]
    later = episode.exchanges[episode.exchanges.index((committed or its)[0]) + 1 :]
    return not memory.is_withheld and not any(e.is_a_ruling or e.takes_back for e in later)


def _restates_a_ruling(exchange: Exchange) -> bool:
    """Such an answer holds whatever has become of the code."""
    return exchange.is_a_ruling and not exchange.did_work


def _last_sentence(exchange: Exchange) -> str:
    return prose.split(one_line(exchange.answer.strip().rpartition("\n")[2]))[-1]


def _ends_by_asking(exchange: Exchange) -> bool:
    return exchange.answer.rstrip("* \n").endswith(("?", "？"))


def _size(lines: Sequence[_Line]) -> int:
    return sum(len(line.text.encode()) for line in lines)
