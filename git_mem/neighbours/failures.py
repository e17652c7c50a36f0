"""The failures that other open branches have met, whether or not they mended them."""

from collections.abc import Iterator
from datetime import datetime

from git_mem.capture import remedies
from git_mem.english import prose
from git_mem.frozen import Frozen
from git_mem.model import Memory, Scope
from git_mem.neighbours import changes, running
from git_mem.recall import task_words
from git_mem.store import failures, open_work, reading
from git_mem.store.failures import FailedCommand
from git_mem.view import View
from git_mem.workspace import Workspace

_MOST_REMEDIES = 5
_LEAST_SHARED_WORDS = 2


class FailureElsewhere(Frozen):
    branch: str
    at: float
    failure: FailedCommand
    memory: Memory | None = None  # None while its turn is running
    remark: str = ""  # what its agent said of the failure


def seen_elsewhere(
    view: View, workspace: Workspace, command: str, output: str
) -> list[FailureElsewhere]:
    """One for each branch, with remedies first. None adds to a remedy that recall has here."""
    known = {
        each.remedy
        for each in failures.matching(view.store, view.scope, command, output, _MOST_REMEDIES)
    }
    found = [
        *_in_running_turns(workspace, command, output),
        *_stored(view, workspace, command, output),
    ]
    found.sort(key=lambda each: (each.failure.passed is None, -each.at))
    by_branch: dict[str, FailureElsewhere] = {}
    for each in found:
        is_new = each.failure.remedy not in known if each.failure.passed else not known
        if is_new and each.at >= changes.stale_before():
            by_branch.setdefault(each.branch, each)
            known.update([each.failure.remedy] if each.failure.passed else [])
    return list(by_branch.values())


def _stored(
    view: View, workspace: Workspace, command: str, output: str
) -> Iterator[FailureElsewhere]:
    store = view.store
    others = set(open_work.live_lines(store, workspace.project)) - {view.scope.own_line}
    if not others:
        return
    scope = Scope(projects=view.scope.projects, only_lines=tuple(others))
    for failure in failures.met(store, scope, command, output):
        for memory in reading.get(store, [failure.ref]):
            if memory.branch and not memory.merged_into_project:
                at = datetime.fromisoformat(memory.created_at).timestamp()
                yield FailureElsewhere(memory.branch, at, failure, memory, _remark(memory, failure))


def _in_running_turns(
    workspace: Workspace, command: str, output: str
) -> Iterator[FailureElsewhere]:
    """A turn may take an hour, and is stored only when it ends."""
    for work in running.turns(workspace, elsewhere_than=workspace.repo.root):
        failed = [run for run in work.commands if run.failed]
        for failure in failures.among(remedies.follow(work), command, output) if failed else ():
            yield FailureElsewhere(work.line_name, failed[-1].at, failure)


def _remark(memory: Memory, failure: FailedCommand) -> str:
    """The rest of the turn is that branch's own business, and above all what it decided."""
    if memory.type == "decision" or failure.correction:
        return ""
    words = set(filter(task_words.is_specific, task_words.of(f"{failure.command} {failure.cause}")))
    for sentence in [*(each.text for each in prose.sentences(memory.narrative)), memory.title]:
        if len(words.intersection(task_words.of(sentence))) >= _LEAST_SHARED_WORDS:
            return sentence
    return ""
