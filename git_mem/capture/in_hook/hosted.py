"""Whether a step asked a hosting site about another repository, which leaves no path to tell by."""

import re

from git_mem.capture.in_hook import shell, tool_use
from git_mem.capture.in_hook.payloads import Json, mapping, string
from git_mem.config import Settings
from git_mem.git import remotes

_CLIENTS = ("gh", "glab")
_NAME = r"[\w.-]+(?:/[\w.-]+)+"
# In the words of one of those programs. A placeholder such as `{owner}/{repo}` matches none.
_NAMINGS = (
    rf" (?:-R ?|--repo[ =]+)(?:\w+://)?({_NAME})",
    rf"^\w+ repo (?:view|clone|fork) ({_NAME})",
    r"^\w+ \w+ \w+ https?://[^/ ]+/([\w./-]+?)(?:/(?:-|pull|issues|actions)/|/? |/?$)",
    r"^\w+ api .*?\brepos/([\w.-]+/[\w.-]+)",
    r"^\w+ api .*?\bprojects/([\w.-]+(?:%2[Ff][\w.-]+)+)",
)
_ANYWHERE = (rf"\bGH_REPO=[\"']?({_NAME})", r"\bapi\.github\.com/repos/([\w.-]+/[\w.-]+)")


def names(payload: Json) -> list[str]:
    """Each `owner/name` that a command or a tool's arguments ask about."""
    given = mapping(payload.get("tool_input"))
    if string(given, "owner") and string(given, "repo"):  # as the hosts' MCP servers take it
        return [f"{given['owner']}/{given['repo']}"]
    command = tool_use.command_of(given)
    if not any(hint in command for hint in ("gh ", "glab ", "api.github.com")):
        return []
    found = [name for pattern in _ANYWHERE for name in re.findall(pattern, command)]
    for stage in shell.stages(command.replace("\\\n", " ")):
        words = stage[1:] if stage[0] == "|" else stage
        if words and words[0] in _CLIENTS:
            found += [name for each in _NAMINGS for name in re.findall(each, " ".join(words))]
    return found


def has_another(named: list[str], settings: Settings) -> bool:
    """Whether any is none of the repository's remotes. A name may begin with its host."""
    if not named:
        return False
    own = []
    for remote in remotes.names(settings):
        url = remotes.expand(settings, settings.git[f"remote.{remote}.url"][0])
        own.append(f"/{remotes.normalise(url, '')}".lower().removesuffix(".git"))
    for name in named:
        ending = "/" + name.lower().replace("%2f", "/").removesuffix(".git")
        if not any(address.endswith(ending) for address in own):
            return True
    return False
