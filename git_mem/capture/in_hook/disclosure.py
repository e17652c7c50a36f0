"""Commands that print a variable, a setting or a file, though they begin with no viewer. Pure.

Their output still says whether they passed, but it is not kept.
"""

import re

from git_mem.capture.in_hook import shell

_LAUNCHERS = "{ ! if elif else while until timeout nice nohup exec watch ssh wsl npx uvx -u"
_INTERPRETER = r"python[\d.]*|py|node|deno|bun|ruby|php|perl"
_SCRIPT_OPTION = r"-[A-Za-z]{0,2}[cerpE]\d?|--(?:eval|print)\S*|eval|-"
# Of a variable or an expression, as opposed to a fixed text.
_PRINTS_A_VALUE = (
    r"\b(?:p?print\w*|puts|say|var_dump|console\.\w+|stdout\.write)\b"
    r"""(?! ?\(? ?(?:\\?["'][\w .,:!=-]*\\?["'])? ?(?:\)|$))|\bsys\.stdout\)"""
    r"|\b(?:node|bun|perl|ruby) +-(?:-print|\w*p)"
)
_PRINTS_SETTINGS = (
    r"^(?:declare|typeset)(?: -\w+)*$|^(?:declare|typeset) -p|^\w*sh -\w*x|^cmake -E (?:cat|env)"
    r"|^git\b.* (?:credential|cat-file|blame|grep|format-patch|remote (?:-v|get-url)"
    r"|config(?: --\w+)* (?:-l|--list|--get\S*|list|get))(?: |$)"
    r"|^(?:gh|glab) (?:auth|variable)\b|^(?:docker|podman)\S* (?:compose )?(?:config|inspect)\b"
    r"| -m (?:json\.tool|base64)\b"
)
_PRINTS_A_PATCH = r"^git(?: -[Cc] \S+| --\S+)* (?:stash )?(?:show|diff|(?:log|whatchanged).* -p)\b"
_SUMS_UP = r" (?:--(?:\w*stat|name-\w+|check|quiet|no-patch)|-s)\b"


def discloses(command: str) -> bool:
    stages = [stage[stage[0] == "|" :] for stage in shell.stages(command)]
    stages = [stage for stage in stages if stage]
    is_fed = re.search(rf"\b(?:{_INTERPRETER}) *<<", command)
    has_script = is_fed or any(map(has_inline_script, stages))
    if has_script and re.search(_PRINTS_A_VALUE, command, re.MULTILINE):
        return True
    return _echoes_a_variable(command) or any(map(_shows, stages))


def has_inline_script(words: list[str]) -> bool:
    """As `python -c` has, and `uv run python -c`."""
    is_interpreted = False
    for before, word in zip(["", *words], words, strict=False):
        if is_interpreted and re.fullmatch(_SCRIPT_OPTION, word):
            return True
        if re.fullmatch(_INTERPRETER, shell.program([word]).lower()):
            is_interpreted = True
        elif word == "-m" or not (word.startswith("-") or before in ("-X", "-W", "--input-type")):
            is_interpreted = False  # the options that follow are a script's or a module's
    return False


def _echoes_a_variable(command: str) -> bool:
    """A status, or the item that a loop has got to, is the command's own."""
    own = {"PIPESTATUS", "PWD", "lastexitcode", "LASTEXITCODE", "null"}
    own.update(re.findall(r"\bfor (\w+) in\b", command), re.findall(r"\b(\w+)=\$\?", command))
    echoed = re.findall(r"""\b(?:echo|printf) ((?:"[^"]*"|'[^']*'|[^;&|\n])*)""", command)
    return not own.issuperset(re.findall(r"\$\{?!?([A-Za-z_]\w*)", " ".join(echoed)))


def _shows(stage: list[str]) -> bool:
    typed = " ".join([shell.program(stage), *stage[1:]])
    if re.search(_PRINTS_SETTINGS, typed):
        return True
    if re.search(_PRINTS_A_PATCH, typed):
        return not re.search(_SUMS_UP, typed)
    if stage[0] in _LAUNCHERS.split() or {"run", "exec"}.intersection(stage[1:3]):
        for position in range(1, len(stage)):
            if shell.is_viewer(stage[position:]):
                return True
            if shell.is_check(stage[position]):  # the rest are its arguments
                break
    return False
