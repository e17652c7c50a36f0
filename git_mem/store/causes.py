"""Finding the line of a command's output that says why it failed, and knowing it again. Pure."""

import re

from git_mem.text import one_line

_MOST_LINE = 300
_MOST_CAUSES = 5

_COLOUR = r"\x1b\[[\d;?]*[A-Za-z]"
_LOCATION = r"(\S+\.\w+)(?::\d+(?::\d+)?:|\(\d+,\d+\):|:\d+:\d+ -) +"
# What a client writes around the output, and what a tool prints whether or not it fails.
_NOISE = (
    r"(?i)(?:command|chunk id|wall time|original token count|total output lines): "
    r"|exit code:? -?\d+$|process (?:exited|running) with |=== |--- (?:pass|skip)|ok\s|[#>$+] |at "
    r"|file \"|(?:raise|except|return|throw) |\[…\]|.*\b(?:warning|warn|note|hint|debug|info)\b:"
    r"|.*\w(?:warning): |.* passed(?: +\[ *\d+%\])?$|[✓✔]|traceback \(most|during handling of"
    r"|\S+:\d+: in \S+$"
)
# What a runner adds after any failure, naming only its own target.
_EPILOGUE = (
    r"(?i)g?make(?:\[\d+\])?: \*\*\* \[|fail\s+(?:\S+\s+)?(?:[\d.]+s|\[\w+ failed\])$"
    r"|error: (?:could not compile|aborting due|test failed, to rerun|recipe .* failed)"
    r"|npm (?:err!|error) (?:code|errno|path|command|lifecycle|a complete log)"
    r"|.*(?:command|task|script)\b.* (?:failed|exited) with (?:exit )?(?:code|status)"
    r"|\S+: : # |.*error task failed$|[=_!-]{3,} .* [=_!-]{3,}$|found \d+ errors?\b"
    r"|.*could not read from remote repository"
    r"|collect2: |.*linker command failed|error: failed to push some refs|fail +\S+\.[jt]sx?\b *$"
)
# The kinds of line that give a cause, the most telling first.
_KINDS = (
    r"^(?:[\w.]*(?:Error|Exception)\b(?: \[\w+\])?: |panic: )",
    r"(?i)\b(?:error|fatal)(?:\[\w+\]| \w+\d)?: |^npm (?:err!|error) ",
    rf"^{_LOCATION}",
    r"(?i)\b(?:not found|no such|cannot|can't|could not|couldn't|unable to|denied|refused|missing"
    r"|unknown|unrecogni[sz]ed|invalid|undefined|timed out|already in use|no rule to|must be"
    r"|rejected)\b",
    r"^(?:FAILED|ERROR|--- FAIL:|FAIL:?|not ok|[●✕✗×]) ",
    r"(?i)\b(?:errors?|fatal|fail|failed|failure)\b",
)
# What differs between two runs that fail alike. Codes such as E0432 and HTTP 401 do not.
_VARYING = (
    (rf"^{_LOCATION}", ""),
    (r"\b[a-z][a-z+]*://[^\s'\"]+", "#"),
    (r"(?:[A-Za-z]:)?[\w.~@+\\/-]*[\\/](?=[\w.])", ""),
    (r"\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun|Jan|Feb|Mar|Apr|May|Ju[nl]|Aug|Sep|Oct|Nov|Dec)\b", "#"),
    (r"\b(?:localhost|tmp\w{6,}|tmp\.\w+|0x[\da-fA-F]+|(?=[a-f-]*\d)[\da-f-]{4,})\b", "#"),
    (r"(?i)\b(http|status|errno|error:?|code) ([1-5]\d\d)\b", r"\1 E\2"),
    (r"(?<![A-Z\d])\d+(?:T\d+)?(?: ?(?:[mµn]?s|[kKMG]i?B|[AP]M)\b|[mhZ](?![a-z]))?", "#"),
    (r"[\W#]+", " "),
)
_SAYS_NOTHING = (
    "a an and assert assertion assertionerror at be build but check checks code command e equal "
    "err error errors exception exit exited expected fail failed failing fails failure failures "
    "false fatal file files found got in is none non not of ok out passed passing problem problems "
    "process received returned run skipped status suite suites test tests the to total true want "
    "warning warnings was were with xfailed deselected zero occurred usage"
)


def of(output: str) -> list[str]:
    """The lines that tell this failure from others, best first. A bare "1 failed" does not."""
    lines = _lines(output)
    found = []
    for kind in _KINDS:
        found += [line for line in lines if re.search(kind, line) and weight(signature(line))]
        if len(found) >= _MOST_CAUSES:
            break
    return list(dict.fromkeys(found))[:_MOST_CAUSES]


def headline(output: str) -> str:
    """The line that reports the failure, however little it says."""
    lines = _lines(output)
    for kind in _KINDS:
        for line in lines:
            if re.search(kind, line):
                return line
    return lines[-1] if lines else ""


def last_words(output: str) -> str:
    """The whole of a short complaint that has no usual word of failure in it; else nothing."""
    lines = _lines(output)
    if 0 < len(lines) <= 3 and weight(signature(lines[-1])) > 1:
        return lines[-1]
    return ""


def signature(cause: str) -> str:
    """The same for two lines that differ only in numbers, folders, times and addresses."""
    for pattern, replacement in _VARYING:
        cause = re.sub(pattern, replacement, cause)
    return cause.strip().lower()


def weight(signed: str) -> int:
    """How many words of a signature say something about this failure in particular."""
    return len(set(signed.split()) - set(_SAYS_NOTHING.split()))


def file_blamed(cause: str) -> str:
    """The name of the file that a compiler's or a test's line begins with, if any."""
    found = re.match(_LOCATION, cause)
    return found[1].rpartition("/")[2] if found else ""


def _lines(output: str) -> list[str]:
    lines = []
    for row in re.sub(_COLOUR, "", output).splitlines():
        line = one_line(row, _MOST_LINE).removeprefix("E ")  # pytest's margin
        if line and not re.match(_NOISE, line) and not re.match(_EPILOGUE, line):
            lines.append(line)
    return lines
