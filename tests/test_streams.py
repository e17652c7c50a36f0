"""No reader of files or of standard input holds more than the limit of one record."""

import io
import json
import os
import tracemalloc
from pathlib import Path

import pytest

from git_mem import streams
from git_mem.errors import InputError
from git_mem.exchange import jsonl
from git_mem.exchange.claude_mem import read_tables
from tests.capture.agent import recorded
from tests.exchange.claude_mem_databases import create, observation

HUGE = "x" * (streams.MOST_RECORD_CHARACTERS + 1)


class Endless(io.RawIOBase):
    def __init__(self, start, filler):
        self.waiting, self.filler = start, filler

    def readinto(self, buffer):
        data = self.waiting or self.filler * (len(buffer) // len(self.filler) or 1)
        taken, self.waiting = data[: len(buffer)], data[len(buffer) :]
        buffer[: len(taken)] = taken
        return len(taken)

    def readable(self):
        return True


@pytest.mark.parametrize(
    ("start", "filler"),
    [(b"", b"x"), (b'{"title": "', b"x"), (b'{"facts": [\n', b'"%s",\n' % (b"x" * 999))],
    ids=["junk", "one line", "many lines"],
)
def test_a_record_without_end_is_refused_by_its_line(start, filler):
    file = io.BufferedReader(Endless(b'{"title": "a"}\n' + start, filler))
    with pytest.raises(InputError, match=f"in, line 2: {streams.LIMIT}; nothing was imported"):
        jsonl.read(file, "in")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_records_read_the_same_wherever_a_chunk_ends(monkeypatch, encoding):
    rows = [{"title": f"Café 🦓 {n}", "awaits": 10**n, "local": True} for n in range(9)]
    data = json.dumps(rows, indent=1, ensure_ascii=False).replace("\n", "\r\n").encode(encoding)
    expected = jsonl.read(io.BytesIO(data), "in")
    for size in range(1, 12):
        monkeypatch.setattr(streams, "CHUNK", size)
        assert jsonl.read(io.BytesIO(data), "in") == expected
        with pytest.raises(InputError, match=r"line 2: .*column 26\)"):
            jsonl.read(io.BytesIO(b'\n{"title": "a"} {"title": oops}\n'), "in")


def test_the_limit_is_on_a_record_and_not_on_a_line_of_many(monkeypatch):
    monkeypatch.setattr(streams, "MOST_RECORD_CHARACTERS", 100)
    data = json.dumps([{"title": str(n)} for n in range(50)]).encode()
    assert len(jsonl.read(io.BytesIO(data), "in")) == 50


@pytest.mark.parametrize("is_first", [True, False])
def test_a_transcript_loses_only_its_long_line(repo, tmp_path, is_first):
    parts = [recorded("transcripts/codex", repo), json.dumps({"text": HUGE}) + "\n"]
    (tmp_path / "talk.jsonl").write_text("".join(reversed(parts) if is_first else parts))
    counts = repo.json("import", "--from", "transcripts", tmp_path / "talk.jsonl")
    assert counts["observations"] == 1
    assert counts["notes"] == [f"skipped 1 line over the limit: {streams.LIMIT}"]


def test_only_the_start_of_a_huge_row_of_claude_mems_is_read(repo, tmp_path):
    path = create(tmp_path / "a.db", observations=[observation(1, narrative=HUGE), observation(2)])
    tracemalloc.start()
    first, second = read_tables.read(str(path)).observations
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (first["id"], second["id"], first["narrative"][:3]) == (1, 2, "xxx")
    assert peak < len(HUGE) / 2


@pytest.mark.parametrize("arguments", [("add", "Title", "-m", "-"), ("search", "--stdin")])
def test_a_command_states_the_limit(repo, arguments):
    done = repo.run("git", "mem", *arguments, stdin=HUGE, check=False)
    assert (done.returncode, "32,000,000" in done.stderr) == (1, True)


def test_a_hook_logs_the_limit_and_lets_the_agent_go_on(repo):
    assert repo.run("git", "mem", "hook", "claude", stdin=HUGE * 2).stdout == ""
    assert "32,000,000" in Path(os.environ["GIT_MEM_HOME"], "git-mem.log").read_text()


def test_the_mcp_server_answers_the_request_after_a_long_one(repo):
    ping = json.dumps({"jsonrpc": "2.0", "id": 7, "method": "ping"})
    done = repo.run("git", "mem", "mcp", stdin=f"{HUGE}\n{ping}\n")
    assert json.loads(done.stdout)["id"] == 7
    assert streams.LIMIT in done.stderr
