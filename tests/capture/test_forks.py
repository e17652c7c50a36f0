"""A fork's copy of a turn is imported once, and a turn that was taken back is not imported."""

import hashlib
import json

import pytest

from tests.capture import talk
from tests.capture.agent import flush, memories, titles
from tests.capture.talk import notice, said, user


def chain(name, parent, prompt_id, animal, repo):
    """One of Claude Code's turns, whose last record is called `name`."""
    records = [user(f"Fix the {animal} crash"), *talk.edit(repo), said(fixed(animal) + ".")]
    names = [f"{name}{number}" for number in range(len(records) - 1)] + [name]
    linked = zip(records, names, [parent, *names], strict=False)
    return [r | {"uuid": own, "parentUuid": up, "promptId": prompt_id} for r, own, up in linked]


def fixed(animal):
    return f"Fixed the {animal} crash"


def codex_turn(turn_id, animal):
    return [
        notice("task_started", turn_id=turn_id),
        notice("user_message", message=f"Please fix the {animal} crash now"),
        notice("task_complete", last_agent_message=fixed(animal) + "."),
    ]


def by_session(repo):
    return sorted((memory.session, memory.title) for memory in memories(repo))


@pytest.mark.parametrize("together", [True, False])
def test_a_fork_of_claude_codes_has_only_its_own_turns(repo, together):
    folder = repo.path.parent / "talks"
    folder.mkdir()
    original = chain("a", None, "p1", "yak", repo)
    fork = chain("a", None, "p2", "yak", repo) + chain("b", "a", "p2", "emu", repo)
    for session, records in (("original", original), ("fork", fork)):
        (folder / f"{session}.jsonl").write_text(talk.text(repo.path, records, session=session))
        if not together:
            repo.mem("import", "--from", "transcripts", folder / f"{session}.jsonl")
    repo.mem("import", "--from", "transcripts", folder)

    assert by_session(repo) == [("fork", fixed("emu")), ("original", fixed("yak"))]


def test_a_fork_of_codexs_has_only_its_own_turns(repo):
    first, second = (f"{number:036}" for number in (1, 3))
    header = {"type": "session_meta", "payload": {"id": "original", "cwd": str(repo.path)}}
    talk.load(repo, codex_turn(first, "yak"), client="codex", session="original")
    records = [header, *codex_turn(first, "yak"), *codex_turn(second, "emu")]
    talk.load(repo, records, client="codex", session="fork")

    assert by_session(repo) == [("fork", fixed("emu")), ("original", fixed("yak"))]


@pytest.mark.parametrize(
    ("parent", "kept"),
    [("b", "yak emu elk"), ("a", "yak elk"), (None, "elk"), ("lost", "yak emu elk")],
)
def test_claude_code_rewinds_by_going_on_from_an_earlier_record(repo, parent, kept):
    records = chain("a", None, "p1", "yak", repo) + chain("b", "a", "p2", "emu", repo)
    talk.load(repo, records + chain("c", parent, "p3", "elk", repo))

    assert titles(repo) == [fixed(animal) for animal in kept.split()]


def test_a_turn_that_codex_rolled_back_is_left_out(repo):
    records = [*codex_turn("1", "yak"), *codex_turn("2", "emu")]
    records += [notice("thread_rolled_back", num_turns=1), *codex_turn("3", "elk")]
    talk.load(repo, records, client="codex")

    assert titles(repo) == [fixed("yak"), fixed("elk")]


def test_a_turn_that_gemini_rewound_is_left_out_and_a_copied_one_is_not_doubled(repo):
    messages = []
    for second, animal in enumerate(("yak", "emu", "elk")):
        common = {"timestamp": f"2026-03-01T10:00:0{second}Z"}
        asked = {"id": animal, "type": "user", "content": f"Please fix the {animal} crash now"}
        answer = {"id": f"{animal}2", "type": "gemini", "content": fixed(animal) + "."}
        messages += [asked | common, answer | common]
    messages.insert(4, {"$rewindTo": "emu"})
    path = repo.path.parent / "chat.jsonl"
    for session in ("original", "copy"):
        header = {"sessionId": session, "projectHash": hashlib.sha256(bytes(repo.path)).hexdigest()}
        path.write_text("".join(f"{json.dumps(each)}\n" for each in (header, *messages)))
        repo.mem("import", "--from", "transcripts", path)

    assert titles(repo) == [fixed("yak"), fixed("elk")]


@pytest.mark.parametrize("is_live", [True, False])
def test_a_finding_that_was_recorded_and_then_rewound_is_archived_once(repo, agent, is_live):
    asked, found = "Why do yak saves deadlock?", "Yak saves deadlock because the pool is too small."
    agent.prompt(asked, prompt_id="p1")
    agent.stop(found)
    flush(repo)
    (wrong,) = memories(repo)
    records = [user(asked) | {"uuid": "a0", "parentUuid": None, "promptId": "p1"}]
    records += [said(found) | {"uuid": "a", "parentUuid": "a0"}]
    records += chain("b", None, "p2", "emu", repo)
    path = talk.save(repo, records, session=wrong.session)
    if is_live:
        agent.prompt("Fix the emu crash", prompt_id="p2", transcript_path=str(path))
        agent.stop(fixed("emu") + ".")
        flush(repo)
    else:
        repo.mem("import", "--from", "transcripts", path)
    assert titles(repo) == [fixed("emu")]

    repo.mem("archive", "--undo", str(wrong.id))
    repo.mem("import", "--from", "transcripts", path)
    assert set(titles(repo)) == {found.rstrip("."), fixed("emu")}
