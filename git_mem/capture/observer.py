"""Compressing a turn: by the user's model if there is one and it answers, else without."""

from git_mem import logbook
from git_mem.capture import heuristics, modes, observer_prompt, remedies
from git_mem.capture.events import TurnWork
from git_mem.capture.observer_prompt import Findings
from git_mem.errors import InputError, StoreError
from git_mem.llm.provider import UnansweredPromptError
from git_mem.model import Draft
from git_mem.workspace import Workspace


def wants_a_model(workspace: Workspace) -> bool:
    settings = workspace.settings
    return settings.word("provider") not in ("", "none") and settings.flag("observe")


class Observer:
    """Serves one run over the queue. A fault in its set-up costs quality, never a turn."""

    def __init__(self, workspace: Workspace, *, with_model: bool) -> None:
        self._workspace = workspace
        self._with_model = with_model
        self.problem = ""  # the last one, for the user
        try:
            self._mode = modes.chosen(workspace)
        except InputError as error:
            self._mode = modes.default()
            self.problem = f"{error} (the mode code was used instead)"

    def observe(self, work: TurnWork, summary: Draft | None) -> Findings:
        """Call it outside a transaction. `summary` is the conversation's so far."""
        if self._with_model:
            try:
                found = self._ask(work, summary)
                if found and (found.observations or not _must_be_kept(work)):
                    return found
            except StoreError:
                raise
            except Exception as error:  # noqa: BLE001 - whatever went wrong, the turn is kept
                cause = logbook.explain(self._workspace.store.home, error)
                self.problem = f"{cause} (the turn was recorded without a model)"
                # Unless this prompt was at fault, each further turn would wait as long for nothing.
                self._with_model = isinstance(error, UnansweredPromptError)
        return Findings(tuple(heuristics.observe(work, self._mode)), None)

    def _ask(self, work: TurnWork, summary: Draft | None) -> Findings | None:
        from git_mem.llm import client

        settings = self._workspace.settings
        mode = self._mode
        model = client.connect(settings, self._workspace.store, agent_model=_agent_model(work))
        if model is None:
            return None
        found: Findings = model.complete(
            observer_prompt.system(mode, settings.text("language").strip()),
            observer_prompt.prompt(work, summary),
            schema=observer_prompt.schema(mode),
            validate=lambda reply: observer_prompt.findings(reply, work, mode),
        ).data
        return found


def _must_be_kept(work: TurnWork) -> bool:
    """A model may think a turn idle, but its edits and its failures are not to be lost."""
    return bool(work.files_modified or remedies.follow(work))


def _agent_model(work: TurnWork) -> str | None:
    """The latest that the main agent used, else the latest that a subagent did."""
    for event in sorted(work.events, key=lambda event: (bool(event.agent), -event.at)):
        if event.model:
            return event.model
    return None
