"""What a command for PowerShell or cmd reads, and whether its output may be kept. Pure.

These shells print a file or a variable in more ways than could be listed, and users add aliases of
their own. So the list here is of what is known to print neither, and all else is taken to.
"""

import binascii
import re

from git_mem.capture.in_hook import disclosure, shell

# Besides the checkers, which `shell` knows by name.
_TOOLS = (
    "python python3 py node deno bun ruby php "
    "npm npx pnpm yarn uv uvx pip pip3 poetry pipenv pdm hatch conda dotnet nuget "
    "msbuild cargo rustc go java javac cmake ninja cl gcc g++ clang bundle rake composer flutter "
    "dart swift docker git gh glab jj invoke-pester"
)
# With one of these, even such a tool shows files or settings.
_SHOWING = "show diff log grep blame cat-file config env printenv cat type list inspect exec"
_SILENT = (
    "cd pushd popd echo exit if else try finally $lastexitcode $? -not source . activate "
    "activate.ps1 activate.bat mkdir md rm cp mv chcp sleep start-sleep"
)
_PASSING_ON = "select-object select out-string out-host out-null tee-object tee"
_PLAIN_VALUES = r"(?i)\$(?:\?|(?:lastexitcode|null|true|false)\b)"
_QUOTED = r"""'[^']*'|"(?:[^"`]|`.)*\""""
_ASSIGNMENT = rf"""(?i)\$[\w:]+ ?= ?(?:{_QUOTED}|\d+|\$\w+)|(?:set|export) "?\w+=.*"""
_SETS_ENCODING = r"(?i)\[console\]::\w+encoding ?= ?\[[\w.]+\]::\w+"
_TOKEN = rf"""(?s)[\d*]?>&\d|&&|\|\||[;|&\n(){{}}]|(?:{_QUOTED}|[^\s;|&(){{}},'"])+|['"]"""
_ENDS_A_STAGE = ("&&", "||", ";", "|", "&", "\n", "(", ")", "{", "}")
_ENCODED = r"""(?i)(?<=\s)[-/]e(?:c|n[a-z]*)?\s+(["']?)([a-z\d+/]{8,}={0,2})\1(?![^\s;|&"'])"""
_FILE_READERS = ("::read", "::open", "streamreader")  # of .NET
_DEEPEST = 3
_MOST_WORDS = 200


class Stage:
    """One simple command."""

    def __init__(self, words: list[str], *, is_piped: bool) -> None:
        self.words = words  # as typed
        self.values = [_value(word) for word in words]
        self.program = shell.program(self.values).lower()
        self.is_piped = is_piped


def decoded(command: str) -> str:
    """With the script in place of an `-EncodedCommand`, in which redaction would see nothing."""

    def spelled_out(found: re.Match[str]) -> str:
        try:
            script = binascii.a2b_base64(found[2]).decode("utf-16-le")
        except ValueError:
            return found[0]
        return f"-Command {script}"

    is_powershell = "powershell" in command.lower() or "pwsh" in command.lower()
    return re.sub(_ENCODED, spelled_out, command) if is_powershell else command


def unwrapped(command: str) -> str:
    """Without the `powershell.exe -Command` by which a client starts every command."""
    tokens = list(re.finditer(_TOKEN, command))
    start = shell.start_of_script([_value(token[0]) for token in tokens])
    return command[tokens[start].start() :] if start else command


def may_show_files(command: str) -> bool:
    """Whether its output may hold the content of files or variables."""
    return not all(map(_prints_only_its_own, _stages(command)))


def arguments(command: str) -> list[str]:
    """The words that might name a file."""
    words = []
    for stage in _stages(command):
        is_text = stage.words[0][0] in "'\"" and stage.program not in _TOOLS.split()
        if stage.program not in ("source", "."):
            words += stage.values if is_text else stage.values[1:]
    return list(dict.fromkeys(words))[:_MOST_WORDS]


