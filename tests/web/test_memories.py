import shutil
import time
from datetime import datetime

import pytest

from git_mem import streams
from tests.capture.agent import no_worker  # noqa: F401
from tests.recall.conftest import Listener
from tests.web.serving import titles

RECORDS = [
    {
        "title": "Sessions never expire",
        "type": "bugfix",
        "created_at": "2026-03-01T10:00:00Z",
        "concepts": ["gotcha"],
        "author": "Ana Lima",
        "source": "git",
        "files_modified": ["src/auth/session.py"],
    },
    {"title": "Round tax per invoice", "type": "decision", "created_at": "2026-03-02T23:30:00Z"},
    {"request": "Fix the sessions", "type": "summary", "created_at": "2026-03-03T10:00:00Z"},
    {"title": "Sessions hold a cart", "created_at": "2026-03-04T10:00:00Z"},
    {"title": "Posts are Markdown", "project": "blog", "created_at": "2026-03-05T10:00:00Z"},
]
EXPIRE, TAX, FIX, CART, POSTS = (r.get("title") or r["request"] for r in RECORDS)


@pytest.fixture(autouse=True)
def stocked(repo):
    repo.load(*RECORDS)


def test_routes_give_the_records_that_the_command_line_gives(repo, client):
    repo.feature("a")
    for path, command in {
        "/api/observations": ["log"],
        "/api/observations?all=true": ["log", "--all"],
        "/api/observations?project=shop/a": ["log", "--project", "shop/a"],
        "/api/summaries": ["log", "--type", "summary"],
        "/api/search?query=sessions": ["search", "sessions"],
        "/api/timeline?anchor=2": ["timeline", "2"],
    }.items():
        assert client.get(path).json()["items"] == repo.json(*command) != [], path
    assert [client.get("/api/observations/1").json()] == repo.json("show", 1)
    for path in ("/api/summaries/1", "/api/summaries/S1", "/api/observations/S1"):
        assert client.get(path).json()["title"] == FIX
    context = client.get("/api/context/inject").json()
    assert context["text"].strip() == repo.mem("context")
    assert TAX in context["text"]


def test_pages_cover_every_memory_once(client):
    for path, expected in {
        "/api/observations?": [CART, TAX, EXPIRE],
        "/api/search?q=sessions&summaries&order=oldest&": [EXPIRE, FIX, CART],
    }.items():
        first, last = (client.get(f"{path}limit=2&offset={offset}") for offset in (0, 2))
        assert titles(first) + titles(last) == expected
        assert (first.json()["has_more"], last.json()["has_more"]) == (True, False)


def test_filters_narrow_a_list_under_either_spelling(client):
    for query, expected in {
        "type=Bugfix,decision": [TAX, EXPIRE],
        "obs_type=bugfix&type=decision": [TAX, EXPIRE],
        "concepts=gotcha": [EXPIRE],
        "file=./src/auth/": [EXPIRE],
        "since=2026-03-02&until=2026-03-02": [TAX],
        "dateStart=2026-03-02&dateEnd=2026-03-02": [TAX],
        "summaries=true": [CART, FIX, TAX, EXPIRE],
        "project=blog": [POSTS],
        "source=Git": [EXPIRE],
        "author=lima": [EXPIRE],
        "no_commits": [CART, TAX],
        "all_projects=1&limit=2": [POSTS, CART],
        "type=&project=&since=&source=&author=": [CART, TAX, EXPIRE],
        "concept=x') OR 1=1 --": [],
    }.items():
        assert titles(client.get(f"/api/observations?{query}")) == expected, query


def test_a_timeline_is_anchored_by_id_or_by_words(client):
    for anchor in ("anchor=2", "anchor=%232", "anchor=tax", "query=invoice"):
        response = client.get(f"/api/timeline?{anchor}&depth_before=0&depth_after=1")
        assert titles(response) == [TAX, FIX]
        assert [memory["anchor"] for memory in response.json()["items"]] == [True, False]


def test_search_says_when_it_could_not_use_the_mode_asked_for(client):
    found = client.get("/api/search?q=tax&mode=semantic").json()
    assert found["mode"] == "keyword"
    assert "mem.semantic" in found["note"]


