"""How a command came out: it passed, it failed, or that is not known. Pure.

A pass needs evidence. That is an exit status of 0 which is the command's own, or else a runner's
summary. A client's answer alone is none, since it also answers for a command that is still running.
"""

import re

from git_mem.capture.in_hook import shell
from git_mem.capture.in_hook.payloads import Json, mapping, prose, string

PASSED, FAILED = "passed", "failed"
UNFINISHED = "unfinished"  # it was left running, or was stopped
NOT_KNOWN = ""

# Claude Code gives no status for a command that ends well. Any other member than these may say
# that it did not.
_OF_A_PLAIN_END = (
    "stdout stderr isImage noOutputExpected rawOutputPath persistedOutputPath persistedOutputSize "
    "dangerouslyDisableSandbox staleReadFileStateHint ghRateLimitHint gitOperation"
)
# In a member's name, or as the value of `status`.
_OF_NO_END = "background timedout timeout interrupt signal killed cancel abort running unfinished"
_OF_A_STATUS = ("exitCode", "exit_code", "returncode")
# A client's own words about a command, at the start of a line.
_NOTICE = (
    r"(?im)^\W{0,3}(?:note: )?(?:the |this |shell tool )?(?:\w+ )?(?:command|process|terminal)\b"
    r"[^\n]{0,60}\b(?:running|background(?:ed)?|timed out|timeout|cancell?ed|terminated|aborted"
    r"|interrupted|killed)\b|^Signal: (?!\(none)"
)
_STATUS = r"(?im)^(?:exit code:?|(?:process|command) exited with code:?) (-?\d{1,9})$"
# How a runner sums up, as opposed to what the code under test may log.
_FAILED_SUMMARY = (
    r"(?m)^(?:FAIL(?:ED)?(?: *$|\t|: \w+ \(| +\S*[/.:(])|--- FAIL|npm ERR!|make.{0,5}: \*\*\*"
    r"|error: could not compile|BUILD FAIL|Found [1-9]\d* errors?(?! \(\d+ fixed, 0))"
    r"|(?:^|[,:;=|.] ) *[1-9]\d{0,5} (?:tests? )?(?:fail(?:ed|ing|ures?)?|errors?)"
    r"(?: *$|[,;]| in | [|(=])"
)
_PASSED_SUMMARY = (
    r"(?m)^.*\b(?:[1-9]\d* (?:tests? )?pass(?:ed|ing)?\b|0 (?:fail|errors|issues|offenses)).*"
    r"|^(?:ok\s|OK\b|PASS\b|BUILD SUCCESS|All checks passed|Success: |# fail 0|Passed!"
    r"|.*\bTests run: \d+, Failures: 0, Errors: 0| *Finished .* target\(s\)).*"
)
_COMPLAINT = (
    r"(?m)^(?:Traceback \(most|error\[\w+\]:|fatal:|panic:)|command not found"
    r"|^\S{1,200}\.go:\d+:\d+: |^\S{1,200}: error[: ]|\b[1-9]\d{0,5} (?:failed|failing)\b"
    r"|(?:^(?:[\w.]{0,80}Error: |error:|ERROR\b|FAIL).*|: Permission denied"
    r"|: No such file or directory)\s*\Z"
)
_CUT_SHORT = r"(?im)^(?:.*: )?(?:killed|terminated|segmentation fault|aborted)\b|\bnot ok\b"
_INTERRUPTED = "KeyboardInterrupt"  # pytest still sums up the tests that it had got through
# These say nothing when all is well, and always something when it is not.
_SILENT = r"\b(?:go (?:build|vet)|tsc|eslint|flake8|shellcheck)\b"
_ENDS = 400  # characters, in which a client has its say
_NOTIFICATION = "<task-notification>"


def of(command: str, response: object, output: str, *, may_read: bool) -> str:
    """For a command that its client did not report as failed.

    Without `may_read`, the output may be a file's content, and says nothing of the command.
    """
    if _has_no_end(mapping(response)):
        return UNFINISHED
    status = _status(response, output if may_read else "")
    if status:
        return FAILED
    # Beside a status, such words are the program's own, unless they are the first.
    heard = _ends(output) if status is None else output.partition("\n")[0][:_ENDS]
    if may_read and (status is None or heard.startswith("Command ")) and re.search(_NOTICE, heard):
        return UNFINISHED
    is_vouched_for = status == 0 and not shell.hides_status(command)
    if may_read and (status is None or shell.is_check(command)):
        if re.search(_FAILED_SUMMARY, output):
            return FAILED
        if shell.only_starts_a_check(command):
            return NOT_KNOWN
        if not is_vouched_for:
            return _by_output(command, output, has_ended=status == 0)
    return PASSED if is_vouched_for else NOT_KNOWN


