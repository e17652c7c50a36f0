"""Choosing the memories for one occasion. Hooks, `git mem recall` and MCP all come here."""

import time
from collections.abc import Callable, Collection, Sequence
from functools import cached_property, partial

from git_mem.capture.in_hook import spool
from git_mem.context import kinds
from git_mem.errors import GitError
from git_mem.frozen import replace
from git_mem.model import LESSON, Fate, Memory, Ref
from git_mem.recall import (
    amendments,
    former_paths,
    passages,
    scoring,
    strength,
    task_words,
    telling,
    weights,
    worth,
)
from git_mem.recall.occasion import EDIT, FAILURE, NEWS, PROMPT, READ, Occasion
from git_mem.recall.render import Recalled
from git_mem.recall.scoring import Candidate
from git_mem.recall.topic import Topic
from git_mem.recall.topics import Mentions
from git_mem.store import reading, recall_queries, word_matches
from git_mem.view import View

_MOST = {NEWS: 3, PROMPT: 3, READ: 3, EDIT: 3, FAILURE: 2}
_MOST_FOR_THE_TASK_AT_A_READ = 2
_MOST_EPISODES = 2
# How many memories of each origin are read and scored.
_BEST_MATCHES = 30
_LATEST_OF_A_FILE = 10
_NOTES_OF_A_FILE = 20
_FILE_HISTORY = 200
_MOST_BODY_CHARACTERS = 2000
_MOST_PATHS = 60
_MOST_JUDGED = 6
_SHARE_FOR_JUDGING = 0.6  # of the time that is left
_MOST_EDIT_CHARACTERS = 1500


