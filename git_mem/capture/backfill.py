"""Turning the transcripts of past conversations into memories, once, and with no model."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from datetime import datetime
from functools import cache
from pathlib import Path

from git_mem import dates, logbook
from git_mem.adoption.reconcile import reconcile
from git_mem.adoption.snapshot import DETACHED
from git_mem.capture import queue, save_turn, transcripts
from git_mem.capture.events import Event
from git_mem.capture.in_hook import intake, spool
from git_mem.capture.in_hook.payloads import Json, string
from git_mem.capture.observer import Observer
from git_mem.capture.transcripts import locate
from git_mem.errors import GitError, InputError, StoreError
from git_mem.exchange.importing import ImportCounts
from git_mem.git.gitdir import GitDir
from git_mem.model import Ref
from git_mem.store import reading
from git_mem.text import count, storable
from git_mem.workspace import Workspace

Advance = Callable[[int, int], None]

# What is counted along the way: its noun, and what the user is told of it.
_BAD_LINES = ("line", "skipped {} that could not be parsed")
_BAD_FILES = ("file", "skipped {} that could not be read as a transcript")
_ELSEWHERE = ("transcript", "skipped {} from other folders; import in each repository")
_RUNNING = ("turn", "skipped {} that may still be running")
_BAD_TURNS = ("turn", "skipped {} that could not be compressed; see the store's log")
_UNMERGED = (
    "memory",
    "filed {} on branches not known to have landed; see `git mem status` and `git mem adopt`",
)


class Backfill:
    """`read`, then `file`. Call the latter with the worker's lock held."""

    def __init__(self, workspace: Workspace, path: str | None) -> None:
        self._workspace = workspace
        self._files = locate.files(path)
        self._locator = locate.Locator(workspace, were_chosen=path is not None)
        self._trunk = reconcile(workspace)[0].trunk
        self._conversations: dict[str, list[Event]] = {}
        self._counts = Counter[tuple[str, str]]()
        # A worktree that is gone is judged by the ignore rules of this one.
        here = GitDir(workspace.repo.root, workspace.repo.git_dir)
        self._ignores_any = cache(here.ignores_any)

    def read(self, advance: Advance) -> None:
        for done, file in enumerate(self._files, 1):
            self._read(file)
            advance(done, len(self._files))

    def file(self, advance: Advance) -> ImportCounts:
        observer = Observer(self._workspace, with_model=False)
        turns = sorted(self._turns(), key=lambda turn: turn[0].at)
        added: list[Ref] = []
        known = 0
        for done, turn in enumerate(turns, 1):
            refs = self._file(observer, turn)
            if refs is None:
                known += 1
            else:
                added += refs
            advance(done, len(turns))
        for memory in reading.get(self._workspace.store, added):
            if memory.line_id and not memory.merged_into_project:
                self._counts[_UNMERGED] += 1
        summaries = sum(ref.is_summary for ref in added)
        return ImportCounts(len(added) - summaries, summaries, known, self._notes(observer))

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
        try:
            transcript = transcripts.read(file.read_bytes())
        except OSError:
            transcript = transcripts.Transcript(None, [], 0)
        if transcript.client is None:
            self._counts[_BAD_FILES] += 1
            return
        folders = [self._locator.folder(file, payload) for payload in transcript.events]
        if folders and not any(map(self._locator.root_of, folders)):
            self._counts[_ELSEWHERE] += 1
            return
        self._counts[_BAD_LINES] += transcript.bad_lines
        for payload, folder in zip(transcript.events, folders, strict=True):
            try:
                event = self._event(transcript.client, {**payload, "cwd": folder})
            except (InputError, ValueError):
                self._counts[_BAD_LINES] += 1
                continue
            if event:
                self._conversations.setdefault(event.session, []).append(event)

    def _event(self, client: str, payload: Json) -> Event | None:
        kind = intake.kind_of(payload)
        root = self._locator.root_of(string(payload, "cwd"))
        if kind is None or root is None:
            return None
        fields = intake.common_fields(client, kind, payload)
        if kind == spool.STEP:
            details = intake.step_fields(
                payload,
                intake.step_of(payload),
                root,
                skipped=self._workspace.settings.items("skipTools"),
                ignores_any=lambda paths: self._ignores_any(tuple(paths)),
            )
            if details is None:
                return None
            fields |= details
        at = _seconds(string(payload, "timestamp"))
        return Event.of(fields | {"at": at, "root": root, "branch": self._branch(payload, root)})

    def _branch(self, payload: Json, root: str) -> str | None:
        named = storable(string(payload, "branch"))
        usual = locate.conventional_branch(root)
        if usual and (payload.get("agent_id") or named in ("", self._trunk)):
            return storable(usual)
        if named == DETACHED:
            return None
        return named or self._trunk

    def _turns(self) -> list[list[Event]]:
        found = []
        for events in self._conversations.values():
            events.sort(key=lambda event: event.at)  # a subagent's are in a file of its own
            for span, is_over in queue.spans([event.kind for event in events]):
                if is_over or time.time() - events[-1].at > spool.ABANDONED_SECONDS:
                    found.append(events[span])
                else:
                    self._counts[_RUNNING] += 1
        return found

    def _file(self, observer: Observer, turn: Sequence[Event]) -> list[Ref] | None:
        try:
            return save_turn.file_turn(self._workspace, observer, turn, None)
        except (StoreError, GitError):
            raise
        except Exception as error:  # noqa: BLE001 - one turn must not cost the rest
            home = self._workspace.store.home
            logbook.write(home, f"backfill: {logbook.explain(home, error)}")
            self._counts[_BAD_TURNS] += 1
            return []


def _seconds(timestamp: str) -> float:
    """With its fraction, which `dates` drops and the order of events depends on."""
    try:
        return datetime.fromisoformat(timestamp).timestamp()
    except ValueError:
        return dates.local(dates.parse(timestamp)).timestamp()
