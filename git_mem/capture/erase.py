"""Erasing what is left of forgotten memories: raw events, prompts, summaries, progress, the log."""

import glob
import json
import os
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain

from git_mem import files, logbook
from git_mem.capture import summaries
from git_mem.capture.in_hook import spool
from git_mem.capture.in_hook.payloads import mapping, string
from git_mem.frozen import replace
from git_mem.git.gitdir import GitDir
from git_mem.model import PERSONAL_ID, TURN, Draft, Memory, Project
from git_mem.store import (
    erasure,
    keywords,
    progress,
    projects,
    prompts,
    relatives,
    turns,
    unfinished,
    writing,
)
from git_mem.store.database import Store
from git_mem.store.phrases import Phrases, lines_of, unescaped
from git_mem.store.unfinished import Erased

_WORDED = ("text", "output", "comments")  # the fields of an event


def erase(store: Store, forgotten: Sequence[Erased]) -> None:
    """The same words in another project are that project's own. A personal note is in them all."""
    by_id: dict[int, list[Erased]] = {}
    for memory in forgotten:
        by_id.setdefault(memory.project_id, []).append(memory)
    for project_id, memories in by_id.items():
        project = None if project_id == PERSONAL_ID else projects.get(store, project_id)
        _erase_in_project(store, project, memories)
    phrases = unfinished.phrases_of(forgotten)
    progress.erase(store, {memory.session for memory in forgotten if memory.session}, phrases)
    _erase_from_log(store.home, phrases)


def _erase_in_project(store: Store, project: Project | None, forgotten: Sequence[Erased]) -> None:
    phrases = unfinished.phrases_of(forgotten)
    with store.transaction():
        for each in [project] if project else projects.every(store):
            prompts.censor(store, each.id, phrases.blanked)
    tags = {spool.tag(memory.session) for memory in forgotten if memory.session is not None}
    own = projects.clones(store, project)
    others = {clone.path for clone in projects.clones(store) if clone not in own}
    # The queue comes first, since the worker may move an event from it meanwhile.
    _erase_from_queue(store.home, tags, phrases, {spool.tag(clone.uid) for clone in own})
    _erase_processed_events(store.home, tags, phrases, others)


def rewrite_summaries(store: Store, forgotten: Sequence[Erased]) -> None:
    """Call it in a transaction. A summary that has nothing left to tell is erased too."""
    conversations: dict[tuple[int, str], list[Erased]] = {}
    for memory in forgotten:
        if memory.session is not None and memory.ref and not memory.ref.is_summary:
            conversations.setdefault((memory.project_id, memory.session), []).append(memory)
    emptied = {}
    rewritten = {}
    for (project_id, session), memories in conversations.items():
        phrases = unfinished.phrases_of(memories)
        left = turns.memories_of(store, project_id, session, summaries=False)
        for summary in turns.memories_of(store, project_id, session, summaries=True):
            draft = _rebuilt(summary, left) if summary.kind == TURN else _censored(summary, phrases)
            if draft is None:
                emptied[summary.ref] = summary
            elif draft != summary or summary.history:
                rewritten[summary.ref] = draft, phrases
    if emptied:
        erasure.erase(store, list(emptied.values()))
    for ref, (draft, phrases) in rewritten.items():
        writing.rewrite(store, ref, draft)
        erasure.censor_edits(store, ref, phrases.blanked)
    if rewritten:
        keywords.rebuild(store)


def censor_received_summaries(store: Store, forgotten: Sequence[Memory]) -> None:
    """For turns that a teammate forgot. Their summaries do not say which conversation they tell."""
    told = [memory for memory in forgotten if memory.kind == TURN and not memory.ref.is_summary]
    if not told:
        return
    phrases = Phrases(chain.from_iterable(map(lines_of, told)))
    writers = {(memory.project_id, memory.author) for memory in told}
    for summary in relatives.received_summaries(store):
        if (summary.project_id, summary.author) in writers:
            censored = _censored(summary, phrases)
            if censored != summary:
                writing.rewrite(store, summary.ref, censored)


