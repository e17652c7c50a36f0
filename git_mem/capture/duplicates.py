"""Where else a memory's text is: in what capture made of the same turn, or in other memories."""

from collections.abc import Iterator, Sequence

from git_mem.capture import facts
from git_mem.english import prose
from git_mem.lesson import QUOTED
from git_mem.model import COMMIT_SOURCE, TURN, Memory, Ref
from git_mem.store import lessons, phrases, reading, relatives, requests
from git_mem.store.database import Store
from git_mem.text import one_line
from git_mem.turn import USER

SAME_TURN = "is from the same turn"
SAME_CONVERSATION = "sums up the same conversation"
SUPERSEDED = "was superseded by it"
SUPERSEDES = "supersedes it"
LEARNED = "was learned from it"
SAME_WORDS = "has some of the same words"

# "Commit and push" is said in many turns that have nothing else in common.
_LEAST_TELLING_WORDS = 5
_LEAST_IN_A_LEAD_IN = 8  # and so is "So the short answer is:"


def parts(store: Store, chosen: Sequence[Memory], *, twins: bool) -> list[Memory]:
    """What is one memory with the chosen turns: the commits and beginnings that they stand for.

    With `twins`, also the same turns as they were filed on other branches and in other projects.
    A model's lessons come last.
    """
    found = {memory.ref: memory for memory in chosen}
    turns = [memory for memory in chosen if memory.kind == TURN]
    while turns:
        more = _stood_for(store, turns)
        if twins:
            more += _twins(store, turns, [each for each in found.values() if each.kind == TURN])
        # Once someone has pinned or edited it, it is more than a copy.
        new = {m.ref: m for m in more if not (m.ref in found or m.pinned or m.history)}
        found |= new
        turns = [memory for memory in new.values() if memory.kind == TURN]
    found |= {m.ref: m for m in _drawn_from(store, list(found.values())) if m.ref not in found}
    return list(found.values())[len(chosen) :]


def others(store: Store, erased: Sequence[Memory]) -> list[tuple[Memory, str]]:
    """The memories that may go on telling some of the same, each with the reason."""
    refs = {memory.ref for memory in erased}
    quoting = relatives.quoting(store, set(_telling_lines(erased)), refs)
    reasons = dict.fromkeys(quoting, SAME_WORDS)
    for earlier, later in relatives.successions(store, refs):
        reasons |= {earlier: SUPERSEDED, later: SUPERSEDES}
    reasons |= dict.fromkeys(lessons.citing(store, [memory.uid for memory in erased]), LEARNED)
    told = _turns_told(store, erased)
    turns = set().union(*(told.get(ref, ()) for ref in refs))
    reasons |= {ref: SAME_TURN for ref in told if told[ref] & turns}
    conversations = {(m.project_id, m.session) for m in erased if not m.ref.is_summary}
    for summary in relatives.summaries(store, _sessions(erased)):
        if (summary.project_id, summary.session) in conversations:
            reasons[summary.ref] = SAME_CONVERSATION
            if summary.kind == TURN:  # it is written again
                del reasons[summary.ref]
    left = reading.get(store, sorted(reasons.keys() - refs))
    # A request that quotes one of them is erased with it.
    gone = [m for m in left if reasons[m.ref] == LEARNED and requests.is_only_counted(m)]
    return [(memory, reasons[memory.ref]) for memory in left if memory not in gone]


def _drawn_from(store: Store, erased: Sequence[Memory]) -> Iterator[Memory]:
    """The lessons, not yet the user's own, that quote these turns or rest on no other."""
    turns = [memory for memory in erased if memory.kind == TURN]
    uids = {memory.uid for memory in turns}
    said = [one_line(each) for m in turns for turn in m.turns for each in turn.said_by(USER)]
    for memory in reading.get(store, lessons.citing(store, uids)) if uids else []:
        if memory.is_a_models and memory.lesson:
            others = {citation.uid for citation in memory.lesson.citations} - uids
            quoted = [fact.removeprefix(QUOTED).removesuffix("…") for fact in memory.facts]
            is_quoting = any(words in message for words in quoted for message in said)
            if is_quoting or not reading.with_uids(store, sorted(others)):
                yield memory


def _stood_for(store: Store, turns: Sequence[Memory]) -> list[Memory]:
    refs = {memory.ref for memory in turns}
    earlier = [first for first, later in relatives.successions(store, refs) if later in refs]
    found = reading.get(store, sorted(earlier))
    return [memory for memory in found if memory.source == COMMIT_SOURCE or memory.kind == TURN]


def _twins(store: Store, turns: Sequence[Memory], erased: Sequence[Memory]) -> list[Memory]:
    """Those that tell of no other turn, and in the same words. A subagent's report is its own."""
    told = _turns_told(store, turns)
    narratives: dict[str, list[str]] = {}
    for memory in erased:
        for turn in told.get(memory.ref, ()):
            narratives.setdefault(turn, []).append(memory.narrative)
    found = []
    for memory in reading.get(store, sorted(ref for ref in told if told[ref] <= narratives.keys())):
        # The message of its own branch's commit may follow.
        opening = memory.narrative.partition("\n\n")[0]
        if opening and any(opening in text for text in narratives[min(told[memory.ref])]):
            found.append(memory)
    return found


def _turns_told(store: Store, memories: Sequence[Memory]) -> dict[Ref, set[str]]:
    sessions = _sessions(memories)
    return relatives.turns_told(store, sessions) if sessions else {}


def _sessions(memories: Sequence[Memory]) -> set[str]:
    return {memory.session for memory in memories if memory.session is not None}


def _telling_lines(memories: Sequence[Memory]) -> Iterator[str]:
    """Their titles, lines and sentences, less what is said in many turns."""
    for memory in memories:
        titles = {version.title for version in (memory, *memory.earlier_versions())}
        routine = facts.of_passes(memory.turns)
        yield from (made.subject for made in memory.made_commits)
        for line in phrases.lines_of(memory):
            if line in titles:
                yield line
            elif line not in routine:
                if memory.kind != TURN:
                    yield line
                yield from filter(_is_telling, {line, *prose.clauses(line)})


def _is_telling(sentence: str) -> bool:
    least = _LEAST_IN_A_LEAD_IN if sentence.endswith(":") else _LEAST_TELLING_WORDS
    return phrases.count_words(sentence) >= least
