"""Renaming projects, and merging those that differ in spelling: a plan, then one transaction."""

from collections.abc import Mapping, Sequence

from git_mem.errors import InputError, NotFoundError, StoreError
from git_mem.frozen import Frozen
from git_mem.model import Project
from git_mem.redact import redact
from git_mem.store import projects, renaming
from git_mem.store.database import Store
from git_mem.store.projects import normalise_name
from git_mem.store.renaming import MERGE, RENAME, SKIP, RenameStep
from git_mem.text import one_line

_LONGEST_NAME = 200
_OUTDATED = "the projects changed while the plan was shown; run this again"


class SizedProject(Frozen):
    project: Project
    size: renaming.ProjectSize

    def step(self, action: str, new: str, note: str = "") -> RenameStep:
        size = self.size
        return RenameStep(action, self.project.name, new, size.observations, size.summaries, note)

    def is_other_repository(self, other: "SizedProject") -> bool:
        is_same = self.project.remote and self.project.remote == other.project.remote
        return self.size.is_repository and other.size.is_repository and not is_same


def plan(store: Store, old: str | None = None, new: str | None = None) -> list[RenameStep]:
    """The steps that give every project its normal name, or that turn `old` into `new`."""
    if old is not None and new is not None:
        return _plan_one(store, old, new)
    candidates = {project: _candidate(store, project) for project in projects.every(store)}
    holders = {}
    for name in {normalise_name(project.name) for project in candidates}:
        holder = projects.named(store, name, exactly=True)
        if holder:
            holders[name] = candidates[holder]
    return plan_normal_names(list(candidates.values()), holders)


def plan_normal_names(
    candidates: Sequence[SizedProject], holders: Mapping[str, SizedProject]
) -> list[RenameStep]:
    """Pure. `holders` has the project that each normal name, or alias, stands for."""
    groups = {holder.project.name: [holder] for holder in holders.values()}
    steps = []
    # Where a name is free, a repository takes it rather than an import.
    for candidate in sorted(candidates, key=lambda c: not c.size.is_repository):
        normal = normalise_name(candidate.project.name)
        name = holders[normal].project.name if normal in holders else normal
        members = groups.setdefault(name, [])
        if candidate in members:
            continue
        if not name:
            steps.append(candidate.step(SKIP, name, "its name normalises to an empty one"))
        elif any(map(candidate.is_other_repository, members)):
            steps.append(candidate.step(SKIP, name, f"{name} is another repository"))
        else:
            steps.append(candidate.step(MERGE if members else RENAME, name))
            members += groups.get(candidate.project.name, [candidate])
            groups[candidate.project.name] = members
    return steps


def apply(store: Store, steps: Sequence[RenameStep]) -> None:
    """Carry out a plan: all of it or, if interrupted, none."""
    changes = [step for step in steps if step.action != SKIP]
    with store.transaction(), renaming.journalled(store, changes):
        for step in changes:
            project = projects.named(store, step.old, exactly=True)
            target = projects.named(store, step.new, exactly=True)
            is_taken = target not in (None, project)
            if project is None or is_taken != (step.action == MERGE):
                raise StoreError(_OUTDATED)
            if target and is_taken:
                renaming.merge(store, project, target)
            else:
                renaming.rename(store, project, step.new)


def last_applied(store: Store) -> list[RenameStep]:
    steps = renaming.latest(store)
    if not steps:
        raise NotFoundError("there is nothing to undo; no names have been migrated")
    return steps


def undo(store: Store, steps: Sequence[RenameStep]) -> None:
    """Reverse the latest migration, which had these steps."""
    with store.transaction():
        if last_applied(store) != list(steps):
            raise StoreError(_OUTDATED)
        renaming.undo(store)


def _plan_one(store: Store, old: str, new: str) -> list[RenameStep]:
    project = projects.named(store, old)
    if project is None:
        known = ", ".join(other.name for other in projects.every(store)[:20]) or "none"
        raise NotFoundError(f"there is no project {old!r}; the store has: {known}")
    source = _candidate(store, project)
    target = projects.named(store, new)
    if target and target != project:
        if source.is_other_repository(_candidate(store, target)):
            return [source.step(MERGE, target.name, "these are two repositories")]
        return [source.step(MERGE, target.name)]
    name = normalise_name(new)
    if project.name in (name, new):
        return []
    target = projects.named(store, valid_name(new), exactly=True)
    if target and target != project:
        return _plan_one(store, old, name)
    return [source.step(RENAME, name)]


def valid_name(typed: str) -> str:
    """The normal spelling of a new project's name."""
    name = normalise_name(typed)
    if not name or "/" in name or name != one_line(redact(name), _LONGEST_NAME):
        raise InputError(f"{typed!r} cannot name a project; use a few letters or digits, and no /")
    return name


def _candidate(store: Store, project: Project) -> SizedProject:
    return SizedProject(project, renaming.size_of(store, project))
