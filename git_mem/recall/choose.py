"""Choosing the memories for one occasion. Hooks, `git mem recall` and MCP all come here."""

import time
from collections.abc import Callable, Collection, Sequence
from functools import cached_property

from git_mem.capture.in_hook import spool
from git_mem.context import kinds
from git_mem.errors import GitError
from git_mem.frozen import replace
from git_mem.model import UNDONE, Fate, Memory, Ref
from git_mem.recall import excerpts, former_paths, passages, scoring, task_words
from git_mem.recall.occasion import EDIT, FAILURE, PROMPT, READ, Occasion
from git_mem.recall.render import Recalled
from git_mem.recall.scoring import Candidate
from git_mem.recall.topic import Topic
from git_mem.store import reading, recall_queries, word_matches
from git_mem.view import View

_MOST = {PROMPT: 3, READ: 3, EDIT: 3, FAILURE: 2}
_MOST_FOR_THE_TASK_AT_A_READ = 2
# How many memories of each origin are read and scored.
_BEST_MATCHES = 30
_LATEST_OF_A_FILE = 10
_WARNINGS_OF_A_FILE = 20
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

    def _for_prompt(self) -> list[Recalled]:
        task = Topic(self._store, self._prompts[:1])
        ranked = scoring.rank(self._candidates(self._best(task.best_keys()), task), task)
        strong = [each for each in ranked if scoring.answers_the_prompt(each, task)]
        if not strong and task_words.is_about_the_project(self._prompts[0]):
            strong = [each for each in ranked if scoring.names_the_subject(each, task)][:1]
        return self._recalled(PROMPT, self._new(strong), task)

    def _for_read(self, path: str) -> list[Recalled]:
        task = self._task
        warnings = recall_queries.warnings_about(self._store, self._view.scope, path)
        inherited = self._about_folders(path) + ([] if warnings else self._before_a_rename(path))
        keys = self._best(warnings, _WARNINGS_OF_A_FILE) + inherited
        candidates = self._about_file(path, task, keys)
        for candidate in candidates:
            is_note = kinds.is_deliberate(candidate.memory)
            if is_note and candidate.file_rank is None and candidate.memory.ref.key in inherited:
                candidate.file_rank = _FILE_HISTORY
        ranked = scoring.rank(candidates, task)
        ranked = self._new([each for each in ranked if each.file_rank is not None])
        for_the_task = [each for each in ranked if scoring.bears_on_the_task(each, task)]
        chosen = for_the_task[:_MOST_FOR_THE_TASK_AT_A_READ]
        standing = [each for each in ranked if kinds.is_standing(each.memory)]
        # Gotchas come first, since nothing else would bring them up.
        standing.sort(key=lambda each: each not in chosen and "gotcha" not in each.memory.concepts)
        others = [each for each in chosen if each not in standing]
        room = _MOST[READ] - min(len(others), 1)
        return self._recalled(READ, standing[:room] + others, task)

    def _for_edit(self, occasion: Occasion) -> list[Recalled]:
        distances = self._line_distances(occasion)
        task = self._task
        edited = Topic(self._store, [_changed_text(occasion)])
        keys = self._best(list(distances), len(distances)) + self._best(edited.best_keys(), 10)
        candidates = self._about_file(occasion.path, task, keys, edited)
        for candidate in candidates:
            candidate.distances = distances.get(candidate.memory.ref.key, [])
        ranked = scoring.rank(candidates, task, edited)
        chosen = [each for each in ranked if scoring.explains_the_edit(each, task, edited)]
        return self._recalled(EDIT, self._new(chosen), task, edited)

    def _for_failure(self, occasion: Occasion) -> list[Recalled]:
        """What worked the last time, and then the notes that quote the error."""
        from git_mem.store import causes, failures

        command, output = occasion.command, occasion.output
        recalled: dict[Ref, Recalled] = {}
        for failure in failures.matching(self._store, self._view.scope, command, output, 5):
            for memory in self._judged(FAILURE, reading.get(self._store, [failure.ref])):
                if failure.edited and memory.staleness == UNDONE:
                    continue
                if not failure.edited:  # a command that worked does not depend on its turn's files
                    memory = replace(memory, staleness="", stale_reason=None)
                reason = "a command failed the same way"
                remedy = self._one(memory, FAILURE, failure.sentence(), reason)
                # An agent that has been told of the turn has not been told of its remedy.
                remedy.key = f"{memory.ref} {spool.tag(failure.signature)}"
                recalled.setdefault(memory.ref, remedy)
        error = Topic(self._store, causes.of(output)[:1])
        notes = self._candidates(self._best(error.best_keys()), error)
        notes = [each for each in scoring.rank(notes, error) if scoring.quotes(each, error)]
        for note in self._recalled(FAILURE, self._new(notes), error):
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
        return self._best(keys, _WARNINGS_OF_A_FILE)

    def _before_a_rename(self, path: str) -> list[int]:
        """The gotchas and decisions of a file that the trunk knows by another name."""
        view = self._view
        history = recall_queries.latest_about(self._store, view.scope, path, _LATEST_OF_A_FILE)
        is_young = len(history) < _LATEST_OF_A_FILE  # only then is it worth asking git
        if not (is_young and view.workspace and view.snapshot and view.snapshot.trunk_tips):
            return []
        seconds = (self._deadline - time.monotonic()) / 3
        tip = view.snapshot.trunk_tips[0]
        former = former_paths.on_trunk(view.workspace.repo, path, tip, seconds)
        if former is None:
            return []
        warnings = recall_queries.warnings_about(self._store, view.scope, former)
        return self._best(warnings, _WARNINGS_OF_A_FILE)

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
            for place in (scoring.TITLE, scoring.PASSAGE, scoring.BODY, scoring.PATHS):
                for word in next(found):
                    candidate.words.setdefault(word, place)
        return candidates

    def _new(self, ranked: list[Candidate]) -> list[Candidate]:
        """Less what the agent knows, what is never worth telling, and repeats of one title."""
        by_title: dict[str, Candidate] = {}
        for each in ranked:
            by_title.setdefault(each.memory.title.casefold(), each)
        return [
            each
            for each in by_title.values()
            if _is_worth_telling(each.memory) and not self._is_known(each.memory)
        ]

    def _recalled(self, moment: str, chosen: list[Candidate], *topics: Topic) -> list[Recalled]:
        chosen = self._holding(moment, chosen)
        weights: dict[str, float] = {}
        for topic in reversed(topics):
            weights |= topic.weights
        quoted = excerpts.of([each.memory for each in chosen], weights)
        return [
            self._one(each.memory, moment, passage, _reason(each, moment, topics[0]))
            for each, passage in zip(chosen, quoted, strict=True)
        ]

    def _holding(self, moment: str, chosen: list[Candidate]) -> list[Candidate]:
        """The best that may be told, each marked with what has become of it."""
        kept: list[Candidate] = []
        waiting = chosen[:_MOST_JUDGED]
        while waiting and len(kept) < _MOST[moment]:
            room = _MOST[moment] - len(kept)
            some, waiting = waiting[:room], waiting[room:]
            judged = self._judged(moment, [each.memory for each in some])
            for each, memory in zip(some, judged, strict=True):
                each.memory = memory
                if not memory.is_withheld:
                    kept.append(each)
        return kept

    def _judged(self, moment: str, memories: Sequence[Memory]) -> list[Memory]:
        seconds = (self._deadline - time.monotonic()) * _SHARE_FOR_JUDGING
        # The edit has just changed the very lines whose memories it is to be told.
        return self._view.judged(memories, seconds=seconds, at="HEAD" if moment == EDIT else "")

    def _one(self, memory: Memory, moment: str, excerpt: str, reason: str) -> Recalled:
        return Recalled(memory, moment, excerpt, reason, self._fate(memory))

    def _fate(self, memory: Memory) -> Fate | None:
        """Git is asked once for each line, however many of its memories are told."""
        if memory.merged_into_project or memory.vetoed:
            return None
        if memory.line_id not in self._fates:
            seconds = max((self._deadline - time.monotonic()) / 3, 0.001)
            self._fates[memory.line_id] = self._view.fates_of([memory], seconds).get(memory.ref)
        return self._fates[memory.line_id]


def _is_worth_telling(memory: Memory) -> bool:
    if kinds.is_routine_commit(memory):
        # A person who explains a new version has made a decision.
        return not kinds.is_bot(memory.author or "") and excerpts.says_more_than_its_title(memory)
    if kinds.is_deliberate(memory) or kinds.is_commit(memory):
        return True
    # Capture gives this concept to an answer that was looked into, and not to talk.
    return bool(memory.files or memory.facts) or "how-it-works" in memory.concepts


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
    shared = candidate.shared_words(task)[:5]
    if shared:
        reasons.append(
            f"it shares {', '.join(shared)} with the {'error' if moment == FAILURE else 'prompt'}"
        )
    return ", and ".join(reasons) or "it names what was edited"
