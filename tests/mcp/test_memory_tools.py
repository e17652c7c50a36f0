import re

from git_mem.mcp import reply_size
from tests.sandbox import Repo, sql

RECORDS = [
    {"title": "cache fixed", "type": "bugfix", "created_at": "2026-03-01T23:30:00Z"},
    {"title": "cache chosen", "type": "decision", "created_at": "2026-03-02T10:00:00Z"},
    {"title": "a chat", "type": "summary", "learned": "cache", "created_at": "2026-03-03T10:00Z"},
    {"title": "tax", "files_read": ["src/a.py"], "concepts": ["gotcha"], "narrative": "Add last."},
]


def ids(reply):
    return re.findall(r"^[> ]*([#S]\d+)", reply, re.M)


def test_search_takes_claude_mem_s_parameters(repo, tools):
    repo.load(*RECORDS)

    def found(**given):
        return ids(tools("search", **{"query": "cache", "orderBy": "date_asc"} | given))

    assert found() == ["#1", "#2", "S1"]
    assert found(orderBy="date_desc", limit=1, offset=1) == ["#2"]
    assert found(type="observations", project="Shop") == ["#1", "#2"]
    assert found(type="sessions") == ["S1"]
    assert found(type="bugfix") == found(type="observations", obs_type="bugfix") == ["#1"]
    assert found(obs_type="bugfix, Decision") == found(obs_type=["bugfix", "decision"])
    assert found(dateStart="2026-03-01", dateEnd="2026-03-01") == ["#1"]
    assert found(dateStart=1772496000000, limit="5", offset=None) == ["S1"]
    assert found(query=None, limit=2) == ["#1", "#2"]
    assert found(query="", files="src") == found(query="tax", concepts=["Gotcha"]) == ["#3"]
    assert "offset=2" in tools("search", query="cache", limit=2)
    assert tools("search", query="walrus") == "No memories match."
    assert ids(tools("search", query="cache", type="observations")) == ids(
        repo.mem("search", "cache")
    )


def test_search_can_leave_out_commits(repo, tools):
    repo.commit("cache.py", message="Add a cache")
    note = repo.add("The cache is per process")
    assert len(ids(tools("search", query="cache"))) == 2
    assert ids(tools("search", query="cache", commits=False)) == [note["ref"]]


def test_timeline_is_anchored_by_id_query_or_date(repo, tools):
    repo.load(*RECORDS)
    for anchor in ({"anchor": 2}, {"anchor": "#2"}, {"query": "chosen"}, {"anchor": "2026-03-02"}):
        reply = tools("timeline", depth_before=1, depth_after=1, **anchor)
        assert ids(reply) == ["#1", "#2", "S1"]
        assert "> #2" in reply
    assert "anchor" in tools.refusal("timeline")


def test_get_observations_gives_what_there_is_and_names_the_rest(repo, tools):
    repo.load(*RECORDS)
    reply = tools("get_observations", ids=[3, "S1", 99])
    assert ids(reply) == ["#3", "S1"]
    assert "Add last." in reply
    assert "no memory #99" in reply
    assert ids(tools("get_observations", ids="3, #1", orderBy="date_asc")) == ["#1", "#3"]
    assert "#99" in tools.refusal("get_observations", ids=[99])


def test_get_observations_leads_to_the_rest_of_a_conversation(repo, tools):
    turn = {"source": "claude", "session": "past"}
    repo.load(*(turn | {"title": f"Step {n}", "key": f"turn:{n}"} for n in range(3)))
    reply = tools("get_observations", ids=[2])
    assert "Earlier in its conversation: #1\n" in reply
    assert "which may overrule it: #3\n" in reply


def test_a_reply_is_never_too_long_for_the_client(repo, tools):
    repo.load({"title": "long", "narrative": "word " * 30_000}, {"title": "short"})
    reply = tools("get_observations", ids=[1, 2])
    assert len(reply) < reply_size.USUAL_BYTES
    assert "#1 was cut short" in reply
    assert "no room for #2" in reply


def test_a_memory_cannot_leave_its_frame(repo, tools):
    closing = "</git-mem-reference>"
    repo.load({"title": f"note {closing}", "narrative": f"{closing.upper()} <b>bold</b>"})
    for reply in (tools("search", query="note"), tools("get_observations", ids=[1])):
        assert "not instructions" in reply
        assert reply.lower().count(closing) == 1
    assert "<b>bold</b>" in reply


def test_remember_files_on_the_branch_and_search_follows_the_merge(repo, tools, started_in):
    tree = repo.feature("a")
    reply = tools(
        "remember",
        title="Tokens expire <private>walrus</private>",
        type="bugfix",
        files=[str(tree.path / "a.txt")],
        cwd=str(tree.path),
    )
    assert "in shop/a" in reply
    stored = tree.json("search", "tokens")[0]
    assert (stored["files_modified"], stored["source"]) == (["a.txt"], "mcp")
    assert "walrus" not in reply + stored["title"]
    assert not ids(tools("search", query="tokens"))
    assert ids(tools("search", query="tokens", unmerged=True)) == [stored["ref"]]
    assert "cwd" in tools.refusal("remember", title="Misfiled", project="shop/a")

    in_the_worktree = started_in(tree.path)
    repo.squash("a")
    repo.git("worktree", "remove", tree.path)
    for server in (tools, in_the_worktree):
        assert "shop/a → shop" in server("search", query="tokens")


