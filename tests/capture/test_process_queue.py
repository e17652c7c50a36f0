import os
import time
from pathlib import Path

import pytest

from git_mem import background
from git_mem.capture import heuristics, process_queue, queue
from git_mem.capture.in_hook import spool
from git_mem.errors import StoreBusyError
from git_mem.workspace import Workspace
from tests.capture.agent import Agent, flush, memories, titles, workspace


def begin(agent):
    agent.prompt("Fix the zebra crash")
    agent.edit()


def pass_time(monkeypatch, seconds):
    real = time.time
    monkeypatch.setattr(time, "time", lambda: real() + seconds)


def test_the_queue_tells_what_waits(repo, agent):
    agent.fix("okapi")
    begin(agent)

    waiting = queue.pending(workspace(repo))
    assert (waiting.events, waiting.turns, waiting.warning) == (5, 2, "")
    assert waiting.oldest

    flush(repo)
    assert queue.pending(workspace(repo)) == queue.Pending()


@pytest.mark.parametrize("ending", ["prompt", "end", "resume", "silence"])
def test_a_turn_that_never_gets_its_stop_is_still_recorded(repo, agent, monkeypatch, ending):
    begin(agent)
    agent.send("SessionStart", source="compact")
    process_queue.drain(workspace(repo))
    assert titles(repo) == []

    {
        "prompt": lambda: agent.prompt("Never mind"),
        "end": lambda: agent.send("SessionEnd"),
        "resume": lambda: agent.send("SessionStart", source="resume"),
        "silence": lambda: pass_time(monkeypatch, spool.ABANDONED_SECONDS + 1),
    }[ending]()
    process_queue.drain(workspace(repo))

    assert titles(repo) == ["Fix the zebra crash"]


def test_a_flush_in_mid_turn_records_it_so_far_and_the_whole_turn_replaces_that(repo, agent):
    begin(agent)
    flush(repo)
    assert titles(repo) == ["Fix the zebra crash"]

    agent.stop("Fixed the stripe count.")
    flush(repo)

    (memory,) = memories(repo)
    assert (memory.title, memory.files_modified) == ("Fixed the stripe count", ("app.txt",))
    assert len(memories(repo, "summary")) == 1


@pytest.mark.parametrize("removed", [0, 1, 2])
def test_a_crash_while_clearing_the_queue_doubles_nothing(repo, agent, removed):
    agent.fix("zebra")
    remove, calls = os.remove, iter(range(9))

    def dying(path):
        if "spool" in path and next(calls) == removed:
            raise KeyboardInterrupt
        remove(path)

    with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(os, "remove", dying)
        flush(repo)
    flush(repo)

    assert titles(repo) == ["Fixed the zebra crash"]


def test_turns_stay_queued_while_the_store_is_locked(repo, agent):
    impatient = workspace(repo)
    impatient.store.run("PRAGMA busy_timeout = 0")
    with Workspace.open(str(repo.path)).store.transaction():
        agent.fix("zebra")
        with pytest.raises(StoreBusyError):
            process_queue.drain(impatient)

    flush(repo)
    assert titles(repo) == ["Fixed the zebra crash"]


def test_a_damaged_event_costs_only_itself(repo, agent):
    agent.fix("zebra")
    next(Path(os.environ["GIT_MEM_HOME"]).glob("spool/*/*.prompt")).write_bytes(b"\0\xff")

    flush(repo)

    assert titles(repo) == ["Fixed the zebra crash"]
    assert "damaged" in queue.pending(workspace(repo)).failure


def test_a_turn_that_cannot_be_compressed_blocks_nothing_and_the_user_is_told(
    repo, agent, monkeypatch
):
    observe = heuristics.observe
    monkeypatch.setattr(
        heuristics, "observe", lambda w, m: 1 / 0 if "okapi" in w.request else observe(w, m)
    )
    agent.fix("okapi")
    agent.fix("zebra")

    flush(repo)

    assert titles(repo) == ["Fixed the zebra crash"]
    assert "a turn was set aside" in agent.start()["systemMessage"]
    assert "Warning: capture failed" in repo.mem("context")
    agent.fix("walrus")
    assert "systemMessage" not in agent.start()


def test_turns_that_no_worker_takes_are_reported(repo, agent, monkeypatch):
    agent.fix("zebra")
    pass_time(monkeypatch, 7200)

    assert "1 agent turn queued" in queue.pending(workspace(repo)).warning


def test_a_queue_that_cannot_be_written_is_reported_once_and_at_each_start(repo, agent):
    Path(os.environ["GIT_MEM_HOME"], "spool").write_text("in the way")

    assert "capture failed" in agent.edit()["systemMessage"]
    assert agent.edit() == {}
    assert "spool" in agent.start()["systemMessage"]


def test_flush_leaves_no_request_for_a_worker_to_start_on(repo):
    Agent(repo).fix("walrus")
    home = workspace(repo).store.home
    assert background.has_requests(home)
    flush(repo)
    assert not background.has_requests(home)
