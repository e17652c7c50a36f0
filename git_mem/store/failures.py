"""Commands that failed in captured turns, and what then worked. A hook imports this."""

import re
from collections.abc import Sequence

from git_mem.model import UNDONE, Filters, Memory, Ref, Scope
from git_mem.store import causes, reading, selection, successions
from git_mem.store.database import EACH, Row, Store, each, json_list
from git_mem.text import count, one_line, shorten

_COMMAND_WIDTH = 120
_QUOTATION_WIDTH = 30
_CAUSE_WIDTH = 160
_CORRECTION_WIDTH = 320
_SHORT_COMMAND = 80  # in a longer one, a reader would have to hunt for what changed
_MOST_NAMED = 3
_MOST_CHANGES = 2
_MOST_ROWS = 100
_MOST_COMPARED = 20
# A cause with this many telling words is the same failure whichever command meets it.
_DISTINCT_WORDS = 3


class FailedCommand:
    """A command, why it failed, and what followed. Its text is redacted."""

    id: int
    ref: Ref  # the memory of its turn, once it is stored

    def __init__(self, command: str, cause: str, signature: str = "") -> None:
        self.command = command
        self.cause = cause
        self.signature = signature or causes.signature(cause)
        self.ran: list[str] = []  # since it failed
        self.edited: list[str] = []
        self.passed: str | None = None  # the command itself, or one that did its job
        self.correction = ""  # what someone has since put in the remedy's place
        self.session: str | None = None
        self.conversations = 1  # how many met it; only `recurring` counts them

    @property
    def remedy(self) -> tuple[str | None, ...]:
        """The same for failures that were mended in the same way."""
        return (self.correction or self.passed, *self.ran, *self.edited)

    def was_undone(self, memory: Memory) -> bool:
        """Takes its turn's memory, as judged. A remedy that was a command outlives its edits."""
        return bool(self.edited) and memory.staleness == UNDONE

    def sentence(self) -> str:
        failed = f'{_quoted(self.command)} failed with "{one_line(self.cause, _CAUSE_WIDTH)}"'
        if self.correction:
            return f"{failed}. {one_line(self.correction, _CORRECTION_WIDTH)}"
        if self.passed is None:
            return f"{failed}."
        steps = []
        if self.ran:
            steps.append(f"running {_listed([_quoted(run) for run in self.ran], 'other command')}")
        if self.edited:
            steps.append(f"editing {_listed(self.edited, 'other file')}")
        subject = "it" if self.passed == self.command else _quoted(self.passed)
        is_long = max(len(self.command), len(self.passed)) > _SHORT_COMMAND
        change = self.change() if is_long else ""
        if change:
            after = f", after {', and '.join(steps)}" if steps else ""
            return f"{failed}; it passed {change}{after}."
        if steps:
            return f"{failed}; {subject} passed after {', and '.join(steps)}."
        if self.passed == self.command:
            return f"{failed}; it passed when run again."
        return f"{failed}; then {subject} passed."

    def change(self) -> str:
        """The part of the command that was changed, unless that was much of it."""
        if self.passed in (None, self.command):
            return ""
        from difflib import SequenceMatcher

        before, after = self.command.split(), (self.passed or "").split()
        changes = []
        for tag, start, end, new_start, new_end in SequenceMatcher(
            None, before, after, autojunk=False
        ).get_opcodes():
            old, new = " ".join(before[start:end]), " ".join(after[new_start:new_end])
            if tag == "equal":
                continue
            if len(old + new) > _COMMAND_WIDTH:
                return ""
            if old and new:
                changes.append(f"with `{new}` in place of `{old}`")
            else:
                changes.append(f"with `{new}` added" if new else f"without `{old}`")
        return ", and ".join(changes) if len(changes) <= _MOST_CHANGES else ""


def add(store: Store, failure: FailedCommand, sources: Sequence[Ref]) -> None:
    """It belongs to the first of `sources`, and is hidden or forgotten with any of them."""
    failure_id = store.insert(
        "failures",
        observation_id=sources[0].id,
        signature=failure.signature,
        command=failure.command,
        cause=failure.cause,
        passed=failure.passed,
        ran=each(failure.ran),
        edited=each(failure.edited),
    )
    store.run_many(
        "INSERT OR IGNORE INTO failure_sources (failure_id, observation_id) VALUES (?, ?)",
        [(failure_id, ref.id) for ref in sources],
    )
    conversations = store.number(
        """SELECT count(DISTINCT m.session) FROM failures f
        CROSS JOIN observations m ON m.id = f.observation_id WHERE f.signature = ?""",
        [failure.signature],
    )
    if conversations > 1:
        sql = "UPDATE failures SET recurs = 1 WHERE signature = ? AND NOT recurs"
        store.run(sql, [failure.signature])


