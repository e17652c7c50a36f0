"""Recall in an agent's hook, once there is reason to open the store."""

import time
from collections.abc import Callable, Sequence
from datetime import datetime

from git_mem.adoption.reconcile import reconcile
from git_mem.api.hooks.tidings import Tidings
from git_mem.config import Settings
from git_mem.git.gitdir import GitDir
from git_mem.git.repository import Repository
from git_mem.model import Memory
from git_mem.recall import conversation, render
from git_mem.recall.choose import Recaller
from git_mem.recall.conversation import Conversation
from git_mem.recall.occasion import READ, Occasion
from git_mem.view import View
from git_mem.workspace import Workspace

_ADOPTION_SECONDS = 0.1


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
) -> str:
    """The text for an agent, noted in its conversation's file at `path`. Often there is none.

    `before` is what that file held when the hook began, and `budget` the turn's tokens.
    Why each memory was told is added to `reasons`. The `tidings` are found and given too.
    Raises MemError if the store or git does not answer within mem.recallTimeout.
    """
    seconds = settings.number("recallTimeout") / 1000
    deadline = time.monotonic() + seconds
    repo = Repository(worktree.root, worktree.git_dir, worktree.common_dir, seconds)

    def is_known(memory: Memory) -> bool:
        if memory.ref in before.told or is_loaded(memory):
            return True
        is_own_work = own_session is not None and memory.session == own_session
        return (
            is_own_work
            and datetime.fromisoformat(memory.created_at).timestamp() > before.compacted_at
        )

    workspace = Workspace.at(repo, settings, in_hook=True)
    workspace.store.give_up_at(deadline)
    snapshot, _ = reconcile(workspace, seconds=_ADOPTION_SECONDS)
    # The rest only reads, which waits for nobody, and a slow blame must not cost it its answer.
    workspace.store.give_up_at(deadline + seconds)
    view = View.of(workspace, snapshot).with_dead_ends()
    recaller = Recaller(view, prompts, is_known, deadline)
    tidings.find(view, recaller, deadline)
    choices = []
    for occasion in occasions:
        choices.append((occasion, recaller.choose(occasion)))
        if time.monotonic() > deadline - seconds / 3:
            break  # to run out of time on one more file would lose what is chosen already
    with conversation.editing(path) as talk:
        talk.project = workspace.project.id
        budget = tidings.give(talk, budget)
        texts = []
        for occasion, chosen in choices:
            given = render.give(talk, occasion, chosen, budget)
            if given:
                texts.append(render.text(occasion, given))
                reasons.update(render.reasons(given))
            if occasion.moment == READ:
                talk.files_read.add(occasion.path)
    return "\n".join(texts)