class Recaller:
    def __init__(
        self,
        view: View,
        prompts: Sequence[str],
        is_known: Callable[[Memory], bool],
        deadline: float,
    ) -> None:
        """`prompts` are newest first. What `is_known` to the agent already is never chosen."""
        self._view = view
        self._store = view.store
        self._prompts = prompts
        self._is_known = is_known
        self._deadline = deadline
        self._fates: dict[int | None, Fate | None] = {}

    def choose(self, occasion: Occasion) -> list[Recalled]:
        """Best first."""
        if occasion.moment == PROMPT:
            return self._for_prompt()
        if occasion.moment == READ:
            return self._for_read(occasion.path)
        if occasion.moment == EDIT:
            return self._for_edit(occasion)
        return self._for_failure(occasion)

    def new_notes(self, last_id: int, paths: Collection[str]) -> list[Recalled]:
        """The notes for every branch since `last_id` that bear on the prompts or on these files."""
        keys = self._best(recall_queries.notes_after(self._store, last_id))
        if not keys:
            return []
        chosen = []
        for prompt in self._prompts:
            chosen += self._answering(prompt, Topic(self._store, [prompt]), keys)
        for each in self._candidates(keys, self._task):
            about = [f"{file}/" for file in each.memory.files]
            if any(f"{path}/".startswith(tuple(about)) for path in paths):
                each.size, each.file_rank = strength.WHOLE, 0
                chosen.append(each)
        return self._recalled(NEWS, chosen, self._task)

    def _for_prompt(self) -> list[Recalled]:
        task = Topic(self._store, self._prompts[:1])
        mentions = Mentions(self._prompts[:1])
        lessons = recall_queries.lesson_concepts(self._store, self._view.scope)
        keys = self._best([key for key, topics in lessons.items() if mentions.name(topics)])
        chosen = self._answering(self._prompts[0], task, keys + self._best(task.best_keys()))
        return self._recalled(PROMPT, chosen, task)

    def _answering(self, prompt: str, task: Topic, keys: Collection[int]) -> list[Candidate]:
        mentions = Mentions([prompt])
        ranked = scoring.rank(self._candidates(keys, task), task)
        for each in ranked:
            each.is_named = mentions.name(each.memory.topics)
            if task.references:
                text = f"{each.memory.title}\n{each.memory.body}"
                each.is_cited = bool(task.references & task_words.references(text))
        chance = strength.by_chance(ranked, task)
        is_first = len(self._prompts) == 1
        size_of = partial(strength.at_a_prompt, task=task, chance=chance, is_first=is_first)
        chosen = _sized(ranked, size_of)
        if not chosen and task_words.is_about_the_project(prompt):
            named = [each for each in ranked if strength.names_the_subject(each, task)]
            chosen = _sized(named[:1], lambda _: strength.WHOLE)
        return chosen

    def _for_read(self, path: str) -> list[Recalled]:
        task = self._task
        notes = recall_queries.notes_about(self._store, self._view.scope, path, _NOTES_OF_A_FILE)
        inherited = self._about_folders(path) + ([] if notes else self._before_a_rename(path))
        candidates = self._about_file(path, task, notes + inherited)
        for candidate in candidates:
            is_note = kinds.is_deliberate(candidate.memory)
            if is_note and candidate.file_rank is None and candidate.memory.ref.key in inherited:
                candidate.file_rank = _FILE_HISTORY
        ranked = [each for each in scoring.rank(candidates, task) if each.file_rank is not None]
        neighbours = len({each.memory.session for each in ranked if kinds.is_turn(each.memory)})
        lessons = [each for each in ranked if each.memory.kind == LESSON]
        mentions = Mentions(self._prompts if lessons else ())
        for each in lessons:
            each.is_named = mentions.name(each.memory.topics)
        chosen = _sized(
            ranked, lambda each: strength.at_a_read(each, task, neighbours, len(lessons))
        )
        chosen = _notes_only(chosen) if worth.is_a_changelog(path) else chosen
        # Of a crowd of plain notes only the best are ever due, or each turn would bring more.
        plain = _notes_only(chosen)[: _MOST[READ]]
        chosen = self._new(chosen)
        for_the_task = [each for each in chosen if strength.bears_on_the_task(each, task)]
        first = for_the_task[:_MOST_FOR_THE_TASK_AT_A_READ]
        standing = [each for each in chosen if _is_always_due(each.memory)]
        # Gotchas come first, since nothing else would bring them up.
        standing.sort(key=lambda each: "gotcha" not in each.memory.concepts)
        return self._recalled(READ, list(dict.fromkeys(first + standing + plain)), task)

    def _for_edit(self, occasion: Occasion) -> list[Recalled]:
        is_a_changelog = worth.is_a_changelog(occasion.path)
        distances = {} if is_a_changelog else self._line_distances(occasion)
        task = self._task
        edited = Topic(self._store, [_changed_text(occasion)])
        keys = self._best(list(distances), len(distances)) + self._best(edited.best_keys(), 10)
        candidates = self._about_file(occasion.path, task, keys, edited)
        for candidate in candidates:
            candidate.distances = distances.get(candidate.memory.ref.key, [])
        ranked = scoring.rank(candidates, task, edited)
        chosen = _sized(ranked, lambda each: strength.at_an_edit(each, task, edited))
        return self._recalled(EDIT, _notes_only(chosen) if is_a_changelog else chosen, task, edited)

    def _for_failure(self, occasion: Occasion) -> list[Recalled]:
        """What worked the last time, and then the notes that quote the error."""
        from git_mem.store import causes, failures

        command, output = occasion.command, occasion.output
        recalled: dict[Ref, Recalled] = {}
        for failure in failures.matching(self._store, self._view.scope, command, output, 5):
            for memory in self._judged(FAILURE, reading.get(self._store, [failure.ref])):
                if failure.was_undone(memory):
                    continue
                if not failure.edited:  # a command that worked does not depend on its turn's files
                    memory = replace(memory, staleness="", stale_reason=None)
                remedy = Recalled(memory, [[failure.sentence()]], covers=[])
                self._labelled(remedy, FAILURE, "a command failed the same way")
                # An agent that has been told of the turn has not been told of its remedy.
                remedy.key = f"{memory.ref} {spool.tag(failure.signature)}"
                recalled.setdefault(memory.ref, remedy)
        error = Topic(self._store, causes.of(output)[:1])
        notes = self._candidates(self._best(error.best_keys()), error)
        notes = _sized(scoring.rank(notes, error), lambda each: strength.at_a_failure(each, error))
        for note in self._recalled(FAILURE, notes, error):
            recalled.setdefault(note.memory.ref, note)
        return list(recalled.values())[: _MOST[FAILURE]]

    @cached_property
    def _task(self) -> Topic:
        return Topic(self._store, self._prompts)

    def _line_distances(self, occasion: Occasion) -> dict[int, list[float]]:
        from git_mem.recall import line_origins

        workspace = self._view.workspace
        if workspace is None:
            return {}
        try:
            return line_origins.distances(
                workspace, occasion.path, occasion.replacements, self._deadline
            )
        except GitError:  # a partial clone lacks the history
            return {}

    def _about_file(
        self, path: str, task: Topic, keys: list[int], *others: Topic
    ) -> list[Candidate]:
        """The file's likeliest memories, those of `keys`, and the task's best to compare with."""
        scope = self._view.scope
        history = recall_queries.latest_about(self._store, scope, path, _FILE_HISTORY)
        matches = task.best_keys()
        keys = keys + self._best(history, _LATEST_OF_A_FILE) + self._best(matches, 15)
        keys += recall_queries.visible(self._store, scope, matches, _BEST_MATCHES, path)
        candidates = self._candidates(keys, task, *others)
        about = recall_queries.visible(self._store, scope, keys, len(keys), path)
        ranks = {key: rank for rank, key in enumerate(history)}
        for candidate in candidates:
            key = candidate.memory.ref.key
            if key in about:
                candidate.file_rank = ranks.get(key, _FILE_HISTORY)
        return candidates

    def _about_folders(self, path: str) -> list[int]:
        """What is noted of a folder holds for each file in it. The nearest folder's come first."""
        keys = []
        folder = path.rpartition("/")[0]
        while folder:
            keys += recall_queries.latest_about(
                self._store, self._view.scope, folder, _FILE_HISTORY
            )
            folder = folder.rpartition("/")[0]
        return self._best(keys, _NOTES_OF_A_FILE)

    def _before_a_rename(self, path: str) -> list[int]:
        """The notes of a file that the trunk knows by another name."""
        view = self._view
        history = recall_queries.latest_about(self._store, view.scope, path, _LATEST_OF_A_FILE)
        is_young = len(history) < _LATEST_OF_A_FILE  # only then is it worth asking git
        if not (is_young and view.workspace and view.snapshot and view.snapshot.trunk_tips):
            return []
        if recall_queries.has_a_note(self._store, history):  # though it is out of view
            return []
        seconds = (self._deadline - time.monotonic()) / 3
        tip = view.snapshot.trunk_tips[0]
        former = former_paths.on_trunk(view.workspace.repo, path, tip, seconds)
        if former is None:
            return []
        return recall_queries.notes_about(self._store, view.scope, former, _NOTES_OF_A_FILE)

    def _best(self, keys: Sequence[int], limit: int = _BEST_MATCHES) -> list[int]:
        return recall_queries.visible(self._store, self._view.scope, keys, limit)

    def _candidates(self, keys: Collection[int], *topics: Topic) -> list[Candidate]:
        memories = reading.get(self._store, map(Ref.from_key, dict.fromkeys(keys)))
        candidates = [Candidate(memory) for memory in memories]
        texts = []
        for memory in memories:
            passage, body = "", memory.body[:_MOST_BODY_CHARACTERS]
            if kinds.is_turn(memory):
                passage, body = passages.stretches(memory, topics[0].weights)
            body = " ".join([body, *memory.concepts])
            texts += [memory.title, passage, body, " ".join(memory.files[:_MOST_PATHS])]
        words = {word for topic in topics for word in topic.weights}
        found = iter(word_matches.among(texts, sorted(words)))
        for candidate in candidates:
            for place in (scoring.TITLE, weights.PASSAGE, weights.BODY, weights.PATHS):
                for word in next(found):
                    candidate.words.setdefault(word, place)
        return candidates

    def _new(self, chosen: list[Candidate]) -> list[Candidate]:
        """Less what the agent knows, what is never worth telling, and what repeats another."""
        by_title: dict[str, Candidate] = {}
        for each in chosen:
            if not any(worth.repeats(each.memory, other.memory) for other in chosen):
                by_title.setdefault(each.memory.title.casefold(), each)
        return [
            each
            for each in by_title.values()
            if worth.is_worth_telling(each.memory) and not self._is_known(each.memory)
        ]

    def _recalled(self, moment: str, chosen: list[Candidate], *topics: Topic) -> list[Recalled]:
        """Rows for the best that may be told."""
        words: dict[str, float] = {}
        for topic in reversed(topics):
            words |= topic.weights
        rows: list[Recalled] = []
        for each in self._new(chosen)[:_MOST_JUDGED]:
            if len(rows) >= _MOST[moment]:
                break
            if any(row.tells(each.memory) for row in rows):
                continue
            if kinds.is_turn(each.memory) and sum(bool(r.episode) for r in rows) >= _MOST_EPISODES:
                continue
            judge = partial(self._judged, moment)
            row = telling.row_of(self._view, each, words, judge)
            if row and not any(other.tells(m) for m in row.covers for other in rows):
                self._labelled(row, moment, _reason(each, moment, topics[0]))
                rows += self._with_amendment(row, rows)
        return rows

    def _with_amendment(self, row: Recalled, before: list[Recalled]) -> list[Recalled]:
        """The row and the other conversation that ruled on its subject, with the later first."""
        found = amendments.of(self._view, row.episode) if row.episode and row.lines else None
        if found is None:
            return [row]
        memory, subject = found
        is_later = memory.created_at > row.memory.created_at
        other = next((each for each in before if each.tells(memory)), None)
        if other or self._is_known(memory):
            row.amendment = other if is_later else None
            return [row]
        judge = partial(self._judged, row.moment)
        candidate = Candidate(memory)
        candidate.size = strength.BRIEF
        other = telling.row_of(self._view, candidate, subject.weights, judge)
        if other is None or not other.lines:
            return [row]
        self._labelled(other, row.moment, f"it ruled on the subject of {row.memory.ref}")
        later, earlier = (other, row) if is_later else (row, other)
        earlier.amendment = later
        return [later, earlier]

    def _judged(self, moment: str, memories: Sequence[Memory]) -> list[Memory]:
        seconds = (self._deadline - time.monotonic()) * _SHARE_FOR_JUDGING
        # The edit has just changed the very lines whose memories it is to be told.
        return self._view.judged(memories, seconds=seconds, at="HEAD" if moment == EDIT else "")

    def _labelled(self, row: Recalled, moment: str, reason: str) -> Recalled:
        row.moment = moment
        row.reason = reason
        row.fate = self._fate(row.memory)
        return row

    def _fate(self, memory: Memory) -> Fate | None:
        """Git is asked once for each line, however many of its memories are told."""
        if memory.merged_into_project or memory.vetoed:
            return None
        if memory.line_id not in self._fates:
            seconds = max((self._deadline - time.monotonic()) / 3, 0.001)
            self._fates[memory.line_id] = self._view.fates_of([memory], seconds).get(memory.ref)
        return self._fates[memory.line_id]


