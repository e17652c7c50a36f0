"""Each client's own events, as measured or documented, become that client's memories."""

import json
import sys
import time
from pathlib import Path

import pytest

from git_mem import clients
from git_mem.hooks import agents
from tests.capture.agent import flush, memories, no_worker  # noqa: F401

CLOSING = "Fixed the zebra crash: a stripe was missing."
FAILURE = "ImportError: libpelican.so is missing"
NOW = "2026-01-05T10:00:00.000Z"


def copilot_turn(repo):
    file = str(repo.path / "app.txt")
    records = [
        {"type": "user.message", "data": {"content": "Fix it"}},
        {"type": "assistant.message", "data": {"content": CLOSING}},
        {"type": "assistant.message", "data": {"content": "A subagent's"}, "agentId": "a1"},
    ]
    transcript = repo.path.parent / "events.jsonl"
    transcript.write_text("\n".join(map(json.dumps, records)))
    of_subagent = {"session_id": "a1", "agent_id": "a1", "parent_agent_id": "s1"}

    def use(tool, result, **given):
        told = {"result_type": "success", "text_result_for_llm": result}
        return "PostToolUse", {"tool_name": tool, "tool_input": given, "tool_result": told}

    events = [
        ("UserPromptSubmit", {"prompt": "The walrus page crashes"}),
        ("SessionStart", {"source": "new"}),
        use("Bash", f"{FAILURE}\n<shellId: 0 completed with exit code 2>", command="make check"),
        ("UserPromptSubmit", {"prompt": "Look around", **of_subagent}),
        ("Stop", of_subagent),
        use("Edit", "updated", path=file, old_str="7", new_str="seven"),
        ("Stop", {"transcript_path": str(transcript)}),
    ]
    common = {"session_id": "s1", "cwd": str(repo.path), "timestamp": NOW}
    return [{**common, "hook_event_name": name, **fields} for name, fields in events]


def vs_code_turn(repo):
    prompt, start, run, *_, edit, stop = copilot_turn(repo)
    del run["tool_result"], edit["tool_result"]
    run |= {"tool_name": "run_in_terminal", "tool_response": FAILURE}
    change = {"filePath": str(repo.path / "app.txt"), "oldString": "7", "newString": "seven"}
    edit |= {"tool_name": "replace_string_in_file", "tool_input": change}
    return [start, prompt, run, edit, stop]


def cursor_event(repo, name, **fields):
    roots = [str(repo.path.parent / "elsewhere"), str(repo.path)]
    common = {"conversation_id": "s1", "cursor_version": "3.1", "workspace_roots": roots}
    return {**common, "user_email": "dev@example.com", "hook_event_name": name, **fields}


def cursor_turn(repo):
    file = str(repo.path / "app.txt")
    result = json.dumps({"exitCode": 2, "output": FAILURE})
    run = {"tool_name": "Shell", "tool_input": {"command": "make check", "cwd": ""}, "cwd": ""}
    edits = [{"old_string": "7", "new_string": "seven"}]
    return [
        cursor_event(repo, "beforeSubmitPrompt", prompt="The walrus page crashes"),
        cursor_event(repo, "sessionStart"),
        cursor_event(repo, "postToolUse", tool_output=result, **run),
        cursor_event(repo, "afterFileEdit", file_path=file, edits=edits),
        cursor_event(repo, "postToolUse", tool_name="Write", tool_input={"file_path": file}),
        cursor_event(repo, "afterAgentResponse", text=CLOSING),
        cursor_event(repo, "stop", status="completed"),
    ]


def opencode_turn(repo):
    edit = {"filePath": str(repo.path / "app.txt"), "oldString": "7", "newString": "seven"}
    run = {"tool_name": "bash", "tool_input": {"command": "make check"}}
    events = [
        ("UserPromptSubmit", {"prompt": "The walrus page crashes"}),
        ("PostToolUse", {**run, "output": FAILURE, "exit": 2}),
        ("PostToolUse", {"tool_name": "edit", "tool_input": edit}),
        ("Stop", {"last_assistant_message": CLOSING}),
    ]
    common = {"session_id": "s1", "cwd": str(repo.path)}
    return [{**common, "hook_event_name": name, **fields} for name, fields in events]


def filed(repo):
    flush(repo)
    return [m for m in memories(repo) if m.session and m.type != "summary"]


@pytest.mark.parametrize(
    ("client", "turn", "hooks"),
    [
        ("copilot", copilot_turn, ["copilot"]),
        ("copilot", copilot_turn, ["claude"]),
        ("copilot", copilot_turn, ["copilot", "claude"]),
        ("copilot", vs_code_turn, ["copilot"]),
        ("cursor", cursor_turn, ["cursor"]),
        ("cursor", cursor_turn, ["cursor", "claude"]),
        ("opencode", opencode_turn, ["opencode"]),
    ],
)
def test_a_turn_is_filed_once_under_the_client_that_sent_it(repo, monkeypatch, client, turn, hooks):
    if turn is copilot_turn:
        monkeypatch.setenv("COPILOT_CLI", "1")
    repo.write("app.txt", "seven\n")
    replies = []
    for event in turn(repo):
        for hook in hooks:
            monkeypatch.setattr(sys, "orig_argv", ["git-mem", "hook", hook])
            replies.append(agents.handle(hook, event))

    (memory,) = filed(repo)
    assert (memory.source, memory.files_modified) == (client, ("app.txt",))
    said = str(memory.as_json())
    for words in ("walrus page", "stripe was missing", "libpelican", "`7` became `seven`"):
        assert words in said
    assert sum("<git-mem-context>" in str(reply) for reply in replies) == 1


