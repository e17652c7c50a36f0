import pytest

from git_mem.errors import MemError
from git_mem.explain.why import why
from git_mem.view import View
from git_mem.workspace import Workspace
from tests.sandbox import Repo


def ask(repo, target):
    return why(View.open(str(repo.path)), target, start=str(repo.path))


def titles(memories):
    return [memory.title for memory in memories]


@pytest.fixture
def worked(repo):
    """The branch `retry` has written line 5, and the trunk has moved on."""
    repo.git("switch", "-qc", "retry")
    repo.set_line(30, "first")
    repo.set_line(5, "retry")
    repo.load({"title": "An aside"}, {"title": "Retry once", "type": "decision"})
    repo.commit("other.txt", message="Tidy")
    repo.git("switch", "-q", "main")
    repo.set_line(18, "elsewhere")
    return repo


def test_a_squash_is_followed_to_the_commit_that_wrote_the_line(worked):
    worked.squash("retry")
    worked.git("branch", "-qD", "retry")
    worked.add("Numbers are lines", "-f", "app.txt")
    said = worked.mem("why", "app.txt:5")
    order = ["A title only", "branch retry", "Retry once", "An aside", "retry  ← wrote this line"]
    order += ["Set line 30", "Tidy", "Earlier versions", "Other memories", "Numbers are lines"]
    assert [said.index(part) for part in order] == sorted(said.index(part) for part in order)
    assert "Set line 18" not in said and "Set line 18" in worked.mem("why", "app.txt")

    worked.git("reflog", "expire", "--expire=now", "--all")
    worked.git("gc", "-q", "--prune=now")
    (branch,) = worked.json("why", "app.txt:5")["origins"][0]["branches"]
    assert "Set line 5 to retry" in [commit["title"] for commit in branch["commits"]]


@pytest.mark.parametrize("how", ["merge", "rebase"])
def test_merges_and_rebases_lead_to_the_branch_too(worked, how):
    if how == "merge":
        worked.git("merge", "-qm", "Pull request 7", "retry")
    else:
        worked.git("cherry-pick", "main..retry")
    (origin,) = ask(worked, "app.txt:5").origins
    assert origin.commit.title == "Set line 5 to retry"
    assert (origin.merge and origin.merge.title) == ("Pull request 7" if how == "merge" else None)
    (branch,) = origin.branches
    assert (branch.adoption.how, titles(branch.notes)) == (how, ["Retry once", "An aside"])
    assert ask(worked, "app.txt:18").origins[0].branches == []


def test_a_squash_of_a_squash_and_a_rename_hide_nothing(worked):
    worked.git("switch", "-qc", "release")
    worked.squash("retry", "Take retry")
    worked.git("switch", "-q", "main")
    worked.squash("release")
    worked.git("mv", "app.txt", "nëw: name.txt")
    worked.git("commit", "-qm", "Rename")
    (origin,) = ask(worked, "nëw: name.txt:5").origins
    assert {"Retry once", "Set line 5 to retry", "Take retry"} <= set(titles(origin.memories))


def test_a_branch_that_lands_twice_tells_only_of_that_time(repo):
    for number in (5, 30):
        repo.git("switch", "-q", *(["-c"] if number == 5 else []), "long")
        repo.set_line(number, "new")
        repo.add(f"About {number}")
        repo.git("switch", "-q", "main")
        repo.squash("long")
    (branch,) = ask(repo, "app.txt:5").origins[0].branches
    assert titles(branch.notes) == ["About 5"]


def test_a_line_is_followed_past_reformatting_and_moves_to_its_earlier_wordings(repo):
    repo.commit("a.py", "import os\nsend(host, 'x', tries=1)\n", "Send the report")
    repo.commit("a.py", "import os\nsend(host, 'x', tries=3)\n", "Try thrice: the gateway drops")
    repo.commit("a.py", 'import os\nsend(\n    host,\n    "x",\n    tries=3,\n)\n', "Format")
    repo.write("a.py", "import os\n")
    repo.commit("b c.py", 'def go():\n    send(host, "x",\n         tries=3)\n', "Split")
    answer = ask(repo, "b c.py:3")
    assert answer.text == "tries=3)"
    assert titles(origin.commit for origin in answer.origins) == ["Try thrice: the gateway drops"]
    assert titles(answer.passed) == ["Split", "Format"]
    assert titles(answer.earlier) == ["Send the report"]


