"""`add --global` makes a note that every project sees, and nobody else."""

import pytest

from git_mem import Memories
from tests.sandbox import Repo

NOTE = "Indent with tabs"


@pytest.fixture
def blog(repo, tmp_path):
    """Another project, in a store that has the personal note #1."""
    repo.git("switch", "-qc", "unmerged")
    assert "personal note" in repo.mem("add", NOTE, "--global", "-t", "decision", "-f", "app.txt")
    return Repo.create(tmp_path / "blog").init()


def test_every_project_sees_it_marked_as_personal(repo, blog):
    for reading in (["log"], ["search", "tabs"], ["context"], ["recall", "indent with tabs here"]):
        (row,) = [row for row in blog.mem(*reading).split("\n") if NOTE in row]
        assert "personal" in row
    (note,) = blog.json("log", "--global", "-f", "app.txt")
    assert (note["personal"], note["local"]) == (True, True)


def test_it_is_edited_pinned_archived_and_forgotten_from_any_project(repo, blog):
    blog.mem("edit", 1, "-m", "Never spaces.", "-f", "README")
    blog.mem("pin", 1)
    assert f"#1 [personal; about README] {NOTE}\n  Never spaces." in repo.mem("context")
    blog.mem("archive", 1)
    assert repo.titles() == []
    assert len(repo.json("archive", "--list")) == 1
    blog.mem("forget", "--yes", 1)
    assert repo.json("archive", "--list") == []


def test_it_is_in_nothing_that_other_people_read(hosted):
    shop, _ = hosted
    shop.commit("src/a.py")
    shop.add("Shared", "-f", "src/a.py")
    shop.add(NOTE, "--global", "-f", "src/a.py", "--pin")
    shop.mem("init", "--no-history", "--folders=shared")
    shop.mem("folders")
    shop.git("push", "-q")
    assert shop.json("sync", "--yes")["sent"]["memories"] == 2
    assert NOTE not in (shop.path / "src/CLAUDE.md").read_text()
    for command in (
        ["report"],
        ["report", "HEAD~..HEAD"],
        ["report", "--all-projects"],
        ["export"],
    ):
        assert NOTE not in shop.mem(*command)


def test_an_export_of_the_whole_store_keeps_it_personal(blog, tmp_path, monkeypatch):
    exported = blog.mem("export", "--all-projects").replace('"local": true', '"local": false')
    monkeypatch.setenv("GIT_MEM_HOME", str(tmp_path / "other"))
    other = Repo.create(tmp_path / "wiki").init()
    other.mem("import", "-", stdin=exported)
    assert [(m["title"], m["personal"], m["local"]) for m in other.json("log")] == [
        (NOTE, True, True)
    ]


def test_it_needs_no_repository(repo, tmp_path):
    Repo(tmp_path).mem("add", NOTE, "--global")
    assert repo.titles() == [NOTE]


def test_only_another_personal_note_supersedes_it(repo, blog):
    assert "--global" in blog.refusal("add", "Indent with spaces", "--supersedes", 1)
    Memories(blog.path).add("Indent by two", supersedes=1, personal=True)
    assert repo.titles() == ["Indent by two"]


def test_forgetting_a_projects_memories_leaves_it_alone(repo, blog):
    assert blog.mem("forget", "--yes", "--project", "shop") == "Forgot 0 memories."
    assert blog.mem("forget", "--yes", "-t", "decision") == "Forgot 0 memories."
    assert blog.mem("forget", "--yes", "--global") == "Forgot 1 memory."


def test_it_is_no_project_of_its_own(blog):
    assert "nothing to migrate" in blog.mem("migrate-names")
    assert "Personal" not in blog.refusal("log", "--project", "nowhere")
