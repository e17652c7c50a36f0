"""Turning the transcripts of past conversations into memories, once, and with no model."""

import json
import os
import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from datetime import datetime
from functools import cache
from itertools import chain
from pathlib import Path
from typing import IO

from git_mem import dates, logbook, streams
from git_mem.adoption.reconcile import reconcile
from git_mem.capture import hindsight, known_turns, queue, rewinds, save_requests, save_turn
from git_mem.capture.events import Event, origin_keys, turn_key
from git_mem.capture.in_hook import hosted, intake, kept_out, shell, spool, step_places
from git_mem.capture.in_hook.intake import Fields
from git_mem.capture.in_hook.payloads import Json, holds_private_text, string
from git_mem.capture.observer import Observer
from git_mem.capture.transcripts import Transcript, lineage, locate, opening, sense, unheard
from git_mem.capture.transcripts.lineage import Lineage
from git_mem.capture.transcripts.past_branches import PastBranches
from git_mem.config import store_home
from git_mem.errors import GitError, InputError, StoreError
from git_mem.exchange.importing import ImportCounts
from git_mem.frozen import Frozen
from git_mem.git.gitdir import GitDir
from git_mem.model import Ref
from git_mem.store import reading, slices
from git_mem.text import count
from git_mem.workspace import Workspace

Advance = Callable[[int, int], None]

# Each is filed in its own transaction, but the gaps between those are too brief to be found.
_TURNS_AT_ONCE = 50

# What is counted along the way: its noun, and what the user is told of it.
_BAD_LINES = ("line", "skipped {} that could not be parsed")
_LONG_LINES = ("line", f"skipped {{}} over the limit: {streams.LIMIT}")
_BAD_FILES = ("file", "skipped {} that could not be read as a transcript")
_DAMAGED = ("file", "read only the start of {} whose compression is damaged")
_ELSEWHERE = ("transcript", "skipped {} from other folders; import in each repository")
_KEPT_OUT = ("transcript", "skipped {} of conversations held under GIT_MEM_DISABLED")
_RUNNING = ("turn", "skipped {} that may still be running")
_REWOUND = ("turn", "skipped {} that the user took back")
_BAD_TURNS = ("turn", "skipped {} that could not be compressed; see the store's log")
_UNMERGED = (
    "memory",
    "filed {} on branches not known to have landed; see `git mem status` and `git mem adopt`",
)


class _Parked(Frozen):
    """An event that waits on disk, so that no number of transcripts can fill the memory."""

    at: float
    offset: int
    session: str
    kind: str
    turn: str
    is_copied: bool  # by a fork, from its original
    is_rewound: bool


class _Reading:
    """What one transcript tells. Whether it may be used is known once all have been read."""

    def __init__(self, its_lineage: Lineage) -> None:
        self.lineage = its_lineage
        self.events: list[_Parked] = []
        self.topics: dict[str, str] = {}


