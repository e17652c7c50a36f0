"""`git mem edit` changes what is given, and everything made from a memory follows."""

import json
import os
import re
from pathlib import Path

import pytest

from git_mem import MemError, Memories
from git_mem.store import embeddings
from git_mem.workspace import Workspace
from tests.capture.agent import Agent, no_worker  # noqa: F401 - a fixture
from tests.sandbox import Repo, sql

TYPO = "Close the pool from its own threed"
RIGHT = "Close the pool from its own thread"
TOKEN = "ghp_" + "Made4up" * 5 + "x"


@pytest.fixture
def note(repo):
    return repo.add(TYPO, "-m", "Else it deadlocks.", "-f", "app.txt", "--concept", "gotcha")


def shown(repo, number=1):
    return repo.json("show", number)[0]


def editor(command):
    return {"GIT_EDITOR": command}


def store_holds(word):
    files = [file for file in Path(os.environ["GIT_MEM_HOME"]).rglob("*") if file.is_file()]
    return any(word.encode() in file.read_bytes() for file in files)


@pytest.mark.parametrize(
    ("options", "changed"),
    [
        (("--title", RIGHT), {"title": RIGHT}),
        (("-m", "One.", "-m", "-"), {"narrative": "One.\n\nTwo."}),
        (("-m", ""), {"narrative": ""}),
        (("-t", "Decision"), {"type": "decision"}),
        (("-f", "README"), {"files_modified": ["README"]}),
        (("-f", ""), {"files_modified": []}),
        (("--concept", "Pools,threads"), {"concepts": ["pools", "threads"]}),
    ],
)
def test_only_what_is_given_changes(repo, note, options, changed):
    after = repo.json("edit", 1, *options, stdin="Two.")
    assert after == note | changed | {"edited_at": after["edited_at"], "tokens": after["tokens"]}
    (name,) = changed
    assert [each["earlier"] for each in shown(repo)["history"]] == [{name: note[name]}]


def test_only_show_gives_the_earlier_text(repo, note):
    assert repo.mem("edit", "#1", "--title", RIGHT) == "Changed the title of #1."
    assert re.search(f"Before the edit of .* by Dev:\n    Title: {TYPO}", repo.mem("show", 1))
    assert repo.json("search", "threed") == []
    for command in (["search", "thread", "--json"], ["context"], ["recall", "close the pool"]):
        said = repo.mem(*command)
        assert RIGHT in said
        assert TYPO not in said


def test_the_same_text_again_is_no_edit(repo, note):
    assert repo.mem("edit", 1, "--title", f" {TYPO} ") == "#1 is unchanged."
    assert repo.mem("edit", 1) == "#1 is unchanged."
    assert shown(repo) == note


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ((1, "--title", " "), "needs a title"),
        ((1, "-t", "summary"), "not a type"),
        ((1, "--title", RIGHT, "-f", "../out"), "outside the repository"),
        ((7, "--title", RIGHT), "no memory #7"),
        (("1,2", "--title", RIGHT), "one memory"),
    ],
)
def test_a_refused_edit_changes_nothing(repo, note, options, cause):
    assert cause in repo.refusal("edit", *options)
    assert repo.json("log") == [note]


def test_new_text_is_redacted(repo, note):
    repo.mem("edit", 1, "-m", f"Use {TOKEN} <private>walrus</private>")
    assert shown(repo)["narrative"] == "Use [redacted]"
    assert not store_holds(TOKEN)


def test_the_editor_changes_only_what_was_typed_over(repo):
    awkward = {"narrative": "# Heading\n\nFile: no field", "facts": ["a\n\n  b", "c"]}
    repo.load({"title": TYPO, "type": "odd", "files_read": ["/abs/x"], **awkward})
    before = shown(repo)
    script = "sed -i -e s/threed/thread/ -e 's/^Fact: c/Fact: d/' -e 's/^File:$/File: app.txt/'"
    after = repo.json("edit", 1, env=editor(script))
    changed = {name for name in after if after[name] != before[name]} - {"tokens", "edited_at"}
    assert changed == {"title", "facts", "files_modified"}
    assert after["facts"] == ["a\n\n  b", "d"]