def test_search_says_which_words_no_memory_has(repo, client):
    repo.add("Use whole cents")
    found = client.get("/api/search?q=why+use+kafka").json()
    assert [item["neighbour"] for item in found["items"]] == [True]
    assert found["note"].startswith('no memory in view has "kafka"')
    assert client.get("/api/timeline?q=why+use+kafka").json()["note"] == found["note"]
    assert not client.get("/api/search?q=cents").json()["items"][0]["neighbour"]


def test_an_archived_memory_is_hidden_until_it_is_restored(repo, client):
    assert client.post("/api/observations/2/archive").json()["archived_at"]
    assert TAX not in repo.titles()
    assert TAX in titles(client.get("/api/observations?retired=true"))
    assert titles(client.get("/api/observations?archived&summaries")) == [TAX]
    assert titles(client.get("/api/search?archived&q=tax+sessions")) == [TAX]
    assert client.post("/api/observations/2/restore").json()["archived_at"] is None
    assert TAX in titles(client.get("/api/observations"))


def test_a_body_over_the_limit_is_refused(client):
    body = b" " * (streams.MOST_RECORD_CHARACTERS + 1)
    refused = client.post("/api/observations/2/edit", content=body)
    assert (refused.status_code, streams.LIMIT in refused.text) == (400, True)


def test_an_edit_changes_only_its_fields_and_keeps_what_was_said(repo, client):
    edited = client.post("/api/observations/2/edit", json={"title": "Per order", "facts": ["a"]})
    assert (edited.json()["facts"], edited.json()["type"]) == (["a"], "decision")
    assert "Per order" in repo.titles()
    (correction,) = client.get("/api/observations/2/history").json()["items"]
    assert correction["earlier"] == {"title": TAX, "facts": []}
    for body, cause in {
        "[]": "JSON object",
        "{": "JSON object",
        '{"title": " "}': "needs a title",
        '{"title": 7}': "must be text",
        '{"uid": "x"}': "'uid'",
    }.items():
        refusal = client.post("/api/observations/2/edit", content=body)
        assert (refusal.status_code, cause in refusal.json()["error"]) == (400, True), body


def test_a_search_can_give_the_words_that_matched(client):
    (found,) = client.get("/api/search?q=expiring+auth&snippets").json()["items"]
    assert found["match"]["title"] == ["Sessions never ", "expire", ""]
    assert found["match"]["text"][1::2] == ["auth"]


def test_recalls_are_listed_as_status_counts_them(repo, client):
    repo.git("config", "mem.recallTimeout", "60000")
    note = repo.add("Lines are counted from one", "-f", "app.txt", "--concept", "gotcha")
    assert note["title"] in Listener(repo).read("app.txt")
    repo.mem("show", note["id"])
    week = client.get("/api/recalls").json()
    counted = repo.json("status")["recall"]
    assert all(week[name] == counted[name] for name in ("days", "recalls", "tokens", "opened"))
    (recall,) = week["items"]
    assert (recall["memory"], recall["moment"], recall["opened"]) == (note, "read", True)
    counts = {f"memory={note['id']}": 1, "memory=2": 0, "project=blog": 0, "all_projects": 1}
    for query, count in counts.items():
        assert client.get(f"/api/recalls?{query}").json()["recalls"] == count, query


def test_activity_is_counted_finely_enough_for_any_time_zone(repo, client):
    repo.load({"title": "Later", "type": "decision", "created_at": "2026-03-02T23:44:59Z"})
    quarter = str(int(datetime.fromisoformat("2026-03-02T23:30Z").timestamp()))
    assert client.get("/api/activity?type=decision").json() == {"types": {"decision": {quarter: 2}}}


def test_a_pin_is_the_users_rule_unless_an_agent_started_the_server(client, monkeypatch):
    assert client.post("/api/observations/2/pin").json()["pinned_here"]
    assert titles(client.get("/api/pins")) == [TAX]
    assert not client.post("/api/observations/2/unpin").json()["pinned"]
    monkeypatch.setenv("CLAUDECODE", "1")
    record = client.post("/api/observations/2/pin").json()
    assert (record["pinned"], record["pinned_here"]) == (True, False)