def test_a_line_that_lost_its_end_was_changed_and_not_wrapped(repo):
    repo.commit("a.py", "send(host, tries=3)\n", "Send")
    repo.commit("a.py", "send(host)\n", "Never try again")
    assert ask(repo, "a.py:1").origins[0].commit.title == "Never try again"


def test_a_commit_that_wrote_some_of_the_lines_is_not_said_to_have_only_reformatted(repo):
    repo.commit("a.py", "send('host', tries=3)\n", "Send")
    repo.commit("a.py", 'send("host", tries=3)\n', "Requote")
    repo.commit("a.py", "send('host', tries=3)\nclose()\n", "Close afterwards")
    repo.commit("a.py", 'send("host", tries=3)\nclose()\nlog_it()\n', "Log it")
    answer = ask(repo, "a.py:1-3")
    assert {o.commit.title for o in answer.origins} == {"Send", "Close afterwards", "Log it"}
    assert [commit.title for commit in answer.passed] == ["Requote"]


def test_commits_that_git_is_told_to_ignore_are_passed_over(repo):
    repo.commit("a.py", "limit = max_items * 2\n", "Double the limit")
    renamed = repo.commit("a.py", "limit = most_items * 2\n", "Rename everything")
    repo.git("config", "--global", "blame.ignoreRevsFile", "missing-here")
    assert ask(repo, "a.py:1").origins[0].commit.title == "Rename everything"
    repo.write("missing-here", f"{renamed}\n")
    assert ask(repo, "a.py:1").origins[0].commit.title == "Double the limit"


def test_of_many_notes_only_those_that_bear_on_the_line_are_listed(repo):
    repo.commit("a.py", "timeout = 30\n", "Wait")
    notes = ["Logs rotate", "Names are sorted", "Tax is rounded", "Timeouts are in seconds"]
    repo.load(*({"title": title, "files_modified": ["a.py"]} for title in notes))
    repo.add("Never import this twice", "-f", "a.py", "--concept", "gotcha")
    assert titles(ask(repo, "a.py:1").memories) == [notes[-1], "Never import this twice"]
    assert len(ask(repo, "a.py").memories) == 5


@pytest.fixture
def plain(tmp_path):
    plain = Repo.create(tmp_path / "shop")
    Workspace.enrol(str(plain.path))
    return plain


def test_uncommitted_lines_ranges_and_whole_files_are_answered(plain):
    plain.write("app.txt", "typed\n" + (plain.path / "app.txt").read_text())
    plain.write("new.txt", b"caf\xe9\n")
    plain.write("empty.txt", "")
    for target in ("app.txt:1", "new.txt:1"):
        assert (ask(plain, target).uncommitted, ask(plain, target).origins) == (1, [])
    for target, lines in (("app.txt:1-3", 2), ("app.txt", 40), ("app.txt:2:7", 1)):
        assert [(o.commit.title, o.lines) for o in ask(plain, target).origins] == [("Start", lines)]
    assert ask(plain, "empty.txt").origins == []


def test_a_bad_target_is_refused_with_the_cause(plain):
    for target, cause in (
        ("app.txt:0", "has 40 lines, so it has no line 0"),
        ("app.txt:41", "has 40 lines, so it has no line 41"),
        ("app.txt:9-3", "no lines 9-3"),
        ("app.txt:five", "'five' is not a line number"),
        ("none.txt", "there is no file none.txt"),
        ("none.txt:3", "none.txt is not a file here"),
        ("../outside", "outside the repository"),
    ):
        with pytest.raises(MemError, match=cause):
            ask(plain, target)
