"""Mirroring what Claude Code keeps in its own memory files, as notes for the other agents."""

import json
import os
import re
from contextlib import suppress

from git_mem import dates, files, logbook
from git_mem.capture.in_hook import spool
from git_mem.capture.in_hook.payloads import mapping, string, without_injected
from git_mem.config import store_home
from git_mem.frozen import replace
from git_mem.model import CLAUDE_MEMORY, Draft, Memory
from git_mem.redact import redact
from git_mem.store import mirrored
from git_mem.text import storable
from git_mem.workspace import Workspace

_MOST_BYTES = 100_000
_MOST_FILES = 500
_LONGEST_NAME = 200  # Claude Code cuts a project's name there, and adds a hash


def mirror(workspace: Workspace, claudes_folder: str) -> None:
    """A folder that cannot be read is left as it was last seen."""
    if not workspace.settings.flag("claudeMemory"):
        return
    try:
        for folder in _folders(workspace, claudes_folder):
            _mirror_folder(workspace, folder)
    except OSError as error:
        logbook.write(workspace.store.home, f"Claude Code's memory was not read: {error}")


def _folders(workspace: Workspace, claudes_folder: str) -> list[str]:
    """All of a repository's worktrees share the folder of the main one."""
    main = workspace.clone.folder
    projects = os.path.join(claudes_folder, "projects")
    name = re.sub(r"[^a-zA-Z0-9]", "-", main)
    names = [name]
    if len(name) > _LONGEST_NAME and os.path.isdir(projects):
        names = [each for each in os.listdir(projects) if each.startswith(name[:_LONGEST_NAME])]
    found = [os.path.join(projects, each, "memory") for each in names]
    # Not the settings that are committed, with which a repository could name any folder.
    with suppress(OSError, ValueError, RecursionError):
        settings = json.loads(files.content(os.path.join(main, ".claude", "settings.local.json")))
        chosen = os.path.expanduser(string(mapping(settings), "autoMemoryDirectory"))
        if os.path.isabs(chosen):
            found.append(chosen)
    return found


def _mirror_folder(workspace: Workspace, folder: str) -> None:
    """A note's key names its folder, and then its file and section."""
    store = workspace.store
    prefix = f"{CLAUDE_MEMORY}:{spool.tag(folder)}:"
    texts = _read(folder)
    state = spool.tag(json.dumps(sorted(texts.items()))) if texts else None
    if mirrored.state(store, workspace.project, prefix) == state:
        return
    from git_mem.store import writing  # most starts find nothing new

    drafts = _drafts(workspace, texts, prefix)
    with store.transaction():
        for note in mirrored.notes(store, workspace.project, prefix):
            _follow(workspace, note, drafts.pop(note.key or "", None))
        for draft in drafts.values():
            writing.add_if_new(store, draft, workspace.place(None))
        mirrored.save_state(store, workspace.project, prefix, state)


def _follow(workspace: Workspace, note: Memory, draft: Draft | None) -> None:
    from git_mem.store import writing

    store = workspace.store
    if draft is None:
        # Without its key, it does not stand in the way of a new file with the same name.
        is_kept = note.pinned_here or note.history
        archived_at = note.archived_at or (None if is_kept else dates.now())
        writing.mark(store, [note.ref], key=None, archived_at=archived_at)
    elif (note.title, note.narrative, note.type) != (draft.title, draft.narrative, draft.type):
        writing.rewrite(store, note.ref, draft)


def _read(folder: str) -> dict[str, tuple[str, float]]:
    """The text of each file, and when it was written."""
    found = {}
    for name in [each for each in files.listing(folder) if each.endswith(".md")][:_MOST_FILES]:
        path = os.path.join(folder, name)
        with suppress(FileNotFoundError):
            if os.path.isfile(path) and os.path.getsize(path) <= _MOST_BYTES:
                text = files.content(path).decode("utf-8-sig", errors="replace")
                found[storable(name)] = text, os.path.getmtime(path)
    return found


def _drafts(
    workspace: Workspace, texts: dict[str, tuple[str, float]], prefix: str
) -> dict[str, Draft]:
    from git_mem.capture import memory_files
    from git_mem.capture.in_hook import kept_out

    disabled, _ = kept_out.read([workspace.store.home, store_home()])
    found = {}
    for name, (text, written_at) in texts.items():
        # Whole, since a private passage may span sections and a title is cut short.
        notes = memory_files.notes_in(without_injected(redact(storable(text))))
        for section, note in notes.items():
            if spool.tag(note.session or "") not in disabled:
                key = prefix + spool.tag(f"{name} {section}")
                at = dates.from_epoch(written_at)
                found[key] = replace(
                    note, key=key, session=None, created_at=at, author=workspace.author
                )
    return found
