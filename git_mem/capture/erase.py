"""Erasing what is left of forgotten memories: raw events, prompts, summaries and the log."""

import json
import os
import re
from collections.abc import Sequence
from contextlib import suppress

from git_mem import files, logbook
from git_mem.capture import summaries
from git_mem.capture.in_hook import spool
from git_mem.capture.in_hook.payloads import mapping, string
from git_mem.capture.stamps import is_captured
from git_mem.frozen import replace
from git_mem.git.gitdir import GitDir
from git_mem.model import SUMMARY, Draft, Memory, Project
from git_mem.store import erasure, keywords, projects, prompts, turns, writing
from git_mem.store.database import Store

_MARK = "[forgotten]"
# A line shorter than this is as likely to be in another text by chance.
_LEAST_CHARACTERS = 12
_LEAST_IN_A_TITLE = 4


def erase(store: Store, forgotten: Sequence[Memory]) -> None:
    """Called after the memories' rows are gone, and before the journal is scrubbed."""
    by_project: dict[Project, list[Memory]] = {}
    for memory in forgotten:
        by_project.setdefault(projects.get(store, memory.project_id), []).append(memory)
    for project, memories in by_project.items():
        _erase_in_project(store, project, memories)
    _erase_from_log(store.home, _phrases(forgotten))


def _erase_in_project(store: Store, project: Project, forgotten: Sequence[Memory]) -> None:
    """The same words in another project are that project's own."""
    phrases = _phrases(forgotten)
    with store.transaction():
        _rewrite_summaries(store, forgotten, phrases)
        prompts.censor(store, project.id, lambda text: _blanked(text, phrases))
    tags = [f".{spool.tag(m.session)}." for m in forgotten if m.session is not None]
    own = projects.clones(store, project)
    others = {clone.path for clone in projects.clones(store) if clone not in own}
    _erase_processed_events(store.home, tags, phrases, others)
    _erase_from_queue(store.home, tags, phrases, {spool.tag(clone.uid) for clone in own})


def _phrases(memories: Sequence[Memory]) -> list[str]:
    """The pieces in which the memories' text could turn up elsewhere, longest first."""
    found = set()
    versions = list(memories)
    for memory in memories:
        versions += memory.earlier_versions()
    for memory in versions:
        title = memory.title.rstrip("…")
        if len(title) >= _LEAST_IN_A_TITLE:
            found.add(title)
        for line in memory.body.split("\n"):
            phrase = line.strip(" …")
            if len(phrase) >= _LEAST_CHARACTERS:
                found.add(phrase)
    return sorted(found, key=len, reverse=True)


def _blanked(text: str, phrases: Sequence[str]) -> str:
    for phrase in phrases:
        if len(text) >= _LEAST_CHARACTERS and text in phrase:
            return _MARK
        if len(phrase) >= _LEAST_CHARACTERS:
            text = text.replace(phrase, _MARK)
        elif phrase in text:
            text = re.sub(rf"(?a)(?<!\w){re.escape(phrase)}(?!\w)", _MARK, text)
    return text


def _rewrite_summaries(store: Store, forgotten: Sequence[Memory], phrases: Sequence[str]) -> None:
    """A summary that has nothing left to tell is erased too."""
    conversations = set()
    for memory in forgotten:
        if memory.session is not None and memory.type != SUMMARY:
            conversations.add((memory.project_id, memory.session))
    emptied = []
    rewritten = {}
    for project_id, session in conversations:
        left = turns.memories_of(store, project_id, session, summaries=False)
        for summary in turns.memories_of(store, project_id, session, summaries=True):
            draft = _rebuilt(summary, left) if is_captured(summary) else _censored(summary, phrases)
            if draft is None:
                emptied.append(summary)
            elif draft != summary or summary.history:
                rewritten[summary.ref] = draft
    if emptied:
        erasure.erase(store, emptied)
    if rewritten:
        keywords.erase(store, list(rewritten))
    for ref, draft in rewritten.items():
        writing.rewrite(store, ref, draft)
        erasure.censor_edits(store, ref, lambda text: _blanked(text, phrases))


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


def _censored(summary: Memory, phrases: Sequence[str]) -> Draft:
    return replace(
        summary,
        title=_blanked(summary.title, phrases),
        subtitle=_blanked(summary.subtitle, phrases),
        narrative=_blanked(summary.narrative, phrases),
        request=_blanked(summary.request, phrases),
        investigated=_blanked(summary.investigated, phrases),
        learned=_blanked(summary.learned, phrases),
        completed=_blanked(summary.completed, phrases),
        next_steps=_blanked(summary.next_steps, phrases),
    )


def _erase_processed_events(
    home: str, tags: Sequence[str], phrases: Sequence[str], other_clones: set[str | None]
) -> None:
    """They go with their conversation, or if they hold the words."""
    escaped = [json.dumps(phrase)[1:-1].encode() for phrase in phrases]
    for path in spool.processed_files(home):
        with suppress(FileNotFoundError):
            data = files.content(path)
            is_named = any(tag in path for tag in tags)
            has_words = any(phrase in data for phrase in escaped)
            if is_named or (has_words and _common_dir_of(data) not in other_clones):
                os.remove(path)


def _common_dir_of(turn: bytes) -> str:
    """The repository that a processed turn took place in; empty if that cannot be told."""
    with suppress(ValueError):
        root = string(mapping(json.loads(turn.partition(b"\n")[0])), "root")
        worktree = GitDir.around(root) if root else None
        if worktree:
            return worktree.common_dir
    return ""


def _erase_from_queue(
    home: str, tags: Sequence[str], phrases: Sequence[str], clone_tags: set[str]
) -> None:
    """Queued events lose only the words."""
    for path in spool.queued_files(home):
        if os.path.basename(os.path.dirname(path)) not in (*clone_tags, spool.UNPLACED):
            continue
        # The filed start of a running turn would otherwise be filed again with its end.
        was_filed = spool.is_filed(path) and any(tag in path for tag in tags)
        # A worker may take the event meanwhile, or a hook be half-way through writing it.
        with suppress(FileNotFoundError, ValueError):
            _erase_from_event(path, phrases, wholly=was_filed)


def _erase_from_event(path: str, phrases: Sequence[str], *, wholly: bool) -> None:
    event = mapping(json.loads(files.content(path)))
    changed = dict(event)
    for name in ("text", "output"):
        words = string(event, name)
        if words:
            changed[name] = "" if wholly else _blanked(words, phrases)
    if changed != event:
        files.replace(path, json.dumps(changed).encode())


def _erase_from_log(home: str, phrases: Sequence[str]) -> None:
    for name in (logbook.NAME, f"{logbook.NAME}.1"):
        with suppress(FileNotFoundError):
            path = os.path.join(home, name)
            text = files.content(path).decode(errors="replace")
            blanked = _blanked(text, phrases)
            if blanked != text:
                files.replace(path, blanked.encode())
