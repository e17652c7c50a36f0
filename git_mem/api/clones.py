"""Reaching a store's repositories from a server, which is not in any one of them."""

from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager, suppress

from git_mem.adoption.reconcile import reconcile
from git_mem.errors import GitError, InputError, NotSetUpError, StoreError
from git_mem.git import gitdir
from git_mem.model import Project
from git_mem.recall import accounts, usage
from git_mem.store import lines, projects
from git_mem.store.database import Store
from git_mem.store.projects import Clone
from git_mem.view import View
from git_mem.workspace import Workspace

# For each clone's id, a number that changes when one of its refs does.
RefStamps = dict[int, int]


class StoreWatcher:
    """Tells whether anything has changed, without starting git or reading a memory."""

    def __init__(self, home: str) -> None:
        self._store = Store(home)

    def version(self) -> tuple[int, int]:
        return self._store.version()

    def ref_stamps(self) -> RefStamps:
        """A switch moves no ref, and still changes what a reader there is shown."""
        stamps = {}
        for clone in projects.clones(self._store):
            stamps[clone.id] = hash((_ref_stamp(clone), gitdir.checkout_stamp(clone.path or "")))
        return stamps

    def recall_stamp(self) -> tuple[int, int]:
        return usage.stamp(self._store.home), accounts.stamp(self._store.home)

    def close(self) -> None:
        self._store.close()


def workspaces(store: Store, project: Project | None) -> Generator[Workspace]:
    """Each clone of a project, or of all, that is still there. Each is closed before the next."""
    for clone in projects.clones(store, project):
        workspace = _open(clone)
        if workspace:
            with closing(workspace):
                yield workspace


def views(view: View) -> Iterator[View]:
    """For what only a checkout can tell: the view itself, or one in each clone of its projects."""
    if view.workspace and view.project == view.workspace.project:
        yield view
        return
    with closing(workspaces(view.store, view.project)) as found:
        for workspace in found:
            yield View.of(workspace)


def catch_up(view: View, reconciled: RefStamps) -> None:
    """Reconcile each clone whose refs have moved since `reconciled`: no hook runs after a fetch."""
    for clone in projects.clones(view.store, view.project):
        stamp = _ref_stamp(clone)
        if reconciled.get(clone.id) == stamp:
            continue
        # A locked store or a broken repository is no reason to show nothing.
        with suppress(StoreError, GitError):
            workspace = _open(clone)
            if workspace:
                with closing(workspace), workspace.store.short_timeout(0):
                    reconcile(workspace)
            reconciled[clone.id] = stamp


@contextmanager
def workspace_to_write(view: View) -> Iterator[Workspace]:
    """The worktree at hand; for another project, that project's main worktree."""
    here = view.workspace
    if here and view.project in (None, here.project):
        _check_line(view, here)
        yield here
        return
    with closing(workspaces(view.store, view.project)) as found:
        there = next(found, None)
        if there is None:
            raise NotSetUpError(
                "that project has no repository here; run `git mem init` in a clone of it"
            )
        _check_line(view, there)
        yield there


def _check_line(view: View, workspace: Workspace) -> None:
    names = [line.name for line in lines.with_ids(view.store, view.scope.only_lines)]
    if names and workspace.repo.branch() not in names:
        raise InputError("a memory is filed where its branch is checked out; pass that as `cwd`")


def _open(clone: Clone) -> Workspace | None:
    """None if the repository is gone or unreadable: its memories can still be browsed."""
    try:
        return Workspace.of_clone(clone)
    except (NotSetUpError, GitError):
        return None


def _ref_stamp(clone: Clone) -> int:
    return gitdir.ref_stamp(clone.path or "")
