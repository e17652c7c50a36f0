import json
import os
from pathlib import Path

import pytest

from git_mem.capture import queue
from git_mem.capture.events import Event
from git_mem.capture.in_hook import spool
from tests.capture.agent import flush, memories, titles, workspace

STEP = {
    "kind": "step",
    "client": "claude",
    "session": "s1",
    "at": 1.5,
    "root": "/shop",
    "branch": "main",
    "commit": "abc",
    "line": "mark",
    "turn": "t1",
    "agent": "a1",
    "model": "m",
    "text": "make",
    "tool": "Bash",
    "action": "run",
    "paths": ["app.txt"],
    "output": "Error",
    "failed": True,
    "uncommitted": {"app.txt": 1.0},
    "transcript": "/home/dev/talk.jsonl",
}


def queued(kind):
    paths = spool.queued_files(os.environ["GIT_MEM_HOME"])
    return [Path(path) for path in paths if path.endswith(kind)]


def test_every_released_key_of_an_event_is_read_and_a_new_one_is_passed_over():
    assert vars(Event.of(STEP | {"new": 1})).items() >= STEP.items()


def test_an_event_with_a_value_of_the_wrong_type_is_refused():
    damaged = [{}, STEP | {"uncommitted": {"app.txt": "now"}}]
    damaged += [STEP | {key: [7]} for key in STEP]
    for values in damaged:
        with pytest.raises(ValueError, match="an event has"):
            Event.of(values)


@pytest.mark.parametrize("content", ["[]", "7", json.dumps(STEP | {"text": 7})])
def test_a_damaged_event_stops_neither_forgetting_nor_the_rest_of_its_turn(repo, agent, content):
    agent.fix("yak")
    flush(repo)
    agent.prompt("Fix the emu crash")
    agent.edit()
    (step,) = queued(spool.STEP)
    step.write_text(content)
    agent.edit()
    agent.stop("Fixed the emu crash.")
    repo.mem("forget", "--yes", memories(repo, "bugfix")[0].ref)
    flush(repo)
    assert "Fixed the emu crash" in titles(repo)
    assert "damaged" in queue.pending(workspace(repo)).failure