class Backfill:
    """`read`, then `file`. Call the latter with the worker's lock held."""

    def __init__(
        self, workspace: Workspace, path: str | None, usual: Mapping[str, str], scratch: IO[bytes]
    ) -> None:
        self._path = path
        self._scratch = scratch
        self._workspace = workspace
        self._files = locate.files(path, usual)
        trunk = reconcile(workspace)[0].trunk
        self._locator = locate.Locator(workspace, trunk, were_chosen=path is not None)
        self._branches = PastBranches(self._locator, trunk)
        self._conversations: dict[str, list[_Parked]] = {}
        self._topics: dict[str, str] = {}  # the clients' own titles, by conversation
        self._readings: list[_Reading] = []
        self._kept_out, self._kept_out_messages = kept_out.read(
            [workspace.store.home, store_home()]
        )
        self._known = 0
        self._pending: dict[str, list[list[_Parked]]] = {}  # such turns, by conversation
        self._last_talk: dict[str, Sequence[Event]] = {}  # by conversation
        self._filed_origins: set[str] = set()
        self._rewound: set[str] = set()  # the keys of such turns, which may have been filed
        self._counts = Counter[tuple[str, str]]()
        # A worktree that is gone is judged by the ignore rules of this one.
        here = GitDir(workspace.repo.root, workspace.repo.git_dir)
        self._ignores_any = cache(here.ignores_any)

    def read(self, advance: Advance) -> None:
        for done, file in enumerate(self._files, 1):
            self._read(file)
            advance(done, len(self._files))
        self._gather()
        if self._path and self._counts[_BAD_FILES] == len(self._files):
            why = f" ({streams.LIMIT})" if self._counts[_LONG_LINES] else ""
            raise InputError(
                f"found no transcript that can be read at {self._path}{why}; "
                "name one of Claude Code, Codex or Gemini CLI, or a folder of them"
            )

    def file(self, advance: Advance) -> ImportCounts:
        observer = Observer(self._workspace, with_model=False)
        turns = sorted(self._new_turns(), key=lambda turn: (turn[0].at, turn[0].is_copied))
        rewinds.take_back(self._workspace, self._rewound)
        added: list[Ref] = []
        for done, turn in enumerate(chain.from_iterable(slices.of(turns, _TURNS_AT_ONCE)), 1):
            refs = self._file(observer, [self._fetch(parked) for parked in turn])
            if refs is None:
                self._known += 1
            else:
                added += refs
            advance(done, len(turns))
        save_requests.recount(self._workspace.store)
        added = list(dict.fromkeys(added))  # several turns may have made one memory
        for memory in reading.get(self._workspace.store, added):
            if memory.line_id and not memory.merged_into_project:
                self._counts[_UNMERGED] += 1
        summaries = sum(ref.is_summary for ref in added)
        return ImportCounts(len(added) - summaries, summaries, self._known, self._notes(observer))

    def _gather(self) -> None:
        lineages = [each.lineage for each in self._readings]
        private = lineage.kept_out(lineages, self._kept_out, self._kept_out_messages)
        for each in self._readings:
            if each.lineage in private:
                self._counts[_KEPT_OUT] += bool(each.events)
                continue
            self._topics |= each.topics
            for parked in each.events:
                self._conversations.setdefault(parked.session, []).append(parked)

    def _notes(self, observer: Observer) -> tuple[str, ...]:
        notes = []
        for (noun, sentence), number in self._counts.items():
            if number:
                notes.append(sentence.format(count(number, noun)))
        if observer.problem:
            notes.append(observer.problem)
        if not self._files:
            notes.append("found no transcripts")
        return tuple(notes)

    def _read(self, file: Path) -> None:
        with ExitStack() as stack:
            try:
                source, is_whole = stack.enter_context(opening.opened(file))
            except OSError:
                self._counts[_BAD_FILES] += 1
                return
            transcript = Transcript(source)
            if transcript.client:
                self._counts[_DAMAGED] += not is_whole
                self._read_events(file, transcript, transcript.client)
            elif self._path or transcript.bad_lines or not is_whole:
                self._counts[_BAD_FILES] += 1
            else:  # a client that is closed before any prompt may leave a file all the same
                self._tell_of(sense.Sense().lack(transcript))
            self._counts[_LONG_LINES] += transcript.long_lines

    def _tell_of(self, lack: str | None) -> None:
        if lack:
            self._counts["transcript", f"found {{}} with {lack}; {sense.REMEDY}"] += 1

    def _read_events(self, file: Path, transcript: Transcript, client: str) -> None:
        # Most users have kept nothing out, and are spared a second pass through each file.
        found = _Reading(Lineage(transcript if self._kept_out else (), file.parent.name))
        self._readings.append(found)
        made_sense = sense.Sense()
        here = elsewhere = 0
        for payload in transcript.events():
            topic = unheard.title_in(payload)
            if topic:
                found.topics[string(payload, "session_id")] = topic
                continue
            folder = self._locator.folder(file, payload)
            if here or not elsewhere:  # another project's is not ours to judge
                made_sense.take(payload)
            payload = {**payload, "cwd": folder}
            is_here = self._locator.root_of(folder) is not None
            here += is_here
            elsewhere += not is_here and bool(folder or payload.get("root_hash"))
            try:
                # Most transcripts are other projects', and never come here.
                caution = self._caution(client, payload) if here else None
                for fields in filter(None, (caution, self._fields(client, payload))):
                    found.events.append(self._park(fields, payload))
            except (InputError, ValueError):
                self._counts[_BAD_LINES] += 1
        if elsewhere and not here:
            self._counts[_ELSEWHERE] += 1
        else:
            self._counts[_BAD_LINES] += transcript.bad_lines
            self._tell_of(made_sense.lack(transcript))

    def _park(self, fields: Fields, payload: Json) -> _Parked:
        event = Event.of(fields)
        offset = self._scratch.seek(0, os.SEEK_END)
        self._scratch.write(json.dumps(fields).encode() + b"\n")
        is_copied, is_rewound = bool(payload.get("copied")), bool(payload.get("rewound"))
        return _Parked(
            event.at, offset, event.session, event.kind, event.turn, is_copied, is_rewound
        )

    def _fetch(self, parked: _Parked) -> Event:
        self._scratch.seek(parked.offset)
        return Event.of(json.loads(self._scratch.readline()))

    def _fields(self, client: str, payload: Json) -> Fields | None:
        kind = intake.kind_of(payload)
        root = self._locator.root_of(string(payload, "cwd"))
        if kind is None or root is None:
            return None
        fields = intake.common_fields(client, kind, payload)
        if kind == spool.STEP:
            step = intake.step_of(payload)
            root = self._locator.root_of_step(step, payload) or root
            details = intake.step_fields(
                payload,
                step,
                root,
                skipped=self._workspace.settings.items("skipTools"),
                ignores_any=lambda paths: self._ignores_any(tuple(paths)),
                is_past=True,
            )
            if details is None:
                return None
            fields |= details
        at = _seconds(string(payload, "timestamp"))
        return fields | {"at": at, "root": root, "branch": self._branches.of(payload, root, at)}

    def _caution(self, client: str, payload: Json) -> Fields | None:
        """For a step that keeps its turn from being shared, whether or not it is itself kept."""
        if intake.kind_of(payload) != spool.STEP:
            return None
        paths = [string(payload, "cwd")]
        if self._locator.root_of(paths[0]):
            paths = step_places.paths_named(intake.step_of(payload), payload)
        elsewhere = any(map(self._locator.may_be_in_another, paths))
        elsewhere |= hosted.has_another(hosted.names(payload), self._workspace.settings)
        private = holds_private_text(payload)
        if not (private or elsewhere):
            return None
        at = _seconds(string(payload, "timestamp"))
        fields = intake.common_fields(client, spool.CAUTION, payload)
        return fields | {"at": at, "root": "", "private": private, "elsewhere": elsewhere}

    def _new_turns(self) -> list[list[_Parked]]:
        found = []
        for session, events in self._conversations.items():
            events.sort(key=lambda event: event.at)  # a subagent's are in a file of its own
            known = known_turns.KnownTurns(self._workspace, session)
            kinds = [event.kind for event in events]
            new: list[tuple[list[_Parked], bool]] = []  # each turn, and whether it is slight
            for span, is_over in queue.spans(kinds, [event.turn for event in events]):
                turn = [self._fetch(each) for each in events[span] if each.kind != spool.CAUTION]
                if not turn:
                    continue
                if hindsight.has_pending(turn):
                    self._pending.setdefault(session, []).append(events[span])
                if events[span][0].is_rewound and not _has_committed(turn):
                    self._counts[_REWOUND] += 1
                    self._rewound.add(turn_key(turn))
                elif not is_over and time.time() - events[-1].at <= spool.ABANDONED_SECONDS:
                    self._counts[_RUNNING] += 1
                elif known.has(turn):
                    self._known += 1
                    self._filed_origins.update(origin_keys(turn))
                    # The slight ones before it were seen then too, and would only repeat it.
                    new = [(parked, False) for parked, is_slight in new if not is_slight]
                else:
                    new.append((events[span], known_turns.may_have_been_passed_over(turn)))
            found += [parked for parked, _ in new]
        return found

    def _file(self, observer: Observer, turn: Sequence[Event]) -> list[Ref] | None:
        first = turn[0]
        origins = origin_keys(turn)
        if not self._filed_origins.isdisjoint(origins):
            return None
        self._filed_origins.update(origins)
        previous = self._last_talk.pop(first.session, ())
        if all(event.kind != spool.STEP for event in turn):
            self._last_talk[first.session] = turn
        before = [each for each in self._pending.get(first.session, []) if each[0].at < first.at]
        try:
            earlier = [[self._fetch(parked) for parked in each] for each in before]
            topic = self._topics.get(first.session, "")
            return save_turn.file_turn(
                self._workspace,
                observer,
                turn,
                None,
                earlier=earlier,
                previous=previous,
                topic=topic,
            )
        except (StoreError, GitError):
            raise
        except Exception as error:  # noqa: BLE001 - one turn must not cost the rest
            home = self._workspace.store.home
            logbook.write(home, f"backfill: {logbook.explain(home, error)}")
            self._counts[_BAD_TURNS] += 1
            return []


def _has_committed(turn: Sequence[Event]) -> bool:
    """A rewind takes back the words and the edits, and leaves a commit where it is."""
    return any(event.passed and shell.commit_subject(event.text) for event in turn)


def _seconds(timestamp: str) -> float:
    """With its fraction, which `dates` drops and the order of events depends on."""
    try:
        return datetime.fromisoformat(timestamp).timestamp()
    except ValueError:
        return dates.local(dates.parse(timestamp)).timestamp()