def unsolved(store: Store, memories: Sequence[Ref]) -> list[FailedCommand]:
    """Those that the turn with these memories left failing."""
    rows = store.rows(
        f"""SELECT * FROM failures WHERE passed IS NULL
        AND id IN (SELECT failure_id FROM failure_sources WHERE observation_id IN {EACH})""",
        [each(ref.id for ref in memories)],
    )
    return [_failure(row) for row in rows]


def mended_in(store: Store, memories: Sequence[Ref]) -> list[FailedCommand]:
    """Those of these memories' turns after which something was seen to work."""
    sql = f"SELECT * FROM failures WHERE passed NOTNULL AND observation_id IN {EACH} ORDER BY id"
    return [_failure(row) for row in store.rows(sql, [each(ref.id for ref in memories)])]


def matching(
    store: Store, scope: Scope, command: str, output: str, limit: int
) -> list[FailedCommand]:
    """What worked when a command failed as this one just has. Best first, and then newest."""
    by_remedy: dict[tuple[str | None, ...], FailedCommand] = {}
    for failure in _stored_like(store, scope, command, output, "f.passed IS NOT NULL"):
        by_remedy.setdefault(failure.remedy, failure)
    return list(by_remedy.values())[:limit]


def met(store: Store, scope: Scope, command: str, output: str) -> list[FailedCommand]:
    """The times that a command failed as this one just has, whether or not it then passed."""
    return _stored_like(store, scope, command, output, "1")


def among(failures: Sequence[FailedCommand], command: str, output: str) -> list[FailedCommand]:
    """`met`, for failures that are not stored yet."""
    return [each for line in _causes(output) for each in _like(failures, command, line)]


def _stored_like(
    store: Store, scope: Scope, command: str, output: str, condition: str
) -> list[FailedCommand]:
    found = []
    for line in _causes(output):
        rows = _visible(store, scope, f"f.signature = ? AND {condition}", [causes.signature(line)])
        found += _like([_failure(row) for row in rows], command, line)
    return [_corrected(store, scope, failure) for failure in found[:_MOST_COMPARED]]


def _causes(output: str) -> list[str]:
    return list(filter(None, causes.of(output) or [causes.last_words(output)]))


def _like(failures: Sequence[FailedCommand], command: str, cause: str) -> list[FailedCommand]:
    """Best first."""
    signature = causes.signature(cause)
    alike = []
    for failure in failures:
        is_elsewhere = _is_plain(failure) and causes.file_blamed(failure.cause) not in cause
        if failure.signature == signature and _applies_to(failure, command) and not is_elsewhere:
            alike.append(failure)
    return sorted(
        alike, key=lambda each: (not each.passed, _is_retry(each), each.command not in command)
    )


def recurring(store: Store, scope: Scope, limit: int) -> list[FailedCommand]:
    """The remedies that several conversations needed, the most needed first."""
    solved = _with_sessions(_visible(store, scope, "f.recurs = 1 AND f.passed IS NOT NULL", []))
    by_signature: dict[str, list[FailedCommand]] = {}
    for failure in solved:
        by_signature.setdefault(failure.signature, []).append(failure)
    found = []
    for signature, alike in by_signature.items():
        remedy = _lasting_remedy(alike)
        if remedy and not _was_dismissed(store, remedy):
            met = _with_sessions(_visible(store, scope, "f.signature = ?", [signature]))
            remedy.conversations = len({m.session for m in met if _applies_to(remedy, m.command)})
            found.append(remedy)
    found = sorted((f for f in found if f.conversations > 1), key=lambda f: -f.conversations)
    return [_corrected(store, scope, failure) for failure in found[:limit]]


def _lasting_remedy(alike: Sequence[FailedCommand]) -> FailedCommand | None:
    """The latest that would serve again. A change to the code mends a failure once.

    Amid edits, only a step that another conversation also took is known to be the remedy.
    """
    for failure in alike:
        others = [each for each in alike if each.session != failure.session]
        ran = [run for run in failure.ran if any(run in each.ran for each in others)]
        change = failure.change()
        if ran or (change and any(each.change() == change for each in others)):
            failure.ran, failure.edited = ran, []
            return failure
    for failure in alike:
        elsewhere = [each.edited for each in alike if each.session != failure.session]
        if _is_retry(failure) or _is_plain(failure):
            continue
        if not failure.edited:
            if failure.change():  # what else was run meanwhile, only this conversation needed
                failure.ran = []
            return failure
        # A file that must be kept in step, such as a list of modules. A test is no such file.
        is_one_file = len(failure.edited) == 1 and failure.edited in elsewhere
        if is_one_file and not re.search(r"(?i)test|spec", failure.edited[0]):
            return failure
    return None


