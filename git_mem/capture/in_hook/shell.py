"""What a shell command is for, and how it went. Pure, and approximate: it parses no grammar."""

import os
import re

_VIEWERS = (
    "cat bat head tail less more nl tac sed awk cut sort grep egrep rg ag find fd xargs diff jq yq "
    "strings xxd od base64 env printenv set export type"
)
_FILE_VIEWERS = "cat bat head tail nl tac less more sed awk grep egrep rg ag jq yq Get-Content"
# Not `set -x`, which prints the values of variables.
_STRICT_MODES = ("-e", "-u", "-o", "-eu", "-eo", "-euo", "+e", "pipefail")
_PREFIXES = ("sudo", "time", "rtk", "command", "do", "then")
# A new line begins a stage, and a space a word. A pattern would have to be compiled in every hook.
_SEPARATORS = str.maketrans(";()`\"'<>", "\n\n\n\n    ") | {ord("|"): "\n| "}
_CHECK = (
    r"(?i)\b(?:py|unit|vi|c|nex)?tests?\b|(?:\b|_)(?:jest|mocha|rspec|phpunit|tox|nox|mypy|pyright"
    r"|ruff|eslint|tsc|lint|clippy|vet|check|build|make|mvn|gradlew?|test_\w+)\b"
)
_NOT_CHECKERS = (
    "git gh glab ls cd echo printf mkdir touch rm rmdir mv cp ln wc chmod chown stat file tree du "
    "which whereis test [ [[ # if for while source . open code vi vim nano curl wget tar zip unzip "
    "kill pkill pgrep ps tee pushd realpath basename dirname"
)
# With one of these, a command fetches or describes a checker, and does not run it.
_NOT_CHECKING = "install uninstall add remove show info list ps logs --help -h --version"
_REWRITES = r"(?i)fmt\b|\b(?:format|prettier|black|fix|write|update|generate)|\s-[uw]\b"
_COMMITS = r"\b(?:git|jj)\b[^;&|\n]*\s(?:commit|ci|cherry-pick|revert|am|merge|rebase)\b"
_WRITES = (
    r"\b(?:sed|perl) +-\w*i|(?:^|[;&|] *)(?:mv|rm|cp|patch) "
    r"(?![^;&|]*(?:/tmp/\S*|\$\S+) *(?:$|[;&|]))"
    r"|\bgit +(?:commit|mv|rm|apply|revert|cherry-pick)\b|(?<![\d&=>-])>>? *(?!/dev/|/tmp/)[\w./]"
)
_GIT_READS = ("git status", "git log", "git diff", "git show", "git branch", "git blame")
_NEW_BRANCH = r"\bgit +(?:switch|checkout) +(?:-q +)?(?:-q?[bBcC]|--create)"
_EXIT_STATUS = r"(?im)^(?:exit code:?|process exited with code) (-?\d{1,9})$"
# How a runner sums up, as opposed to what the code under test may log.
_FAILED_SUMMARY = (
    r"(?m)^(?:FAIL(?:ED)?(?: *$|\t|: \w+ \(| +\S*[/.:(])|--- FAIL|npm ERR!|make.{0,5}: \*\*\*"
    r"|error: could not compile|BUILD FAIL|Found [1-9]\d* errors?(?! \(\d+ fixed, 0))"
    r"|(?:^|[,:;=|.] ) *[1-9]\d{0,5} (?:tests? )?(?:fail(?:ed|ing|ures?)?|errors?)"
    r"(?: *$|[,;]| in | [|(=])"
)
_PASSED_SUMMARY = (
    r"(?m)\b\d+ (?:tests? )?pass(?:ed|ing)?\b|\b0 (?:fail|errors|issues)|^(?:ok\s|OK\b|PASS\b)"
    r"|^(?:BUILD SUCCESS|All checks passed|Success: )|^# fail 0"
)
_COMPLAINT = (
    r"(?m)^(?:Traceback \(most|error\[\w+\]:|fatal:|panic:)|command not found"
    r"|^\S{1,200}\.go:\d+:\d+: |^\S{1,200}: error[: ]|\b[1-9]\d{0,5} (?:failed|failing)\b"
    r"|(?:^(?:[\w.]{0,80}Error: |error:|ERROR\b|FAIL).*|: Permission denied"
    r"|: No such file or directory)\s*\Z"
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


def files_viewed(command: str, folder: str) -> list[tuple[str, str]]:
    """Each word that may name a file that it shows, after the folder that it is in by then."""
    found = []
    for stage in _stages_with_whole_words(command):
        names = []
        if stage[0] == "cd":
            folder = os.path.join(folder, stage[-1])
        elif _program(stage) in _FILE_VIEWERS.split() or stage[:2] == ["git", "blame"]:
            names = stage[1:]
        elif stage[:2] == ["git", "show"]:
            names = [word.partition(":")[2] for word in stage[2:]]
        found += [(folder, name) for name in names if name]
    return found[:_MOST_WORDS]


def shows_files(command: str) -> bool:
    """Whether its output may be the content of files, ignored ones among them."""
    return any(_is_viewer(stage) for stage in stages(command))


def is_ours(command: str) -> bool:
    return any(s[:2] == ["git", "mem"] or _program(s) == "git-mem" for s in stages(command))


def is_check(command: str) -> bool:
    """Whether it tests, builds or lints."""
    if ("'" in command or '"' in command) and "sh -" not in command:
        command = _unquoted(command)  # in `git commit -m 'Lint; test'`, nothing is run
    others = {"|", *_NOT_CHECKERS.split(), *_VIEWERS.split()}
    for stage in stages(command.partition("\n")[0]):
        if _program(stage) in others:
            continue
        # A folder called `tests` or `build` does not make a check of a script in it.
        names = [word.rpartition("/")[2] or word for word in stage[:6]]
        if set(names).isdisjoint(_NOT_CHECKING.split()) and re.search(_CHECK, " ".join(names)):
            return True
    return False


def writes(command: str) -> bool:
    # A path in a variable is most often a temporary one.
    unquoted = _unquoted(re.sub(r'"(\$\w+[^"\s]*)"', r"\1", command.partition("\n")[0]))
    return bool(re.search(_WRITES, unquoted)) and (not is_check(command) or "commit" in unquoted)


def only_looks(command: str) -> bool:
    """Whether it surely changed no file, so that any change meanwhile was somebody else's."""
    harmless = {"|", "ls", "cd", "pwd", "echo", "wc", *_VIEWERS.split()} - {"find", "xargs", "env"}
    return not writes(command) and all(
        _program(stage) in harmless or " ".join(stage[:2]) in _GIT_READS
        for stage in stages(_unquoted(command, keeping=("$(", "`")))
    )


def may_rewrite_files(command: str) -> bool:
    """Whether a file that changed while it ran may be its doing."""
    if is_check(command) and not writes(command):
        return bool(re.search(_REWRITES, command)) or "\n" in command
    return not only_looks(command)


def commits(command: str) -> bool:
    return bool(re.search(_COMMITS, command))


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


def exit_status(output: str) -> int | None:
    """The status that a client has written above or below a command's output."""
    ends = f"{output[:300]}\n{output[-300:]}"
    if "exit" not in ends.lower():  # compiling the pattern is what costs a hook
        return None
    found = re.search(_EXIT_STATUS, ends)
    return int(found[1]) if found else None


def sums_up_a_failure(output: str) -> bool:
    return bool(re.search(_FAILED_SUMMARY, output))


def looks_failed(output: str) -> bool:
    """For a run whose status is unknown. Its summary decides, if it has one."""
    if sums_up_a_failure(output):
        return True
    return not re.search(_PASSED_SUMMARY, output) and bool(re.search(_COMPLAINT, output))


def is_unfinished(output: str) -> bool:
    """Whether the client answered while the command was still running."""
    return bool(re.search(r"(?m)^(?:Process running with|Command running in background)", output))


def hides_status(command: str) -> bool:
    """Whether it could end well though a part of it failed, as `make | tail` and `make; ls` can."""
    return bool(re.search(r"[|;\n]|& *$", _unquoted(command).replace("\\\n", "").strip()))


def _is_viewer(stage: list[str]) -> bool:
    """`env`, `export` and `set` list variables only when they are given nothing else to do."""
    program, *rest = stage
    if program == "export" and rest and "=" in rest[0]:
        return False
    if program == "set" and rest:
        return not set(rest) <= set(_STRICT_MODES)
    if program == "env" and any(word[0] != "-" and "=" not in word for word in rest):
        return any(_program([word]) in _VIEWERS.split() for word in rest)
    return _program(stage) in _VIEWERS.split()


def _stages_with_whole_words(command: str) -> list[list[str]]:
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


def _program(stage: list[str]) -> str:
    return stage[0].rpartition("/")[2]


def _unquoted(command: str, keeping: tuple[str, ...] = ()) -> str:
    """With one word for each quoted passage, except those that hold any of `keeping`."""
    return re.sub(
        _QUOTED,
        lambda found: found[0] if any(mark in found[0] for mark in keeping) else "x",
        command,
    )
