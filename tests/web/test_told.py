import pytest

from tests.capture.agent import flush, no_worker  # noqa: F401
from tests.recall.conftest import Listener

ERROR = "OSError: the quokka socket refused every connection"


@pytest.fixture(autouse=True)
def noted(repo):
    repo.git("config", "mem.recallTimeout", "60000")
    return repo.add("Lines are counted from one", "-f", "app.txt", "--concept", "gotcha")


def events(client):
    (listed,) = client.get("/api/conversations").json()["items"]
    return client.get(f"/api/conversations/{listed['id']}").json()["events"]


def converse(repo):
    agent = Listener(repo)
    agent.prompt("Renumber the wombat rows <private>for the exam</private>")
    told = agent.read("app.txt")
    agent.edit()
    agent.stop("Renumbered them.")
    return told


def test_an_account_has_the_prompt_the_file_the_words_and_the_reason(repo, client, noted):
    told = converse(repo)
    queued = events(client)
    flush(repo)
    assert events(client) == queued
    (read,) = queued
    assert read["prompt"].startswith("Renumber the wombat rows") and "exam" not in read["prompt"]
    assert (read["moment"], read["files"], read["branch"]) == ("read", ["app.txt"], "main")
    rows = read["told"][0]["rows"]
    assert "\n".join(row["text"] for row in rows) == told
    (row,) = [row for row in rows if row["memories"]]
    assert (row["memories"][0]["ref"], row["reason"][:14]) == (noted["ref"], "it is a gotcha")


def test_the_prompt_goes_with_its_forgotten_turn(repo, client):
    converse(repo)
    flush(repo)
    repo.mem("forget", "--yes", repo.json("search", "wombat")[0]["ref"])
    assert [event["prompt"] for event in events(client)] == [""]
    assert "wombat" not in client.get("/api/conversations").text


@pytest.mark.parametrize(("skipped", "error"), [("", ERROR), ("Bash", "")])
def test_an_error_is_shown_unless_its_tool_is_not_captured(repo, client, skipped, error):
    repo.git("config", "mem.skipTools", skipped)
    repo.add("Start the quokka first", "-m", ERROR)
    assert Listener(repo).fail("make serve", f"Exit code 1\n{ERROR}")
    assert [event["error"] for event in events(client)] == [error]


def test_a_project_lists_only_its_own_conversations(repo, client):
    converse(repo)
    repo.load({"title": "A post", "project": "blog"})
    (listed,) = client.get("/api/conversations?all_projects").json()["items"]
    assert client.get("/api/conversations?project=blog").json()["items"] == []
    assert client.get(f"/api/conversations/{listed['id']}?project=blog").status_code == 404


def test_a_pull_requests_number_in_a_title_is_no_memory(repo, client, noted):
    later = repo.add(f"Undo the change ({noted['ref']})")
    rows = client.get("/api/context/inject").json()["rows"]
    (row,) = [row for row in rows if "Undo the change" in row["text"]]
    assert [memory["ref"] for memory in row["memories"]] == [later["ref"]]


def test_a_turn_that_is_archived_is_not_told_by_its_summary_either(repo, client):
    Listener(repo).turn("Fix the quokka crash", "Fixed the quokka crash by closing the file.")
    flush(repo)
    (turn,) = [each for each in repo.json("search", "quokka") if each["type"] != "summary"]
    assert "quokka" in client.get("/api/context/inject").json()["text"]
    client.post(f"/api/observations/{turn['id']}/archive")
    assert "quokka" not in client.get("/api/context/inject").json()["text"]
