"""Putting one entry into its file, and taking it out without a trace."""

import contextlib
import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from git_mem.errors import InputError
from git_mem.setup.agents import entries
from git_mem.setup.agents.clients import Target
from git_mem.setup.agents.receipts import Before, Receipts
from git_mem.setup.agents.settings_file import ChangedMeanwhileError, SettingsFile

_RACES = 3


def is_current(target: Target) -> bool:
    data = _read(target).data
    return target.entry.added_to(data) == data


def holds(target: Target) -> bool:
    """Whether the file can be read, and has the entry of any installation."""
    try:
        data = _read(target).data
    except (InputError, OSError):
        return False
    return target.entry.removed_from(data, ()) != data


def off_switch(target: Target) -> str | None:
    """The setting, if the file has one, with which the client runs no hooks at all."""
    data = _read(target).data
    if isinstance(hooks := data.get("hooksConfig"), dict) and hooks.get("enabled") is False:
        return "hooksConfig.enabled"
    return "disableAllHooks" if data.get("disableAllHooks") is True else None


def put(target: Target, receipts: Receipts) -> bool:
    """Returns whether the file had to change."""
    return _persisting(lambda: _put(target, receipts))


def take(target: Target, receipts: Receipts) -> bool:
    """Returns whether the entry was there."""
    return _persisting(lambda: _take(target, receipts))


def _persisting(edit: Callable[[], bool]) -> bool:
    for _ in range(_RACES):
        with contextlib.suppress(ChangedMeanwhileError):
            return edit()
    return edit()


def _read(target: Target) -> SettingsFile:
    return SettingsFile.read(target.file, comments=target.allows_comments)


def _put(target: Target, receipts: Receipts) -> bool:
    file, entry = _read(target), target.entry
    wanted = entry.added_to(file.data)
    if wanted == file.data:
        return False
    before = receipts.before.get(target.file) or _as_found(file, target, receipts)
    vacant = dict.fromkeys([*before.vacant, *entries.vacant(file.data, entry)])
    Path(target.file).resolve().parent.mkdir(parents=True, exist_ok=True)
    file.write(file.holding(wanted))
    receipts.before[target.file] = replace(before, vacant=tuple(vacant))
    return True


def _as_found(file: SettingsFile, target: Target, receipts: Receipts) -> Before:
    ours = {folder for before in receipts.before.values() for folder in before.folders}
    parents = Path(file.path).resolve().parents
    folders = tuple(str(each) for each in parents if not each.exists() or str(each) in ours)
    if not file.data:
        return Before(file.saved is not None, file.text, folders=folders)
    # A file with nothing but our entries came here with a repository that was moved or copied.
    return Before(bool(target.entry.removed_from(file.data, ())), folders=folders)


def _take(target: Target, receipts: Receipts) -> bool:
    file, before = _read(target), receipts.before.get(target.file, Before())
    wanted = target.entry.removed_from(file.data, before.vacant)
    if wanted == file.data:
        return False
    text = file.holding(wanted)
    if wanted or _squeezed(text) != _squeezed(before.empty_text or ""):
        file.write(text)
    elif before.existed:
        file.write(before.empty_text if before.empty_text is not None else text)
    else:
        real = Path(file.path).resolve()
        real.unlink()
        unnoted = [str(real.parent)] if target.is_local and file.path not in receipts.before else []
        for folder in before.folders or unnoted:
            with contextlib.suppress(OSError):  # the client has put files of its own there
                os.rmdir(folder)
    return True


def _squeezed(text: str) -> str:
    """What is left of a file with no settings: its comments."""
    return "".join(text.split()).replace("{", "").replace("}", "")
