"""Erasing what is left of forgotten memories: raw events, prompts, summaries and the log."""

import json
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from git_mem import files, logbook
from git_mem.capture import summaries
from git_mem.capture.in_hook import spool
from git_mem.capture.save_turn import is_captured
from git_mem.model import SUMMARY, SUMMARY_FIELDS, Draft, Memory
from git_mem.store import erasure, keywords, prompts, turns, writing
from git_mem.store.database import Store
from git_mem.vectors import indexing

_MARK = "[forgotten]"
# A line shorter than this is as likely to be in another text by chance.
_LEAST_CHARACTERS = 12
_LEAST_IN_A_TITLE = 4


def erase(store: Store, forgotten: Sequence[Memory]) -> None:
    """Called after the memories' rows are gone, and before the journal is scrubbed."""
    phrases = _phrases(forgotten)
    with store.transaction():
        emptied = _rewrite_summaries(store, forgotten, phrases)
        prompts.censor(store, lambda text: _struck(text, phrases))
    if emptied:
        indexing.erase(store, [summary.ref for summary in emptied])
    _erase_events(store.home, {m.session for m in forgotten if m.session is not None}, phrases)
    _erase_from_log(store.home, phrases)


def _phrases(memories: Sequence[Memory]) -> list[str]:
    """The pieces in which the memories' text could turn up elsewhere, longest first."""
    lines = {line.strip(" …") for memory in memories for line in memory.body.split("\n")}
    titles = {memory.title.rstrip("…") for memory in memories}
    found = {title for title in titles if len(title) >= _LEAST_IN_A_TITLE}
    found |= {line for line in lines if len(line) >= _LEAST_CHARACTERS}
    return sorted(found, key=len, reverse=True)


def _struck(text: str, phrases: Sequence[str]) -> str:
    for phrase in phrases:
        if len(text) >= _LEAST_CHARACTERS and text in phrase:
            return _MARK
        if len(phrase) >= _LEAST_CHARACTERS:
            text = text.replace(phrase, _MARK)
        elif phrase in text:
            text = re.sub(rf"(?a)(?<!\w){re.escape(phrase)}(?!\w)", _MARK, text)
    return text


def _rewrite_summaries(
    store: Store, forgotten: Sequence[Memory], phrases: Sequence[str]
) -> list[Memory]:
    """Returns the summaries that had nothing left to tell, and are erased too."""
    conversations = {
        (m.project_id, m.session) for m in forgotten if m.session is not None and m.type != SUMMARY
    }
    emptied, rewritten = [], []
    for project_id, session in conversations:
        left = turns.memories_of(store, project_id, session, summaries=False)
        for summary in turns.memories_of(store, project_id, session, summaries=True):
            draft = _rebuilt(summary, left) if is_captured(summary) else _censored(summary, phrases)
            if draft is None:
                emptied.append(summary)
            elif draft != summary:
                rewritten.append((summary.ref, draft))
    if emptied:
        erasure.erase(store, emptied)
    if rewritten:
        keywords.erase(store, [ref for ref, _ in rewritten])
    for ref, draft in rewritten:
        writing.rewrite(store, ref, draft)
    return emptied


def _rebuilt(summary: Memory, observations: Sequence[Memory]) -> Draft | None:
    """Made afresh, because a model may have put the forgotten text in other words."""
    covered = [
        each
        for each in observations
        if (each.line_id, each.superseded_by) == (summary.line_id, None)
        and each.created_at <= summary.created_at
        and each.awaits <= summary.awaits
    ]
    draft = summaries.rebuilt(covered)
    kept = {name: getattr(summary, name) for name in ("created_at", "commit", "author")}
    return draft and replace(draft, **kept)


def _censored(summary: Memory, phrases: Sequence[str]) -> Draft:
    names = ("title", "subtitle", "narrative", *SUMMARY_FIELDS)
    return replace(summary, **{name: _struck(getattr(summary, name), phrases) for name in names})  # type: ignore[arg-type]


def _erase_events(home: str, sessions: set[str], phrases: Sequence[str]) -> None:
    """Processed events go with their conversation. Queued ones lose only the words."""
    tags = [f".{spool.tag(session)}." for session in sessions]
    escaped = [json.dumps(phrase)[1:-1].encode() for phrase in phrases]
    for path in spool.processed_files(home):
        with suppress(FileNotFoundError):
            data = files.content(path)
            if any(tag in path for tag in tags) or any(phrase in data for phrase in escaped):
                os.remove(path)
    for path in spool.queued_files(home):
        # A worker may take the event meanwhile, or a hook be half-way through writing it.
        with suppress(FileNotFoundError, ValueError):
            event = json.loads(files.content(path))
            # The filed start of a running turn would otherwise be filed again with its end.
            was_filed = spool.is_filed(path) and any(tag in path for tag in tags)
            words = {
                name: "" if was_filed else _struck(event[name], phrases)
                for name in ("text", "output")
                if name in event
            }
            if event | words != event:
                files.replace(path, json.dumps(event | words).encode())


def _erase_from_log(home: str, phrases: Sequence[str]) -> None:
    for name in (logbook.NAME, f"{logbook.NAME}.1"):
        with suppress(FileNotFoundError):
            path = os.path.join(home, name)
            text = files.content(path).decode(errors="replace")
            if (struck := _struck(text, phrases)) != text:
                files.replace(path, struck.encode())
