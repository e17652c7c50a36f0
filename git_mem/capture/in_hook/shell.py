"""What a shell command is for, and how it went. Pure, and approximate: it parses no grammar."""

import os
import re

from git_mem.paths import native

_VIEWERS = (
    "cat bat head tail less more nl tac sed awk cut sort grep egrep rg ag find fd xargs diff jq yq "
    "strings xxd od base64 env printenv set export type"
)
_FILE_VIEWERS = "cat bat head tail nl tac less more sed awk grep egrep rg ag jq yq"
# The commands of PowerShell and cmd, under the POSIX program that does the same.
_WINDOWS_COMMANDS = {
    "cat": "get-content gc import-csv ipcsv import-clixml format-hex fhx",
    "grep": "select-string sls findstr select-xml",
    "ls": "get-childitem gci dir get-item gi get-itemproperty gp test-path",
    "cd": "set-location sl chdir",
    "pushd": "push-location",
    "popd": "pop-location",
    "echo": "write-output write-host",
    "type": "type",
    "set": "get-variable gv",
    "rm": "remove-item ri del erase rd",
    "cp": "copy-item cpi copy xcopy robocopy",
    "mv": "move-item mi move rename-item ren",
    "touch": "new-item ni set-content add-content",
}
_AS_ON_POSIX = {name: ours for ours, names in _WINDOWS_COMMANDS.items() for name in names.split()}
_WINDOWS_SHELLS = ("powershell", "pwsh", "cmd")
_RUNS = ("k", "f", "file")  # as -Command and /c do
_PROGRAM_ENDINGS = (".exe", ".com", ".cmd")
_WINDOWS_ENDINGS = (*_PROGRAM_ENDINGS, ".bat", ".ps1")
_CMDLET_VERBS = "get set select write out format import export convertto convertfrom invoke new"
# Not `set -x`, which prints the values of variables.
_STRICT_MODES = ("-e", "-u", "-o", "-eu", "-eo", "-euo", "+e", "pipefail")
_PREFIXES = ("sudo", "time", "rtk", "command", "do", "then")
# A new line begins a stage, and a space a word. A pattern would have to be compiled in every hook.
_SEPARATORS = str.maketrans(";()`\"'<>", "\n\n\n\n    ") | {ord("|"): "\n| "}
_CHECK = (
    r"(?i)\b(?:py|unit|vi|c|nex)?tests?\b|(?:\b|_)(?:jest|mocha|pester|msbuild|rspec|phpunit|tox|nox|mypy|pyright"
    r"|ruff|eslint|tsc|lint|clippy|vet|check|build|make|mvn|gradlew?|test_\w+)\b"
)
_NOT_CHECKERS = (
    "git gh glab ls cd echo printf mkdir touch rm rmdir mv cp ln wc chmod chown stat file tree du "
    "which whereis test [ [[ # if for while source . open code vi vim nano curl wget tar zip unzip "
    "kill pkill pgrep ps tee pushd realpath basename dirname"
)
# With one of these, a command fetches or describes a checker, and does not run it.
_NOT_CHECKING = "install uninstall add remove show info list ps logs --help -h --version version"
_REWRITES = r"(?i)fmt\b|\b(?:format|prettier|black|fix|write|update|generate)|\s-[uw]\b"
_COMMITS = r"\b(?:git|jj)\b[^;&|\n]*\s(?:commit|ci|cherry-pick|revert|am|merge|rebase)\b"
_WRITES = (
    r"\b(?:sed|perl) +-\w*i|(?:^|[;&|] *)(?:mv|rm|cp|patch) "
    r"(?![^;&|]*(?:/tmp/\S*|\$\S+) *(?:$|[;&|]))"
    r"|(?i:\b(?:(?:Set|Add)-Content|Out-File|(?:Remove|Move|Copy|Rename)-Item)\b)"
    r"|\bgit +(?:commit|mv|rm|apply|revert|cherry-pick)\b|(?<![\d&=>-])>>? *(?!/dev/|/tmp/)[\w./]"
)
_GIT_READS = ("git status", "git log", "git diff", "git show", "git branch", "git blame")
_NEW_BRANCH = r"\bgit +(?:switch|checkout) +(?:-q +)?(?:-q?[bBcC]|--create)"
_BRINGS_COMMITS = r"\b(?:git|jj)\b[^;&|\n]*\s(?:rebase|merge|pull|cherry-pick)(?![\w-])"
# Each ends well once it has started its work, or has said what that would be.
_ONLY_STARTS = (
    r"(?:^|[;&|(]) *(?:tmux|screen|setsid|systemd-run|sbatch|Start-Process|Start-Job|!) "
    r"|\b(?:docker|podman)\b[^;&|]* (?:run|exec) (?:[^;&|]* )?(?:-d\w{0,2}|--detach)\b"
    r"|\bmake (?:[^;&|]* )?-[ni]\b|--(?:dry-run|collect-only|no-run|listTests|exit-zero)\b"
)
_INNER_SCRIPT = r"""\b\w*sh +-\w*c +(?:'([^']*)'|"([^"]*)")"""
_HEREDOC = r"""(?s)<<-? ?['"]?(\w+)['"]?([^\n]*)\n.*?\n\s*\1\b"""
# A text that is given as an argument, or to git or gh as input. With its mark in quotes, or with no
# `$` or backtick, it runs nothing.
_TEXT = (
    r"""<<-? ?(?:['"](\w+)['"]|(\w+)(?=[^$`]*\n\s*\2\b))([^\n]*)\n(?:.*?\n)??\s*(?:\1|\2)(?!\w)"""
)
_QUOTED = r"""'[^']*'|"[^"]*\""""
_MOST_WORDS = 200


