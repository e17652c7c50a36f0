import pytest

from tests.capture.agent import flush, no_worker, on_disk  # noqa: F401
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


def test_a_secret_in_a_prompt_or_an_error_is_not_shown_or_kept(repo, client):
    secret = "ghp_" + "aB3dE5fG7h" * 3 + "123456"
    repo.add("Start the quokka first", "-m", ERROR)
    agent = Listener(repo)
    agent.prompt(f"Serve the wombat with {secret}")
    agent.fail(f"make serve TOKEN={secret}", f"Exit code 1\n{ERROR} {secret}")
    (failure,) = events(client)
    assert all("[redacted]" in failure[name] for name in ("prompt", "command", "error"))
    assert on_disk(repo, secret) == []


def test_no_prompt_is_shown_once_the_raw_events_have_gone(repo, client):
    repo.git("config", "mem.eventDays", "0")
    converse(repo)
    flush(repo)
    assert [event["prompt"] for event in events(client)] == [""]


def test_a_forgotten_task_goes_from_the_account_of_a_neighbour_who_was_told_it(repo, client):
    first, second = (Listener(repo.worktree(name), name) for name in ("amount", "cents"))
    first.prompt("Rename the wombat field")
    first.replace("\n5\n", "\namount\n")
    assert "wombat" in second.replace("\n5\n", "\ncents\n")
    first.stop("It is now called amount.")
    flush(first.repo)
    found = first.repo.json("search", "wombat")
    first.repo.mem("forget", "--yes", *(each["ref"] for each in found if each["type"] != "summary"))
    assert on_disk(repo, "wombat") == []


def test_a_turn_whose_prompt_and_answer_are_corrected_is_told_once_as_it_now_is(repo, client):
    Listener(repo).turn("Fix the quokka crash in the wombat exporter", "It leaked handles.")
    flush(repo)
    (turn,) = [each for each in repo.json("search", "quokka") if each["type"] != "summary"]
    changes = {"subtitle": "Fix the quokka crash", "narrative": "The wombat exporter ran twice."}
    client.post(f"/api/observations/{turn['id']}/edit", json=changes)
    told = Listener(repo, "next").prompt("Why has the wombat exporter a quokka crash in app.txt?")
    assert told.count("ran twice") == 1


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
