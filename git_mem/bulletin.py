"""One small file that changes when a store has news for running conversations.

The news is a pin, a note for every branch, or a landing. A hook compares the file with what its
conversation last saw there, and so learns of them without opening the store.
"""

import os
from contextlib import suppress

from git_mem import files

NAME = "bulletin"


def post(home: str, last_id: int) -> None:
    """Call it after the commit. `last_id` is that of the newest observation."""
    with suppress(OSError):  # on a full disk, the change itself has still been made
        files.replace(os.path.join(home, NAME), f"{last_id} {os.urandom(6).hex()}".encode(), 0o600)


def read(home: str) -> str:
    return files.content(os.path.join(home, NAME)).decode(errors="replace")


def last_id(text: str) -> int:
    """Any note for every branch that has a higher id came after this bulletin."""
    digits = text.partition(" ")[0]
    return int(digits) if digits.isascii() and digits.isdigit() and len(digits) < 16 else 0
