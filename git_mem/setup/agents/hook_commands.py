"""A hook's command line, for each shell. Pure.

Each succeeds even once the program is gone, since clients take some statuses as a veto.
"""

import re
import shlex

from git_mem.clients.contract import HookCommand


def for_each_shell(words: list[str]) -> HookCommand:
    """Windows PowerShell 5.1 has no `||`."""
    program, *arguments = words
    quoted = " ".join(map(_for_powershell, words))
    return HookCommand(
        words,
        posix=f"{shlex.join(words)} || exit 0",
        powershell=f"& {quoted}; exit 0",
        either=f"{_for_either_shell(program)} {' '.join(arguments)}; exit 0",
    )


def _for_powershell(word: str) -> str:
    """It takes a typographic apostrophe for a quotation mark too."""
    return "'" + re.sub("['\u2018\u2019]", r"\g<0>\g<0>", word) + "'"


def _for_either_shell(path: str) -> str:
    """PowerShell runs a word only if it does not begin with a quotation mark."""

    def quoted(run: re.Match[str]) -> str:
        return f'"{run[0]}"' if run["apostrophes"] else f"'{run[0]}'"

    unsafe = "(?P<apostrophes>['\u2018\u2019]+)|[^\\w/:.'\u2018\u2019-]+"
    return re.sub(unsafe, quoted, path.replace("\\", "/"))
