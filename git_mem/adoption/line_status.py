"""Where each of a project's lines stands."""

from collections.abc import Collection
from contextlib import suppress

from git_mem.adoption import live_lines
from git_mem.adoption.absence import TraceSearch
from git_mem.adoption.branch_text import BranchText
from git_mem.adoption.landing import DISCARDED, BranchChanges
from git_mem.adoption.snapshot import RefSnapshot, branch_of_remote_ref
from git_mem.frozen import Frozen, replace
from git_mem.git import objects
from git_mem.git.history import Changes
from git_mem.git.process import NotFetchedError
from git_mem.git.repository import Repository
from git_mem.model import Adoption, Project
from git_mem.store import checkpoints, ledger, lines
from git_mem.store.checkpoints import Checkpoint
from git_mem.store.database import Store
from git_mem.store.lines import Line

OPEN, LANDED, PROBABLY_LANDED, ABANDONED = "open", "landed", "probably landed", "abandoned"
PARTLY_LANDED, REVERTED, DELETED = "partly landed", "reverted", "deleted"
_PROBABLE_SHARE = 0.8
# Each takes a few calls of git, and an old store has hundreds of deleted branches.
_MOST_SEARCHED = 50


class LineStatus(Frozen, kw_only=True):
    line: Line
    state: str
    memories: int
    adopted: int
    undone: int  # memories that the user's `adopt --undo` holds back
    adoption: Adoption | None
    share_on_trunk: float | None  # of the lines of text that it adds, if it has probably landed
    partly_landed: bool  # it was merged without its last commits
    landed_in: str | None  # a live branch, other than the trunk, that holds its work
    reverted_by: str | None = None  # the commit that took its work out again
    is_deleted: bool = False  # here and on the remote, with no known landing, and no live heir
    kept_in: str | None = None  # a tag or branch that has a deleted line's commits
    never_merged: bool = False  # its work was looked for, and there is no trace of it

    @property
    def standing(self) -> str:
        """`state`, which programs rely on to have four values, or what more is known of it."""
        if self.landed_in:
            return f"landed in {self.landed_in}"
        if self.partly_landed:
            return PARTLY_LANDED
        if self.reverted_by:
            return REVERTED
        if self.kept_in:
            return f"kept in {self.kept_in}"
        return DELETED if self.is_deleted and self.state == OPEN else self.state

    def as_json(self) -> dict[str, object]:
        line = self.line
        return {
            "id": line.id,
            "branch": line.name,
            "tip": line.tip,
            "created_at": line.created_at,
            "gone_at": line.gone_at,
            "state": self.state,
            "memories": self.memories,
            "adopted": self.adopted,
            "undone": self.undone,
            "adoption": self.adoption.as_json() if self.adoption else None,
            "share_on_trunk": self.share_on_trunk,
            "standing": self.standing,
            "partly_landed": self.partly_landed,
            "landed_in": self.landed_in,
            "reverted_by": self.reverted_by,
            "kept_in": self.kept_in,
        }


