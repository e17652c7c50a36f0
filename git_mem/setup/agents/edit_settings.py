"""Putting one entry into its file, and taking it out without a trace."""

import contextlib
import os
import re
import shutil
from collections.abc import Callable
from pathlib import Path

from git_mem import files
from git_mem.errors import InputError
from git_mem.frozen import replace
from git_mem.setup.agents import entries
from git_mem.setup.agents.destinations import PLUGIN, Target
from git_mem.setup.agents.receipts import Before, Receipts
from git_mem.setup.agents.settings_file import ChangedMeanwhileError, SettingsFile

_RACES = 3


def is_current(target: Target) -> bool:
    data = _read(target).data
    return any(entry.added_to(data) == data for entry in target.sound_entries)


def holds(target: Target) -> bool:
    """Whether the file can be read, and has the entry of any installation."""
    try:
        data = _read(target).data
    except (InputError, OSError):
        return False
    return target.entry.removed_from(data, ()) != data


def enables_plugin(target: Target) -> bool:
    return _value(target, ("enabledPlugins", PLUGIN)) is True


def can_start(server: Target) -> bool:
    """Whether the file has a server of our name, whose program is still there."""
    program = _value(server, (*server.server_keys, "command"))
    return isinstance(program, str) and bool(shutil.which(program))


def off_switch(target: Target) -> str | None:
    """The setting, if the file has one, with which the client runs no hooks at all."""
    data = _read(target).data
    hooks = data.get("hooksConfig")
    if isinstance(hooks, dict) and hooks.get("enabled") is False:
        return "hooksConfig.enabled"
    if data.get("disableAllHooks") is True:
        return "disableAllHooks"
    return None


def check_putting(target: Target) -> None:
    """Raises what `put` would about the file, and changes nothing."""
    file = _read(target)
    wanted = target.entry.added_to(file.data)
    if wanted != file.data:
        file.text_for(wanted)
        file.require_writable()


def check_taking(target: Target) -> None:
    """Raises what `take` would about a file that may have the entry, and changes nothing."""
    if not re.search(rb"git[-_]mem", files.content(target.file).replace(b"\0", b"")):
        return
    file = _read(target)
    if target.entry.removed_from(file.data, ()) != file.data:
        file.require_writable()


def put(target: Target, receipts: Receipts) -> bool:
    """Returns whether the file had to change."""
    return _retrying(lambda: _put(target, receipts))


def take(target: Target, receipts: Receipts) -> bool:
    """Returns whether the entry was there."""
    return _retrying(lambda: _take(target, receipts))


def _retrying(edit: Callable[[], bool]) -> bool:
    for _ in range(_RACES):
        with contextlib.suppress(ChangedMeanwhileError):
            return edit()
    return edit()


def _read(target: Target) -> SettingsFile:
    client = target.adapter
    return SettingsFile.read(
        target.file, comments=client.allows_comments, last_commas=client.allows_last_commas
    )


def _value(target: Target, keys: entries.Keys) -> object:
    """None if the file has none, or cannot be read."""
    try:
        return entries.at(_read(target).data, keys)
    except (InputError, OSError):
        return None


def _put(target: Target, receipts: Receipts) -> bool:
    file = _read(target)
    entry = target.entry
    wanted = entry.added_to(file.data)
    if wanted == file.data:
        return False
    before = receipts.before.get(target.file) or _as_found(file, target, receipts)
    vacant = dict.fromkeys([*before.vacant, *entries.to_leave_behind(file.data, entry)])
    Path(target.file).resolve().parent.mkdir(parents=True, exist_ok=True)
    file.write(file.text_for(wanted))
    receipts.before[target.file] = replace(before, vacant=tuple(vacant))
    return True


def _as_found(file: SettingsFile, target: Target, receipts: Receipts) -> Before:
    ours: set[str] = set()
    for before in receipts.before.values():
        ours.update(before.folders)
    parents = Path(file.path).resolve().parents
    folders = tuple(str(each) for each in parents if not each.exists() or str(each) in ours)
    if not file.data:
        return Before(existed=file.saved is not None, empty_text=file.text, folders=folders)
    # A file with nothing but our entries came here with a repository that was moved or copied.
    has_other_settings = bool(target.entry.removed_from(file.data, ()))
    return Before(existed=has_other_settings, folders=folders)


def _take(target: Target, receipts: Receipts) -> bool:
    file = _read(target)
    before = receipts.before.get(target.file, Before())
    wanted = target.entry.removed_from(file.data, before.vacant)
    is_made_by_us = target.file in receipts.before and not before.existed
    if is_made_by_us and entries.has_only_defaults(wanted, target.entry):
        wanted = {}
    if wanted == file.data:
        return False
    text = file.text_for(wanted)
    if wanted or _comments_of(text) != _comments_of(before.empty_text or ""):
        file.write(text)
    elif not before.existed:
        _delete(target, receipts)
    elif before.empty_text is None:
        file.write(text)
    else:
        file.write(before.empty_text)
    return True


def _delete(target: Target, receipts: Receipts) -> None:
    """Remove a file that was made for the entry, and the folders that were made for the file."""
    real = Path(target.file).resolve()
    real.unlink()
    folders: tuple[str, ...] = ()
    if target.file in receipts.before:
        folders = receipts.before[target.file].folders
    elif target.is_local:
        folders = (str(real.parent),)
    for folder in folders:
        with contextlib.suppress(OSError):  # the client has put files of its own there
            os.rmdir(folder)


def _comments_of(text: str) -> str:
    """What is left of a file with no settings: its comments."""
    return "".join(text.split()).replace("{", "").replace("}", "")
