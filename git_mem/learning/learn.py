"""Having a model read the conversations that it has not, and keep the lessons up to date."""

import os
from collections.abc import Callable, Sequence

from git_mem.adoption.reconcile import reconcile
from git_mem.errors import NotFoundError
from git_mem.frozen import Frozen
from git_mem.learning import batches, prompt, revising
from git_mem.learning.batches import Batch
from git_mem.learning.prompt import Known
from git_mem.learning.replies import Checker
from git_mem.llm import client
from git_mem.llm.client import LanguageModel
from git_mem.llm.provider import LlmError, UnansweredPromptError
from git_mem.locks import Lock
from git_mem.model import LESSON, REQUEST, RULE, Memory, Ref
from git_mem.store import failures, learning, lessons, reading
from git_mem.store.learning import Revision
from git_mem.text import tokens
from git_mem.workspace import Workspace

_NO_PROVIDER = (
    "learning needs a model; to use your own subscription, run `git config --global mem.provider "
    "claude` (or codex), and `git config --global mem.observe false` so that it is not also called "
    "at every turn. mem.provider may also be anthropic or openai"
)
_MOST_NOTES = 60
# Of mem.llmWindow. A model misses remarks in a longer text, however much it can hold.
_SHARE_FOR_TURNS = 0.3
_SHARE_FOR_LESSONS = 0.6
# What each token of conversation tends to add to the reply, and so to the lessons sent later.
_GROWTH = 0.12


class Backlog(Frozen):
    batches: Sequence[Batch]
    tokens: int  # an estimate

    @property
    def conversations(self) -> int:
        return len({each.memory.session for batch in self.batches for each in batch})

    def as_json(self) -> dict[str, int]:
        return {
            "conversations": self.conversations,
            "requests": len(self.batches),
            "estimated_tokens": self.tokens,
        }


class Learned(Frozen, kw_only=True):
    changes: Sequence[tuple[str, Memory]]  # each action, with the memory as it now is
    tokens: int = 0
    refused: int = 0  # changes that the turns did not bear out
    problem: str = ""  # why some turns are still unread

    def as_json(self) -> dict[str, object]:
        return {
            "changes": [{"action": action} | memory.as_json() for action, memory in self.changes],
            "tokens": self.tokens,
            "refused": self.refused,
            "problem": self.problem or None,
        }


def lock(workspace: Workspace) -> Lock:
    """Hold it from planning to the end, so that no turn is paid for twice."""
    return Lock(os.path.join(workspace.store.home, "learning.lock"), "learning")


def model_of(workspace: Workspace) -> LanguageModel:
    model = client.connect(workspace.settings, workspace.store, careful=True)
    if model is None:
        raise LlmError(_NO_PROVIDER)
    return model


def plan(workspace: Workspace, is_due: Callable[[Memory], bool] | None = None) -> Backlog:
    """The worker says which memories are due. It leaves what the user has undone."""
    store = workspace.store
    unread = learning.unread(store, workspace.project, with_undone=is_due is None)
    if is_due:
        unread = [(memory, read) for memory, read in unread if is_due(memory)]
    remedies: dict[Ref, list[str]] = {}
    for failure in failures.mended_in(store, [memory.ref for memory, _ in unread]):
        remedies.setdefault(failure.ref, []).append(failure.sentence())
    window = workspace.settings.number("llmWindow")
    portions = batches.batches(unread, remedies, int(window * _SHARE_FOR_TURNS))
    if not portions:
        return Backlog([], 0)
    so_far = float(tokens(prompt.prompt([], _known(workspace))))
    total = 0.0
    for batch in portions:
        size = tokens(prompt.prompt(batch, Known([], [], [])))
        total += (
            tokens(prompt.system("") + str(prompt.schema())) + so_far + size * (1 + 2 * _GROWTH)
        )
        so_far = min(so_far + size * _GROWTH, window * _SHARE_FOR_LESSONS)
    return Backlog(portions, int(round(total, -2)))


def learn(
    workspace: Workspace,
    model: LanguageModel,
    planned: Backlog,
    advance: Callable[[int, int], None] = lambda done, total: None,
) -> Learned:
    """Each request is stored as it is answered, so a run that stops loses nothing."""
    store = workspace.store
    store.require_writable()  # before a model is paid for what cannot be kept
    trunk = reconcile(workspace)[0].trunk
    system = prompt.system(workspace.settings.text("language").strip())
    changes: list[Revision] = []
    run_id = spent = refused = 0
    problem = ""
    for done, batch in enumerate(planned.batches):
        advance(done, len(planned.batches))
        known = _known(workspace)
        checker = Checker(batch, [*known.lessons, *known.notes])
        try:
            reply = model.complete(
                system, prompt.prompt(batch, known), schema=prompt.schema(), validate=checker
            )
        except LlmError as error:
            problem = str(error)
            if isinstance(error, UnansweredPromptError):  # it may well read the others
                continue
            break
        spent += reply.tokens
        refused += checker.refused
        with store.transaction():
            run_id = run_id or learning.begin_run(store, workspace.project)
            for proposal in reply.data:
                changes += revising.carry_out(workspace, trunk, run_id, proposal)
            read = {each.memory.ref: each.place + 1 for each in batch}
            learning.note_progress(store, run_id, read, changes)
    described = _described(workspace, changes)
    return Learned(changes=described, tokens=spent, refused=refused, problem=problem)


def undo(workspace: Workspace, *, dry_run: bool = False) -> Learned:
    """Take back the last run. The next `git mem learn` reads its conversations again."""
    with lock(workspace), workspace.store.transaction(dry_run=dry_run):
        run = learning.last_run(workspace.store, workspace.project)
        if run is None:
            raise NotFoundError("there is no run of `git mem learn` to undo")
        return Learned(changes=_described(workspace, revising.undo(workspace, run)))


def _known(workspace: Workspace) -> Known:
    store, project = workspace.store, workspace.project
    every = [m for m in lessons.of_project(store, project) if m.kind in (LESSON, REQUEST)]
    every = [memory for memory in every if not memory.superseded_by]
    # A count of requests is no lesson yet, and would keep the model from writing a better one.
    current = [memory for memory in every if memory.kind == LESSON and not memory.archived_at]
    notes = [m for m in learning.peoples_notes(store, project, _MOST_NOTES) if m not in current]
    # A rule is local too, but the model reads the very turn that stated it.
    notes = [memory for memory in notes if not memory.local or memory.kind == RULE]
    known = Known(current, notes, [memory for memory in every if memory.archived_at])
    return known.within(int(workspace.settings.number("llmWindow") * _SHARE_FOR_LESSONS))


def _described(workspace: Workspace, changes: Sequence[Revision]) -> list[tuple[str, Memory]]:
    found = {each.ref: each for each in reading.get(workspace.store, (c.ref for c in changes))}
    pairs = dict.fromkeys((change.action, change.ref) for change in changes)
    return [(action, found[ref]) for action, ref in pairs if ref in found]
