"""What release 0.2.0 pushed is read whole, and can be mended. Never make the fixture again.

It holds a remote, a clone that synced with it, its store, and what `export` printed at the time.
A teammate had forgotten the note "Deploys stop on Fridays".
"""

import json
import tarfile
from pathlib import Path

import pytest

from git_mem.turn import AGENT, PASSED, USER, LineEdit, MadeCommit, Part, Run
from tests.sync.team import Hub, Mate

FIXTURE = Path(__file__).parents[1] / "fixtures" / "pushed-by-0.2.0.tar.xz"
TOO_MUCH = ("sick leave", "alg none", "rounded_once", "audit.md", "hunter2", "Globex", "cached")


@pytest.fixture
def remote(tmp_path):
    with tarfile.open(FIXTURE) as archive:
        archive.extractall(tmp_path, filter="data")
    return Hub(tmp_path / "shop.git")


@pytest.fixture
def dev(remote, tmp_path):
    mate = Mate(tmp_path / "shop")
    mate.git("config", f"url.{remote.path}.insteadOf", "https://example.com/shop.git")
    return mate.init()


@pytest.fixture
def newcomer(remote, monkeypatch):
    def join(name):
        monkeypatch.setenv("GIT_MEM_HOME", "")
        mate = Mate.join(remote, name)
        assert mate.sync().skipped == []
        monkeypatch.setenv("GIT_MEM_HOME", str(remote.path.parent / "store"))
        return mate

    return join


def test_the_next_sync_says_once_what_has_gone_and_changes_none_of_it(remote, dev):
    said = dev.mem("sync")
    for reason in ("changed no file", "made no commit", "lacks a commit", "credential", "is local"):
        assert reason in said
    assert "sync --rewrite" in said
    assert "did not record" not in said
    assert "hunter2" not in said
    assert all(word in remote.history() for word in TOO_MUCH)
    assert "--rewrite" not in dev.mem("sync")


def test_a_rewrite_takes_it_off_and_erases_nothing_here(remote, dev, newcomer, monkeypatch):
    early = newcomer("early")
    dev.mem("sync")
    before = dev.mem("export")
    assert "a note to HR" in dev.mem("sync", "--rewrite", "--dry-run")
    assert "sick leave" in remote.history()

    dev.mem("sync", "--rewrite")
    assert dev.mem("export") == before
    assert dev.sync(rewrite=True).overshared == []
    late = newcomer("late")
    monkeypatch.setenv("GIT_MEM_HOME", "")
    assert late.sees() == ["Prices are in cents", "Round totals once"]
    early.sync()
    assert [word for word in TOO_MUCH if word in remote.history()] == []
    assert "rounded twice" not in remote.history()  # once it is off, it is like one never sent

    monkeypatch.setenv("GIT_MEM_HOME", str(remote.path.parent / "store"))
    (turn,) = [memory for memory in dev.memories() if memory.subtitle == "Fix the blasted totals"]
    dev.mem("sync", "--allow", turn.id)
    assert "Totals were rounded twice, as [path] says." in remote.history()
    assert [word for word in TOO_MUCH if word in remote.history()] == []


def test_a_note_that_a_teammate_erased_comes_back_archived(dev):
    assert "Ana forgot 1 memory" in dev.call("sync").stderr
    assert dev.memory("Deploys stop on Fridays").archived_at


def test_a_pin_in_its_envelope_arrives(newcomer, monkeypatch):
    mate = newcomer("ben")
    monkeypatch.setenv("GIT_MEM_HOME", "")
    assert mate.memory("Prices are in cents").pinned_by == "Dev"


@pytest.mark.parametrize("by", ["migration", "import"])
def test_what_its_turns_said_in_words_is_data(dev, tmp_path, monkeypatch, by):
    if by == "import":
        monkeypatch.setenv("GIT_MEM_HOME", str(tmp_path / "another-store"))
        dev.git("config", "--remove-section", "mem")
        dev.init().mem("import", tmp_path / "export.jsonl")
    then = [json.loads(line) for line in (tmp_path / "export.jsonl").read_text().splitlines()]
    now = {memory.uid: memory for memory in dev.memories()}
    assert all(now[old["uid"]].facts == tuple(old["facts"]) for old in then)
    assert {memory.kind for memory in now.values()} == {"note", "rule", "commit", "turn"}

    by_prompt = {memory.subtitle: memory for memory in now.values() if memory.turns}
    (turn,) = by_prompt["Fix the blasted totals"].turns
    closing = "Totals were rounded twice, as /home/dev/notes/audit.md says."
    assert turn.parts == (Part(USER, "Fix the blasted totals"), Part(AGENT, closing))
    assert turn.runs == (Run("make test", PASSED),)
    assert turn.edits == (LineEdit("app.txt", "5", "rounded_once"),)
    assert turn.commits == (MadeCommit("Round totals once"),)
    assert by_prompt["Speed up the cart"].narrative == ""
