"""What was settled is told whole, and a proposal never without its ruling."""

import json

import pytest

from git_mem.frozen import replace
from git_mem.lesson import Lesson
from git_mem.model import LESSON
from git_mem.recall import task_words
from git_mem.store import reading
from git_mem.text import tokens
from tests.capture.agent import flush, memories, workspace
from tests.recall.conftest import Listener

TASK = "Archive uploads time out again, so add the retry"
PROBLEM = "Uploads to the archive time out. How many times should we retry them?"
PROPOSAL = "The archive uploads time out under load, so I would retry uploads ten times."
RULING = "The vendor bans a key after four calls in a minute. Three attempts, twenty seconds apart."
SETTLED = "Understood, we make three attempts and leave twenty seconds between them."


@pytest.fixture
def talk(shop):
    """Holds a conversation, from what the user and the agent say in turn."""

    def hold(*messages, session="past", reads=None):
        agent = Listener(shop, session)
        for said, answer in zip(messages[::2], messages[1::2], strict=True):
            agent.prompt(said)
            if reads and said == messages[0]:
                agent.read(reads)
            agent.stop(answer)
        flush(shop)

    return hold


def rows(told):
    return [line for line in told.split("\n") if line.startswith("#")]


def test_a_talk_is_one_row_with_its_ruling_though_that_has_no_word_of_the_prompt(talk, agent):
    talk(PROBLEM, PROPOSAL, RULING, SETTLED)
    told = agent.prompt(TASK)
    (row,) = rows(told)
    assert "ten times" not in row
    assert told.split("\n")[3:-1] == [
        f"  The user: {PROBLEM}",
        f"  The agent (what follows may correct this): {PROPOSAL}",
        f"  The user: {RULING}",
        f"  The agent: {SETTLED}",
    ]
    assert agent.prompt("The vendor bans a key after four calls in a minute") == ""


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        (f"No. {RULING}", SETTLED),
        ("Are you sure about that?", "I was mistaken. The vendor allows only three attempts."),
    ],
)
def test_what_was_taken_back_is_left_out(talk, agent, reply, answer):
    talk(PROBLEM, PROPOSAL, reply, answer)
    told = agent.prompt(TASK)
    assert answer in told
    assert "ten times" not in told


@pytest.mark.parametrize(
    ("reply", "stands"), [("No, that is wrong.", False), ("And the log?", True)]
)
def test_a_finding_that_was_taken_back_is_not_in_the_start_up_context(repo, reply, stands):
    past = Listener(repo, "past")
    past.prompt("Why do exports fail?")
    past.read("app.txt")
    past.tool("Bash", {"stdout": "12 passed"}, command="make test")
    past.stop("Exports fail because the proxy closes idle connections after thirty seconds.")
    past.prompt(f"{reply} Look at the worker.")
    past.read("README")
    past.stop("The worker runs out of memory on large accounts.")
    flush(repo)
    assert ("the proxy closes" in Listener(repo).start()) == stands


@pytest.mark.parametrize("budget", [60, 80, 100, 120, 140, 170])
def test_no_budget_leaves_a_proposal_without_its_ruling(shop, talk, agent, budget):
    talk(PROBLEM, PROPOSAL, RULING, SETTLED)
    shop.git("config", "mem.recallTokens", budget)
    told = agent.prompt(TASK)
    assert tokens(told) <= budget
    assert told == "" or RULING in told
    assert told or budget < 140


@pytest.mark.parametrize("words", ["Use 7", "No.", "七回"])
def test_a_ruling_is_kept_however_few_its_words(talk, agent, words):
    talk(PROBLEM, PROPOSAL, words, "OK.")
    assert f"The user: {words}\n" in agent.prompt(TASK)


def test_a_short_ruling_is_kept_when_the_memory_before_it_cannot_grow(shop, talk, agent):
    talk(PROBLEM, PROPOSAL)
    shop.mem("pin", memories(shop)[-1].ref)
    talk("Use 7", "OK.", "thanks", "You are welcome.")
    assert "The user: Use 7\n" in agent.prompt(TASK)
    assert not any("thanks" in memory.subtitle for memory in memories(shop))