def test_copilots_closing_words_are_kept_when_its_transcript_lags(repo, monkeypatch):
    monkeypatch.setenv("COPILOT_CLI", "1")
    events = copilot_turn(repo)
    transcript = Path(events[-1]["transcript_path"])
    transcript.unlink()
    earlier = {"type": "assistant.message", "timestamp": "2026-01-05T09:59:59.000Z"}
    unwritten = [
        {**earlier, "data": {"content": "Let me look."}},
        {**earlier, "data": {"content": CLOSING}},
        {"type": "hook.start", "timestamp": NOW},
    ]

    def write_one(seconds):
        with transcript.open("a") as file:
            print(json.dumps(unwritten.pop(0)), file=file)

    monkeypatch.setattr(time, "sleep", write_one)

    stop = clients.named("copilot").translate(events[-1])

    assert (stop["last_assistant_message"], unwritten) == (CLOSING, [])


def test_answers_to_opencodes_questions_are_kept(repo):
    questions = [{"question": "Which colour?"}, {"question": "When?"}, {"question": "Which pages?"}]
    *events, stop = opencode_turn(repo)
    asking = {"tool_name": "question", "tool_input": {"questions": questions}}
    answers = [["Teal"], [], ["Cart", "Help"]]
    for event in [*events, events[-1] | asking | {"answers": answers}, stop]:
        agents.handle("opencode", event)

    (memory,) = filed(repo)
    assert "Which colour? → Teal" in memory.subtitle
    assert "Which pages? → Cart, Help" in memory.subtitle
    assert "When?" not in memory.subtitle


def test_claude_code_started_from_copilots_shell_is_still_claude_code(repo, monkeypatch):
    monkeypatch.setenv("COPILOT_CLI", "1")
    start = {"session_id": "s1", "cwd": str(repo.path), "hook_event_name": "SessionStart"}

    assert list(agents.handle("claude", start)) == ["hookSpecificOutput"]
    assert list(agents.handle("claude", start | {"timestamp": NOW})) == ["additionalContext"]


def test_cursor_is_told_a_memory_only_where_it_listens(repo):
    title = "Migrations lock the orders table"
    repo.add(title, "-f", "app.txt", "--concept", "gotcha", "-m", "Add columns as nullable.")
    prompt = cursor_event(repo, "beforeSubmitPrompt", prompt="Write a migration for orders table")
    read = {"tool_name": "Read", "tool_input": json.dumps({"path": str(repo.path / "app.txt")})}
    look = cursor_event(repo, "postToolUse", **read)

    assert agents.handle("cursor", prompt) == {}
    assert title in agents.handle("cursor", look)["additional_context"]
    agents.handle("cursor", cursor_event(repo, "preCompact"))
    assert "<git-mem-context>" in agents.handle("cursor", look)["additional_context"]


@pytest.mark.parametrize(
    ("client", "turn"),
    [("copilot", copilot_turn), ("cursor", cursor_turn), ("opencode", opencode_turn)],
)
def test_a_member_of_the_wrong_shape_is_no_failure(repo, client, turn):
    for event in turn(repo)[-3:]:
        for member in event.keys() - {"cwd", "workspace_roots"}:
            for junk in (None, [{"a": 1}]):
                reply = agents.handle(client, event | {member: junk})
                assert "systemMessage" not in reply
    assert repo.json("status")["queue"]["failure"] is None


@pytest.mark.parametrize("endings", [["stop"], ["sessionEnd"], []])
@pytest.mark.parametrize("is_opened_above", [False, True])
def test_cursors_turn_is_one_memory_however_often_the_agent_speaks(repo, endings, is_opened_above):
    repo.write("app.txt", "seven\n")
    prompt, start, run, edit, write, response, _ = cursor_turn(repo)
    aside = response | {"text": "The quokka module is my first suspect."}
    more = response | {"text": "The okapi page had the same fault."}
    last = [cursor_event(repo, name) for name in endings]
    folder = repo.path.parent if is_opened_above else repo.path
    for event in [start, prompt, aside, run, edit, aside, write, response, more, *last]:
        agents.handle("cursor", event | {"workspace_roots": [str(folder)]})

    (memory,) = filed(repo)
    said = str(memory.as_json())
    assert memory.files_modified == ("app.txt",)
    for words in ("walrus page", "stripe was missing", "okapi"):
        assert words in said
    assert "quokka" not in said


@pytest.mark.parametrize(
    ("ending", "event"),
    [
        ("<shellId: 0 completed with exit code 2>", "PostToolUseFailure"),
        ("\n<shellId: 0 completed with exit code -1073741819>", "PostToolUseFailure"),
        ("\n<shellId: 0 completed with exit code 0>", "PostToolUse"),
        ("\n<3>", "PostToolUse"),
    ],
)
def test_copilots_command_failed_if_its_status_says_so(ending, event):
    result = {"text_result_for_llm": FAILURE + ending}
    sent = {"hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_result": result}

    assert clients.named("copilot").translate(sent)["hook_event_name"] == event
