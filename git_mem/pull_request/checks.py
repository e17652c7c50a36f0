"""Which checks a description names, and whether each was seen to pass on the code at HEAD."""

from collections.abc import Iterator, Sequence

from git_mem.capture import check_runs, reruns, versions
from git_mem.frozen import replace
from git_mem.git import history, objects, path_rules
from git_mem.git.history import oid_in
from git_mem.git.repository import Repository
from git_mem.pull_request.discretion import Discretion
from git_mem.pull_request.values import OUTCOMES, PASSED_EARLIER, Check
from git_mem.store.progress import CheckRun, Progress
from git_mem.turn import FAILED, PASSED

_MOST = 6  # of each outcome
_WIDTH = 160


def of(
    repo: Repository, head: str, records: Sequence[Progress], discretion: Discretion
) -> tuple[Check, ...]:
    # A turn that is still in the queue has yet to be tied to its code.
    records = [versions.with_checked_code(repo, record) for record in records]
    written = {path for record in records for path in record.files}
    open_runs = {run for each in records if discretion.may_draw_on(each) for run in each.checks}
    judged: dict[CheckRun, str] = {}
    for run in check_runs.latest({run for record in records for run in record.checks}):
        if run in open_runs and run.outcome == FAILED:
            judged[run] = FAILED
        elif run in open_runs and run.outcome == PASSED:
            outcome = PASSED if _ran_on(repo, run, head, written) else PASSED_EARLIER
            judged.update(dict.fromkeys(_one_by_one(run), outcome))
    sayable = {run: discretion.of_command(run.command) for run in judged}
    judged = {run: outcome for run, outcome in judged.items() if 0 < len(sayable[run]) <= _WIDTH}
    found: list[Check] = []
    for outcome in OUTCOMES:
        runs = [run for run in judged if judged[run] == outcome and not _adds_nothing(run, judged)]
        commands = list(dict.fromkeys(sayable[run] for run in runs))
        found += [Check(command, outcome) for command in commands[-_MOST:]]
    return tuple(found)


def _ran_on(repo: Repository, run: CheckRun, head: str, written: set[str]) -> bool:
    """A file that git does not track counts only if an agent wrote it, and it is not ignored."""
    if not run.commit or run.blobs is None or not objects.existing(repo, [run.commit]):
        return False
    blobs = dict(run.blobs)
    changed = history.diff(repo, run.commit, head)
    if not blobs.keys() >= changed.keys():
        return False
    held = objects.entries(repo, head, blobs)
    left_behind = written.intersection(blobs).difference(held)
    left_behind -= path_rules.ignored(repo, left_behind)
    for path, oid in blobs.items():
        matters = path in held or path in changed or path in left_behind
        if matters and oid_in(held.get(path, "")) != oid:
            return False
    return True


def _one_by_one(run: CheckRun) -> Iterator[CheckRun]:
    """Each check of a compound command, after the moves that led to its folder."""
    moves: list[str] = []
    for part in run.parts:
        if reruns.is_move(part):
            moves.append(part)
        else:
            yield replace(run, parts=(*moves, part))


def _adds_nothing(run: CheckRun, judged: dict[CheckRun, str]) -> bool:
    """Whether a wider or later pass, on code that is no older, says as much."""
    if judged[run] == FAILED:
        return False
    for other, outcome in judged.items():
        if (
            other == run
            or outcome not in (PASSED, judged[run])
            or not check_runs.covers(other, run)
        ):
            continue
        is_as_wide = outcome == judged[run] and check_runs.covers(run, other)
        if not is_as_wide or (other.at, other.parts) > (run.at, run.parts):
            return True
    return False