def line_statuses(
    store: Store,
    project: Project,
    repository: tuple[Repository, RefSnapshot] | None = None,
    only: Collection[int] | None = None,
    *,
    search_for: Collection[int] = (),
    most_searched: int | None = _MOST_SEARCHED,
) -> list[LineStatus]:
    """Each line that has memories, newest first. Weak evidence needs the repository.

    A deleted line is abandoned only once a search has found no trace of its work. The newest are
    searched for, along with any live ones in `search_for`.
    """
    counts = ledger.tallies(store, project)
    if only is not None:
        counts = {line_id: counts[line_id] for line_id in only if line_id in counts}
    adoptions = ledger.latest_adoptions(store)
    waiting = _waiting_work(store, counts)
    partly = {line_id for line_id, found in waiting.items() if _was_left_behind(store, found)}
    shares: dict[int, float] = {}
    pushed = set()
    if repository:
        repo, snapshot = repository
        shares, cut_short = _shares_on_trunk(store, list(waiting.values()), repo, snapshot)
        # Work that went on after a merge is merely open.
        partly.update(line_id for line_id in cut_short if not counts[line_id][1])
        partly -= shares.keys()
        pushed = {branch_of_remote_ref(ref) for ref in snapshot.remote_tips}
    landed_in = live_lines.holding(store, waiting.keys() - shares.keys(), repository)
    elsewhere = waiting.keys() - shares.keys() - landed_in.keys()
    partly |= live_lines.partly_held(store, elsewhere, repository)
    living_on = live_lines.with_live_offshoots(store, counts) | partly | landed_in.keys()
    statuses = []
    for line in lines.with_ids(store, counts):
        memories, adopted, undone = counts[line.id]
        # Its work is on the trunk, and only the user's word keeps the memories out.
        is_overruled = bool(undone or line.undone_seq) and line.id not in waiting
        is_deleted = False
        reverted_by = None
        if adopted == memories or (adopted and line.id not in waiting and not is_overruled):
            state = LANDED
        elif line.id in shares:
            state = PROBABLY_LANDED
        elif line.id in living_on or is_overruled:
            state = OPEN
        else:
            state = OPEN
            # A deleted branch whose remote one lives on is waiting for review.
            is_gone = bool(line.gone_at) and line.name not in pushed
            if is_gone and checkpoints.landings(store, line.id):
                partly.add(line.id)
            else:
                is_deleted = is_gone
                reverted_by = _reverted_by(store, line, waiting.get(line.id))
        statuses.append(
            LineStatus(
                line=line,
                state=state,
                memories=memories,
                adopted=adopted,
                undone=undone,
                adoption=adoptions.get(line.id) if adopted else None,
                share_on_trunk=shares.get(line.id),
                partly_landed=line.id in partly,
                landed_in=landed_in.get(line.id),
                reverted_by=reverted_by,
                is_deleted=is_deleted,
            )
        )
    if repository is None:
        return statuses
    # A teammate's may be open in a fork, or have gone on where this clone cannot see.
    received = lines.received(store, project)
    chosen = [
        status.line
        for status in statuses
        if status.standing == DELETED or (status.standing == OPEN and status.line.id in search_for)
    ]
    chosen = [line for line in chosen if line not in received][:most_searched]
    if not chosen:
        return statuses
    search = TraceSearch(store, *repository, chosen)
    return [_after(search, status) if status.line in chosen else status for status in statuses]


def _after(search: TraceSearch, status: LineStatus) -> LineStatus:
    if not search.was_never_merged(status.line):
        return replace(status, kept_in=search.kept_in(status.line))
    return replace(status, never_merged=True, state=ABANDONED if status.is_deleted else OPEN)


def _reverted_by(store: Store, line: Line, latest: Checkpoint | None) -> str | None:
    """A live branch that has gone on since its revert is simply open."""
    for found in reversed(checkpoints.reverted(store, line.id)):
        verdict = found.verdict if line.gone_at or found == latest else None
        if verdict and not verdict.landed and verdict.how != DISCARDED:
            return verdict.commit
    return None


def waiting_work(store: Store, project: Project) -> dict[int, Checkpoint]:
    """The latest checkpoint of each line whose memories wait for it to land."""
    return _waiting_work(store, ledger.tallies(store, project))


def _waiting_work(store: Store, counts: dict[int, tuple[int, int, int]]) -> dict[int, Checkpoint]:
    unadopted = [line_id for line_id, tally in counts.items() if tally[1] < tally[0]]
    waiting = {}
    for line_id, found in checkpoints.latest(store, unadopted, remote=True).items():
        if all(seq < found.seq for seq, _ in checkpoints.landings(store, line_id)):
            waiting[line_id] = found
    return waiting


def _was_left_behind(store: Store, latest: Checkpoint) -> bool:
    if latest.verdict or not latest.left_behind:
        return False
    return bool(checkpoints.landings(store, latest.line_id))


def _shares_on_trunk(
    store: Store, waiting: list[Checkpoint], repo: Repository, snapshot: RefSnapshot
) -> tuple[dict[int, float], set[int]]:
    """For each line whose added text is mostly on the trunk, how much of it is.

    Those whose last commit is not there are returned apart.
    """
    held = objects.existing(repo, [found.tip for found in waiting])
    undecided = [found for found in waiting if not found.verdict and found.tip in held]
    changes = checkpoints.changes(store, [found.id for found in undecided])
    paths = set().union(*changes.values())
    shares: dict[int, float] = {}
    cut_short = set()
    for tip in snapshot.trunk_tips:
        # A partial clone may not have the content, and a suggestion is not worth a download.
        with suppress(NotFetchedError):
            tree = objects.entries(repo, tip, paths)
            for found in undecided:
                if not _is_half_touched(changes[found.id], tree):
                    continue
                text = BranchText(store, repo, [BranchChanges(found, changes[found.id])])
                share = text.share_of_additions(found, tip)
                if share < _PROBABLE_SHARE:
                    continue
                if text.lacks_the_last_commit(found, tip):
                    cut_short.add(found.line_id)
                else:
                    shares[found.line_id] = round(share, 2)
    return shares, cut_short


def _is_half_touched(changes: Changes, tree: dict[str, str]) -> bool:
    touched = sum(tree.get(path, "") != before for path, (before, _) in changes.items())
    return 2 * touched >= len(changes) > 0
