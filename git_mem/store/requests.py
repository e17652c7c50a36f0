"""What the count of a user's requests reads, and which of them go with their turns."""

from collections.abc import Collection, Sequence

from git_mem.model import REQUEST, TURN, Memory, Project
from git_mem.store import lessons, projects, reading, writing
from git_mem.store.database import EACH, Store, each
from git_mem.store.projects import FAMILY
from git_mem.store.selection import OBSERVATIONS
from git_mem.store.start_up import FOUND_DECISION, TALK, WORK, WORTH

_MOST_TURNS = 1500


def are_uncounted(store: Store) -> bool:
    """Whether any turn has come, changed or gone since the last count."""
    return store.row("SELECT 1 FROM uncounted LIMIT 1") is not None


def take_uncounted(store: Store) -> list[Project]:
    """Call it in the transaction that counts them."""
    rows = store.rows("SELECT id FROM projects WHERE id IN (SELECT project_id FROM uncounted)")
    store.run("DELETE FROM uncounted")
    return list(dict.fromkeys(projects.get(store, row[0]) for row in rows))


def own_turns(store: Store, project: Project, cited: Collection[str]) -> list[Memory]:
    """This user's latest captured memories on any branch, and the `cited` ones. Oldest first."""
    is_own = f"""kind = '{TURN}' AND received_from IS NULL AND session IS NOT NULL
        AND archived_at IS NULL AND superseded_by IS NULL"""
    latest = f"""SELECT id FROM {OBSERVATIONS} WHERE project_id IN {FAMILY}
        AND {WORTH} IN ({FOUND_DECISION}, {WORK}, {TALK}) AND {is_own}
        ORDER BY created_at DESC LIMIT {_MOST_TURNS}"""
    older = f"SELECT id FROM {OBSERVATIONS} WHERE uid IN {EACH} AND {is_own}"
    condition = f"m.id IN (SELECT id FROM ({latest}) UNION {older}) ORDER BY m.created_at, m.id"
    return reading.select(store, OBSERVATIONS, condition, [project.id, each(cited)])


def is_only_counted(request: Memory) -> bool:
    """Whether the user has yet to make it their own, so that it follows from its turns alone."""
    is_touched = request.pinned or request.history
    return request.kind == REQUEST and request.awaits_acceptance and not is_touched


def release(store: Store, forgotten: Sequence[Memory]) -> list[Memory]:
    """The requests that quote these turns, and must be erased with them.

    The next count makes each again from the turns that are left, unless the user had put it away.
    So only then does it keep its key, for a tombstone.
    """
    uids = [memory.uid for memory in forgotten if memory.kind == TURN]
    named = {memory.ref for memory in forgotten}
    citing = reading.get(store, lessons.citing(store, uids)) if uids else []
    found = [each for each in citing if is_only_counted(each) and each.ref not in named]
    shown = [each.ref for each in found if not (each.archived_at or each.superseded_by)]
    writing.mark(store, shown, key=None)
    return found
