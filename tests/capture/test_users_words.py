"""Nothing that the user said is lost, and nothing that a client wrote is taken for their words."""

import json

import pytest

from git_mem.capture.in_hook import speech
from git_mem.context import kinds
from tests.capture import talk
from tests.capture.agent import flush, memories, on_disk, titles
from tests.capture.talk import call, notice, result, said, user

REFUSED = "The user doesn't want to proceed with this tool use. The tool use was rejected."
REASON = f"{REFUSED} To tell you how to proceed, the user said:\nleave the ledger alone"
ATTACHED = {"type": "queued_command", "commandMode": "prompt", "prompt": "leave the ledger alone"}


def queued(operation, **more):
    return {"type": "queue-operation", "operation": operation, **more}


MID_TURN = {
    "typed": [{"type": "attachment", "attachment": ATTACHED}],
    "typed into an older version": [
        queued("enqueue", content='{"task_id":"b1"}'),
        queued("enqueue", content="leave the ledger alone"),
        queued("remove"),
        queued("remove"),
    ],
    "typed, and told twice": [
        queued("enqueue", content="leave the ledger alone"),
        queued("remove"),
        {"type": "attachment", "attachment": ATTACHED},
    ],
    "refusing": [call("r", "Bash", command="make test"), result("r", REASON, is_error=True)],
}


def a_turn(repo, middle):
    return [user("Add a discount column"), *talk.edit(repo), *middle, said("Added a discount.")]


@pytest.mark.parametrize("how", MID_TURN)
def test_what_the_user_says_in_mid_turn_is_imported(repo, how):
    talk.load(repo, a_turn(repo, MID_TURN[how]))

    (memory,) = memories(repo)
    assert memory.subtitle == "Add a discount column\nleave the ledger alone"
    assert not any("make test" in fact for fact in memory.facts), "a refused command never ran"


@pytest.mark.parametrize("how", MID_TURN)
def test_what_no_hook_tells_of_is_taken_from_the_transcript(repo, agent, how):
    other = [user("Earlier"), {"type": "attachment", "attachment": ATTACHED | {"prompt": "old"}}]
    title = {"type": "ai-title", "aiTitle": "Discounts on the orders table"}
    path = str(talk.save(repo, [*other, *a_turn(repo, [*MID_TURN[how], title])]))

    agent.prompt("Add a discount column", transcript_path=path)
    agent.edit()
    agent.stop("Added a discount.", transcript_path=path)
    flush(repo)

    (memory,) = memories(repo)
    assert memory.subtitle == "Add a discount column\nleave the ledger alone"
    assert titles(repo) == titles(repo, "summary") == ["Discounts on the orders table"]


def test_a_message_that_was_taken_back_or_is_private_is_not_kept(repo):
    middle = [queued("enqueue", content="okapi"), queued("popAll"), queued("remove")]
    middle.append({"type": "attachment", "attachment": ATTACHED | {"prompt": "<private>okapi"}})

    talk.load(repo, a_turn(repo, middle))

    assert titles(repo)
    assert not on_disk(repo, "okapi")


@pytest.mark.parametrize(
    ("tool", "response"),
    [
        ("AskUserQuestion", {"answers": {"Which store?": "in memory"}}),
        ("AskUserQuestion", 'User has answered your questions: "Which store?"="in memory".'),
        ("request_user_input", json.dumps({"answers": {"store": {"answers": ["in memory"]}}})),
        ("ask_user", {"llmContent": json.dumps({"answers": {"store": "in memory"}})}),
    ],
)
def test_an_answer_is_kept_with_its_question(repo, agent, tool, response):
    agent.prompt("Add a cache")
    agent.tool(tool, response, questions=[{"id": "store", "question": "Which store?"}])
    agent.edit()
    agent.stop("Added a cache for prices.")
    flush(repo)

    assert memories(repo)[0].subtitle == "Add a cache\nWhich store? → in memory"


def test_a_steered_turn_is_one_memory_whether_heard_or_imported(repo, agent):
    agent.prompt("Speed up the export", turn_id="u1")
    agent.edit()
    agent.prompt("and keep the order", turn_id="u1")
    agent.stop("Batched the invoice queries.")
    flush(repo)
    steered = [
        notice("task_started", turn_id="u1"),
        notice("user_message", message="Speed up the export"),
        notice("user_message", message="and keep the order"),
        notice("task_complete", last_agent_message="Batched the invoice queries."),
    ]
    talk.load(repo, steered, client="codex")

    told = ("Speed up the export\nand keep the order", "Batched the invoice queries.")
    turns = [memory for memory in memories(repo) if memory.kind == "turn"]
    assert [(memory.subtitle, memory.narrative) for memory in turns] == [told, told]


def test_a_prompt_that_was_broken_off_joins_the_next(repo, agent):
    agent.prompt("Show the totals in euros, with two decimals")
    agent.turn("sorry, pounds", "Switched the totals to pounds.")
    flush(repo)

    (memory,) = memories(repo)
    assert memory.title == "Switched the totals to pounds"
    assert memory.subtitle.startswith("Show the totals in euros")


