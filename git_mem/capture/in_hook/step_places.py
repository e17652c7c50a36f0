"""Which worktree a tool was used on. An agent may reach into one without going there."""

import os

from git_mem.capture.in_hook import shell, tool_use
from git_mem.capture.in_hook.payloads import Json, mapping, string
from git_mem.capture.in_hook.tool_use import ToolUse
from git_mem.git.gitdir import GitDir
from git_mem.paths import native

_MOST_PATHS = 200
_MOST_CHARACTERS = 1000


class PlacedStep:
    def __init__(self, worktree: GitDir, step: ToolUse, folder: str) -> None:
        self.worktree = worktree
        self.step = step
        self.folder = folder  # what its relative paths start from


def place(step: ToolUse, payload: Json) -> list[PlacedStep]:
    """One place as a rule, none outside every repository, and several for a wide patch."""
    cwd = string(payload, "cwd")
    if step.paths and step.action != tool_use.RUN:
        return _by_file(step, cwd)
    here = GitDir.around(cwd)
    folder = cwd
    if step.action == tool_use.RUN:
        folder = folder_of_command(step.text, payload)
    other = _entered(folder, here) if folder != cwd else None
    other = other or _named(step, folder, here)
    if other:
        step.paths = [os.path.join(cwd, path) for path in step.paths]
        return [PlacedStep(other, step, folder)]
    return [PlacedStep(here, step, cwd)] if here else []


def paths_named(step: ToolUse, payload: Json) -> list[str]:
    """Where it ran, and what it names that may lie in another folder. Call it before `place`."""
    cwd = string(payload, "cwd")
    folder = folder_of_command(step.text, payload) if step.action == tool_use.RUN else cwd
    paths = [os.path.join(cwd, path) for path in step.paths[:_MOST_PATHS]]
    words = _rooted_arguments(payload) if step.action == tool_use.OTHER else []
    for word in [*step.mentions, *words]:
        if "/" in word or os.sep in word or word == os.pardir:
            paths.append(os.path.join(folder, os.path.expanduser(os.path.expandvars(word))))
    return list(dict.fromkeys([cwd, folder, *(path for path in paths if "\0" not in path)]))


def _rooted_arguments(payload: Json) -> list[str]:
    """Searches and MCP servers have names of their own for a path: a pattern, a folder, a list."""
    found = []
    for value in mapping(payload.get("tool_input")).values():
        for each in value[:_MOST_PATHS] if isinstance(value, list) else [value]:
            if isinstance(each, str) and _is_rooted(native(each)):
                found.append(native(each[:_MOST_CHARACTERS]))
    return found[:_MOST_PATHS]


def _is_rooted(word: str) -> bool:
    return os.path.isabs(word) or word.replace(os.sep, "/").startswith(("~/", "../"))


def repositories_of(paths: list[str]) -> set[str]:
    """The common directory of each."""
    return {holder.common_dir for holder in map(GitDir.around, paths) if holder}


def _by_file(step: ToolUse, cwd: str) -> list[PlacedStep]:
    by_root: dict[str, PlacedStep] = {}
    paths = step.paths[:_MOST_PATHS]
    for path in paths:
        holder = GitDir.around(os.path.join(cwd, path))
        if holder is None:
            continue
        if holder.root not in by_root:
            # It has no text, which might be that of another repository's file.
            part = ToolUse(step.action)
            part.failed = step.failed
            by_root[holder.root] = PlacedStep(holder, part, cwd)
        by_root[holder.root].step.paths.append(path)
    parts = list(by_root.values())
    if len(parts) == 1 and parts[0].step.paths == paths:
        parts[0].step = step
    return parts


def folder_of_command(command: str, payload: Json) -> str:
    """Where it began its work: the tool's own choice of folder, then any `cd` or `git -C`."""
    folder = _within(string(payload, "cwd"), tool_use.folder_of(payload))
    for program, *arguments in shell.stages_with_whole_words(command):
        if shell.program([program]) == "cd" and arguments:
            folder = _within(folder, arguments[-1])
        elif program in ("git", "make") and arguments[:1] == ["-C"] and arguments[1:]:
            return _within(folder, arguments[1])
        else:
            break
    return folder


def _within(folder: str, name: str) -> str:
    """Claude Code reports the folder that a command ended in, from which its `cd` leads nowhere."""
    inner = os.path.join(folder, os.path.expanduser(native(name)))
    return inner if name and os.path.isdir(inner) else folder


def _entered(folder: str, here: GitDir | None) -> GitDir | None:
    holder = GitDir.around(folder)
    is_another = holder and not (here and here.common_dir == holder.common_dir)
    return holder if is_another and holder and holder.mentions_setup() else None


def _named(step: ToolUse, folder: str, here: GitDir | None) -> GitDir | None:
    """The one other worktree that holds all that the step names."""
    if here is None or not here.mentions_setup():
        return _holder_of_all(step.mentions, folder, here)
    if not any("/" in word for word in step.mentions):
        return None
    # `git add vendor/lib` and `python ../tools/build.py` are still work on this repository.
    files = [word for word in step.mentions if not os.path.isdir(os.path.join(folder, word))]
    other = _holder_of_all(files, folder, here)
    if other is None or step.action != tool_use.RUN or shell.only_looks(step.text):
        return other
    return other if other.common_dir != here.common_dir and shell.writes(step.text) else None


def _holder_of_all(words: list[str], folder: str, here: GitDir | None) -> GitDir | None:
    holders = {}
    for word in words:
        path = os.path.join(folder, word)
        may_be_removed = "/" in word and os.path.isdir(os.path.dirname(path))
        holder = GitDir.around(path) if word and (may_be_removed or os.path.exists(path)) else None
        if holder and here and holder.root == here.root:
            return None
        if holder:
            holders[holder.root] = holder
    if len(holders) != 1:
        return None
    (holder,) = holders.values()
    return holder if holder.mentions_setup() else None
