"""Finding the memories that were filed under a branch's name in the wrong letter case."""

from collections.abc import Iterator
from functools import partial

from git_mem import dates
from git_mem.adoption import offshoots, overrule
from git_mem.adoption.reconcile import reconcile
from git_mem.adoption.snapshot import RefSnapshot
from git_mem.after_change import after_change
from git_mem.doctor.findings import FIX, WARNING, Finding
from git_mem.paths import spelled_as
from git_mem.store import lines
from git_mem.store.lines import Line
from git_mem.workspace import Workspace


def findings(workspace: Workspace, snapshot: RefSnapshot) -> Iterator[Finding]:
    for line in lines.alive(workspace.store, workspace.clone.id):
        meant = spelled_as(line.name, [snapshot.trunk, *snapshot.branches])
        if meant != line.name and not (line.tip or line.worktree):
            message = f"memories of {meant} were filed under {line.name}, which is no branch"
            yield Finding(WARNING, message, FIX, partial(_give_back, workspace, line, meant))


def _give_back(workspace: Workspace, stranded: Line, branch: str) -> None:
    store = workspace.store
    with store.transaction():
        snapshot, _ = reconcile(workspace, wanted=branch)
        line = lines.with_uid(store, snapshot.markers.get(branch))
        if branch == snapshot.trunk:
            list(overrule.adopt(store, workspace.project, [stranded]))
        elif line:
            if line.made_from:
                lines.change(store, stranded, made_from=line.made_from)
            offshoots.attach(workspace, line, stranded)
        lines.change(store, stranded, gone_at=dates.now())
    after_change(workspace)