def _rebuilt(summary: Memory, observations: Sequence[Memory]) -> Draft | None:
    """Made afresh, because a model may have put the forgotten text in other words."""
    covered = []
    for each in observations:
        is_current = each.line_id == summary.line_id and each.superseded_by is None
        if is_current and each.created_at <= summary.created_at and each.awaits <= summary.awaits:
            covered.append(each)
    draft = summaries.rebuilt(covered)
    if draft is None:
        return None
    return replace(
        draft, created_at=summary.created_at, commit=summary.commit, author=summary.author
    )


def _censored(summary: Memory, phrases: Phrases) -> Draft:
    return replace(
        summary,
        title=phrases.blanked(summary.title),
        subtitle=phrases.blanked(summary.subtitle),
        narrative=phrases.blanked(summary.narrative),
        request=phrases.blanked(summary.request),
        investigated=phrases.blanked(summary.investigated),
        learned=phrases.blanked(summary.learned),
        completed=phrases.blanked(summary.completed),
        next_steps=phrases.blanked(summary.next_steps),
    )


def _erase_processed_events(
    home: str, tags: set[str], phrases: Phrases, other_clones: set[str | None]
) -> None:
    """They go with their conversation, or if they hold the words."""
    for path in spool.processed_files(home):
        with suppress(FileNotFoundError):
            data = b"" if _conversation(path) in tags else files.content(path)
            if not data or (_common_dir_of(data) not in other_clones and _has(data, phrases)):
                os.remove(path)


def _conversation(path: str) -> str:
    return os.path.basename(path).partition(".")[2].partition(".")[0]


def _has(events: bytes, phrases: Phrases) -> bool:
    for line in events.splitlines():
        try:
            event = mapping(json.loads(line))
            texts = [string(event, name) for name in _WORDED]
        except (ValueError, RecursionError):
            texts = [unescaped(line.decode(errors="replace"))]
        if any(map(phrases.are_in, texts)):
            return True
    return False


def _common_dir_of(turn: bytes) -> str:
    """The repository that a processed turn took place in; empty if that cannot be told."""
    with suppress(ValueError, RecursionError):
        root = string(mapping(json.loads(turn.partition(b"\n")[0])), "root")
        worktree = GitDir.around(root) if root else None
        if worktree:
            return worktree.common_dir
    return ""


def _erase_from_queue(home: str, tags: set[str], phrases: Phrases, clone_tags: set[str]) -> None:
    """Queued events lose only the words."""
    for path in spool.queued_files(home):
        if os.path.basename(os.path.dirname(path)) not in (*clone_tags, spool.UNPLACED):
            continue
        # The filed start of a running turn would otherwise be filed again with its end.
        was_filed = spool.is_filed(path) and _conversation(path) in tags
        with suppress(FileNotFoundError):  # a worker may take the event meanwhile
            _erase_from_event(path, phrases, wholly=was_filed)


def _erase_from_event(path: str, phrases: Phrases, *, wholly: bool) -> None:
    data = files.content(path)
    try:
        event = mapping(json.loads(data))
    except (ValueError, RecursionError):  # it is damaged, or its hook was killed while writing it
        if _has(data, phrases):
            os.remove(path)
        return
    changed = dict(event)
    for name in _WORDED:
        words = string(event, name)
        if words:
            changed[name] = "" if wholly else phrases.blanked(words)
    if changed != event:
        files.replace(path, json.dumps(changed).encode(), only_if=lambda: os.path.exists(path))


def _erase_from_log(home: str, phrases: Phrases) -> None:
    """With the one before it, and any draft that a killed process left."""
    for path in glob.glob(os.path.join(glob.escape(home), f"{logbook.NAME}*")):
        with suppress(FileNotFoundError):
            text = files.content(path).decode(errors="replace")
            blanked = phrases.blanked(text)
            if blanked != text:
                files.replace(path, blanked.encode())
