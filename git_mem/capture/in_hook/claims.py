"""One answer to each event, however many of our hooks a client runs for it.

A plugin, the user's settings, the repository's and another client's may each have one. They all
get the same event, and the first to claim it is the one that acts.
"""

import json
import os
import sys
import time
from contextlib import suppress

from git_mem import files
from git_mem.capture.in_hook.payloads import Json
from git_mem.capture.in_hook.spool import tag

_FOLDER = "claims"
_SECONDS = 10  # as long as a client waits for one hook before it runs the next
_TELLING = (
    *("session_id", "agent_id", "prompt_id", "turn_id", "tool_use_id", "hook_event_name"),
    *("source", "prompt", "tool_input", "last_assistant_message"),
)


def claim(home: str, payload: Json) -> bool:
    """Whether this hook is to act. One that has the claim already is being sent the event anew."""
    path = os.path.join(home, _FOLDER, tag(json.dumps([payload.get(key) for key in _TELLING])))
    hook = tag(json.dumps(sys.orig_argv)).encode()
    try:
        os.makedirs(home, 0o700, exist_ok=True)
        os.makedirs(os.path.dirname(path), 0o700, exist_ok=True)
        with open(path, "xb") as file:
            file.write(hook)
    except FileExistsError:
        return not os.path.isfile(path) or files.content(path) == hook
    except OSError:  # capture then meets the same trouble, and tells the user
        pass
    return True


def expire(home: str) -> None:
    with suppress(OSError), os.scandir(os.path.join(home, _FOLDER)) as claims:
        for entry in claims:
            with suppress(FileNotFoundError):
                if abs(time.time() - entry.stat().st_mtime) > _SECONDS:
                    os.remove(entry)
