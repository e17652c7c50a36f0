"""Whether the evidence for a memory is enough to tell it, and at what size. Pure."""

import math
from collections.abc import Sequence

from git_mem.context import kinds
from git_mem.lesson import AT_A_FAILURE, AT_A_FILE
from git_mem.model import Memory
from git_mem.recall import scoring, task_words, weights, worth
from git_mem.recall.scoring import Candidate
from git_mem.recall.topic import Topic

# The most bytes that may follow a row's title.
WHOLE = 3000
BRIEF = 1600  # whole as well, unless it is long: a likely match must leave room for a better one
TITLE = 0
NOTHING = -1

_LEAST_SCORE = 2.0
_LEAST_MATCH = 0.45
_LEAST_MATCH_OF_A_TURN = 0.7
_LEAST_MATCH_OF_MOST_WORDS = 0.6
_SURE_MATCH = 0.88
_SURE_EDIT_MATCH = 1.3
_SURE_SCORE = 6.8
_NEAR_THE_BEST = 1.0  # in score
_MOST_WORDS = 0.55  # a share of the prompt's weight
_RIVALS = 3  # so many may match for a good reason. The next shows what chance achieves.
_LEAST_LEAD = 1.2
_WORDS_OF_A_NEW_TASK = 3
_FEW_FILES = 3
_FEW_MEMORIES = 4
_FEW_LESSONS = 2
_BROAD_FILES = 8
_SWEEPING_FILES = 20
_SHORT_PROMPT_WORDS = 5
_RARE = 0.7  # three memories of 12 have such a word, or 12 of 5,000


def by_chance(candidates: Sequence[Candidate], task: Topic) -> float:
    """How well a memory matches that is only of the same project. A conversation counts once."""
    best: dict[str, float] = {}
    for each in candidates:
        source = each.memory.session or each.memory.ref
        best[source] = max(best.get(source, 0), scoring.match(each, task))
    return next(iter(sorted(best.values(), reverse=True)[_RIVALS:]), 0)


def above_chance(ranked: Sequence[Candidate]) -> list[Candidate]:
    """Those that have a size, less any that ranks among conversations which matched by chance.

    A conversation costs many tokens, so one that is far behind a better one is left out too.
    """
    kept: list[Candidate] = []
    passed_over = set()
    best_told = None
    for each in ranked:
        is_a_turn = kinds.is_turn(each.memory)
        if each.size == NOTHING:
            if is_a_turn:
                passed_over.add(each.memory.session)
            continue
        is_of_the_lines = _is_of_the_lines(each) or _committed_the_lines(each)
        is_of_the_lines = is_of_the_lines or _gives_their_reason(each)
        if kinds.is_deliberate(each.memory) or each.is_cited or is_of_the_lines:
            kept.append(each)
            continue
        if len(passed_over) >= _RIVALS - 1:
            continue
        if is_a_turn:
            best_told = best_told or each
            if each.score < best_told.score - _NEAR_THE_BEST:
                continue
        kept.append(each)
    return kept


def at_a_prompt(candidate: Candidate, task: Topic, chance: float, *, is_first: bool) -> int:
    """Nothing but words ties a memory to a prompt, so they must be more than a coincidence."""
    if candidate.is_named:
        return WHOLE
    if candidate.score <= _LEAST_SCORE and not candidate.is_cited:
        return NOTHING
    memory = candidate.memory
    if candidate.is_cited:
        is_enough = True
    elif kinds.is_turn(memory):
        stands_out = scoring.match(candidate, task) >= min(_LEAST_LEAD * chance, _SURE_MATCH)
        # A short remark in the midst of a conversation is about that conversation.
        is_short = len(candidate.shared_words(task)) < _WORDS_OF_A_NEW_TASK
        is_a_remark = is_short and chance > 0 and not is_first
        is_enough = stands_out and not is_a_remark and _turn_answers(candidate, task)
    else:
        is_enough = _text_answers(candidate, task)
    return _size(candidate, task) if is_enough else NOTHING


def _text_answers(candidate: Candidate, task: Topic) -> bool:
    shared = candidate.shared_words(task)
    in_title = candidate.title_words(task)
    if kinds.is_deliberate(candidate.memory):
        is_sole_subject = task.specific_words == 1 and any(map(task_words.is_a_subject, shared))
        is_enough = len(shared) >= 2 or is_sole_subject
    else:
        is_enough = len(shared) >= 3 or (len(in_title) == 2 and task.specific_words <= 3)
    weight = task.weight_of({word: candidate.words[word] for word in shared})
    return is_enough and weight >= _LEAST_MATCH * math.sqrt(task.total + task.unknown)


def _turn_answers(candidate: Candidate, task: Topic) -> bool:
    """A long text has a few of any prompt's words. It must have most of them, or many together."""
    shared = len(candidate.shared_words(task))
    in_text = {word: place for word, place in candidate.words.items() if place > weights.PATHS}
    asked = task.total + task.unknown
    match = task.weight_of(in_text) / math.sqrt(asked)
    if len(candidate.title_words(task)) >= 3:
        return match >= _LEAST_MATCH
    if task.weight_of(dict.fromkeys(in_text, 1)) < _MOST_WORDS * asked:
        return shared >= 3 and match >= _LEAST_MATCH_OF_A_TURN
    # A word that no memory has is a sign of another subject.
    least_shared = 3 if task.unknown else 2
    return shared >= least_shared and match >= _LEAST_MATCH_OF_MOST_WORDS