def files_viewed(command: str, folder: str) -> list[tuple[str, str]]:
    """As `shell.files_viewed`."""
    stages: list[list[str]] = []
    before = ""
    for stage in _stages(command):
        if any(reader in before for reader in _FILE_READERS):
            stages.append(["cat", *stage.values])
        elif stage.is_piped and stage.program in ("cat", "grep") and stages[-1:]:
            named = stages[-1][1:] if stages[-1][0] == "ls" else []
            stages.append([stage.program, *named, *stage.values[1:]])
        else:
            is_viewer = stage.program in ("type", "find")  # on POSIX these show no file
            stages.append(["cat" if is_viewer else stage.program, *stage.values[1:]])
        before = stage.words[-1].lower()
    return shell.files_viewed_by(stages, folder)


def _stages(script: str, depth: int = 0) -> list[Stage]:
    """Those in brackets, and in the script that is given to another shell, count as any other."""
    found = []
    words: list[str] = []
    is_piped = False
    for token in [*re.findall(_TOKEN, re.sub(r"[`^\\]\r?\n(?=\s)", " ", script)), ";"]:
        if token not in _ENDS_A_STAGE:
            words.append(token)
            continue
        while words and re.match(r"\w+=|(?i:call)$", words[0]):
            del words[0]
        if words[:1] == ["timeout"] and words[2:] and words[1][0].isdigit():  # in Git Bash
            del words[:2]
        start = shell.start_of_script(list(map(_value, words))) if depth < _DEEPEST else 0
        if start:
            inner = words[start:]
            found += _stages(_unquoted(inner[0]) if len(inner) == 1 else " ".join(inner), depth + 1)
        elif words:
            found.append(Stage(words, is_piped=is_piped))
        words = []
        is_piped = token == "|"
    return found


def _prints_only_its_own(stage: Stage) -> bool:
    typed = " ".join(stage.words)
    if re.fullmatch(_ASSIGNMENT, typed) or re.fullmatch(_SETS_ENCODING, typed):
        return "$(" not in typed
    expanded = [word for word in stage.words if not re.fullmatch("'[^']*'", word)]
    unexplained = re.sub(_PLAIN_VALUES, "", " ".join(expanded))
    if re.search(r"""[$`<]|(?:^| )(?:@|['"](?: |$))""", unexplained):
        return False
    if re.search(r"%[^%\s]+%|!\w+!", typed):  # cmd knows no single quotes
        return False
    rest = [value.lower() for value in stage.values[1:]]
    if stage.is_piped:
        return _passes_on(stage.program, rest)
    if stage.program in _SILENT.split():
        return stage.program not in ("source", ".") or "activate" in "".join(rest)
    if stage.program in _TOOLS.split():
        shows = set(rest).intersection(_SHOWING.split())
        if shows == {"exec"} and shell.is_check(typed):  # as in `bundle exec rspec`
            shows.clear()
        return not (shows or disclosure.has_inline_script(stage.values[:_MOST_WORDS]))
    is_cmdlet = "-" in stage.program and not stage.program.endswith(("-lint", ".ps1", ".bat"))
    return shell.is_check(stage.program) and not is_cmdlet


def _passes_on(program: str, arguments: list[str]) -> bool:
    """Whether it prints only what is piped into it."""
    if program == "grep":
        return len([word for word in arguments if word not in ("-pattern", "/i", "-i", "-e")]) == 1
    if program in ("head", "tail"):
        return all(word == "-n" or word.lstrip("-").isdigit() for word in arguments)
    return program in _PASSING_ON.split()


def _value(word: str) -> str:
    """What a word stands for, were it a path."""
    if word.startswith("-") and ":" in word:  # -Path:app.txt
        word = word.partition(":")[2] or word
    value = _unquoted(word.lstrip("<>") or word).replace("\\", "/")
    return value[len("$pwd/") :] if value.lower().startswith("$pwd/") else value


def _unquoted(word: str) -> str:
    is_quoted = len(word) > 1 and word[0] == word[-1] and word[0] in "'\""
    return word[1:-1] if is_quoted else word