def test_the_editor_never_overwrites_a_newer_edit(repo, note):
    script = "git-mem edit 1 --title Theirs && sed -i s/threed/walrus/"
    said = repo.refusal("edit", 1, env=editor(script))
    assert "someone changed the title" in said
    assert "walrus" in Path(said.split()[-1]).read_text()
    assert shown(repo)["title"] == "Theirs"


def test_a_file_with_only_a_title_and_a_narrative_keeps_the_other_fields(repo, note):
    after = repo.json("edit", 1, env=editor(r"printf 'New\r\n\r\nText\r\n' >"))
    assert (after["title"], after["narrative"], after["concepts"]) == ("New", "Text", ["gotcha"])


@pytest.mark.parametrize("command", ["false", "no-such-editor", "rm", ": >"])
def test_an_editor_that_fails_changes_nothing(repo, note, command):
    assert "nothing was changed" in repo.refusal("edit", 1, env=editor(command))
    assert repo.json("log") == [note]
    assert list(Path(os.environ["GIT_MEM_HOME"], "editing").iterdir()) == []


@pytest.mark.parametrize("mistake", ["s/^Type.*/Type: wish/", "s/^Type/Kind/", "1G", "$q3"])
def test_typed_text_outlasts_a_mistake_until_the_memory_is_forgotten(repo, note, mistake):
    said = repo.refusal("edit", 1, env=editor(f"sed -i -e s/deadlocks/walrus/ -e '{mistake}'"))
    assert "Else it walrus." in Path(said.split()[-1]).read_text()
    assert repo.json("log") == [note]
    repo.mem("forget", "--yes", 1)
    assert not store_holds("walrus")


def test_forgetting_erases_the_history_and_keeps_the_first_text_out(repo):
    repo.load({"title": TYPO})
    repo.mem("edit", 1, "--title", RIGHT)
    repo.load({"title": TYPO})
    assert repo.titles() == [RIGHT]
    repo.mem("forget", "--yes", 1)
    assert not store_holds("threed")
    repo.load({"title": TYPO})
    assert repo.titles() == []


def test_an_export_carries_the_history(repo, tmp_path, monkeypatch):
    first = {"title": TYPO, "concepts": ["a"], "created_at": "2026-01-02"}
    repo.load(first)
    repo.mem("edit", 1, "--title", RIGHT, "--concept", "b")
    before, exported = shown(repo), repo.mem("export")
    monkeypatch.setenv("GIT_MEM_HOME", str(tmp_path / "other"))
    other = Repo.create(tmp_path / "new" / "shop").init()
    assert other.call("import", "-", stdin=exported).stderr == ""
    assert shown(other) == before
    other.load(first)
    assert other.titles() == [RIGHT]


def test_an_imported_history_is_checked_and_redacted(repo):
    edit = {"uid": "e", "version": 1, "at": "2026-01-02", "fields": ["title"]}
    repo.load({"title": "Now", "history": [edit | {"earlier": {"title": TOKEN}}]})
    assert shown(repo)["history"][0]["earlier"] == {"title": "[redacted]"}
    assert "version" in repo.refusal(
        "import", "-", stdin=json.dumps({"title": "x", "history": [{}]})
    )


def test_vectors_are_made_again_and_never_from_the_old_text(repo, note):
    store = Workspace.open(str(repo.path)).store
    ((ref, fingerprint),) = embeddings.fingerprints(
        store, [Memories(repo.path).get(1)[0].ref]
    ).items()
    embeddings.save(store, 1, ref, fingerprint, 1, b"..")
    assert sql("SELECT count(*) FROM embeddings") == [(1,)]
    repo.mem("edit", 1, "--title", RIGHT)
    embeddings.save(store, 1, ref, fingerprint, 1, b"..")
    assert sql("SELECT count(*) FROM embeddings") == [(0,)]


