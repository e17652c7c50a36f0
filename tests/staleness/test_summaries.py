"""What is done to a memory is done to its summary, its remedy and its turns, and can be undone."""

import pytest

from git_mem.api.edit import edit
from git_mem.model import Ref
from git_mem.view import View
from tests.capture.agent import flush
from tests.recall.conftest import Listener
from tests.staleness.conftest import fix

ERROR = "Exit code 2\nld: cannot find -lfoo: No such file or directory"


def turn(repo):
    return [each for each in repo.json("log") if each["kind"] == "turn"][-1]


def retire(repo, how, memory):
    """Returns the command that undoes it."""
    number = memory["id"]
    if how == "edit":
        repo.mem("edit", number, "--title", "A typo did it", "-m", "Install libfoo3.")
        return "edit", number, "--title", memory["title"], "-m", memory["narrative"]
    if how == "archive":
        repo.mem("archive", number)
    else:
        repo.add("A typo did it", "-m", "Install libfoo3.", "--supersedes", number)
    return "archive", "--undo", number


@pytest.mark.parametrize("how", ["archive", "edit", "supersede"])
def test_a_summary_follows_its_turns(pay, how):
    fix(pay, commit=False)
    agent = Listener(pay)
    agent.prompt("Now count the narwhals in the app's first line")
    agent.replace("1\n", "narwhals = 1\n")
    agent.stop("The app now counts narwhals in its first line.")
    flush(pay)
    before = pay.mem("show", "S1")
    assert "idempotency" in before
    undo = retire(pay, how, turn(pay))
    assert "idempotency" not in pay.mem("show", "S1") + pay.mem("context")
    assert "narwhals" in pay.mem("show", "S1")
    assert ("A typo did it" in pay.mem("show", "S1")) == (how == "edit")
    pay.mem(*undo)
    assert pay.mem("show", "S1") == before


def test_a_summary_with_no_turn_left_tells_nothing(pay):
    fix(pay, commit=False)
    pay.mem("archive", turn(pay)["id"])
    told = pay.mem("context") + pay.mem("show", "S1") + pay.mem("log", "-t", "summary")
    assert "walrus" not in told.lower()
    assert "[stale: all that it told has been archived or superseded]" in pay.mem("show", "S1")


@pytest.mark.parametrize("how", ["archive", "edit", "supersede"])
def test_a_remedy_follows_its_turn(pay, how):
    for session in ("s1", "s2"):
        agent = Listener(pay, session)
        agent.prompt("Fix the build, which is broken again")
        agent.fail("make build", ERROR)
        agent.tool("Bash", {"stdout": ""}, command="ldconfig /opt/walrus")
        agent.tool("Bash", {"stdout": "ok"}, command="make build")
        agent.stop("The build passes again.")
        flush(pay)
    turns = [each for each in pay.json("log") if each["kind"] == "turn"]
    assert "walrus" in pay.mem("context")
    undoings = [retire(pay, how, memory) for memory in turns]
    for told in (Listener(pay, "s3").fail("make build", ERROR), pay.mem("context")):
        assert "walrus" not in told
        assert ("libfoo3" in told) == (how != "archive")
    for undo in undoings:
        pay.mem(*undo)
    assert "walrus" in Listener(pay, "s4").fail("make build", ERROR)


def test_an_edit_takes_the_old_words_out_of_its_turns(pay):
    fix(pay, commit=False)
    before = turn(pay)
    view = View.open(str(pay.path))

    def parts():
        (memory,) = view.get([Ref.of(before["id"])])
        return [(part.speaker, part.text) for each in memory.standing_turns for part in each.parts]

    asked, answered = parts()
    edit(view, before["id"], {"narrative": f"{before['narrative']}\n\nOnly in Europe."})
    assert parts() == [asked, answered, ("editor", "Only in Europe.")]
    edit(view, before["id"], {"narrative": "It was a typo.", "subtitle": ""})
    assert parts() == [("editor", "It was a typo.")]
    assert "alrus" not in str(pay.json("show", before["id"])[0]["turns"][0]["parts"])
    edit(view, before["id"], {"narrative": before["narrative"], "subtitle": before["subtitle"]})
    assert parts() == [asked, answered]
