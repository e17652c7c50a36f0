import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from git_mem.api import adopt, forget
from git_mem.errors import MemError
from git_mem.exchange.claude_mem import importer
from git_mem.exchange.claude_mem.foreign_paths import relative
from git_mem.model import Ref
from git_mem.store import projects, reading
from git_mem.view import View
from tests.exchange.claude_mem_databases import EPOCH, create, observation
from tests.sandbox import Repo, pointer, sql


@pytest.fixture
def store():
    return View.open(all_projects=True).store


def load(store, path):
    importer.load(store, None, path and str(path))
    return list(reading.everything(store, None))


def test_observations_summaries_and_prompts_arrive_whole_and_redacted(store, tmp_path):
    lists = {"facts": '["a", "b"]', "files_read": '["/home/dev/shop/src/a.py"]'}
    summary = {"id": 1, "project": "shop", "request": "Fix it", "files_edited": '["b.py"]'}
    create(
        Path.home() / ".claude-mem/claude-mem.db",
        observations=[observation(1, narrative="Said <private>this</private>", **lists)],
        session_summaries=[summary | {"notes": "None left", "created_at_epoch": EPOCH}],
    )
    note, talk = load(store, None)
    assert (note.type, note.facts, note.files_read) == ("bugfix", ("a", "b"), ("src/a.py",))
    assert (note.created_at, note.session) == ("2026-03-01T10:00:00Z", "c1")
    assert "this" not in note.narrative
    assert (talk.title, talk.narrative, talk.files_modified) == ("Fix it", "None left", ("b.py",))
    assert sql("SELECT project_id, session, text FROM prompts") == [(note.project_id, "c1", "Why?")]


@pytest.mark.parametrize("nested", [False, True])
def test_a_moved_data_folder_is_found_through_its_settings(store, nested):
    create(Path.home() / "moved/claude-mem.db", observations=[observation(1)])
    settings = {"CLAUDE_MEM_DATA_DIR": "~/moved"}
    file = Path.home() / ".claude-mem/settings.json"
    file.parent.mkdir()
    file.write_text(json.dumps({"env": settings} if nested else settings), encoding="utf-8-sig")
    assert len(load(store, None)) == 1


def test_settings_that_cannot_be_read_leave_the_usual_folder(store):
    create(Path.home() / ".claude-mem/claude-mem.db", observations=[observation(1)])
    (Path.home() / ".claude-mem/settings.json").write_text("{")
    assert len(load(store, None)) == 1


def test_old_columns_and_odd_values_lose_no_observation(store, tmp_path):
    rows = [
        {"id": 1, "project": "shop", "text": "First line\nSecond", "created_at": "2026-03-01"},
        {"id": 2, "project": None, "facts": "not json", "concepts": '[{"a": 1}]'},
        {"id": 3, "project": "shop", "created_at_epoch": "soon", "type": "summary"},
        {"id": 4, "project": "shop", "title": "x" * 3000, "text": b"\xff" + b"y " * 1_000_000},
    ]
    path = create(tmp_path / "old.db", observations=rows, sdk_sessions=[], user_prompts=[])
    titles = [memory.title for memory in load(store, path)]
    assert titles == ["First line", "not json", "(untitled)", "x" * 199 + "…"]
    assert len(load(store, path)) == 4


def test_only_a_row_that_no_memory_can_hold_is_cut_and_that_is_said(store, tmp_path):
    long, facts = "word " * 100_000 + "end", json.dumps(["fact " * 20_000 + "end"])
    rows = [observation(1, narrative=long), observation(2, narrative=long * 3, facts=facts)]
    counts = importer.load(store, None, str(create(tmp_path / "long.db", observations=rows)))
    whole, cut = reading.everything(store, None)
    assert whole.narrative == long
    assert (cut.narrative[-1], list(cut.facts)) == ("…", json.loads(facts))
    assert "cut 1 row that a memory cannot hold; claude-mem has the rest" in counts.notes


def test_a_database_in_use_is_read_with_its_log_and_left_as_it_was(store, tmp_path):
    def files():
        return {file.name: file.read_bytes() for file in path.parent.iterdir()}

    path = create(tmp_path / "theirs" / "claude-mem.db", observations=[observation(1)])
    idle = files()
    load(store, path.parent)
    assert files() == idle
    with closing(sqlite3.connect(path, isolation_level=None)) as worker:
        worker.execute("INSERT INTO observations (id, project, title) VALUES (2, 'shop', 'logged')")
        busy = files()
        assert [memory.title for memory in load(store, path)] == ["n1", "logged"]
        assert files() == busy