def _sized(ranked: list[Candidate], size_of: Callable[[Candidate], int]) -> list[Candidate]:
    """Those of which anything is to be told."""
    for each in ranked:
        each.size = size_of(each)
    return strength.above_chance(ranked)


def _notes_only(chosen: list[Candidate]) -> list[Candidate]:
    return [each for each in chosen if kinds.is_deliberate(each.memory)]


def _is_always_due(memory: Memory) -> bool:
    """Whether it is told when its file is read, whatever the task."""
    return memory.lesson is not None or (kinds.is_standing(memory) and not kinds.is_turn(memory))


def _changed_text(occasion: Occasion) -> str:
    changed = []
    for replacement in occasion.replacements:
        old = (replacement.old or "").split("\n")
        new = replacement.new.split("\n")
        both = set(old) & set(new)
        changed += [line for line in (*old, *new) if line not in both]
    return "\n".join(changed)[:_MOST_EDIT_CHARACTERS]


def _reason(candidate: Candidate, moment: str, task: Topic) -> str:
    reasons = []
    if candidate.wrote_the_lines:
        reasons.append("it is behind the edited lines")
    elif candidate.distances:
        reasons.append("it is behind lines near the edit")
    elif candidate.file_rank is not None and kinds.is_standing(candidate.memory):
        reasons.append("it is a gotcha or decision of the file")
    elif candidate.file_rank is not None:
        reasons.append("it is about the file")
    if candidate.is_named:
        reasons.append("the prompt names its topic")
    shared = candidate.shared_words(task)[:5]
    if shared:
        reasons.append(
            f"it shares {', '.join(shared)} with the {'error' if moment == FAILURE else 'prompt'}"
        )
    return ", and ".join(reasons) or "it names what was edited"
