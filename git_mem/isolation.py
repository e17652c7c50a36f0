"""Keeping a project's PYTHONPATH, and Python's other variables, out of git mem's own processes.

Git and agents start us in the project's environment, where a `src/select.py` would take the place
of the standard library's.
"""

import os
import sys

# Unlike -I, this leaves user site-packages on the module path.
IGNORE_VARIABLES = "-E"
# What `flags` may give. An installed command is sound with either.
EVERY_CHOICE: tuple[list[str], ...] = ([IGNORE_VARIABLES], [])


def flags() -> list[str]:
    """For starting this installation's Python. There are none if it relies on the variables."""
    if sys.flags.ignore_environment:
        return [IGNORE_VARIABLES]
    if os.environ.get("PYTHONHOME") or installed_folders():
        return []
    return [IGNORE_VARIABLES]


def arguments(chosen: list[str], module: str = "git_mem") -> list[str]:
    """What follows the interpreter's name. -P keeps the working folder off the module path."""
    return [*chosen, "-P", "-m", module]


def installed_folders() -> list[str]:
    """The folders of PYTHONPATH that hold git mem, or installed packages that it may need."""
    folders = []
    for folder in _search_path():
        if os.path.isdir(folder) and os.access(folder, os.R_OK):
            has_packages = any(name.endswith(".dist-info") for name in os.listdir(folder))
            if has_packages or folder == _own_folder():
                folders.append(folder)
    return folders


def protect() -> None:
    """For a process that was started without the flag: look in PYTHONPATH last, and not first."""
    if sys.flags.ignore_environment:
        return
    for folder in _search_path():
        if folder in sys.path and folder != _own_folder():
            sys.path.remove(folder)
            sys.path.append(folder)
    if "PYTHONWARNINGS" in os.environ or sys.flags.dev_mode:
        import warnings

        warnings.simplefilter("ignore")


def _search_path() -> list[str]:
    value = os.environ.get("PYTHONPATH")
    if not value:
        return []
    return [os.path.abspath(folder) for folder in value.split(os.pathsep)]


def _own_folder() -> str:
    return os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
