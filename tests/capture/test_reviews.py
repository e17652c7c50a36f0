"""A review comment that the agent read, and acted on."""

import json

import pytest

from git_mem.turn import REVIEWER
from tests.capture.agent import flush, memories

HEEDED = "From now on, round half down here, as the ledger does."
IGNORED = "Please rename the walrus module some day."
COMMENTS = [
    {"user": {"login": "ana"}, "path": "app.txt", "body": f"<!-- id -->**{HEEDED}**"},
    {"user": {"login": "ben"}, "path": "walrus.py", "body": IGNORED},
]
API = "gh api repos/acme/shop/pulls/9/comments"
TEXT = f"---\nAuthor: ana\nFile: app.txt:3\nBody: {HEEDED}\n---\nAuthor: ben\nBody: {IGNORED}"


def kept(repo):
    flush(repo)
    return [text for m in memories(repo) for turn in m.turns for text in turn.said_by(REVIEWER)]


@pytest.mark.parametrize(
    ("tool", "command", "output"),
    [
        ("Bash", API, json.dumps(COMMENTS)),
        ("Bash", f"{API} --jq '.[]'", "\n".join(map(json.dumps, COMMENTS))),
        ("Bash", f"{API} | python3 show.py", TEXT),
        ("mcp__github__get_pull_request_comments", "", json.dumps(COMMENTS)),
    ],
)
def test_it_is_found_as_the_reviewers_words_and_makes_no_rule(repo, agent, tool, command, output):
    agent.prompt("Address the review")
    agent.tool(tool, {"stdout": output}, command=command)
    agent.edit()
    agent.stop("Changed the rounding.")

    assert kept(repo) == [f"(ana, on app.txt) {HEEDED}"]
    (hit,) = repo.json("search", "ledger")
    assert hit["kind"] == "turn"
    assert f"A reviewer wrote: (ana, on app.txt) {HEEDED}" in hit["facts"]
    assert "ledger" not in repo.mem("context")


def test_it_is_kept_only_once_a_turn_acts_on_it(repo, agent):
    agent.prompt("What do the reviewers say of the pull request?")
    agent.tool("Bash", {"stdout": json.dumps(COMMENTS)}, command=API)
    agent.stop("There are two comments, of which the first is valid.")
    assert kept(repo) == []
    agent.turn("Fix the first", "Changed the rounding.")
    assert kept(repo) == [f"(ana, on app.txt) {HEEDED}"]


def test_a_comment_with_no_file_is_known_by_what_it_names(repo, agent):
    said = "Keep `half_down` for the ledger's sake."
    output = f"author:\tana\nstatus:\tcommented\n--\n{said}\n--\nauthor:\tben\n--\n{IGNORED}\n--"
    agent.prompt("Address the review")
    agent.tool("Bash", {"stdout": output}, command="gh pr view 9 --comments")
    agent.edit(new="half_down")
    agent.stop("Changed the rounding.")
    assert kept(repo) == [f"(ana) {said}"]


def test_the_agents_own_reply_is_no_review(repo, agent):
    agent.prompt("Answer the review")
    agent.tool("Bash", {"stdout": json.dumps(COMMENTS[0])}, command=f"{API} -f body=Done")
    agent.edit()
    agent.stop("Changed the rounding.")
    assert kept(repo) == []
