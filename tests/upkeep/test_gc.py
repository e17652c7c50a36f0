import pytest

from tests.sandbox import sql

pytestmark = pytest.mark.usefixtures("replayed_hooks")


def test_gc_lists_by_reason_asks_and_deletes_nothing(repo):
    repo.load({"title": "stale", "files_read": ["app.txt"]}, {"title": "Twice", "key": "1"})
    repo.load({"title": "twice ", "key": "2"}, {"title": "twice", "narrative": "but more"})
    repo.git("rm", "-q", "app.txt")
    repo.git("commit", "-qm", "Drop")
    for branch in ("open", "gone"):
        repo.git("switch", "-qc", branch, "main")
        repo.commit(f"{branch}.txt", message="Work")
        repo.add("on a branch")
    repo.git("switch", "-q", "main")
    repo.git("branch", "-qD", "gone")
    everything = sql("SELECT id FROM observations")

    found = [(m["reason"], m["title"], m["project"]) for m in repo.json("gc", "--dry-run")]
    assert found == [
        ("stale", "stale", "shop"),
        ("duplicate", "twice", "shop"),
        ("abandoned", "Work", "shop/gone"),
    ]
    assert "nothing was changed" in repo.refusal("gc")
    assert repo.json("archive", "--list") == []
    assert "(repeats #2)" in repo.mem("gc", "--only", "duplicate", stdin="y\n")
    assert "Archived 2 memories" in repo.mem("gc", "--yes")
    assert len(repo.titles("--all")) == len(everything) - 3
    assert sql("SELECT id FROM observations") == everything


def test_gc_gives_back_free_space_and_search_still_works(repo):
    repo.load({"title": "narwhal"})
    sql("CREATE TABLE filler AS SELECT zeroblob(1000000)")
    sql("DROP TABLE filler")
    assert "Nothing to archive" in repo.mem("gc")
    assert sql("PRAGMA freelist_count") == [(0,)]
    assert [memory["title"] for memory in repo.json("search", "narwhal")] == ["narwhal"]


def test_many_old_commits_are_counted_and_notes_are_listed(repo):
    for number in range(6):
        repo.commit("old.txt", "same\n" * (number + 1), f"Change number {number}")
    repo.add("About the old file", "-f", "old.txt")
    repo.git("rm", "-q", "old.txt")
    repo.commit("new.txt")
    said = repo.mem("gc", "--dry-run")
    assert "About the old file" in said and "6 commits made on" in said and "number" not in said
    assert repo.mem("gc", "--dry-run", "--verbose").count("Change number") == 6