def names_the_subject(candidate: Candidate, task: Topic) -> bool:
    """Whether it is a note whose title has a rare word of a short prompt."""
    if not kinds.is_deliberate(candidate.memory) or task.specific_words > _SHORT_PROMPT_WORDS:
        return False
    subjects = filter(task_words.is_a_subject, candidate.title_words(task))
    return any(task.weights[word] >= _RARE for word in subjects)


def at_a_read(candidate: Candidate, task: Topic, neighbours: int, lessons: int) -> int:
    """For a memory of a file that so many conversations, and so many lessons, are about."""
    memory = candidate.memory
    if memory.is_a_models and lessons > _FEW_LESSONS:
        # Every task opens such a file, and few of them touch what one lesson is about.
        is_due = candidate.is_named or len(candidate.title_words(task)) >= 2
        return WHOLE if is_due else NOTHING
    if kinds.is_deliberate(memory):
        is_due = memory.lesson is None or memory.lesson.when == AT_A_FILE
        return WHOLE if is_due or bears_on_the_task(candidate, task) else NOTHING
    if not kinds.is_turn(memory) and kinds.is_standing(memory):
        return BRIEF
    if worth.explains_nothing(memory) or not bears_on_the_task(candidate, task):
        return NOTHING
    if kinds.is_turn(memory):
        # Any turn opens many files, and any turn opens the busiest.
        is_of_the_file = len(memory.files) <= _FEW_FILES and neighbours <= _FEW_MEMORIES
        least = _LEAST_MATCH if is_of_the_file else _SURE_MATCH
    else:
        least = 0 if len(memory.files) <= _BROAD_FILES else _LEAST_MATCH
    return _size(candidate, task) if scoring.match(candidate, task) >= least else NOTHING


def bears_on_the_task(candidate: Candidate, task: Topic) -> bool:
    if candidate.score <= _LEAST_SCORE:
        return False
    if candidate.title_words(task):
        return True
    least = 1 if kinds.is_deliberate(candidate.memory) else 2
    return len(candidate.shared_words(task)) >= least and not _is_sweeping(candidate.memory)


def at_an_edit(candidate: Candidate, task: Topic, edited: Topic) -> int:
    memory = candidate.memory
    if kinds.is_turn(memory):
        if candidate.score >= _SURE_SCORE:
            return WHOLE
        is_of_the_file = candidate.file_rank is not None
        is_of_the_text = is_of_the_file and scoring.match(candidate, edited) >= _SURE_EDIT_MATCH
        is_on_the_subject = candidate.title_words(task) or candidate.title_words(edited)
        is_their_reason = _committed_the_lines(candidate) and is_on_the_subject
        is_due = is_of_the_text or is_their_reason or _is_of_the_lines(candidate)
        return BRIEF if is_due else NOTHING
    if not _explains_the_edit(candidate, task, edited):
        return NOTHING
    if kinds.is_deliberate(memory):
        return WHOLE
    if candidate.wrote_the_lines:
        return BRIEF
    return NOTHING if worth.explains_nothing(memory) else TITLE


def _explains_the_edit(candidate: Candidate, task: Topic, edited: Topic) -> bool:
    shares_words = bool(candidate.shared_words(task) or candidate.shared_words(edited))
    if candidate.wrote_the_lines:
        return shares_words or not _is_sweeping(candidate.memory)
    if candidate.score <= _LEAST_SCORE:
        return False
    if candidate.distances:
        return shares_words or not _is_sweeping(candidate.memory)
    if candidate.file_rank is not None:
        return bears_on_the_task(candidate, task) or len(candidate.shared_words(edited)) >= 2
    return bool(candidate.title_words(task)) and len(candidate.shared_words(edited)) >= 2


def at_a_failure(candidate: Candidate, error: Topic) -> int:
    """A note must have most of an error's words. A lesson that was drawn from one needs fewer."""
    memory = candidate.memory
    least = max(3, error.specific_words / 2)
    if memory.lesson and memory.lesson.when == AT_A_FAILURE:
        least = max(2, error.specific_words / 4)
    is_quoted = kinds.is_deliberate(memory) and len(candidate.shared_words(error)) >= least
    return WHOLE if is_quoted else NOTHING


def _is_of_the_lines(candidate: Candidate) -> bool:
    """Whether it is a turn that wrote the edited lines, and did little else."""
    memory = candidate.memory
    is_small = len(memory.files) <= _FEW_FILES and len(memory.body) <= WHOLE
    return kinds.is_turn(memory) and candidate.wrote_the_lines and is_small


def _committed_the_lines(candidate: Candidate) -> bool:
    """Such a turn stands for its commit, whose reasons would otherwise be told."""
    memory = candidate.memory
    is_narrow = len(memory.files) <= _BROAD_FILES
    return bool(memory.made_commits) and candidate.wrote_the_lines and is_narrow


def _gives_their_reason(candidate: Candidate) -> bool:
    """A commit of this file alone that says why. A wider one's reasons may be of other lines."""
    memory = candidate.memory
    is_of_the_file = kinds.is_commit(memory) and len(memory.files) == 1
    return is_of_the_file and candidate.wrote_the_lines and not worth.explains_nothing(memory)


def _size(candidate: Candidate, task: Topic) -> int:
    is_sure = scoring.match(candidate, task) >= _SURE_MATCH
    return WHOLE if is_sure or kinds.is_deliberate(candidate.memory) else BRIEF


def _is_sweeping(memory: Memory) -> bool:
    """A commit that reformats or renames everything says nothing of any one line."""
    return kinds.is_commit(memory) and len(memory.files) > _SWEEPING_FILES