def test_a_brief_reply_comes_with_the_question_that_it_answers(talk, agent):
    talk(PROBLEM, f"{PROPOSAL} What is the vendor's limit?", "Seven.", "Seven it is, then.")
    assert "asked: What is the vendor's limit?\n  The user: Seven.\n" in agent.prompt(TASK)


def test_a_stated_rule_counts_as_a_ruling(talk, agent):
    talk(PROBLEM, PROPOSAL, "From now on, make three attempts at most.", "Understood.")
    assert "three attempts at most" in agent.prompt(TASK)


def test_later_work_on_something_else_is_left_out(shop, agent):
    past = Listener(shop, "past")
    past.turn(PROBLEM, "Archive uploads that time out are now retried three times.", "app.txt")
    past.turn("Paint the banner green for the spring sale.", "The banner is green.", "web/main.ts")
    flush(shop)
    told = agent.prompt(TASK)
    assert "three times" in told
    assert "banner" not in told


def backdate_the_past(shop):
    store = workspace(shop).store
    with store.transaction():
        store.run(
            "UPDATE observations SET created_at = '2024-01-01T00:00:00Z' WHERE session = 'past'"
        )


def test_a_later_conversation_that_amends_comes_first(shop, talk, agent):
    talk(PROBLEM, PROPOSAL, RULING, SETTLED)
    backdate_the_past(shop)
    talk(
        "The vendor raised its limit, and bans a key only after ten calls in a minute.",
        "Then we can make more attempts. How many?",
        "Six attempts, five seconds apart.",
        "We now make six attempts, five seconds apart, within the vendor's limit.",
        session="later",
    )
    talk("Paint the banner green for the sale.", "The banner is green.", session="other")
    told = agent.prompt(TASK)
    later, earlier = rows(told)
    assert told.index("Six attempts") < told.index("Three attempts")
    assert f"older than {later.split()[0]}, which may amend it" in earlier


def test_a_ruling_that_repeats_no_word_of_its_subject_is_amended_too(shop, talk, agent):
    talk(
        "How should we expire the session cache entries?",
        "I suggest an LRU with 10000 entries for the session cache.",
        "Legal needs them gone after 15 minutes, so TTL only.",
        "OK: a fifteen minute TTL, no LRU.",
    )
    backdate_the_past(shop)
    talk(
        "Change of plan on session cache expiry: legal now says 5 minutes for admin sessions.",
        "Noted: admin sessions expire after five minutes, others after fifteen.",
        session="later",
    )
    told = agent.prompt("Session cache entries never expire, please fix")
    assert "which may amend it" in told
    assert told.index("legal now says 5 minutes") < told.index("after 15 minutes")


@pytest.mark.parametrize(
    "replies",
    [
        ["Can we do three instead?"],
        ["why not three, like the vendor asked?"],
        ["Go with the second option"],
        ["What about cost?", "It is free.", "Is there a cap?", "Not that I know of.", RULING],
    ],
)
def test_a_ruling_may_be_a_question_or_a_choice_or_come_after_questions(talk, agent, replies):
    talk(PROBLEM, PROPOSAL, *replies, SETTLED)
    told = agent.prompt(TASK)
    assert f"  The user: {replies[-1]}\n  The agent: {SETTLED}\n" in told
    assert f"The agent: {PROPOSAL}" not in told


def test_the_shortest_ruling_on_a_proposal_is_kept(talk, agent):
    talk(PROBLEM, PROPOSAL, "Keep it.", "Left alone.")
    assert "The user: Keep it." in agent.prompt(TASK)


def test_a_ruling_outlives_the_code_that_was_read(shop, talk, agent):
    talk(PROBLEM, PROPOSAL, RULING, SETTLED, reads="app.txt")
    talk(
        "Why do refunds round per item?",
        "Refunds round per item because the ledger has a row for each.",
        session="finding",
        reads="app.txt",
    )
    shop.commit("app.txt", "rewritten\n", "Rewrite the app")
    told = agent.prompt("Uploads to the archive time out: is it the vendor that bans a key?")
    assert RULING in told
    assert "ten times" not in told
    assert Listener(shop, "s2").prompt("Why do refunds round per item?") == ""