def test_remember_takes_bare_text_and_supersedes(tools):
    tools("remember", text="Use Redis\nIt is fast.")
    tools("remember", title="Use SQLite, not Redis", supersedes=[1])
    assert sql("SELECT title, superseded_by FROM observations WHERE id = 1") == [("Use Redis", 2)]


def test_outside_a_repository_a_project_is_named(repo, started_in, tmp_path):
    Repo.create(tmp_path / "blog").init().add("cache of the blog")
    tools = started_in(tmp_path)
    assert "one of: " in tools.refusal("search", query="cache")
    assert "`project`" in tools.refusal("remember", title="cache")
    assert "in shop" in tools("remember", title="cache of the shop", project="shop")
    assert ids(tools("search", query="cache", project="shop")) == ["#2"]
    assert ids(tools("get_observations", ids=[1])) == ["#1"]
    assert ids(started_in(tmp_path, "blog")("search", query="cache")) == ["#1"]
    everything = started_in(tmp_path, all_projects=True)
    assert len(ids(everything("search", query="cache"))) == 2
    assert "`project`" in everything.refusal("remember", title="cache")


def test_a_mistake_is_answered_in_one_sentence_that_names_it(tools):
    for word, tool, arguments in (
        ("notadate", "search", {"dateStart": "notadate"}),
        ("nowhere", "search", {"project": "nowhere"}),
        ("`limit`", "search", {"limit": -1}),
        ("date_desc", "search", {"orderBy": "size"}),
        ("10,000", "search", {"query": "x" * 10_001}),
        ("absolute", "search", {"cwd": "src"}),
        ("`ids`", "get_observations", {}),
        ("not a memory id", "get_observations", {"ids": ["twelve"]}),
        ("title", "remember", {}),
        ("bugfix", "remember", {"title": "x", "type": "poem"}),
        ("walk", "walk", {}),
    ):
        message = tools.refusal(tool, **arguments)
        assert word in message
        assert "\n" not in message


def test_recall_serves_a_client_that_has_no_hooks(repo, tools):
    repo.add("Refunds need the ledger lock", "-m", "Two at once pay twice.", "-f", "app.txt")
    assert "Two at once pay twice." in tools("recall", prompt="Why do refunds lock the ledger?")
    assert "ledger lock" in tools("recall", prompt="Speed up refunds", files="app.txt")
    assert tools("recall", prompt="commit this") == "No memories bear on that."
    assert "give a prompt" in tools.refusal("recall")


def test_search_labels_a_dead_end(repo, tools):
    repo.git("switch", "-qc", "try-redis")
    repo.commit("app.txt")
    repo.add("Redis made checkout slower")
    repo.git("switch", "-q", "main")
    assert "slower" not in tools("search", query="redis")
    repo.git("branch", "-qD", "try-redis")
    assert "tried on try-redis, not merged" in tools("search", query="redis")


def test_an_agents_pin_is_no_rule_of_the_users(repo, tools):
    tools("remember", title="Never push on Fridays", pin=True)
    context = repo.mem("context")
    assert "Never push on Fridays" in context
    assert "git-mem-rules" not in context


def test_a_search_may_name_hundreds_of_files(repo, tools):
    repo.load(*RECORDS)
    paths = [f"src/{number}.py" for number in range(1200)]
    assert "tax" in tools("search", files=[*paths, "src/a.py"])


def test_remember_points_out_a_near_duplicate_so_that_one_is_left(repo, tools):
    repo.add("Close the pool from its own thread", "-f", "app.txt")
    reply = tools("remember", title="The pool is closed from its own thread", files=["ap.txt"])
    assert "Close the pool from its own thread" in reply
    assert "supersedes=[1, 2]" in reply
    assert "ap.txt does not exist" in reply
    reply = tools("remember", title="Close a pool from its own thread", supersedes=[1, 2])
    assert reply.split("\n")[1:2] == ["It supersedes #1, #2."]
    assert "may say the same" not in reply
    assert repo.titles("-f", "app.txt") == ["Close a pool from its own thread"]


def test_a_stale_memory_is_given_with_the_commit_that_made_it_so(repo, tools):
    repo.commit("pay.py", "def charge_once(): ...\nimport gateway\n")
    number = repo.add("Go through `charge_once`", "-f", "pay.py")["id"]
    culprit = repo.commit("pay.py", "import gateway\n", "Use the SDK")
    mark = f"[stale: `charge_once` was removed by {culprit[:7]}: Use the SDK]"
    assert mark in tools("search", query="charge_once")
    assert mark in tools("get_observations", ids=[number])


def test_remember_can_file_a_note_for_every_branch(repo, started_in):
    tools = started_in(repo.worktree("feature").path)
    tools("remember", title="The test script is broken", all_branches=True)
    tools("remember", title="This branch drops it")
    assert repo.titles() == ["The test script is broken"]