def _was_dismissed(store: Store, remedy: FailedCommand) -> bool:
    """Whoever archives a remedy's memory does not want an older turn's told in its place."""
    sql = """SELECT count(*) FROM observations own CROSS JOIN failures f
        CROSS JOIN observations m ON m.id = f.observation_id
        WHERE own.id = ? AND f.signature = ? AND f.passed NOTNULL AND m.archived_at NOTNULL
        AND m.project_id = own.project_id AND (m.created_at, m.id) > (own.created_at, own.id)"""
    return bool(store.number(sql, [remedy.ref.id, remedy.signature]))


def _with_sessions(rows: Sequence[Row]) -> list[FailedCommand]:
    found = [_failure(row) for row in rows]
    for failure, row in zip(found, rows, strict=True):
        failure.session = row["session"]
    return found


def _corrected(store: Store, scope: Scope, failure: FailedCommand) -> FailedCommand:
    """If one of its memories was superseded or edited, the new words stand for the remedy.

    The stored remedy is left alone, so that undoing that brings it back.
    """
    sql = """SELECT m.id FROM failure_sources CROSS JOIN observations m ON m.id = observation_id
        WHERE failure_id = ?
        AND (m.history != '[]' OR EXISTS (SELECT 1 FROM successions WHERE ref = m.id * 2))"""
    sources = reading.get(store, [Ref.of(row[0]) for row in store.rows(sql, [failure.id])])
    for source in successions.as_seen(store, scope, sources) if sources else ():
        memory, said = source, source.narrative
        if source.superseded_by:
            (memory,) = reading.get(store, [Ref.of(source.superseded_by)])
            said = memory.body
        elif "narrative" not in source.edited_fields:
            if "facts" not in source.edited_fields:
                continue
            said = " ".join(source.facts)
        failure.ref, failure.correction = memory.ref, said or memory.title
        failure.ran, failure.edited = [], []
    return failure


def _visible(store: Store, scope: Scope, condition: str, values: list[object]) -> list[Row]:
    """Newest first. CROSS JOIN keeps SQLite from starting with the project's memories."""
    shown, shown_values = selection.where(selection.OBSERVATIONS, scope, Filters())
    # A note that supersedes its turn corrects the remedy. A turn that does has its own.
    replaced = f"""m.archived_at IS NULL AND EXISTS (
        SELECT 1 FROM successions CROSS JOIN observations m ON m.id = successor
        WHERE ref = s.observation_id * 2 AND m.kind != 'turn' AND {shown})"""
    rows = store.rows(
        f"""SELECT f.*, own.created_at, own.session FROM failures f
        CROSS JOIN observations own ON own.id = f.observation_id
        WHERE {condition} AND NOT EXISTS (
            SELECT 1 FROM failure_sources s CROSS JOIN observations m ON m.id = s.observation_id
            WHERE s.failure_id = f.id AND ({shown}) IS NOT 1 AND NOT ({replaced})
        ) ORDER BY f.id DESC LIMIT {_MOST_ROWS}""",
        [*values, *shown_values, *shown_values],
    )
    return sorted(rows, key=lambda row: row["created_at"], reverse=True)


def _failure(row: Row) -> FailedCommand:
    failure = FailedCommand(row["command"], row["cause"], row["signature"])
    failure.id = row["id"]
    failure.ref = Ref.of(row["observation_id"])
    failure.passed = row["passed"]
    failure.ran = [str(command) for command in json_list(row["ran"])]
    failure.edited = [str(path) for path in json_list(row["edited"])]
    return failure


def _applies_to(failure: FailedCommand, command: str) -> bool:
    """A vague cause, such as "Permission denied", is the same failure only of the same program."""
    if causes.weight(failure.signature) >= _DISTINCT_WORDS:
        return True
    words = [word for word in failure.command.split() if "=" not in word]
    return set(words[:2]) <= set(re.split(r"[\s;&|()]+", command))


def _is_plain(failure: FailedCommand) -> bool:
    """Whether it was mended by editing the file that the error itself points to."""
    names = {path.rpartition("/")[2] for path in failure.edited}
    return not failure.ran and causes.file_blamed(failure.cause) in names


def _is_retry(failure: FailedCommand) -> bool:
    return failure.passed == failure.command and not failure.ran and not failure.edited


def _quoted(command: str) -> str:
    if len(command) > _COMMAND_WIDTH:
        # A long list of tests, or a message, says less than the words after it.
        command = re.sub(r"""(['"])(.*?)\1""", _shortened, command)
    return f"`{one_line(command, _COMMAND_WIDTH)}`"


def _shortened(quotation: re.Match[str]) -> str:
    return quotation[1] + shorten(quotation[2], _QUOTATION_WIDTH) + quotation[1]


def _listed(names: Sequence[str], noun: str) -> str:
    shown = [one_line(name) for name in names[:_MOST_NAMED]]
    if len(names) > _MOST_NAMED:
        shown.append(count(len(names) - _MOST_NAMED, noun))
    if len(shown) == 1:
        return shown[0]
    return f"{', '.join(shown[:-1])} and {shown[-1]}"
