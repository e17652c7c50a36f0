"""What `init` offers a person at a terminal. Each is asked once, and done only on a yes."""

import shutil
from itertools import islice
from os.path import expanduser
from pathlib import Path

from git_mem import background, clients
from git_mem.adoption.reconcile import reconcile
from git_mem.capture.in_hook.payloads import string
from git_mem.capture.transcripts import Transcript, locate
from git_mem.llm import client
from git_mem.setup.agents import registration
from git_mem.store import turns
from git_mem.workspace import Workspace

_OPENING_EVENTS = 5


def past_conversations(workspace: Workspace) -> int:
    """How many to offer: those that began in this repository, and of which it has no memory."""
    if not workspace.settings.flag("offerImport"):
        return 0
    locator = locate.Locator(workspace, reconcile(workspace)[0].trunk, were_chosen=False)
    usual = {each.folder(): each.transcripts for each in clients.every() if each.transcripts}
    sessions = {_session_here(locator, file) for file in locate.files(None, usual)} - {""}
    store, project = workspace.store, workspace.project
    return sum(not turns.memories_of(store, project.id, s, summaries=False) for s in sessions)


def note_import_answer(workspace: Workspace) -> None:
    workspace.repo.configure("mem.offerImport", "false")


def learner(workspace: Workspace) -> str | None:
    """The provider to offer for learning, unless the user has decided, or there is none."""
    settings = workspace.settings
    if settings.get("mem.learn") is not None:
        return None
    if settings.get("mem.provider") is not None:
        provider = settings.word("provider")
        works = provider not in ("", "none") and not client.problem(settings, workspace.store)
        return provider if works else None
    connected = registration.connected(workspace)
    for name in sorted(client.PROGRAMS, key=lambda each: each not in connected):
        if shutil.which(expanduser(settings.text(client.PROGRAMS[name]))):
            return name
    return None


def note_learning_answer(workspace: Workspace, provider: str, *, agreed: bool) -> None:
    """For this repository alone, which is all that the user was asked about."""
    repo = workspace.repo
    if agreed and workspace.settings.get("mem.provider") is None:
        # In this order, there is no moment at which every turn would be billed.
        repo.configure("mem.observe", "false")
        repo.configure("mem.provider", provider)
    repo.configure("mem.learn", "true" if agreed else "false")
    if agreed:
        background.wake(workspace.store.home, workspace.clone.folder)


def _session_here(locator: locate.Locator, file: Path) -> str:
    """Only its opening is read: there may be gigabytes of other projects' conversations."""
    try:
        with file.open("rb") as opened:
            for event in islice(Transcript(opened).events(), _OPENING_EVENTS):
                if locator.root_of(locator.folder(file, event)):
                    return string(event, "session_id")
    except OSError:
        return ""
    return ""
