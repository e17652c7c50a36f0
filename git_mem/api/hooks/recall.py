"""Recall in an agent's hook, once there is reason to open the store."""

import time
from collections.abc import Callable, Sequence
from datetime import datetime

from git_mem.api.hooks.tidings import Tidings
from git_mem.config import Settings, store_home
from git_mem.errors import StoreBusyError
from git_mem.git.gitdir import GitDir
from git_mem.git.process import GitTimeoutError
from git_mem.git.repository import Repository
from git_mem.model import Memory
from git_mem.recall import conversation, lateness, render
from git_mem.recall.choose import Recaller
from git_mem.recall.conversation import Conversation
from git_mem.recall.occasion import READ, Occasion
from git_mem.recall.render import Recalled
from git_mem.view import View
from git_mem.workspace import Workspace

_ADOPTION_SECONDS = 0.1
# For what a recall cannot do without. Only a fault takes so long, and a client waits ten seconds.
_GIT_SECONDS = 2.0
_OVERTIME_SECONDS = 2.0


def tell(
    worktree: GitDir,
    settings: Settings,
    occasions: Sequence[Occasion],
    *,
    path: str,
    before: Conversation,
    budget: int,
    reasons: dict[str, str],
    tidings: Tidings,
    prompts: Sequence[str],
    is_loaded: Callable[[Memory], bool],
    own_session: str | None,
    pace: lateness.Pace,
) -> str:
    """The text for an agent, noted in its conversation's file at `path`. Often there is none.

    `before` is what that file held when the hook began, and `budget` the turn's tokens.
    Why each memory was told is added to `reasons`. The `tidings` are found and given too.
    mem.recallTimeout bounds what would only improve the answer, such as blame. An answer that is
    late is still given. Raises MemError if the store or git does not answer at all.
    """
    seconds = pace.allow(settings.number("recallTimeout") / 1000)
    repo = Repository(
        worktree.root, worktree.git_dir, worktree.common_dir, max(seconds, _GIT_SECONDS)
    )

    def is_known(memory: Memory) -> bool:
        if memory.ref in before.told or is_loaded(memory):
            return True
        is_own_work = own_session is not None and memory.session == own_session
        return (
            is_own_work
            and datetime.fromisoformat(memory.created_at).timestamp() > before.compacted_at
        )

    is_late = False
    try:
        workspace = Workspace.at(repo, settings, in_hook=True)
        view = View.caught_up(workspace, seconds=_ADOPTION_SECONDS).with_dead_ends()
        # The time begins now, so that recording a neighbour's merge takes none of it.
        deadline = time.monotonic() + seconds
        timeouts = GitTimeoutError.so_far
        workspace.store.give_up_at(deadline + _OVERTIME_SECONDS)
        recaller = Recaller(view, prompts, is_known, deadline)
        tidings.find(view, recaller, deadline)
        choices = _choose(recaller, occasions, deadline)
        is_late = time.monotonic() > deadline or GitTimeoutError.so_far > timeouts
        with conversation.editing(path) as talk:
            talk.project = workspace.project.id
            return _give(talk, choices, tidings.give(talk, budget), reasons)
    except (StoreBusyError, GitTimeoutError):
        is_late = True
        raise
    finally:
        if is_late:
            lateness.note(store_home(settings), settings.get("mem.cloneid") or "")


def _choose(
    recaller: Recaller, occasions: Sequence[Occasion], deadline: float
) -> list[tuple[Occasion, list[Recalled]]]:
    """The first occasion is answered however late. A file that is passed over can come again."""
    choices = []
    for occasion in occasions:
        try:
            choices.append((occasion, recaller.choose(occasion)))
        except (StoreBusyError, GitTimeoutError):
            if not choices:
                raise
        if time.monotonic() > deadline:
            break
    return choices


def _give(
    talk: Conversation,
    choices: list[tuple[Occasion, list[Recalled]]],
    budget: int,
    reasons: dict[str, str],
) -> str:
    texts = []
    for occasion, chosen in choices:
        given = render.give(talk, occasion, chosen, budget)
        if given:
            texts.append(render.text(occasion, given))
            reasons.update(render.reasons(given))
        if occasion.moment == READ:
            talk.files_read.add(occasion.path)
    return "\n".join(texts)
