"""Saying so when an agent's sandbox, and no fault of the store's, keeps a command from writing."""

import errno
import os
import sqlite3

from git_mem.errors import StoreDamagedError, WriteRefusedError

# What clients set for the commands that they confine. Codex on Linux sets only the second, and
# only while the network is closed.
_OWNERS = {
    "CODEX_SANDBOX": "Codex's",
    "CODEX_SANDBOX_NETWORK_DISABLED": "Codex's",
    "SANDBOX_RUNTIME": "Claude Code's",
}
_REMEDY = "run the command outside the sandbox, or save a memory with the MCP tool `remember`"


def with_advice(sentence: str, error: BaseException) -> str:
    """`sentence` is what would otherwise be said of `error`, in the form `cause; remedy`."""
    if isinstance(error, StoreDamagedError) or not _is_refused_write(error):
        return sentence
    for variable, owner in _OWNERS.items():
        if os.environ.get(variable):
            cause = sentence.partition("; ")[0]
            return f"{owner} sandbox refused a write ({cause}); {_REMEDY}"
    return f"{sentence}; an agent's sandbox may be the cause"


def _is_refused_write(error: BaseException | None) -> bool:
    if error is None:
        return False
    if isinstance(error, OSError):
        return error.errno in (errno.EROFS, errno.EPERM)
    if isinstance(error, sqlite3.Error):
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        return code in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN)
    return isinstance(error, WriteRefusedError) or _is_refused_write(error.__cause__)
