"""Which memories deserve a place in an agent's start-up index, most deserving first."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest

from git_mem import dates
from git_mem.context import kinds, lessons, retractions
from git_mem.context.later_work import LaterWork
from git_mem.english import stances
from git_mem.model import IMPORT, SUMMARY, Filters, Memory, Ref, Scope
from git_mem.store import reading, start_up
from git_mem.view import View

LESSONS = "Lessons"
REQUESTS = "What the user keeps asking for (counted, and not rules)"
NOTES = "Notes and decisions"
THIS_BRANCH = "This branch's work"
JUST_ADOPTED = "Just merged"
RECENT_WORK = "Recent work"
COMMITS = "Latest commits"

_JUST_ADOPTED_DAYS = 7
_MOST_NOTES = 1000  # more could never fit a client's limit
# So many rows of each kind come before any more of the kinds above it.
_FIRST_NOTES = 15
_FIRST_OF_OTHERS = 4
_MOST_OF_OTHERS = 12
_MOST_TURNS = 5
_MOST_LESSONS = 200
_TURNS_READ = 20
_NOTES_READ = 3  # for each that is wanted, since some are rewordings
_PAGE = 25  # of memories, since few starts need all that they may read
_MOST_COMPARED = 100
_MOST_DECISIONS = 5
_MOST_COMMITS = 3
_MOST_OWN_COMMITS = 5
_COMMITS_READ = 20
# The trunk's commits only give some bearings to an agent that is told little else.
_LITTLE = 5


class Chooser:
    """`folder` is favoured. The `pinned` memories are told already, and so are passed over."""

    def __init__(
        self,
        view: View,
        folder: str | None,
        later: LaterWork,
        pinned: Collection[Ref],
        is_loaded: Callable[[Memory], bool],
    ) -> None:
        self._view = view
        self._later = later
        self._pinned = pinned
        self._is_loaded = is_loaded
        self._folder = None if folder == "." else folder
        self._lines = _lines_here(view.scope)
        self._since = dates.days_ago(_JUST_ADOPTED_DAYS)
        self.quoted: dict[Ref, Memory] = {}  # the request that goes under each lesson, once chosen

    def observations(self, pins: Sequence[Memory]) -> tuple[list[Memory], list[Memory]]:
        """The lessons, and the rest."""
        view = self._view
        count = min(view.settings.number("contextCount"), _MOST_NOTES)
        types = _words(view, "contextTypes")
        if set(types) == {SUMMARY} or not count:
            return [], []
        filters = Filters(
            types=tuple(kind for kind in types if kind != SUMMARY),
            concepts=_words(view, "contextConcepts"),
        )
        found = start_up.Candidates(view.store, view.scope, filters, self._folder)
        most = min(_NOTES_READ * count, _MOST_NOTES)
        refs = _notes(found.nearby, (count + 1) // 2) + _notes(found.newest, most)
        notes = _varied(self._fit(list(dict.fromkeys(refs))), pins, count)
        taught, self.quoted = lessons.at_the_start(
            self._read(found.lessons(_MOST_LESSONS)), [*pins, *notes[:_FIRST_NOTES]]
        )
        taught = _varied(taught, pins, count)
        branch = []
        if self._lines:
            branch = self._read(found.on_lines(self._lines, _MOST_OF_OTHERS), _MOST_OWN_COMMITS)
        adopted = self._read(found.adopted_since(self._since, _MOST_OF_OTHERS))
        decisions = self._read(_near_first(found, start_up.FOUND_DECISION, _MOST_DECISIONS))
        turns = list(islice(self._fit(_near_first(found, start_up.WORK, _TURNS_READ)), _MOST_TURNS))
        others = (branch, adopted, decisions, turns)

        # What was written on this branch, or has just come from one, is never crowded out.
        lead = min(_FIRST_NOTES, (count + 1) // 2)
        queue = notes[:lead]
        for group in others:
            queue += group[:_FIRST_OF_OTHERS]
        for group in (branch, adopted):
            queue += filter(kinds.is_deliberate, group)
        queue += notes[lead:]
        for group in others:
            queue += group
        if len(_distinct(queue)) + len(taught) < _LITTLE:
            queue += self._read(_near_first(found, start_up.COMMIT, _COMMITS_READ))
        # A lesson of this branch is a part of its work. Any other waits for its occasion.
        rest = [m for m in queue if m.lesson is None or m.line_id in self._lines]
        return taught, [memory for memory in _distinct(rest) if memory not in taught][:count]

    def summaries(self) -> list[Memory]:
        """Newest first, without the conversations that were only talk."""
        count = min(self._view.settings.number("contextSummaries"), _MOST_NOTES)
        found = start_up.summaries(self._view.store, self._view.scope, count)
        standing = [retractions.what_stands(self._view.store, each) for each in found]
        return [
            summary
            for summary in filter(None, standing)
            if summary.ref not in self._pinned and kinds.is_fit_for_a_start(summary)
        ]

    def section(self, memory: Memory) -> str:
        if memory.line_id in self._lines:
            return THIS_BRANCH
        adoption = memory.adoption
        if adoption and adoption.at >= self._since and adoption.evidence != IMPORT:
            return JUST_ADOPTED
        if kinds.is_deliberate(memory) or (memory.type == "decision" and kinds.is_standing(memory)):
            return NOTES
        if kinds.is_commit(memory):
            return COMMITS
        return RECENT_WORK

    def is_later(self, memory: Memory) -> bool:
        """Whether it is of work that this branch lacks. Its own is here, even once squashed."""
        return self._later.holds(memory) and memory.line_id not in self._lines

    def _read(self, refs: Sequence[Ref], most_commits: int = _MOST_COMMITS) -> list[Memory]:
        return list(self._fit(refs, most_commits))

    def _fit(self, refs: Sequence[Ref], most_commits: int = _MOST_COMMITS) -> Iterator[Memory]:
        commits = 0
        store = self._view.store
        pages = (refs[start : start + _PAGE] for start in range(0, len(refs), _PAGE))
        for memory in chain.from_iterable(reading.get(store, page) for page in pages):
            if memory.ref in self._pinned or self._is_loaded(memory):
                continue
            if not kinds.is_fit_for_a_start(memory) or retractions.was_taken_back(store, memory):
                continue
            if kinds.is_commit(memory) and not kinds.is_standing(memory):
                is_unwanted = commits == most_commits or self.is_later(memory)
                if is_unwanted or kinds.is_routine_commit(memory):
                    continue
                commits += 1
            yield memory


def _notes(find: Callable[[int, int], list[Ref]], limit: int) -> list[Ref]:
    """Groups take turns, so that old lessons and new notes both have a place."""
    written = _in_turn([find(start_up.WRITTEN_LESSON, limit), find(start_up.WRITTEN_NOTE, limit)])
    refs = _in_turn([written, find(start_up.IMPORTED_LESSON, limit)])
    if len(refs) < limit:
        refs += find(start_up.IMPORTED_NOTE, limit)
    return refs[:limit]


def _varied(memories: Iterable[Memory], told: Sequence[Memory], limit: int) -> list[Memory]:
    """Without rewordings of an earlier one. One that only resembles another goes to the end."""
    seen = [stances.of(memory.title) for memory in told]
    first: list[Memory] = []
    last = []
    for memory in memories:
        if len(first) == limit:
            break
        stance = stances.of(memory.title)
        earlier = seen[-_MOST_COMPARED:]
        akin = (old for old in earlier if not stance.signed.isdisjoint(old.signed))
        if not any(stances.resemble(stance, other) for other in akin):
            first.append(memory)
        # The same words about another file are another note.
        elif memory.files or not any(stances.are_variants(stance, other) for other in earlier):
            last.append(memory)
        seen.append(stance)
    return [*first, *last][:limit]


def _near_first(found: start_up.Candidates, worth: int, limit: int) -> list[Ref]:
    return _in_turn([found.nearby(worth, limit), found.newest(worth, limit)])[:limit]


def _lines_here(scope: Scope) -> list[int]:
    lines = [*scope.only_lines, *(line for line, _ in scope.contained)]
    if scope.own_line:
        lines.append(scope.own_line)
    return lines


def _in_turn(groups: Iterable[Sequence[Ref]]) -> list[Ref]:
    refs: list[Ref] = []
    for row in zip_longest(*groups):
        refs += filter(None, row)
    return list(dict.fromkeys(refs))


def _distinct(memories: Sequence[Memory]) -> list[Memory]:
    """Each once, and no commit whose title a note has, as when an agent committed its own work."""
    titles = {memory.title for memory in memories if not kinds.is_commit(memory)}
    kept = {}
    for memory in memories:
        if memory.id in kept or (kinds.is_commit(memory) and memory.title in titles):
            continue
        titles.add(memory.title)
        kept[memory.id] = memory
    return list(kept.values())


def _words(view: View, setting: str) -> tuple[str, ...]:
    return tuple(word.lower() for word in view.settings.items(setting))