@pytest.mark.posix("changing the time zone")
def test_stats_count_by_type_and_by_the_users_own_day(client, monkeypatch):
    monkeypatch.setenv("TZ", "EET-2")
    time.tzset()
    assert client.get("/api/stats?until=2026-03-03").json() == {
        "project": "shop",
        "observations": 2,
        "summaries": 1,
        "types": {"bugfix": 1, "decision": 1, "summary": 1},
        "activity": [
            {"day": "2026-03-01", "types": {"bugfix": 1}},
            {"day": "2026-03-03", "types": {"decision": 1, "summary": 1}},
        ],
    }


def test_projects_are_listed_with_the_servers_own_marked(client):
    listed = client.get("/api/projects").json()["items"]
    assert [(p["name"], p["current"], p["observations"], p["summaries"]) for p in listed] == [
        ("blog", False, 1, 0),
        ("shop", True, 3, 1),
    ]


def test_outside_a_repository_the_whole_store_is_served(client_in, tmp_path):
    client = client_in(tmp_path)
    assert client.get("/api/health").json()["project"] is None
    assert titles(client.get("/api/observations")) == [POSTS, CART, TAX, EXPIRE]
    assert POSTS in client.get("/api/context/inject?project=blog").json()["text"]
    refusal = client.get("/api/context/inject")
    assert (refusal.status_code, "'project'" in refusal.text) == (400, True)


def test_serving_outlives_the_worktree_and_then_the_repository(repo, client_in):
    tree = repo.feature("a")
    client = client_in(tree.path)
    assert "note-a" in titles(client.get("/api/observations"))
    repo.git("worktree", "remove", tree.path)
    assert titles(client.get("/api/observations")) == [CART, TAX, EXPIRE]
    shutil.rmtree(repo.path)
    assert titles(client.get("/api/observations?project=shop")) == [CART, TAX, EXPIRE]
    assert [line["branch"] for line in client.get("/api/lines").json()["items"]] == ["a"]


def test_a_memory_is_stale_as_it_is_in_the_servers_worktree(repo, client):
    repo.commit("pay.py", "def charge_once(): ...\nimport gateway\n")
    number = repo.add("Go through `charge_once`", "-f", "pay.py")["id"]
    repo.write("pay.py", "import gateway\n")
    reason = "`charge_once` was removed by uncommitted work"
    assert client.get(f"/api/observations/{number}").json()["stale_reason"] == reason


def test_an_edit_is_refused_if_its_field_has_changed_since_it_was_read(repo, client):
    note = repo.add("First", "--concept", "tax")
    path = f"/api/observations/{note['id']}/edit"
    was = {"title": "First", "concepts": ["tax"]}
    repo.mem("edit", note["id"], "--title", "Theirs")
    refused = client.post(path, json={"title": "Mine", "concepts": ["vat"], "was": was})
    assert (refused.status_code, "title" in refused.json()["error"]) == (409, True)
    assert repo.json("show", note["id"])[0]["concepts"] == ["tax"]
    saved = client.post(path, json={"title": "Theirs", "concepts": ["vat"], "was": was}).json()
    assert (saved["title"], saved["concepts"]) == ("Theirs", ["vat"])
    for bad in ("First", {"colour": "red"}):
        assert client.post(path, json={"title": "Mine", "was": bad}).status_code == 400


def test_every_change_that_makes_the_pins_too_long_warns_of_it(repo, client_in, tmp_path):
    path = f"/api/observations/{repo.add('A rule')['id']}"
    client = client_in(tmp_path)
    assert "warning" not in client.post(f"{path}/pin").json()
    assert "cut short" in client.post(f"{path}/edit", json={"narrative": "Long. " * 2000}).text
    assert [pin["cut"] for pin in client.get("/api/pins").json()["items"]] == [True]
    for verb, warns in (("archive", False), ("restore", True), ("unpin", False), ("pin", True)):
        assert ("warning" in client.post(f"{path}/{verb}").json()) == warns, verb


def test_the_archive_begins_with_the_latest_to_be_archived(repo, client):
    days = {"B": ("2020-01-01", "2031-01-01"), "A": ("2019-01-01", "2032-01-01")}
    repo.load(*({"title": t, "created_at": c, "archived_at": a} for t, (c, a) in days.items()))
    assert titles(client.get("/api/observations?archived&limit=1")) == ["A"]
    assert titles(client.get("/api/observations?archived&limit=1&offset=1")) == ["B"]
    assert [each["title"] for each in repo.json("archive", "--list")][:2] == ["A", "B"]
