"""Beginning and ending an agent's turn, in every repository that the turn has touched."""

import os
import time
from contextlib import closing

from git_mem import background, files
from git_mem.capture.in_hook import claims, intake, open_turns, spool
from git_mem.capture.in_hook.intake import Fields
from git_mem.capture.in_hook.open_turns import OpenTurn
from git_mem.capture.in_hook.payloads import Json, string
from git_mem.capture.in_hook.recorder import Recorder
from git_mem.config import store_home
from git_mem.git import gitdir
from git_mem.git.gitdir import GitDir
from git_mem.paths import real_path

_BOUNDS = (spool.PROMPT, spool.STOP, spool.END)
_STORE_SECONDS = 1.0


def record(here: Recorder, kind: str, payload: Json) -> Fields | None:
    """Queue an event that is no step. Returns it as it was kept here, if it was."""
    if kind == spool.RESPONSE and _pass_response_on(here.spool.home, here.client, payload):
        return None
    if kind not in _BOUNDS:
        return here.take(kind, payload)
    session = string(payload, "session_id")
    turns = open_turns.of(here.spool.home, session)
    if all(turn.queue.clone_tag == here.spool.clone_tag for turn in turns):
        return _take(here, kind, payload)
    is_kept_somewhere = _pass_on(turns, here.client, kind, payload, here)
    if kind == spool.PROMPT or not is_kept_somewhere:
        return _take(here, kind, payload)
    here.unmark_files(session)
    return None


def record_outside(client: str, kind: str, payload: Json) -> None:
    """For an event in a folder that is in no repository that is set up."""
    if kind not in (*_BOUNDS, spool.RESPONSE):
        return
    home = store_home()
    turns = open_turns.of(home, string(payload, "session_id"))
    may_be_needed = kind == spool.PROMPT and _has_repository_below(home, string(payload, "cwd"))
    if not (turns or may_be_needed):
        return
    claims.expire(home)
    if not claims.claim(home, payload):
        return
    if kind == spool.RESPONSE:
        _pass_response_on(home, client, payload)
        return
    _pass_on(turns, client, kind, payload, None)
    if may_be_needed:
        prompt = intake.common_fields(client, kind, payload)
        open_turns.keep_unplaced(home, prompt | {"at": time.time()})


def _pass_on(
    turns: list[OpenTurn], client: str, kind: str, payload: Json, here: Recorder | None
) -> bool:
    """Steer or end a turn wherever it is open. Returns whether any repository keeps it."""
    turn_id = string(payload, "prompt_id", "turn_id")
    is_steering = kind == spool.PROMPT and any(turn.is_steered_by(turn_id) for turn in turns)
    if kind == spool.PROMPT and not is_steering:
        kind = spool.END  # the turn before was interrupted
    kept = turns if is_steering else open_turns.worth_filing(turns)
    _share_cautions(turns, kept)
    for turn in turns:
        is_here = here is not None and here.spool.clone_tag == turn.queue.clone_tag
        recorder = here if is_here else _recorder_of(turn, client)
        if turn not in kept:
            turn.withdraw()
            if recorder:
                recorder.unmark_files(string(payload, "session_id"))
        elif recorder and not (is_here and is_steering):
            _take(recorder, kind, payload)
    return bool(kept)


def _share_cautions(turns: list[OpenTurn], kept: list[OpenTurn]) -> None:
    """What the agent met in one place, it may tell of in the closing words of all."""
    if len(turns) < 2:
        return
    private = any(turn.is_cautioned("private") for turn in turns)
    elsewhere = sum(turn.is_placed for turn in turns) > 1
    elsewhere = elsewhere or any(turn.is_cautioned("elsewhere") for turn in turns)
    for turn in kept if private or elsewhere else []:
        turn.caution(private=private, elsewhere=elsewhere)


def _pass_response_on(home: str, client: str, payload: Json) -> bool:
    """Queue it wherever its turn is to be filed. Returns whether there is such a place."""
    kept = open_turns.worth_filing(open_turns.of(home, string(payload, "session_id")))
    for turn in kept:
        recorder = _recorder_of(turn, client)
        if recorder:
            recorder.take(spool.RESPONSE, payload)
    return bool(kept)


def _take(recorder: Recorder, kind: str, payload: Json) -> Fields | None:
    """Queue the event and, if it ends a turn, have that turned into memories."""
    event = recorder.take(kind, payload)
    if kind == spool.STOP and recorder.has_folder_blocks:
        from git_mem.api.hooks import agent_start_stop

        agent_start_stop.refresh_blocks(recorder.worktree, recorder.settings)
    # A start sees to the queue by itself, and a worker would only be in its way.
    has_ended = kind != spool.PROMPT and payload["hook_event_name"] != "SessionStart"
    may_learn = payload["hook_event_name"] == "SessionEnd" and recorder.settings.flag("learn")
    if may_learn:
        from git_mem.capture.in_hook import endings

        endings.note(recorder.spool.home, string(payload, "session_id"))
    if may_learn or (has_ended and recorder.spool.conversations()):
        background.wake(recorder.spool.home, recorder.worktree.main_folder)
    return event


def _recorder_of(turn: OpenTurn, client: str) -> Recorder | None:
    root = turn.root()
    worktree = GitDir.around(root) if root else None
    settings = worktree.settings() if worktree else None
    if worktree is None or settings is None:
        return None
    recorder = Recorder(client, worktree, settings)
    # If the worktree has been removed, another repository may surround its folder.
    return recorder if recorder.spool.clone_tag == turn.queue.clone_tag else None


def _has_repository_below(home: str, folder: str) -> bool:
    """Nothing is kept of a prompt that has no set-up repository within its reach."""
    from git_mem.store import database, projects

    if not database.exists(home):
        return False
    with closing(database.Store(home, _STORE_SECONDS)) as store:
        clones = projects.clones(store)
    top = os.path.join(real_path(folder), "")
    for clone in clones:
        for root in [clone.folder, *_linked_worktrees(clone.path or "")]:
            worktree = GitDir.around(root) if root.startswith(top) else None
            if worktree and worktree.mentions_setup():
                return True
    return False


def _linked_worktrees(common_dir: str) -> list[str]:
    folder = os.path.join(common_dir, "worktrees")
    roots = []
    for name in files.listing(folder):
        git_dir = os.path.join(folder, name)
        link = os.path.join(git_dir, gitdir.read(git_dir, "gitdir"))
        roots.append(os.path.dirname(os.path.normpath(link)))
    return roots
