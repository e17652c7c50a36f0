"""Where each of a project's lines stands."""

from contextlib import suppress
from dataclasses import asdict, dataclass

from git_mem.adoption.apply import landings
from git_mem.adoption.snapshot import RefSnapshot, branch_of_remote_ref
from git_mem.git import objects
from git_mem.git.history import Changes
from git_mem.git.process import NotFetchedError
from git_mem.git.repository import REMOTES, Repository
from git_mem.model import Adoption, Project
from git_mem.store import checkpoints, ledger, lines
from git_mem.store.checkpoints import Checkpoint
from git_mem.store.database import Store
from git_mem.store.lines import Line

OPEN, LANDED, PROBABLY_LANDED, ABANDONED = "open", "landed", "probably landed", "abandoned"
_MOST = 0.8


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
            **{name: value for name, value in vars(self).items() if name != "line"},
            "adoption": asdict(self.adoption) if self.adoption else None,
        }


def line_statuses(
    store: Store, project: Project, repository: tuple[Repository, RefSnapshot] | None = None
) -> list[LineStatus]:
    """Each line that has memories, newest first. Weak evidence needs the repository."""
    tallies, adoptions = ledger.tallies(store, project), ledger.latest_adoptions(store)
    every = [line for line in lines.of_project(store, project) if line.id in tallies]
    unadopted = [line for line in every if tallies[line.id][0] > tallies[line.id][1]]
    waiting = {line.id: _waiting_work(store, line) for line in unadopted}
    shares = (
        _shares_on_trunk(store, [*filter(None, waiting.values())], *repository)
        if repository
        else {}
    )
    refs = repository[1].refs if repository else {}
    pushed = {branch_of_remote_ref(ref) for ref in refs if ref.startswith(REMOTES)}
    statuses = []
    for line in every:
        memories, adopted, undone = tallies[line.id]
        if adopted == memories or (adopted and not waiting[line.id]):
            state = LANDED
        elif line.id in shares:
            state = PROBABLY_LANDED
        else:
            # A deleted branch whose remote one lives on is waiting for review.
            state = ABANDONED if line.gone_at and line.name not in pushed else OPEN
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
    latest = max(
        reversed(checkpoints.of_lines(store, [line.id])), key=lambda c: c.seq, default=None
    )
    return latest if latest and all(x.seq < latest.seq for x in landings(store, line)) else None


def _shares_on_trunk(
    store: Store, waiting: list[Checkpoint], repo: Repository, snapshot: RefSnapshot
) -> dict[int, float]:
    """For each line whose added text is mostly on the trunk, how much of it is."""
    held = objects.existing(repo, [found.tip for found in waiting])
    unjudged = [found for found in waiting if not found.verdict and found.tip in held]
    changes = checkpoints.changes(store, [found.id for found in unjudged])
    shares: dict[int, float] = {}
    for tip in snapshot.trunk_tips:
        # A partial clone may not have the content, and a suggestion is not worth a download.
        with suppress(NotFetchedError):
            tree = objects.entries(
                repo, tip, {path for paths in changes.values() for path in paths}
            )
            touched = (found for found in unjudged if _is_half_touched(changes[found.id], tree))
            for found in touched:
                if (share := _share(repo, found, tip)) >= _MOST:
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
        there = {
            row.strip() for row in (content or b"").decode(errors="backslashreplace").split("\n")
        }
        present += sum(row in there for row in added)
    return present / max(sum(map(len, ours.values())), 1)