def stages(command: str) -> list[list[str]]:
    """The words of each simple command, from its program on. One that is piped into starts `|`."""
    found = []
    marked = command.replace("&&", "\n").replace("||", "\n").translate(_SEPARATORS)
    for part in marked.split("\n"):
        words = part.split()
        while words and ("=" in words[0] or words[0] in _PREFIXES):
            del words[0]
        if words:
            found.append(words)
    return found


def arguments(command: str) -> list[str]:
    """The words that might name a file, other than programs and a virtual environment's script."""
    words = []
    if "(" in command:
        words = re.findall(r"""\(["']([^"'\s]+)""", command)  # as in open('.env'), in a script
    for stage in stages(command):
        if stage[-1].endswith("/activate"):
            continue
        if stage[0] == "|":
            words += stage[2:]
        else:
            words += stage[1:]
    return list(dict.fromkeys(word.rpartition("=")[2] for word in words))[:_MOST_WORDS]


def without_messages(command: str) -> str:
    """With `…` for the here-document of a commit or a pull request, which is only prose."""
    if "<<" not in command:
        return command
    command = re.sub(rf"(?s)\$\(cat +{_TEXT}\s*\)", "…", command)
    return re.sub(rf"(?s)(?<=-F -) *{_TEXT}", r"\3", command)


def files_viewed(command: str, folder: str) -> list[tuple[str, str]]:
    """Each word that may name a file that it shows, after the folder that it is in by then."""
    return files_viewed_by(stages_with_whole_words(command), folder)


def files_viewed_by(commands: list[list[str]], folder: str) -> list[tuple[str, str]]:
    found = []
    for stage in commands:
        names = []
        if stage[0] == "cd":
            folder = os.path.join(folder, native(stage[-1]))
        elif program(stage) in _FILE_VIEWERS.split() or stage[:2] == ["git", "blame"]:
            names = stage[1:]
        elif stage[:2] == ["git", "show"]:
            names = [word.partition(":")[2] for word in stage[2:]]
        found += [(folder, native(name)) for name in names if name]
    return found[:_MOST_WORDS]


def shows_files(command: str) -> bool:
    """Whether its output may be the content of files, ignored ones among them."""
    return any(is_viewer(stage) for stage in stages(command))


def may_be_for_windows(command: str) -> bool:
    """Clients do not always say which shell they ran: Codex calls PowerShell `Bash`."""
    text = _before_any_script(command).lower()
    if any(mark in text for mark in ("$env:", "{env:", " env:", "]::", "shell.exe", "pwsh.exe")):
        return True
    if "%" in text and re.search(r"%[a-z_]\w{2,}%", text):
        return True
    for stage in stages(text.replace(" = ", ";").replace("{", ";").replace("|", ";")):
        name = stage[0].rpartition("/")[2]
        verb, _, noun = stage[0].partition("-")
        if stage[0] in _AS_ON_POSIX or name in ("iex", *_WINDOWS_SHELLS):
            return True
        if name.endswith(_WINDOWS_ENDINGS) or (noun.isalpha() and verb in _CMDLET_VERBS.split()):
            return True
    return False


def program(stage: list[str]) -> str:
    """Its bare name. One of Windows' own commands goes by that of its POSIX counterpart."""
    name = stage[0].replace("\\", "/").rpartition("/")[2]
    if name.lower().endswith(_PROGRAM_ENDINGS):
        name = name.lower().rpartition(".")[0]
    return _AS_ON_POSIX.get(name.lower(), name)


