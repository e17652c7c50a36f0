"""Adding, listing, showing and forgetting."""

import pytest

from tests.sandbox import Repo, sql
from tests.terminal import on_a_terminal


def test_a_memory_has_its_provenance_and_root_relative_paths(repo):
    commit = repo.commit("src/a.py")
    memory = Repo(repo.path / "src").add("A note", "-m", "One.", "-m", "Two.", "-f", "a.py")
    assert repo.json("show", f"#{memory['id']}") == [memory]
    assert (memory["narrative"], memory["files_modified"]) == ("One.\n\nTwo.", ["src/a.py"])
    assert (memory["branch"], memory["commit"], memory["author"]) == ("main", commit, "Dev")


def test_a_file_named_through_a_linked_folder_is_known_as_git_knows_it(repo):
    repo.commit("src/a.py")
    (repo.path / "link").symlink_to("src")
    assert repo.add("A note", "-f", "link/a.py")["files_modified"] == ["src/a.py"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["add", " "], "needs a title"),
        (["add", "x", "-t", "bug"], "choose from bugfix"),
        (["add", "x", "-f", "../outside"], "outside the repository"),
        (["add", "x", "--supersedes", "99"], "no memory #99"),
        (["show", "twelve"], "not a memory id"),
        (["log", "--since", "notadate"], "notadate"),
        (["log", "--project", "nonesuch"], "the store has: shop"),
    ],
)
def test_bad_input_is_refused_with_its_cause(repo, arguments, cause):
    assert cause in repo.refusal(*arguments)
    assert repo.titles() == []


def test_filters_combine(repo):
    repo.load(
        {
            "title": "a",
            "type": "bugfix",
            "created_at": "2026-03-01T23:30:00Z",
            "files_read": ["src/a.py"],
        },
        {"title": "b", "type": "decision", "created_at": "2019-01-01", "concepts": ["Gotcha"]},
        {"title": "c", "created_at": "2020-01-01", "files_modified": ["src2/c.py"]},
        {"type": "summary", "request": "d"},
    )
    assert repo.titles() == ["a", "c", "b"]
    assert repo.titles("--reverse", "-n", 2) == ["c", "a"]
    assert repo.titles("--since", "2026-03-01", "--until", "2026-03-01") == ["a"]
    assert repo.titles("--type", "Decision,bugfix") == ["a", "b"]
    assert repo.titles("--concept", "gotcha") == ["b"]
    assert repo.titles("--file", "src/") == ["a"]
    assert repo.titles("--file", "*.py", "--type", "discovery") == ["c"]
    assert repo.mem("log", "--type", "summary").startswith("S1 ")


def test_an_adopted_memory_shows_where_it_came_from(repo):
    repo.feature("a")
    repo.squash("a")
    assert "(shop/a → shop)" in repo.mem("log")
    assert "Adopted:  into shop (squash " in repo.mem("show", 2)


def test_secrets_reach_the_store_by_no_route(repo):
    repo.add("PGPASSWORD=madeup1 works", "-m", "<PRIVATE>madeup2")
    repo.commit("x.txt", message="Use https://app:madeup3@example.com <private>madeup4\n\nmadeup5")
    repo.load({"title": "x", "facts": ["token=madeup6"], "key": "secret=madeup7", "branch": "pwd"})
    for file in (repo.path.parent / "store").rglob("*"):
        assert file.is_dir() or b"madeup" not in file.read_bytes()


def test_forgetting_asks_erases_and_frees_no_id(repo):
    number = repo.add("The quokka incident", "-f", "quokka.py")["id"]
    assert "--yes" in repo.refusal("forget", number)
    repo.mem("forget", number, stdin="y\n")
    for file in (repo.path.parent / "store").rglob("*"):
        assert file.is_dir() or b"quokka" not in file.read_bytes()
    assert repo.add("Another")["id"] > number


def test_a_memorys_text_cannot_act_on_the_terminal(repo):
    repo.add("a\x1b]0;title\x07\u202eb", "-m", "c\x1b[2J\rd")
    assert not set("\x1b\x07\u202e\r") & set(repo.mem("log") + repo.mem("show", 1))


def test_a_terminal_that_is_not_utf8_gets_what_it_can_show(repo, real_processes):
    repo.add("修复 café")
    ascii_only = {"PYTHONIOENCODING": "ascii"}
    assert "?? caf?" in repo.mem("log", env=ascii_only)
    assert repo.json("log", env=ascii_only)[0]["title"] == "修复 café"


def test_colour_and_paging_follow_gits_settings(repo):
    repo.add("A note")
    repo.git("config", "core.pager", "sed s/^/paged:/")
    repo.git("config", "alias.output-only", "!git mem log </dev/null 2>/dev/null")
    for command in (["mem", "log"], ["output-only"]):
        assert on_a_terminal(repo, command).startswith("paged:\x1b[33m#1")
    plain = ["--no-pager", "-c", "color.ui=never"]
    assert on_a_terminal(repo, [*plain, "mem", "log"]).startswith("#1")
    assert repo.mem("log").startswith("#1")
    assert repo.git("-c", "color.ui=always", "mem", "log").startswith("\x1b[33m#1")


def test_flush_leaves_a_small_backlog_embedded(repo):
    semantic = ("-c", "mem.semantic=true", "mem")
    repo.git(*semantic, "index")
    repo.add("A note")
    repo.git(*semantic, "flush")
    assert sql("SELECT count(*) FROM embeddings") == [(1,)]
