import io
import json
import tracemalloc
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from git_mem import dates
from git_mem.api.import_export import import_transcripts
from git_mem.capture import transcripts
from git_mem.capture.in_hook import intake, spool
from git_mem.cli.terminal import progress_bar
from git_mem.view import View
from tests.capture.agent import RECORDINGS, memories, on_disk, recorded, replay, titles
from tests.sandbox import Repo
from tests.sizes import examples

TRANSCRIPTS = RECORDINGS / "transcripts"
RECORDED = {
    file.stem: [json.loads(line) for line in file.read_text().splitlines()]
    for file in sorted(TRANSCRIPTS.iterdir())
}
PROPERTY = settings(
    max_examples=examples(60), deadline=None, suppress_health_check=list(HealthCheck)
)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=20),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=5), inner, max_size=3)
    ),
    max_leaves=4,
)


def run(repo, path=None):
    return import_transcripts(View.open(str(repo.path)), path and str(path), progress_bar)


def read(data):
    return list(transcripts.Transcript(io.BytesIO(data)).events())


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def save(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def test_three_clients_transcripts_become_dated_memories_once(repo):
    first, again = (repo.json("import", "--from", "transcripts", TRANSCRIPTS) for _ in range(2))

    assert (first["observations"], first["summaries"]) == (5, 4)
    assert (again["imported"], again["skipped"]) == (0, 5)
    claude, _, codex, gemini = memories(repo)
    assert claude.created_at == "2026-12-25T05:49:48Z"
    assert claude.files_read == ("tests/test_session.py",), "the subagent's file was not joined"
    for memory in (claude, codex, gemini):
        assert (memory.type, memory.files_modified[0]) == ("bugfix", "src/auth/session.py")
        assert memory.facts[0].endswith("then passed.")
    assert not on_disk(repo, "MK_") + on_disk(repo, "vendor text")


def test_a_branchs_conversation_is_held_until_it_is_adopted(repo):
    tally = run(repo, TRANSCRIPTS / "worktree.jsonl")
    assert "git mem adopt" in tally.notes[0]
    assert titles(repo) == []

    repo.mem("adopt", "--branch", "worktree-cart-tax")

    assert [memory.files_modified for memory in memories(repo)] == [("src/cart/tax.py",)]


def test_a_transcript_that_names_no_branch_is_filed_on_the_one_of_its_time(repo, tmp_path):
    def switch(day, *arguments):
        repo.git("switch", "-q", *arguments, env={"GIT_COMMITTER_DATE": f"{day}T00:00:00Z"})

    switch("2026-12-24", "-c", "expiry")
    repo.commit("expiry.txt")
    switch("2026-12-26", "main")

    run(repo, save(tmp_path / "chat.jsonl", recorded("transcripts/gemini", repo)))

    assert titles(repo) == []
    assert [memory.branch for memory in memories(repo, unmerged=True)] == ["expiry"]


def test_turns_that_the_hooks_recorded_are_not_imported_again(repo):
    for name in ("bugfix", "resume", "codex", "gemini"):
        replay(repo, name)
    before = memories(repo)

    assert run(repo, TRANSCRIPTS).skipped == 4
    assert memories(repo) == before


def test_the_usual_places_are_searched_and_other_repositories_left_out(repo, tmp_path):
    other, home = Repo.create(tmp_path / "other"), Path.home()
    save(home / ".claude/projects/a/1.jsonl", recorded("transcripts/bugfix", other))
    save(home / ".codex/sessions/2026/12/25/rollout-1.jsonl", recorded("transcripts/codex", repo))
    for folder in ("shop", "other"):
        chat = recorded("transcripts/gemini", repo).replace("3e88896a", folder)
        save(home / f".gemini/tmp/{folder}/chats/session-1.jsonl", chat)

    tally = run(repo)

    assert [memory.source for memory in memories(repo)] == ["codex", "gemini"]
    assert tally.notes == ("skipped 2 transcripts from other folders; import in each repository",)


def test_what_cannot_be_parsed_is_skipped_and_counted(repo, tmp_path):
    whole = recorded("transcripts/codex", repo)
    save(tmp_path / "chats/a.jsonl", "{broken\n" + whole + "[" * 100_000 + '\n{"type": "ev')
    (tmp_path / "chats/b.jsonl").write_bytes(b"\x89PNG\xff\0")

    tally = run(repo, tmp_path / "chats")

    assert tally.observations == 1
    assert tally.notes == (
        "skipped 3 lines that could not be parsed",
        "skipped 1 file that could not be read as a transcript",
    )


def test_a_turn_that_is_still_running_is_left_to_the_hooks(repo, tmp_path):
    records = [record | {"timestamp": dates.now()} for record in RECORDED["codex"][:-1]]

    tally = run(repo, save(tmp_path / "now.jsonl", lines(records)))

    assert (tally.observations, tally.notes) == (0, ("skipped 1 turn that may still be running",))


def test_secrets_and_ignored_files_in_a_transcript_are_not_imported(repo, tmp_path):
    repo.commit(".gitignore", "docs/\n")
    text = recorded("transcripts/bugfix", repo).replace("Find the cause", "password=madeup1234")

    run(repo, save(tmp_path / "a.jsonl", text))

    assert memories(repo)[0].files_modified == ("src/auth/session.py",)
    assert not on_disk(repo, "madeup1234")


def test_a_missing_path_is_refused(repo):
    assert "nonesuch" in repo.refusal("import", "--from", "transcripts", "nonesuch")


@pytest.mark.parametrize("name", RECORDED)
def test_a_transcript_reads_the_same_however_it_was_saved(name):
    text = lines(RECORDED[name])
    expected = read(text.encode())

    assert expected
    for data in (
        text.encode("utf-8-sig"),
        text.replace("\n", "\r\n\r\n").encode("utf-16"),
        json.dumps(RECORDED[name], indent=2).encode(),
        json.dumps(RECORDED[name]).encode(),
    ):
        assert read(data) == expected


@PROPERTY
@given(st.sampled_from(list(RECORDED)), st.data())
def test_a_transcript_that_was_cut_short_tells_of_no_other_steps(name, data):
    def steps(content):
        return [event for event in read(content) if "tool_name" in event]

    whole = lines(RECORDED[name]).encode()
    some = steps(whole[: data.draw(st.integers(0, len(whole)))])

    assert some == steps(whole)[: len(some)]


@PROPERTY
@given(
    st.sampled_from(list(RECORDED)), st.randoms(use_true_random=True), st.lists(JSON, min_size=1)
)
def test_no_value_in_any_place_stops_a_reader(name, random, junk):
    def spoiled(value):
        if random.random() < 0.05:
            return random.choice(junk)
        if isinstance(value, dict):
            return {key: spoiled(inner) for key, inner in value.items()}
        return [spoiled(inner) for inner in value] if isinstance(value, list) else value

    events = read(lines(map(spoiled, RECORDED[name])).encode())

    for event in events:
        kind = intake.kind_of(event)
        assert isinstance(intake.common_fields("any", kind, event)["session"], str)
        assert kind != spool.STEP or isinstance(intake.step_of(event).text, str)


@PROPERTY
@given(st.binary())
def test_arbitrary_bytes_are_no_transcript(data):
    assert read(data) == []


def test_naming_a_file_that_is_no_transcript_is_a_failure(repo):
    assert "no transcript" in repo.refusal("import", "--from", "transcripts", "app.txt")


@pytest.mark.posix("/dev/stdin")
def test_a_transcript_can_come_through_a_pipe(repo):
    piped = recorded("transcripts/codex", repo)
    done = repo.run("git", "mem", "import", "--from", "transcripts", "/dev/stdin", stdin=piped)
    assert "Imported 1 observation" in done.stdout


@pytest.mark.parametrize("name", ["bugfix", "codex", "gemini"])
def test_a_long_transcript_is_never_held_in_memory(tmp_path, name):
    padded = [record | {"padding": "x" * 50_000} for record in RECORDED[name]]
    file = save(tmp_path / "long.jsonl", "{broken\n" + lines(padded) * (200 // len(padded) + 1))
    tracemalloc.start()
    with file.open("rb") as source:
        events = sum(1 for _ in transcripts.Transcript(source).events())
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert events and peak < file.stat().st_size / 10


def test_a_transcript_that_is_one_document_is_never_held_in_memory(tmp_path):
    header, *messages = RECORDED["gemini"]
    padded = [message | {"padding": "x" * 50_000} for message in messages] * 7
    file = save(tmp_path / "session-1.json", json.dumps({"messages": padded} | header, indent=2))
    tracemalloc.start()
    with file.open("rb") as source:
        events = list(transcripts.Transcript(source).events())
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert events == read(lines(RECORDED["gemini"]).encode())
    assert peak < file.stat().st_size / 10


def test_a_document_that_was_cut_short_gives_the_turns_before_the_cut():
    header, *messages = RECORDED["gemini"]
    whole = json.dumps(header | {"messages": [*messages, {"id": "cut"}]}, indent=2)

    assert read(whole[:-12].encode()) == read(lines(RECORDED["gemini"]).encode())