def start_of_script(words: list[str]) -> int:
    """Where the script begins, if they give one to PowerShell or cmd. Otherwise 0."""
    if words and program(words).lower() in _WINDOWS_SHELLS:
        for position, word in enumerate(map(str.lower, words[1:-1]), start=2):
            option = word.lstrip("-/")
            if option and option != word and ("command".startswith(option) or option in _RUNS):
                return position
    return 0


def is_ours(command: str) -> bool:
    return any(s[:2] == ["git", "mem"] or program(s) == "git-mem" for s in stages(command))


def is_check(command: str) -> bool:
    """Whether it tests, builds or lints."""
    if ("'" in command or '"' in command) and "sh -" not in command:
        command = _unquoted(command)  # in `git commit -m 'Lint; test'`, nothing is run
    others = {"|", *_NOT_CHECKERS.split(), *_VIEWERS.split()}
    for words in stages(_before_any_script(command)):
        stage = words[start_of_script(words) :]
        if program(stage) in others or stage[0].startswith(("Get-", "get-", "Test-")):
            continue
        # A folder called `tests` or `build` does not make a check of a script in it.
        names = [word.replace("\\", "/").rpartition("/")[2] or word for word in stage[:6]]
        if set(names).isdisjoint(_NOT_CHECKING.split()) and re.search(_CHECK, " ".join(names)):
            return True
    return False


def writes(command: str) -> bool:
    # A path in a variable is most often a temporary one.
    unquoted = _unquoted(re.sub(r'"(\$\w+[^"\s]*)"', r"\1", command.partition("\n")[0]))
    return bool(re.search(_WRITES, unquoted)) and (not is_check(command) or "commit" in unquoted)


def may_edit(command: str) -> bool:
    """As `writes`, but any of its lines counts, and so does a script that it holds."""
    is_script = any(call in command for call in (".write(", ".write_text(", "writeFile"))
    return is_script or any(map(writes, _before_any_script(command).split("\n")))


def quoted(command: str) -> list[str]:
    """The passages in quotes, as paths. A script, or a name with a space, has its files there."""
    passages = re.findall(r"""(?<=["'])[^"'\n]+(?=["'])""", command)
    return [native(each.replace("\\", "/")) for each in passages[:_MOST_WORDS]]


def only_looks(command: str) -> bool:
    """Whether it surely changed no file, so that any change meanwhile was somebody else's."""
    harmless = {"|", "ls", "cd", "pwd", "echo", "wc", *_VIEWERS.split()} - {"find", "xargs", "env"}
    return not writes(command) and all(
        program(stage) in harmless or " ".join(stage[:2]) in _GIT_READS
        for stage in stages(_unquoted(command, keeping=("$(", "`")))
    )


def may_rewrite_files(command: str) -> bool:
    """Whether a file that changed while it ran may be its doing."""
    if is_check(command) and not writes(command):
        return bool(re.search(_REWRITES, command)) or "\n" in command
    return not only_looks(command)


def commits(command: str) -> bool:
    return bool(re.search(_COMMITS, command))


def brings_commits(command: str) -> bool:
    """Whether it may bring in work that was done elsewhere."""
    return bool(re.search(_BRINGS_COMMITS, _unquoted(command)))


def merges(command: str) -> bool:
    return any(stage[:2] == ["git", "merge"] for stage in stages(command))


def starts_a_branch(command: str) -> bool:
    return bool(re.search(_NEW_BRANCH, command))


def commit_subject(command: str) -> str:
    """The first line of the message that it gives to `git commit`, if any."""
    rest = command.partition("git commit")[2]
    heredoc = re.search(r"<<-? ?['\"]?\w+['\"]?\n\s*(.+)", rest)
    quoted = re.search(r"""(?:-\w*m|--message)[ =]?(["'])((?:(?!\1).)+)""", rest)
    if heredoc:
        subject = heredoc[1]
    elif quoted:
        subject = quoted[2]
    else:
        return ""
    return "" if subject.startswith("$") else subject.strip()


def hides_status(command: str) -> bool:
    """Whether it could end well though its work failed, as `make | tail` and `make; ls` can."""
    if not any(mark in command for mark in "|;&\n"):
        return False
    hidden = _unvouched(command)
    return any(map(is_check, hidden)) if is_check(command) else not all(map(_is_idle, hidden))