def test_show_leads_to_the_rest_of_a_conversation(shop):
    Listener(shop, "past").fix("narwhal")
    Listener(shop, "past").turn("Paint the banner green", "Painted the banner green.", "README")
    flush(shop)
    first, last = [memory.ref for memory in memories(shop) if memory.session]
    assert f"which may overrule it: {last}" in shop.mem("show", first)
    assert f"Earlier in its conversation: {first}" in shop.mem("show", last)
    assert shop.json("show", first)[0]["conversation"] == [first, last]


def test_the_history_of_a_pull_request_is_recalled_by_its_number(talk, agent):
    talk("Open a request for the cache work", "Opened PR #65, which keys the cache by host.")
    assert Listener(agent.repo, "s2").prompt("Look at https://example.com/a/b/pull/66") == ""
    assert "by host" in agent.prompt("Look at https://example.com/a/b/pull/65")


def test_a_commits_reasons_come_whole_and_without_trailers(shop, agent):
    reasons = "Partial refunds were rounded per item. " + "That was disputed often. " * 20
    last = "Gift cards come back as store credit."
    message = f"Apply the refund rules\n\n{reasons}\n\n{last}\n\nTool-Checkpoint: f72b1b7c"
    shop.commit("refund.py", message=message)
    assert f"{reasons}{last}\n" in agent.prompt("Partial refunds are disputed: the rules are off")


def test_a_commit_that_explains_nothing_is_named_only_at_its_own_lines(shop, agent):
    shop.commit("pool.py", "a\nb\nc\n", "Simplify the socket pool")
    agent.prompt("Look at the pool")
    assert agent.read("pool.py") == ""
    assert "Simplify the socket pool\n" in agent.replace("b", "x", "pool.py")


def test_a_long_turn_gives_its_reasons_at_the_lines_that_it_committed(shop, agent):
    past = Listener(shop, "past")
    past.prompt("Pushes of new refs fail")
    for name in ("a.py", "b.py", "c.py", "push.py"):
        (shop.path / name).write_text("first\n")
        past.replace("first", "send(pack)" if name == "push.py" else name, name)
    past.run("git add . && git commit -qm 'Send an empty pack with new refs'")
    past.stop("Some servers read a pack header after any command, and fail without one.")
    flush(shop)
    shop.commit("chunks.py", "x\n", "Chunk a large mirror\n\nA mirror has thousands.")
    agent.prompt("Chunk a large mirror")
    assert "read a pack header" in agent.replace("send(pack)", "send(chunk)", "push.py")


def test_a_weak_match_gets_its_title_and_can_still_come_whole(shop, agent):
    lines = [f"line {n}" for n in range(30)]
    shop.commit("pool.py", "\n".join(lines), "Begin the pool")
    lines[10] = "idle = 5"
    shop.commit("pool.py", "\n".join(lines), "Keep idle sockets\n\nA handshake costs a second.")
    assert "Keep idle sockets\n" in agent.replace("line 12\n", "twelve\n", "pool.py")
    assert "A handshake costs" in agent.replace("idle = 5", "idle = 0", "pool.py")


def test_a_changelog_recalls_only_its_notes(shop, agent):
    shop.commit("CHANGELOG.md", "walrus\n", "List the walrus fix\n\nUsers asked about the walrus.")
    shop.add("Entries are written at release time", "-f", "CHANGELOG.md")
    told = agent.prompt("List the walrus fix that users asked about") + agent.read("CHANGELOG.md")
    told += agent.replace("walrus", "seal", "CHANGELOG.md")
    assert [row.partition(") ")[2] for row in rows(told)] == ["Entries are written at release time"]


def test_a_squash_is_not_told_beside_the_turn_that_it_repeats(shop, agent):
    tree = shop.worktree("fix")
    past = Listener(tree, "past")
    past.prompt("Make unknown walrus algorithms raise an error")
    past.replace("7\n", "walrus\n")
    past.run("git commit -qam 'Raise an error for unknown walrus algorithms'")
    past.stop("Unknown walrus algorithms now raise an error, since a fallback allowed a downgrade.")
    flush(tree)
    shop.squash("fix", "Raise an error for unknown walrus algorithms (#9)")
    told = agent.prompt("What happens with unknown walrus algorithms?")
    told += agent.replace("walrus", "seal")
    assert "downgrade" in told
    assert "(#9)" not in told


