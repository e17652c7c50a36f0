"""What a reader is shown: the store, seen from a folder, after catching up with git."""

from __future__ import annotations

import time
from collections.abc import Iterable

from git_mem import logbook
from git_mem.adoption.reconcile import reconcile
from git_mem.adoption.snapshot import RefSnapshot
from git_mem.adoption.visibility import scope_here
from git_mem.config import Settings, store_home
from git_mem.errors import NotFoundError, NotSetUpError, StoreError
from git_mem.frozen import Frozen, replace
from git_mem.git.process import GitTimeoutError
from git_mem.git.repository import Repository, ambient_settings
from git_mem.model import PERSONAL_ID, Fate, Filters, Memory, Project, Ref, Scope
from git_mem.store import lines, personal, projects, reading, reconcile_state, successions
from git_mem.store.database import Store
from git_mem.store.lines import Line
from git_mem.workspace import Workspace

_MOST_NAMED = 20
_JUDGING_SECONDS = 2.0
# For another writer to finish, if the trunk or the reader's own branch has moved unseen.
_MOMENT_SECONDS = 0.25
_TURNS_JUDGED = 12  # a summary tells of no more
_EVERYTHING = Scope(projects=None, unmerged=True)


class View(Frozen):
    store: Store
    settings: Settings
    scope: Scope
    project: Project | None = None  # None for the whole store
    workspace: Workspace | None = None  # None outside a repository
    snapshot: RefSnapshot | None = None  # of the workspace's refs
    unsettled: frozenset[int] = frozenset()  # lines that have moved since the store could look

    @classmethod
    def open(
        cls,
        place: str | Repository | None = None,
        *,
        project: str | None = None,
        unmerged: bool = False,
        all_projects: bool = False,
    ) -> View:
        """The view from a folder. A named project, or all of them, is readable from anywhere."""
        try:
            repo = place if isinstance(place, Repository) else Repository.discover(place)
            opened: Workspace | View = Workspace.at(repo, repo.settings())
        except NotSetUpError:
            if not (project or all_projects):
                raise
            opened = cls._from_outside()
        try:
            view = cls.of(opened) if isinstance(opened, Workspace) else opened
            if project:
                view = view.for_project(project)
            elif all_projects:
                everywhere = replace(view.scope, projects=None, unmerged=True)
                view = replace(view, scope=everywhere, project=None)
            return view.with_unmerged() if unmerged else view
        except BaseException:
            opened.close()  # a server lives on
            raise

    @classmethod
    def of(cls, workspace: Workspace, snapshot: RefSnapshot | None = None) -> View:
        """The view from a workspace. Give the `snapshot` of a reconcile that has just run."""
        if snapshot is None:
            return cls.caught_up(workspace)
        return cls._within(workspace, snapshot, scope_here(workspace, snapshot))

    @classmethod
    def caught_up(
        cls, workspace: Workspace, *, thorough: bool = False, seconds: float | None = None
    ) -> View:
        """The view after `reconcile`. A store that cannot be written just now is read as it is.

        A hook gives the `seconds` that it can spare, and then waits for no other writer at all.
        """
        try:
            # What a recovery will find cannot be foreseen, so a command waits for it.
            if seconds is None and reconcile_state.went_back(workspace.store, workspace.clone.id):
                return cls.of(workspace, reconcile(workspace, thorough=thorough)[0])
            with workspace.store.short_timeout(_MOMENT_SECONDS if seconds is None else 0):
                snapshot, _ = reconcile(
                    workspace, thorough=thorough, seconds=seconds, for_reader=not thorough
                )
        except (StoreError, GitTimeoutError) as error:
            if isinstance(error, GitTimeoutError) and seconds is None:
                raise  # git was given all the time it could need
            from git_mem.adoption import lag

            behind = lag.measure(workspace, seconds)
            if behind.has_trunk_moved and seconds is None:
                logbook.say(f"recent merges may be missing: {error}")
            view = cls._within(workspace, behind.snapshot, behind.scope)
            return replace(view, unsettled=behind.unsettled)
        return cls.of(workspace, snapshot)

    @classmethod
    def _within(cls, workspace: Workspace, snapshot: RefSnapshot, scope: Scope) -> View:
        scope = _with_personal(workspace.store, scope)
        return cls(
            workspace.store, workspace.settings, scope, workspace.project, workspace, snapshot
        )

    @classmethod
    def unreconciled(cls) -> View:
        """The whole store, from anywhere, for a command that must not adopt as a side effect."""
        try:
            workspace = Workspace.open()
        except NotSetUpError:
            return cls._from_outside()
        return cls(workspace.store, workspace.settings, _EVERYTHING, None, workspace)

    @classmethod
    def _from_outside(cls) -> View:
        settings = ambient_settings()
        return cls(Store(store_home(settings)), settings, _EVERYTHING)

    def close(self) -> None:
        self.store.close()

    @property
    def project_name(self) -> str | None:
        return self.project.name if self.project else None

    @property
    def user(self) -> str | None:
        return self.workspace.author if self.workspace else self.settings.get("user.name")

    def known_projects(self) -> str:
        """Their names, for a message."""
        return ", ".join(project.name for project in projects.every(self.store)[:_MOST_NAMED])

    def with_unmerged(self) -> View:
        return replace(self, scope=replace(self.scope, unmerged=True))

    def with_dead_ends(self) -> View:
        """Also what was learned on this project's branches that were left without landing."""
        from git_mem.adoption import dead_ends

        here = self.workspace
        if here is None or self.snapshot is None or self.project not in (None, here.project):
            return self
        left = [line for line in dead_ends.find(here, self.snapshot) if line not in self.unsettled]
        return replace(self, scope=replace(self.scope, dead_ends=tuple(left)))

    def fates_of(self, memories: Iterable[Memory], seconds: float | None = None) -> dict[Ref, Fate]:
        """For those that `with_dead_ends` brought in. `seconds` limits each question to git."""
        left = {}
        for memory in memories:
            is_waiting = not (memory.merged_into_project or memory.vetoed)
            if is_waiting and memory.line_id and memory.line_id in self.scope.dead_ends:
                left[memory.ref] = memory.line_id
        here = self.workspace
        if not (left and here and self.snapshot):
            return {}

        from git_mem.adoption import fates

        if seconds is not None:
            here = replace(here, repo=here.repo.with_timeout(seconds))
        by_line = fates.of_lines(here, self.snapshot, set(left.values()))
        return {ref: by_line[line_id] for ref, line_id in left.items()}

    def for_project(self, label: str) -> View:
        """The view of a project (`shop`), or of one of its lines alone (`shop/feature`)."""
        project = projects.named(self.store, label)
        only: list[Line] = []
        if project is None:
            name, _, branch = label.partition("/")
            project = projects.named(self.store, name)
            if project and branch:
                only = lines.named(self.store, project, branch)
            if project is None or (branch and not only):
                known = self.known_projects() or "none"
                raise NotFoundError(f"there is no project {label!r}; the store has: {known}")
        if project == self.project and not only:
            return self
        family = projects.family(self.store, project)
        scope = Scope(projects=family, only_lines=tuple(line.id for line in only))
        return replace(self, scope=_with_personal(self.store, scope), project=project)

    def for_personal(self) -> View:
        """The view of the user's personal notes alone."""
        return replace(self, scope=Scope(projects=(PERSONAL_ID,)), project=personal.PROJECT)

    def for_line(self, line_id: int) -> View:
        """The view of one life of a branch alone."""
        line = line_with_id(self.store, line_id)
        view = self.for_project(projects.get(self.store, line.project_id).name)
        return replace(view, scope=replace(view.scope, only_lines=(line_id,)))

    def recent(
        self, filters: Filters, limit: int = 20, offset: int = 0, *, oldest_first: bool = False
    ) -> list[Memory]:
        found = reading.listed(
            self.store, self.scope, filters, limit, offset, oldest_first=oldest_first
        )
        return self._as_seen(found) if filters.retired else found

    def get(self, refs: Iterable[Ref]) -> list[Memory]:
        """Memories by id, wherever in the store they are."""
        return self._as_seen(reading.require(self.store, refs))

    def judged(
        self, memories: Iterable[Memory], *, seconds: float | None = None, at: str = ""
    ) -> list[Memory]:
        """The memories in the same order, as they hold in this reader's checkout.

        Each has its `staleness` and `stale_reason`, and a summary tells only of turns that stand.
        `at` is a commit, or HEAD, to compare with in place of the worktree. A hook gives the
        `seconds` for which git may be asked, and the worker finds out the rest for the next one.
        """
        given = list(memories)
        told = {each.ref: self._told_by(each) for each in given if each.ref.is_summary}
        observations = {each.ref: each for each in given if each.ref not in told}
        for some in told.values():
            observations |= {each.ref: each for each in some[-_TURNS_JUDGED:]}
        now = self._in_checkout(list(observations.values()), seconds, at)
        for summary in given:
            if told.get(summary.ref):
                from git_mem.staleness import summaries

                turns_now = [now.get(each.ref, each) for each in told[summary.ref]]
                now[summary.ref] = summaries.retold(summary, turns_now)
        return [now.get(each.ref, each) for each in given]

    def _told_by(self, summary: Memory) -> list[Memory]:
        from git_mem.staleness import summaries
        from git_mem.store import turns

        if summary.session is None:
            return []
        every = turns.memories_of(self.store, summary.project_id, summary.session, summaries=False)
        return summaries.told_by(summary, self._as_seen(every))

    def _in_checkout(
        self, memories: list[Memory], seconds: float | None, at: str
    ) -> dict[Ref, Memory]:
        here, snapshot = self.workspace, self.snapshot
        if not (here and snapshot and memories):
            return {}
        family = projects.family(self.store, here.project)
        ours = [m for m in memories if m.project_id in family and self._has_work_of(m)]
        ours = [memory for memory in ours if memory.files or "`" in memory.title + memory.body]
        if not ours:
            return {}
        head = at
        if at in ("", "HEAD"):
            head = (
                snapshot.tip(here.repo, None if here.repo.is_rebasing else here.repo.branch()) or ""
            )
        if not head:
            return {}
        from git_mem.staleness import judging
        from git_mem.staleness.checkout import Checkout

        deadline = time.monotonic() + (_JUDGING_SECONDS if seconds is None else seconds)
        checkout = Checkout(here.repo, head, deadline, committed=bool(at))
        trunk = next(iter(snapshot.trunk_tips), head)
        return judging.judge(here, checkout, trunk, ours, postpones=seconds is not None)

    def _has_work_of(self, memory: Memory) -> bool:
        """This checkout says nothing of another branch's memories, or of a dropped commit's."""
        if memory.dropped is not None:
            return False
        if memory.line_id in (None, self.scope.own_line) or memory.merged_into_project:
            return True
        return memory.awaits <= dict(self.scope.contained).get(memory.line_id or 0, -1)

    def _as_seen(self, memories: Iterable[Memory]) -> list[Memory]:
        return list(successions.as_seen(self.store, self.scope, memories))

    def timeline(self, anchor: Memory, before: int = 5, after: int = 5) -> list[Memory]:
        """A memory among its neighbours in time, oldest first."""
        scope = self.scope
        filters = Filters(summaries=True)
        if scope.projects is None or anchor.project_id not in scope.projects:
            scope = Scope(
                projects=projects.family(self.store, projects.get(self.store, anchor.project_id))
            )
        if anchor.line_id and not anchor.merged_into_project:
            scope = replace(scope, own_line=anchor.line_id)
        earlier = reading.listed(self.store, scope, filters, before, beyond=anchor)
        later = reading.listed(self.store, scope, filters, after, oldest_first=True, beyond=anchor)
        return [*reversed(earlier), anchor, *later]


def _with_personal(store: Store, scope: Scope) -> Scope:
    return replace(scope, projects=personal.beside(store, scope.projects or ()))


def line_with_id(store: Store, line_id: int) -> Line:
    found = lines.with_ids(store, [line_id])
    if not found:
        raise NotFoundError(f"there is no line {line_id}; /api/lines lists them")
    return found[0]
