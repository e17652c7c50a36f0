"""Asking the agent, in one line, to write a lesson down just when it has learned one.

Each conversation has up to three small files, which hold no text: when it was last asked after a
correction, the same for a mended failure, and the command that is failing.
"""

import os
import re
import time
from contextlib import suppress

from git_mem import files
from git_mem.capture.in_hook import outcomes, shell, spool, tool_use
from git_mem.capture.in_hook.payloads import Json, string
from git_mem.config import Settings

_FOLDER = "nudges"
_CORRECTED, _MENDED, _FAILING = "corrected", "mended", "failing"
_HOW = "the remember tool or `git mem add`"
_LINES = {
    _CORRECTED: f"If the user's correction will hold beyond this task, save it with {_HOW}.",
    _MENDED: f"That failed before. If the fix will be needed again, save it with {_HOW}.",
}
_QUIET_SECONDS = 3600
_KEPT_SECONDS = 86_400
_LEAST_WORDS = 5  # of a correction that could teach anything
_MOST_WORDS = 12  # that tell one command from another
_LEAST_SHARE = 0.6
_HARD = 3  # failures
# What has happened since a command first failed, a letter for each time.
_FAILED, _EDITED, _RAN = "f", "e", "r"


def at(home: str, settings: Settings, event: Json) -> str:
    """The line for this event, as capture kept it. Nearly always there is none."""
    if event["agent"]:
        return ""
    stem = os.path.join(home, _FOLDER, spool.tag(string(event, "session")))
    if event["kind"] == spool.STEP:
        moment = _MENDED if _has_mended(f"{stem}.{_FAILING}", event) else ""
    else:
        moment = _CORRECTED if event["kind"] in spool.MESSAGES and _corrects(event) else ""
    if not moment or _age(f"{stem}.{moment}") < _QUIET_SECONDS:
        return ""
    from git_mem.recall.occasion import enabled_moments

    if not enabled_moments(settings):
        return ""
    _write(f"{stem}.{moment}", "")
    return f"<git-mem-note>{_LINES[moment]}</git-mem-note>"


def expire(home: str) -> None:
    folder = os.path.join(home, _FOLDER)
    for name in files.listing(folder):
        with suppress(FileNotFoundError):
            if _age(os.path.join(folder, name)) > _KEPT_SECONDS:
                os.remove(os.path.join(folder, name))


def _corrects(event: Json) -> bool:
    """A rule that is stated as one is kept without the agent's help."""
    from git_mem.english import cues
    from git_mem.turn import USER

    opening = string(event, "text").partition("\n")[0][:300].replace("’", "'")
    if event["sender"] != USER or len(opening.split()) < _LEAST_WORDS:
        return False
    return cues.corrects(opening) and not re.search(cues.HENCEFORTH, opening, re.IGNORECASE)


def _has_mended(path: str, step: Json) -> bool:
    """Whether a failed command has passed in a way that is worth knowing.

    It is not if it was only run again, or if a test went from red to green with the code.
    """
    is_run = step["action"] == tool_use.RUN
    has_failed = is_run and step["failed"]
    if not (has_failed or os.path.exists(path)):
        return False
    if not (is_run or step["action"] == tool_use.EDIT) or (
        is_run and shell.only_looks(string(step, "text"))
    ):
        return False
    since, *failing = files.content(path).decode(errors="replace").split() or [""]
    command = string(step, "text").partition("|")[0].partition("\n")[0]
    words = [spool.tag(word) for word in command.split()[:_MOST_WORDS] if word != "2>&1"]
    is_again = is_run and len(set(failing) & set(words)) > _LEAST_SHARE * len(set(failing))
    if has_failed:
        _write(path, " ".join([(since if is_again else "") + _FAILED, *words]))
    elif is_again and step["outcome"] == outcomes.PASSED:
        with suppress(FileNotFoundError):  # hooks run side by side
            os.remove(path)
        took_a_command = _EDITED not in since and (_RAN in since or words != failing)
        return took_a_command or since.count(_FAILED) >= _HARD
    elif (_RAN if is_run else _EDITED) not in since:
        _write(path, " ".join([since + (_RAN if is_run else _EDITED), *failing]))
    return False


def _age(path: str) -> float:
    try:
        return time.time() - os.path.getmtime(path)
    except FileNotFoundError:
        return float("inf")


def _write(path: str, text: str) -> None:
    os.makedirs(os.path.dirname(path), 0o700, exist_ok=True)
    files.replace(path, text.encode(), 0o600)