def test_repeating_adds_only_what_is_new_and_nothing_forgotten(store, tmp_path):
    path = create(tmp_path / "a.db", observations=[observation(1), observation(2)])
    load(store, path)
    forget.forget(View.open(all_projects=True), [Ref.of(1)])
    load(store, create(tmp_path / "b.db", observations=[observation(2, title="another")]))
    assert [memory.title for memory in load(store, path)] == ["n2", "another"]
    assert sql("SELECT count(*) FROM prompts") == [(1,)]


def test_a_pointer_set_later_is_taken_over_unless_the_user_undid_it(store, tmp_path):
    row = observation(1, project="shop/x")
    load(store, create(tmp_path / "a.db", observations=[row]))
    later = create(tmp_path / "b.db", observations=[row | {"merged_into_project": "shop"}])
    assert [memory.merged_into_project for memory in load(store, later)] == ["shop"]
    adopt.overrule_by_name(store, projects.named(store, "shop"), None, branch="x", undo=True)
    assert [memory.merged_into_project for memory in load(store, later)] == [None]


def test_a_project_waits_for_init_and_its_worktrees_can_be_adopted(tmp_path):
    rows = [
        observation(1, project="My-Shop"),
        observation(2, project="My-Shop/open"),
        observation(3, project="flat", merged_into_project="My-Shop"),
    ]
    path = create(tmp_path / "old.db", observations=rows, user_prompts=[])
    said = Repo(tmp_path).run("git", "mem", "import", "--from", "claude-mem", path).stderr
    assert "no repository is known for my_shop" in said
    shop = Repo.create(tmp_path / "my-shop").init()
    assert shop.titles() == ["n3", "n1"]
    shop.mem("adopt", "--branch", "open")
    assert pointer("n2") == "my_shop"


def cloned_from(remote, folder):
    repo = Repo.create(folder)
    repo.git("remote", "add", "origin", f"https://example.invalid/team/{remote}.git")
    return repo.init()


def test_a_project_joins_the_repository_in_the_folder_that_it_was_named_for(store, tmp_path):
    path = create(tmp_path / "old.db", observations=[observation(1)])
    webshop = cloned_from("webshop", tmp_path / "shop")
    load(store, path)
    assert len(load(store, path)) == 1
    assert (webshop.titles(), sql("SELECT count(*) FROM prompts")) == (["n1"], [(1,)])
    webshop.mem("migrate-names", "--undo", "--yes")
    assert webshop.titles() == []


def test_a_waiting_project_joins_at_init_though_the_remote_has_another_name(store, tmp_path):
    load(store, create(tmp_path / "old.db", observations=[observation(1)]))
    assert cloned_from("webshop", tmp_path / "shop").titles() == ["n1"]


def test_a_folder_name_that_two_repositories_share_joins_neither(store, tmp_path):
    repos = [cloned_from(name, tmp_path / name / "shop") for name in ("one", "two")]
    load(store, create(tmp_path / "old.db", observations=[observation(1)]))
    assert [repo.titles() for repo in repos] == [[], []]


def test_what_is_not_its_database_is_refused_by_name(store, tmp_path):
    (tmp_path / "text.db").write_text("not a database " * 100)
    for path, cause in (
        (tmp_path / "none.db", "there is no database at"),
        (tmp_path / "text.db", "cannot be read as claude-mem's"),
        (create(tmp_path / "other.db"), "is not claude-mem's"),
        (store.path, "is not claude-mem's"),
    ):
        with pytest.raises(MemError, match=cause):
            load(store, path)


@pytest.mark.parametrize(
    ("path", "label", "expected"),
    [
        ("src/a.py", "shop", "src/a.py"),
        ("/home/dev/shop/shop/urls.py", "shop", "shop/urls.py"),
        ("/home/shop/code/shop/src/a.py", "shop", "src/a.py"),
        ("/home/dev/topic/shop/a.py", "shop/topic", "shop/a.py"),
        ("/home/dev/shop/a.py", "shop/topic", "a.py"),
        ("/home/dev/shop/.claude/worktrees/agent-1/a.py", "shop", "a.py"),
        ("C:\\Users\\Dev\\My Shop\\src\\a.py", "my-shop", "src/a.py"),
        ("/etc/hosts", "shop", "/etc/hosts"),
    ],
)
def test_paths_become_relative_to_the_repository(path, label, expected):
    assert relative(path, label, {"src"}) == expected
