"""Whether a later shell command does the job of one that failed. Pure, and approximate."""

import re

from git_mem.capture.in_hook import shell

# A quoted passage, an escaped character, an operator, or any other character.
_TOKEN = r"""(?s)'[^']*'|"(?:\\.|[^"\\])*"|\\.|\d?>&\d|&&|\|\||."""
# With one of these, a command only describes or prepares the job: `pip install pytest`.
_OTHER_WORK = (
    "--help -h --version --dry-run --collect-only --co --list help man which command install add "
    "uninstall remove show chmod chown touch mkdir rm cp mv ln git"
)
_FILTERS = (
    "-k -m -t -run --run -skip --skip --grep --filter --deselect --ignore --exclude --lf "
    "--testNamePattern"
)
_DISPLAY = ("-v", "-vv", "-q", "-s", "-x", "--verbose", "--quiet", "-count=1")
_EVERYTHING = (".", "./", "./...")


def parts(command: str) -> list[str]:
    """The commands in it that do work, without `ls`, `echo`, `| tail` and the like."""
    first_line, heredoc, _ = shell.without_messages(command).partition("<<")
    pieces = [""]
    is_piped = False
    for token in re.findall(_TOKEN, first_line):
        if token in ("&&", "||", ";", "\n"):
            pieces.append("")
            is_piped = False
        elif token == "|":
            is_piped = True
        elif not is_piped and not re.fullmatch(r"\d?>&\d|\\\n", token):
            pieces[-1] += token
    if heredoc:
        pieces[-1] += "<<…"
    found = []
    for piece in pieces:
        part = " ".join(re.sub(r"[\d&]?> */dev/null", "", piece).split())
        is_idle = shell.only_looks(part) and not part.startswith(("export ", "cd "))
        if not (is_idle or part in ("true", "cd .") or part.startswith("#")):
            found.append(part)
    if len(pieces) > 1 and all(map(is_move, found)):
        return []  # it went there only to look
    return found


def is_move(part: str) -> bool:
    return part.startswith("cd ")


def does_the_job(passed: str, failed: str, cause: str) -> bool:
    """Both are single commands. Running less, such as one test of many, proves nothing."""
    if "<<" in passed + failed:
        return False  # two scripts that begin alike may be any two
    before = _words(failed)
    folders = {word.partition("/")[0] for word in before if "/" in word}.difference(before)
    after = [f"{word}/" if word in folders else word for word in _words(passed)]
    added = [word for word in after if word not in before]
    dropped = [word for word in before if word not in after]
    if not added and not dropped:
        return True
    if not before or not after or set(added) & set(_OTHER_WORK.split()):
        return False
    if after[-len(before) :] == before:
        return True  # under a wrapper, or with a variable set
    if _filters(after) - _filters(before):
        return False
    complaint = set(re.findall(r"[\w./@:=-]*\w", cause)) | set(re.findall(r"[\w./-]+", cause))
    refused = [word for word in dropped if word.rstrip("./") in complaint or word in complaint]
    kept = len(before) - len(dropped)
    if refused == dropped and len(added) <= len(dropped) + 2 and kept >= len(dropped) > 0:
        return True  # what the error complained of was replaced, or left out
    return _covers(_paths(after), _paths(before)) and _is_same_job(after, before)


def _is_same_job(after: list[str], before: list[str]) -> bool:
    job = _job(before)
    new_job = _job(after)
    if not job or not new_job:
        return False
    # Another program or wrapper may run it: `npm test` as `pnpm test`, `wrap make` as `make`.
    if len(job) > 1 and job[1:] == new_job[1 - len(job) :]:
        return True
    if not set(job) <= set(new_job):
        return False
    # A further word narrows a check (`cargo test tax`), but may be an option's value elsewhere.
    has_new_option = any(word.startswith("-") and word not in before for word in after)
    return job[-1] == new_job[-1] or has_new_option


def _words(command: str) -> list[str]:
    words = re.findall(r"""(?:'[^']*'|"[^"]*"|\S)+""", command)
    return [re.sub("['\"]", "", word) for word in words if word not in _DISPLAY]


def _filters(words: list[str]) -> set[str]:
    """The options that choose among tests, each with its value."""
    found = set()
    for before, word, value in zip(["", *words], words, [*words[1:], ""], strict=False):
        is_module = word == "-m" and "python" in before
        if word.partition("=")[0] in _FILTERS.split() and not is_module:
            found.add(word if "=" in word else f"{word} {value}")
    return found


def _is_path(word: str) -> bool:
    return "=" not in word and not word.startswith("-") and bool(re.search(r"[/.]|::", word))


def _arguments(words: list[str]) -> list[str]:
    """The program's name and what follows, without options and the values of filters."""
    values = {each.partition(" ")[2] for each in _filters(words)}
    found = [word for word in words if "=" not in word and word[:1] != "-" and word not in values]
    if found:
        found[0] = found[0].rpartition("/")[2]
    return found


def _paths(words: list[str]) -> list[str]:
    return [word for word in _arguments(words)[1:] if _is_path(word) and word not in _EVERYTHING]


def _job(words: list[str]) -> list[str]:
    """The program, its subcommands and its targets."""
    arguments = _arguments(words)
    job = arguments[:1] + [word for word in arguments[1:] if not _is_path(word)]
    # A script is the job itself, and not a part of one.
    if len(job) == 1 and not shell.is_check(job[0]):
        return arguments
    return job


def _covers(paths: list[str], earlier: list[str]) -> bool:
    if not paths:
        return True
    folders = tuple(path.removeprefix("./").rstrip("./") + "/" for path in paths)
    for path in earlier:
        inside = path.removeprefix("./").replace("::", "/", 1) + "/"
        if path not in paths and not inside.startswith(folders):
            return False
    return bool(earlier)
