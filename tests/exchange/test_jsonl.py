import io
import json

import pytest

from git_mem.errors import InputError
from git_mem.exchange import jsonl
from tests.sandbox import Repo, pointer, sql

ROWS = [
    {"title": "Café first", "type": "bugfix", "created_at": "2026-03-14T15:30:00Z", "facts": ["a"]},
    {"title": "second \u2028 row", "files_modified": ["src/a.py"]},
]
CLEAN = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in ROWS)


def drafts(data):
    return [record.draft for record in jsonl.read(io.BytesIO(data), "in.jsonl")]


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("utf-16-le"),
        CLEAN.replace("\n", ",\n").encode(),
        CLEAN.replace("\n", "\r\n\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.rstrip().encode(),
        json.dumps(ROWS, indent=2).encode(),
        CLEAN.replace('"title"', '"Title"').replace("bugfix", "BugFix").encode(),
        CLEAN.replace('"2026-03-14T15:30:00Z"', "1773502200000").encode(),
        CLEAN.replace('["a"]', '"[\\"a\\"]"').replace('["src/a.py"]', '"src/a.py"').encode(),
    ],
)
def test_files_as_people_save_them_read_like_clean_ones(data):
    assert drafts(data) == drafts(CLEAN.encode())


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"title": oops', "not valid JSON"),
        (b'{"narrative": "x"}', "no `title`"),
        (b'{"title": {"a": 1}}', "must be text"),
        (b'{"title": "x", "created_at": "soon"}', "not a date"),
        (b"7", "JSON object"),
        (b"[" * 100_000, "nested too deeply"),
        (b'{"title": "caf\xe9"}', "not UTF-8"),
    ],
    ids=range(7),
)
def test_an_error_names_the_line_and_the_cause(line, cause):
    with pytest.raises(InputError, match=f"in.jsonl, line 3: .*{cause}"):
        drafts(b'{"title": "good"}\n\n' + line + b"\n")


def test_an_array_that_was_cut_short_is_refused():
    with pytest.raises(InputError, match="line 2: the array has no closing"):
        drafts(b'[{"title": "a"},\n{"title": "b"},\n')


def test_a_record_merged_into_another_project_is_shown_there(repo):
    repo.load({"title": "a", "project": "shop-fix", "merged_into_project": "shop"})
    (memory,) = repo.json("log")
    assert (memory["project"], memory["merged_into_project"]) == ("shop/shop-fix", "shop")


def test_one_bad_record_imports_nothing(repo):
    rows = '{"title": "good", "project": "new"}\n' + json.dumps({"title": "x" * 3000})
    assert "line 2: a title may have 2,000" in repo.refusal("import", "-", stdin=rows)
    assert sql("SELECT title FROM observations UNION SELECT name FROM projects") == [("shop",)]


def test_repeats_and_forgotten_records_are_skipped(repo):
    rows = [{"title": "plain"}, {"title": "keyed", "key": 7}, {"title": "kept", "type": "Odd"}]
    repo.load(*rows)
    repo.mem("forget", "--yes", 1, 2)
    repo.load(*rows, {"title": "keyed, reworded", "key": "7"})
    assert [(memory["title"], memory["type"]) for memory in repo.json("log")] == [("kept", "odd")]


def test_a_record_goes_to_its_own_project_or_the_current_line(repo):
    tree = repo.worktree("a")
    tree.load({"title": "here"}, {"title": "there", "project": "-My Blog/draft"})
    assert sql("SELECT project FROM observations") == [("shop/a",), ("my_blog/draft",)]
    assert repo.titles("--project", "My Blog") == []
    assert repo.titles("--project", "my_blog/draft") == ["there"]


def test_export_then_import_loses_nothing_and_work_in_flight_still_lands(repo, monkeypatch):
    old = repo.add("old", "-t", "decision", "-f", "app.txt", "--concept", "gotcha", "--local")
    repo.add("new", "--supersedes", old["id"])
    repo.load({"type": "summary", "request": "Fix it", "learned": "A lot"})
    repo.feature("a")
    tip = repo.feature("b").git("rev-parse", "HEAD")
    repo.squash("a")
    repo.git("worktree", "remove", repo.path.parent / "b")
    repo.git("branch", "-qD", "b")
    exported = repo.mem("export", "--all-projects")
    monkeypatch.setenv("GIT_MEM_HOME", str(repo.path.parent / "second"))
    assert Repo(repo.path.parent).json("import", "-", stdin=exported)["skipped"] == 0
    assert repo.mem("export") == exported
    assert repo.json("import", "-", stdin=exported)["imported"] == 0
    repo.git("-c", "core.hooksPath=/dev/null", "merge", "-q", "--squash", tip)
    repo.git("commit", "-qm", "Squash")
    assert pointer("note-b") == "shop"
