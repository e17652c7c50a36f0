"""Where Hugging Face's models are kept. Importing its client to ask would slow every search.

Agents and editors start git mem without the shell's variables, so the store notes the place.
"""

import os
from contextlib import suppress

from git_mem import files

_NOTE = "model-cache"


def by_variables() -> str:
    """The folder that Hugging Face documents."""
    caches = os.environ.get("XDG_CACHE_HOME") or os.path.join("~", ".cache")
    home = os.environ.get("HF_HOME") or os.path.join(caches, "huggingface")
    folder = os.environ.get("HF_HUB_CACHE") or os.path.join(home, "hub")
    return os.path.abspath(os.path.expanduser(folder))


def of_store(home: str) -> str:
    """The folder where this store's model was last found, unless a variable names one."""
    if os.environ.get("HF_HOME") or os.environ.get("HF_HUB_CACHE"):
        return by_variables()
    noted = _noted(home)
    return noted if os.path.isdir(noted) else by_variables()


def note(home: str, folder: str) -> None:
    if _noted(home) != folder:
        with suppress(OSError):  # a store that is read-only or full still has its model
            files.replace(os.path.join(home, _NOTE), os.fsencode(folder))


def _noted(home: str) -> str:
    return os.fsdecode(files.content(os.path.join(home, _NOTE)))
