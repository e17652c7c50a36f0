"""An agent's start-up context: the pins, then as many of the best memories as fit its budget."""

import math
from collections.abc import Callable, Sequence
from itertools import chain, islice

from git_mem.context import choose, handing_over, kinds, later_work, pins, render
from git_mem.context.handing_over import ANYONE, Handing, Reader
from git_mem.context.pins import CLIENT_LIMIT
from git_mem.frozen import Frozen
from git_mem.lesson import ALWAYS
from git_mem.model import GONE, LESSON, REQUEST, Memory, Ref
from git_mem.store import failures, reading, start_up
from git_mem.text import tokens
from git_mem.view import View

_LESSONS_SHARE = 0.7  # and then whatever the notes and the branch leave
_HAND_OVER_SHARE = 0.6
_SUMMARY_SHARE = 0.35
_ASKING_SHARE = 0.3  # a small budget goes to memories alone
_FIELD_WIDTHS = (2000, 1000, 500, 300, 200, 120, 60)
_MOST_FAILURES = 3
_LATEST_WORK = 3
_JUDGING_SECONDS = 1.0
_FAILURES = "Failures that keep coming back"
_CONVERSATIONS = "Recent conversations"
_SECTIONS = (
    choose.LESSONS,
    choose.REQUESTS,
    _FAILURES,
    choose.NOTES,
    choose.THIS_BRANCH,
    choose.JUST_ADOPTED,
    choose.RECENT_WORK,
    _CONVERSATIONS,
    choose.COMMITS,
)
_HISTORY = (choose.RECENT_WORK, choose.COMMITS)


class Briefing(Frozen):
    text: str
    memories: tuple[Memory, ...]
    notice: str  # for the user
    told_in_full: tuple[Ref, ...] = ()  # those whose text is given, and not only their title
    overflow: str = ""  # says so if the pins did not fit
    handing: Handing = Handing()  # it follows `text`

    @property
    def whole(self) -> str:
        return "\n".join(filter(None, (self.text, self.handing.text)))

    def as_json(self) -> dict[str, object]:
        return {
            "text": self.whole,
            "tokens": tokens(self.whole),
            "hand_overs": [hand_over.as_json() for hand_over in self.handing.hand_overs],
            "memories": [memory.as_json() for memory in self.memories],
        }


class _Index:
    """Rows under their headings, in no more than `room` bytes."""

    def __init__(self, room: int, most_memories: int) -> None:
        self.room = room
        self._most_memories = most_memories
        self.memories: list[Memory] = []
        self._rows: dict[str, list[str]] = {}

    def add(self, section: str, rows: Sequence[str], most: int = CLIENT_LIMIT) -> bool:
        """All of the rows or, if they do not fit, none."""
        size = sum(len(row.encode()) + 1 for row in rows)
        if section not in self._rows:
            size += len(f"\n\n## {section}")
        if size > min(self.room, most):
            return False
        self.room -= size
        self._rows.setdefault(section, []).extend(rows)
        return True

    def add_memory(self, section: str, memory: Memory, *, is_later: bool) -> bool:
        fits = self.add(section, [render.row(memory, is_later=is_later)])
        if fits:
            self.memories.append(memory)
        return fits

    def add_lessons(self, lessons: Sequence[Memory], chooser: choose.Chooser, share: float) -> None:
        """Those that it lacks, in order, within a share of what is left of its room and count."""
        spared = int(self.room * (1 - share))
        most = len(self.memories) + math.ceil((self._most_memories - len(self.memories)) * share)
        for memory in lessons:
            if memory in self.memories or len(self.memories) >= most:
                continue
            section = choose.REQUESTS if memory.kind == REQUEST else choose.LESSONS
            rows = [render.lesson(memory, is_later=chooser.is_later(memory))]
            if memory.ref in chooser.quoted:
                rows.append(render.as_asked(chooser.quoted[memory.ref]))
            if self.add(section, rows, self.room - spared):
                self.memories.append(memory)

    def add_observations(self, memories: Sequence[Memory], chooser: choose.Chooser) -> None:
        for memory in memories[: self._most_memories - len(self.memories)]:
            if not self.add_memory(
                chooser.section(memory), memory, is_later=chooser.is_later(memory)
            ):
                break

    def paragraphs(self) -> list[str]:
        filled = [section for section in _SECTIONS if section in self._rows]
        return ["\n".join([f"## {section}", *self._rows[section]]) for section in filled]