@pytest.mark.parametrize(
    ("when", "moments"),
    [("file", ["read"]), ("failure", ["failure"]), ("topic", [])],
)
def test_a_lesson_comes_at_its_own_occasion(shop, monkeypatch, when, moments):
    note = shop.add("Start the tunnel if psql cannot translate the host", "-f", "app.txt")
    get = reading.get

    def as_lessons(store, refs):
        lesson = {"kind": LESSON, "lesson": Lesson(when=when)}
        return [replace(m, **lesson) if m.ref == note["ref"] else m for m in get(store, refs)]

    monkeypatch.setattr(reading, "get", as_lessons)
    error = "Exit code 1\nerror: could not translate host name to a network address for staging"
    told = {
        "read": Listener(shop, "a").read("app.txt"),
        "failure": Listener(shop, "b").fail("db", error),
    }
    assert [moment for moment, text in told.items() if text] == moments
    assert "Start the tunnel" in Listener(shop, "c").prompt("Open a tunnel for psql")


@pytest.mark.parametrize(
    ("note", "unrelated", "related"),
    [
        (
            "Die Bilder werden nicht mit dem Server ausgeliefert",
            "Warum ist der Test mit dem Login nicht grün?",
            "Warum fehlen die Bilder auf dem Server?",
        ),
        (
            "Las imágenes se sirven desde el CDN para que no haya costes",
            "Arregla el test para que no falle desde el lunes",
            "Quita las imágenes del CDN",
        ),
        (
            "すべての画像はCDNから配信してください",
            "すべてのテストを直してください",
            "画像の配信を直して",
        ),
        ("所有的图片都必须从缓存读取", "所有的测试都必须通过", "图片缓存坏了"),
        (
            "Картинки не должны быть на сервере, если это возможно",
            "Почему это не работает, если быть на связи?",
            "Почему картинки на сервере?",
        ),
    ],
)
def test_grammar_alone_recalls_nothing_in_other_languages(shop, note, unrelated, related):
    shop.add(note)
    assert Listener(shop, "a").prompt(unrelated) == ""
    assert note in Listener(shop, "b").prompt(related)


def test_english_keeps_words_that_are_grammar_elsewhere():
    assert {"die", "mit"} <= set(task_words.of("Why does the worker die in the MIT build?"))


@pytest.mark.parametrize(
    ("answer", "told"),
    [
        (
            "## Retried\n- timeouts\n\n**Never retried**\n- bans\n\n## Next\nShall I go on?",
            "Retried: timeouts. Never retried: bans.",
        ),
        ("Either:\n1. Retry twice.\n2. Give up.", "Either: 1. Retry twice. 2. Give up."),
        (
            "The waits are:\n\n| attempt | wait |\n|---|--:|\n| 1 | 5s |\n| 2 | 90s |",
            "The waits are: attempt | wait; 1 | 5s; 2 | 90s.",
        ),
        (
            "Set these:\n```ini\nTRIES=3\nWAIT=20\n```\nThe vendor allows that.",
            "Set these: `TRIES=3` `WAIT=20`. The vendor allows that.",
        ),
        (
            "The log was:\n```\n" + "retrying\n" * 60 + "```\nThe vendor allows three.",
            "The vendor allows three.",
        ),
    ],
)
def test_an_answer_keeps_the_headings_numbers_and_short_blocks_that_give_it_sense(
    talk, agent, answer, told
):
    talk(PROBLEM, PROPOSAL, RULING, answer)
    assert f"  The agent: {told}\n" in agent.prompt(TASK)


def test_a_review_comment_that_was_acted_on_is_told_as_the_reviewers(shop, agent):
    comment = "Wrap the walrus calls in a transaction, since partial writes corrupt the ledger."
    past = Listener(shop, "past")
    past.prompt("Address the review")
    output = json.dumps([{"user": {"login": "ana"}, "path": "app.txt", "body": comment}])
    past.tool("Bash", {"stdout": output}, command="gh api repos/acme/shop/pulls/9/comments")
    past.edit()
    past.stop("Wrapped the walrus calls in a transaction.")
    flush(shop)
    told = agent.prompt("Why are the walrus calls in a transaction?")
    assert f"  A reviewer wrote: (ana, on app.txt) {comment}\n" in told