def only_starts_a_check(command: str) -> bool:
    """Whether its status is that of a launcher or of a rehearsal, and not the check's own.

    Likewise for a check after `||`: it did not run, or else what stands before it failed.
    """
    if not is_check(command):
        return False
    text = _unquoted(command)
    fallbacks = [stage for rest in text.split("||")[1:] for stage in stages(rest)[:1]]
    return any(map(is_check, map(" ".join, fallbacks))) or bool(re.search(_ONLY_STARTS, text))


def unvouched_checks(command: str) -> list[str]:
    """The checks in it of which its exit status tells nothing."""
    return [part for part in _unvouched(command) if is_check(part)]


def echoed_status(command: str, output: str) -> int | None:
    """The status that it prints itself, as `make; echo "exit $?"` does."""
    if "$?" not in command:
        return None
    echo = re.fullmatch(r"(?s)(.*?)[;\n]\s*echo [^;&|\n]*\$\?[\"']?\s*", command)
    printed = re.search(r"(\d{1,3})\s*\Z", output)
    return int(printed[1]) if echo and printed and not hides_status(echo[1]) else None


def may_lose_the_end(command: str, output: str) -> bool:
    """Whether a filter may have dropped the lines that tell of a failure."""
    head = re.search(r"\| *head\b(?: +-n? ?(\d+))?", command)
    if head and len(output.strip().splitlines()) >= int(head[1] or 10):
        return True
    grep = re.search(r"\| *(?:e?grep|rg)\b(.*)", command)
    return bool(grep and not re.search(r"(?i)fail|error| -\w*v\b", grep[1]))


def _unvouched(command: str) -> list[str]:
    """The simple commands in it that could fail while it ends with status 0."""
    text = re.sub(_HEREDOC, r"\2", command) if "<<" in command else command
    if "sh -" in text:
        text = re.sub(_INNER_SCRIPT, lambda found: found[1] or found[2] or "", text)
    text = re.sub(r"\\\n|\d?>&[\d-]|&>", " ", _unquoted(text)).strip().rstrip(";")
    stops_at_once = re.search(r"\bset +-\w*e", text)
    pieces = re.split(r"(&&|\|\||[|;&\n])\s*", text)
    hidden = []
    is_hidden = False  # by what comes later
    for part, operator in reversed(list(zip(pieces[::2], [*pieces[1::2], ""], strict=True))):
        if operator in (";", "\n"):
            is_hidden = not stops_at_once
        elif operator in ("||", "&"):
            is_hidden = True
        if is_hidden or (operator == "|" and "pipefail" not in text):
            hidden.append(part)
    return hidden


def _is_idle(part: str) -> bool:
    return only_looks(part) or part.startswith("#")


def _before_any_script(command: str) -> str:
    """Its lines, as far as the first that feeds a text to a program."""
    before, heredoc, rest = command.partition("<<")
    return before + heredoc + rest.partition("\n")[0]


def is_viewer(stage: list[str]) -> bool:
    """`env`, `export` and `set` list variables only when they are given nothing else to do."""
    name, *rest = stage
    if name == "|":
        return rest[:1] == ["xargs"]
    if name.endswith("sh") and rest[1:] and rest[0] in ("-c", "-lc"):
        return program(rest[1:]) in _VIEWERS.split()
    if name in ("export", "set") and rest and "=" in rest[0]:  # cmd assigns with `set`
        return False
    if name == "set" and rest:
        return not set(rest) <= set(_STRICT_MODES)
    if name == "env" and any(word[0] != "-" and "=" not in word for word in rest):
        return any(program([word]) in _VIEWERS.split() for word in rest)
    return program(stage) in _VIEWERS.split()


def stages_with_whole_words(command: str) -> list[list[str]]:
    """As `stages`, but a quoted passage, such as 'app/(shop)/my cart.tsx', is one word."""
    if "'" not in command and '"' not in command:
        return stages(command)
    passages: dict[str, str] = {}

    def stand_in(found: re.Match[str]) -> str:
        word = f"\0{len(passages)}"
        passages[word] = found[0][1:-1]
        return word

    marked = re.sub(_QUOTED, stand_in, command)
    return [[passages.get(word, word) for word in stage] for stage in stages(marked)]


def _unquoted(command: str, keeping: tuple[str, ...] = ()) -> str:
    """With one word for each quoted passage, except those that hold any of `keeping`."""
    return re.sub(
        _QUOTED,
        lambda found: found[0] if any(mark in found[0] for mark in keeping) else "x",
        command,
    )