def test_folder_blocks_follow(repo):
    repo.commit("src/a.py")
    repo.commit("lib/b.py")
    repo.mem("init", "--no-history", "--folders=local")
    number = repo.add(TYPO)["id"]
    repo.mem("edit", number, "-f", "src/a.py")
    assert TYPO in (repo.path / "src/CLAUDE.local.md").read_text()
    repo.mem("edit", number, "--title", RIGHT, "-f", "lib/b.py")
    assert RIGHT in (repo.path / "lib/CLAUDE.local.md").read_text()
    assert not (repo.path / "src/CLAUDE.local.md").exists()


def test_a_memory_is_fresh_once_it_is_about_a_file_that_exists(repo, note):
    repo.git("rm", "-q", "app.txt")
    repo.commit("new.txt")
    assert repo.json("edit", 1, "-m", "Still so.")["stale"]
    assert not repo.json("edit", 1, "-f", "new.txt")["stale"]
    repo.git("rm", "-q", "new.txt")
    repo.commit("README")
    assert "new.txt was deleted" in shown(repo)["stale_reason"]


def test_a_new_narrative_outlives_an_earlier_rewrite_but_not_a_later_one(repo, note):
    repo.commit("app.txt", "".join(f"second version, line {n}\n" for n in range(40)))
    assert repo.json("edit", 1, "--title", RIGHT)["stale"]
    assert not repo.json("edit", 1, "-m", "True of the new file.")["stale"]
    repo.load({"title": "An import reviews the past"})
    assert not shown(repo)["stale"]
    repo.commit("app.txt", "".join(f"third version, row {n}\n" for n in range(40)))
    assert shown(repo)["stale"]


def test_an_edit_of_a_commits_memory_outlasts_a_rebase_and_an_amendment(repo):
    repo.git("switch", "-qc", "work")
    repo.commit("a.txt", message="wip")
    repo.mem("edit", 1, "--title", RIGHT)
    repo.git("switch", "-q", "main")
    repo.commit("b.txt", message="Add b")
    repo.git("rebase", "-q", "main", "work")
    repo.git("commit", "-q", "--amend", "-m", "wip", "-m", "The reason.")
    assert sorted(repo.titles()) == ["Add b", RIGHT]
    assert shown(repo)["narrative"] == "The reason."


def test_an_edited_summary_keeps_its_words_but_none_that_are_forgotten(repo):
    agent = Agent(repo)
    agent.fix("zebra")
    repo.mem("flush")
    repo.mem("edit", "S1", "--title", "Animal crashes")
    agent.fix("otter")
    repo.mem("flush")
    assert shown(repo, "S1")["title"] == "Animal crashes"
    assert "summary" in repo.refusal("edit", "S1", "-t", "bugfix")
    repo.mem("edit", "S1", env=editor("sed -i 's/^Completed: /&Monday. /'"))
    repo.mem("forget", "--yes", 1)
    assert "zebra" not in repo.mem("show", "S1")


def test_the_user_edits_their_rule_and_an_agent_cannot(repo, note):
    repo.mem("pin", 1)
    assert "standing rule" in repo.refusal("edit", 1, "-m", "Never mind.", env={"CLAUDECODE": "1"})
    assert repo.json("edit", 1, "--title", RIGHT)["pinned_here"]


def test_a_path_that_does_not_exist_is_kept_with_a_warning(repo, note):
    for command in (("add", "Another"), ("edit", 1)):
        done = repo.call(*command, "-f", "ap.txt", "-f", "README", "--json")
        assert done.stderr == "git mem: ap.txt does not exist here\n"
        assert json.loads(done.stdout)["files_modified"] == ["ap.txt", "README"]


def test_the_library_edits(repo, note):
    memories = Memories(repo.path)
    memory = memories.edit(1, title=RIGHT, files="README", facts="One fact")
    assert (memory.files, memory.facts, memory.concepts) == (
        ("README",),
        ("One fact",),
        ("gotcha",),
    )
    assert dict(memory.history[0].earlier)["title"] == TYPO
    with pytest.raises(MemError, match="must be text"):
        memories.edit(1, title=7)