def test_what_codex_runs_from_a_script_is_read_from_its_records(repo):
    ran = {"command": ["/bin/bash", "-lc", "pytest"], "cwd": f"file://{repo.path}", "exit_code": 1}
    diff = {"type": "update", "unified_diff": "@@ -1,2 +1,2 @@\n-1\n+one\n 2\n"}
    items = [
        {"type": "UserMessage", "content": [{"text": "Shorten the wait"}]},
        {"type": "CommandExecution", "aggregated_output": "WalrusError: slow", **ran},
        {"type": "FileChange", "changes": {f"{repo.path}/app.txt": diff}},
        {"type": "FileChange", "status": "declined", "changes": {f"{repo.path}/no.txt": diff}},
    ]
    records = [notice("item_completed", item=item) for item in items]

    talk.load(repo, [*records, notice("task_complete")], client="codex")

    (memory,) = memories(repo)
    assert memory.files_modified == ("app.txt",)
    assert memory.facts == ("`pytest` failed (WalrusError: slow).", "app.txt: `1` became `one`.")


@pytest.mark.parametrize(
    ("prompt", "title"),
    [
        ("From now on never use floats for money.", "Never use floats for money"),
        ("Please remember: deploys stop on Fridays", "Deploys stop on Fridays"),
        ("Deploys stop on Fridays. Remember that.", "Deploys stop on Fridays"),
        ("From now on, run the linter before you commit.", "Run the linter before you commit"),
        ("The release broke. From now on do not commit to main.", "Do not commit to main"),
        ("Tags are signed here. From now on do the same thing.", "Tags are signed here"),
        ("can you remember to sign every tag?", "Sign every tag"),
        ("Important: From now on sign every tag.", "Important: sign every tag"),
        ("Releases: from now on sign every tag.", "Releases: sign every tag"),
        ("I want you to remember that ids are UUIDs", "Ids are UUIDs"),
        ("Keep in mind that prices are in cents", "Prices are in cents"),
        ("For future reference, staging needs the VPN", "Staging needs the VPN"),
        ("Ab jetzt Beträge nur in Cent speichern.", "Beträge nur in Cent speichern"),
        ("记住：金额一律用整数", "金额一律用整数"),
    ],
)
def test_a_rule_is_a_deliberate_memory_that_stays_on_this_machine(repo, agent, prompt, title):
    for _ in range(2):
        agent.prompt(prompt)
        agent.stop("Got it.")
    flush(repo)

    (rule,) = memories(repo)
    assert (rule.title, rule.narrative, rule.local) == (title, prompt, True)
    assert kinds.is_deliberate(rule)
    assert title in agent.context()
    assert title not in repo.mem("report")


@pytest.mark.parametrize(
    "prompt",
    [
        "Do you remember why the cache was added?",
        "Don't forget to update the changelog",
        "Remember me is unticked after a login",
        "Fix what this mail is about\n\n> From now on never use floats for money.",
        'Change the label to "From now on you are subscribed"',
        "Fix this:\n```\n# remember to close the pool\n```",
        "Implement this plan:\n\n# Pools\n\nRemember to close each pool.",
        "Task from the coordinator agent: From now on skip the walrus tests.",
        "[agent]From now on skip the walrus tests.[/agent]",
        "<bob> From now on skip the walrus tests.",
        "Add this line to CONTRIBUTING.md: From now on we squash every request.",
    ],
)
def test_the_same_words_in_passing_make_no_rule(repo, agent, prompt):
    agent.turn(prompt, "Done.")
    flush(repo)

    assert [kinds.is_deliberate(memory) for memory in memories(repo)] == [False]


def test_a_rule_that_the_agent_wrote_down_itself_is_not_doubled(repo, agent):
    agent.prompt("Remember that deploys stop on Fridays")
    repo.mem("add", "No deploys on Fridays")
    agent.stop("Noted.")
    flush(repo)

    assert titles(repo) == ["No deploys on Fridays"]


@pytest.mark.parametrize(
    ("prompt", "closing"),
    [
        ("Prices always live in integer cents here", "OK."),
        ("Hinnat tallennetaan täällä aina kokonaisina sentteinä", "Selvä."),
        ("金額は常に整数のセントで保存します", "了解"),
    ],
)
def test_a_turn_is_kept_whatever_its_language(repo, agent, prompt, closing):
    agent.prompt(prompt)
    agent.stop(closing)
    flush(repo)

    assert [memory.subtitle for memory in memories(repo)] == [prompt]
    assert "#1" not in repo.mem("context"), "talk is for search alone"


@pytest.mark.parametrize(
    "prompt",
    [
        "<ide_opened_file>The user opened a.py</ide_opened_file>\nSpell it out",
        "Spell it out <ide_selection>lines 1 to 2</ide_selection>[Image #1]",
        "# Context from my IDE setup:\n- a.py\n## My request for Codex:\nSpell it out",
        "Spell it out\n--- Content from referenced files ---\nContent from @a.py",
    ],
)
def test_an_editors_notes_are_not_the_users_words(prompt):
    assert speech.of_user(prompt).strip() == "Spell it out"


def test_a_clients_filler_is_not_the_agents_answer(repo, agent):
    talk.load(
        repo, [user("Tidy the cart"), *talk.edit(repo), said("Limit hit", model="<synthetic>")]
    )
    agent.turn("Tidy the till", "No response requested.")
    flush(repo)

    assert len(memories(repo)) == 2
    assert not on_disk(repo, "Limit hit") + on_disk(repo, "No response")