def by_status(command: str, *, failed: bool) -> str:
    """For a command of which only the exit status is told."""
    if failed:
        return FAILED
    is_anothers = shell.hides_status(command) or shell.only_starts_a_check(command)
    return NOT_KNOWN if is_anothers else PASSED


def exit_status(output: str) -> int | None:
    """The status that a client has written above or below a command's output."""
    ends = _ends(output)
    if "exit" not in ends.lower():  # compiling the pattern is what costs a hook
        return None
    found = re.search(_STATUS, ends)
    return int(found[1]) if found else None


def job_of(payload: Json) -> str:
    """The name by which a client will later tell how this command ended."""
    response = mapping(payload.get("tool_response"))
    return string(response, "backgroundTaskId", UNFINISHED) or string(payload, "tool_use_id")


def is_notification(prompt: str) -> bool:
    return prompt.lstrip().startswith(_NOTIFICATION)


def told_later(payload: Json) -> tuple[str, int] | None:
    """The job and the exit status, if this event tells of the end of an earlier command."""
    prompt = string(payload, "prompt")
    if is_notification(prompt):
        job = re.search(r"<task-id>([^<]+)", prompt)
        # The summary quotes the command before it gives the status.
        status = re.search(r"exit code:? (-?\d{1,9})\)?[^<\"]*</summary>", prompt)
        if job and status:
            return job[1], int(status[1])
        return (job[1], 1) if job and "<status>failed<" in prompt else None
    response = mapping(payload.get("tool_response"))
    task = mapping(response.get("task")) or response
    name = string(task, "task_id", "shellId")
    code = task.get("exitCode")
    return (name, code) if name and isinstance(code, int) else None


def _has_no_end(response: Json) -> bool:
    names = [name for name, value in response.items() if value]
    told = " ".join([*names, string(response, "status")]).lower().replace("_", "")
    return any(word in told for word in _OF_NO_END.split())


def _status(response: object, output: str) -> int | None:
    members = mapping(response)
    for name in filter(members.__contains__, _OF_A_STATUS):
        status = members[name]  # an adapter's is None if its client gave none
        return status if isinstance(status, int) else exit_status(output)
    written = exit_status(output)
    if written is not None:
        return written
    if "stdout" in members:
        others = {name for name, value in members.items() if value}
        return 0 if others <= set(_OF_A_PLAIN_END.split()) else None
    # Gemini CLI begins so once a command has ended, and adds any status but 0.
    told = prose(members.get("llmContent")).removeprefix("<untrusted_context>\n")
    has_ended = told.startswith("Output: ") and "\nSignal: " not in told[-_ENDS:]
    return 0 if has_ended and "\nExit Code: " not in told[-_ENDS:] else None


def _by_output(command: str, output: str, *, has_ended: bool) -> str:
    """For a run whose status is unknown. Its summary decides, if it has one."""
    echoed = shell.echoed_status(command, output)
    if echoed is not None:
        return FAILED if echoed else PASSED
    # What the command itself echoes is no runner's summary.
    found = re.finditer(_PASSED_SUMMARY, output)
    summaries = [each for each in found if each[0].strip() not in command]
    rest = output[summaries[-1].end() :] if summaries else output
    if re.search(_COMPLAINT, rest):
        return FAILED
    is_cut_short = re.search(_CUT_SHORT, rest) or _INTERRUPTED in output
    if is_cut_short or shell.may_lose_the_end(command, output):
        return NOT_KNOWN
    checks = shell.unvouched_checks(command) if has_ended else [command]
    audible = [check for check in checks if not (re.search(_SILENT, check) and has_ended)]
    if not audible:
        return PASSED if checks and (summaries or _is_silent(command, output)) else NOT_KNOWN
    return PASSED if len(summaries) >= len(audible) else NOT_KNOWN


def _is_silent(command: str, output: str) -> bool:
    lines = output.rpartition("Output:")[2].split("\n")
    said = "".join(line for line in lines if line.strip() not in command).strip()  # but its echoes
    is_shown = "grep" not in command and ">" not in command.replace("2>&1", "")
    return is_shown and said in ("", "(Bash completed with no output)")


def _ends(output: str) -> str:
    return f"{output[:_ENDS]}\n{output[-_ENDS:]}"
