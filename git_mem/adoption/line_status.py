"""Where each of a project's lines stands."""

from contextlib import suppress
from dataclasses import dataclass

from git_mem.adoption.apply import landings
from git_mem.adoption.snapshot import RefSnapshot, branch_of_remote_ref
from git_mem.git import objects
from git_mem.git.history import Changes
from git_mem.git.process import NotFetchedError, decode
from git_mem.git.repository import Repository
from git_mem.model import Adoption, Project
from git_mem.store import checkpoints, ledger, lines
from git_mem.store.checkpoints import Checkpoint
from git_mem.store.database import Store
from git_mem.store.lines import Line

OPEN, LANDED, PROBABLY_LANDED, ABANDONED = "open", "landed", "probably landed", "abandoned"
_PROBABLE_SHARE = 0.8


@dataclass(frozen=True, kw_only=True)
class LineStatus:
    line: Line
    state: str
    memories: int
    adopted: int
    undone: int  # memories that the user's `adopt --undo` holds back
    adoption: Adoption | None
    share_on_trunk: float | None  # of the lines of text that it adds, if it has probably landed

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
        }


def line_statuses(
    store: Store, project: Project, repository: tuple[Repository, RefSnapshot] | None = None
) -> list[LineStatus]:
    """Each line that has memories, newest first. Weak evidence needs the repository."""
    counts = ledger.tallies(store, project)
    adoptions = ledger.latest_adoptions(store)
    every = [line for line in lines.of_project(store, project) if line.id in counts]
    waiting: dict[int, Checkpoint] = {}
    for line in every:
        memories, adopted, _ = counts[line.id]
        work = _waiting_work(store, line) if adopted < memories else None
        if work:
            waiting[line.id] = work
    shares = {}
    pushed = set()
    if repository:
        repo, snapshot = repository
        shares = _shares_on_trunk(store, list(waiting.values()), repo, snapshot)
        pushed = {branch_of_remote_ref(ref) for ref in snapshot.remote_tips}
    statuses = []
    for line in every:
        memories, adopted, undone = counts[line.id]
        if adopted == memories or (adopted and line.id not in waiting):
            state = LANDED
        elif line.id in shares:
            state = PROBABLY_LANDED
        # A deleted branch whose remote one lives on is waiting for review.
        elif line.gone_at and line.name not in pushed:
            state = ABANDONED
        else:
            state = OPEN
        statuses.append(
            LineStatus(
                line=line,
                state=state,
                memories=memories,
                adopted=adopted,
                undone=undone,
                adoption=adoptions.get(line.id) if adopted else None,
                share_on_trunk=shares.get(line.id),
            )
        )
    return statuses


def _waiting_work(store: Store, line: Line) -> Checkpoint | None:
    """The line's latest checkpoint, unless it has landed."""
    own = checkpoints.of_lines(store, [line.id])
    if not own:
        return None
    latest = max(reversed(own), key=lambda found: found.seq)
    if any(landing.seq >= latest.seq for landing in landings(store, line)):
        return None
    return latest


def _shares_on_trunk(
    store: Store, waiting: list[Checkpoint], repo: Repository, snapshot: RefSnapshot
) -> dict[int, float]:
    """For each line whose added text is mostly on the trunk, how much of it is."""
    held = objects.existing(repo, [found.tip for found in waiting])
    undecided = [found for found in waiting if not found.verdict and found.tip in held]
    changes = checkpoints.changes(store, [found.id for found in undecided])
    paths = set().union(*changes.values())
    shares: dict[int, float] = {}
    for tip in snapshot.trunk_tips:
        # A partial clone may not have the content, and a suggestion is not worth a download.
        with suppress(NotFetchedError):
            tree = objects.entries(repo, tip, paths)
            for found in undecided:
                if not _is_half_touched(changes[found.id], tree):
                    continue
                share = _share(repo, found, tip)
                if share >= _PROBABLE_SHARE:
                    shares[found.line_id] = round(share, 2)
    return shares


def _is_half_touched(changes: Changes, tree: dict[str, str]) -> bool:
    touched = sum(tree.get(path, "") != before for path, (before, _) in changes.items())
    return 2 * touched >= len(changes) > 0


def _share(repo: Repository, checkpoint: Checkpoint, trunk_tip: str) -> float:
    if not checkpoint.base:
        return 0
    ours = objects.added_lines(repo, checkpoint.base, checkpoint.tip)
    names = [f"{trunk_tip}:{path}" for path in ours]
    present = 0
    for added, content in zip(ours.values(), objects.contents(repo, names), strict=True):
        there = {row.strip() for row in decode(content or b"").split("\n")}
        present += sum(row in there for row in added)
    return present / max(sum(map(len, ours.values())), 1)