def compose(
    view: View,
    notice: str = "",
    folder: str | None = None,
    is_loaded: Callable[[Memory], bool] = lambda memory: False,
    reader: Reader = ANYONE,
) -> Briefing:
    """What an agent that starts in this view is told. A `notice` comes first, as a warning."""
    every_pin = start_up.pins(view.store, view.scope)
    later = later_work.find(view)
    chooser = choose.Chooser(view, folder, later, {memory.ref for memory in every_pin}, is_loaded)
    recurring = []
    if view.settings.number("contextCount"):
        recurring = failures.recurring(view.store, view.scope, _MOST_FAILURES)
    mended = reading.get(view.store, [failure.ref for failure in recurring])
    every_pin, lessons, observations, summaries, mended = _judged(
        view, every_pin, *chooser.observations(every_pin), chooser.summaries(), mended
    )
    pinned = pins.fit([memory for memory in every_pin if not is_loaded(memory)])
    opening = [render.warning(notice), render.warning(pinned.overflow), render.behind(later)]

    # However long the pins are, the index keeps half of its budget, if the client has room.
    budget = 4 * view.settings.number("contextTokens")
    room = min(max(budget - pinned.size, budget // 2), CLIENT_LIMIT - pinned.size)
    handing = handing_over.to(view, reader, int(room * _HAND_OVER_SHARE))
    room -= len(handing.text.encode()) + bool(handing.text)
    room_left = room - len(render.frame(opening).encode())
    asks = len(render.ASKING) <= _ASKING_SHARE * room_left
    index = _Index(
        room - len(render.frame(opening, asks=asks).encode()), view.settings.number("contextCount")
    )
    by_ref = {memory.ref: memory for memory in mended}
    for failure in recurring:
        memory = by_ref.get(failure.ref)
        if memory and not failure.was_undone(memory):
            index.add(_FAILURES, [render.failure(failure, memory)], index.room // 4)
    lessons = list(filter(_is_listed, lessons))
    observations = list(filter(_is_listed, observations))
    history = [memory for memory in observations if chooser.section(memory) in _HISTORY]
    index.add_lessons(lessons, chooser, _LESSONS_SHARE)
    # The trunk's history gives way to lessons, but never to one more note.
    if all(memory in index.memories for memory in lessons):
        history = []
    elif choose.THIS_BRANCH not in map(chooser.section, observations):
        history = history[_LATEST_WORK:]  # it is all that tells where the work stands
    index.add_observations([memory for memory in observations if memory not in history], chooser)
    index.add_lessons(lessons, chooser, 1)
    index.add_observations(history, chooser)
    # A summary has no room for a mark, and the rows above have the marks of its turns.
    summaries = [summary for summary in summaries if not summary.staleness]
    if reader.was_compacted:  # it would take another conversation's request for its own
        summaries = []
    summarised = _list_conversations(index, chooser, summaries, int(room * _SUMMARY_SHARE))

    shown = (*pinned.rules.shown, *pinned.others.shown, *index.memories)
    paragraphs = [pinned.others.text, *index.paragraphs()]
    text = render.frame([*opening, *paragraphs], is_empty=not any([*shown, *paragraphs]), asks=asks)
    if pinned.rules.text:
        text = f"{pinned.rules.text}\n\n{text}"
    in_full = (*pinned.rules.whole, *pinned.others.whole, *summarised, *_ways(index.memories))
    return Briefing(text, shown, notice, in_full, pinned.overflow, handing)


def judge_ahead(view: View) -> None:
    """Compare with the checkout what a start here would list, so that the start need not."""
    every_pin = start_up.pins(view.store, view.scope)
    pinned = {memory.ref for memory in every_pin}
    chooser = choose.Chooser(view, None, later_work.find(view), pinned, lambda memory: False)
    view.judged(chain(every_pin, *chooser.observations(every_pin), chooser.summaries()))


def _judged(view: View, *groups: Sequence[Memory]) -> list[list[Memory]]:
    """All at once, so that each file is read once."""
    judged = iter(view.judged(chain(*groups), seconds=_JUDGING_SECONDS))
    return [list(islice(judged, len(group))) for group in groups]


def _ways(listed: Sequence[Memory]) -> list[Ref]:
    """The lessons on how to work, whose title is all that there is to act on."""
    lessons = [memory for memory in listed if memory.kind == LESSON]
    return [memory.ref for memory in lessons if memory.lesson and memory.lesson.when == ALWAYS]


def _is_listed(memory: Memory) -> bool:
    return not memory.is_withheld and memory.staleness != GONE


def _list_conversations(
    index: _Index, chooser: choose.Chooser, summaries: Sequence[Memory], most: int
) -> list[Ref]:
    """The newest is given in full, within `most` bytes, if nothing has happened since."""
    observations = [memory for memory in index.memories if not kinds.is_commit(memory)]
    titles = {memory.title for memory in index.memories}
    in_full = []
    for position, summary in enumerate(summaries):
        if position and titles.issuperset(summary.completed.split("\n")):
            continue
        if not index.add_memory(_CONVERSATIONS, summary, is_later=chooser.is_later(summary)):
            break
        if position or not _is_last_word(summary, observations):
            continue
        for width in _FIELD_WIDTHS:
            rows = render.fields(summary, width, {*titles, summary.title})
            if index.add(_CONVERSATIONS, rows, most):
                in_full.append(summary.ref)
                break
    return in_full


def _is_last_word(summary: Memory, observations: Sequence[Memory]) -> bool:
    """A summary is written just after its own turn's observations, within the same second."""
    return all(
        memory.created_at < summary.created_at
        or (memory.created_at == summary.created_at and memory.session is not None)
        for memory in observations
    )
