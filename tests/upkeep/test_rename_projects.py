import pytest

from git_mem.api import remember
from git_mem.errors import InputError, NotFoundError, StoreError
from git_mem.exchange import importing
from git_mem.exchange.records import Record
from git_mem.model import Draft, Filters
from git_mem.store import projects
from git_mem.upkeep import rename_projects
from git_mem.view import View
from git_mem.workspace import Workspace
from tests.sandbox import Repo, sql


@pytest.fixture
def store():
    return View.open(all_projects=True).store


def load(store, *labels, title=None, keep_names=True):
    records = [Record(draft=Draft(title=title or label), project=label) for label in labels]
    importing.load(store, None, records, keep_names=keep_names)


def titles(project, **filters):
    view = View.open(project=project, unmerged=True)
    return {memory.title for memory in view.recent(Filters(**filters))}


def migrate(store, *by_hand):
    steps = rename_projects.plan(store, *by_hand)
    rename_projects.apply(store, steps)
    return [(step.action, step.old, step.new) for step in steps]


def undo(store):
    rename_projects.undo(store, rename_projects.last_applied(store))


def note(repo, title):
    draft = Draft(title=title, files_read=("app.txt",))
    return remember.remember(Workspace.open(str(repo.path)), draft)


def enrolled(path):
    repo = Repo.create(path)
    Workspace.enrol(str(path))
    return repo


def test_spellings_are_reunited_for_good_and_no_memory_changes(store):
    load(store, "_a_b", "A-B", "A B/topic", "_")
    before = sql("SELECT * FROM observations")
    assert migrate(store) == [
        ("rename", "A B", "a_b"),
        ("merge", "A-B", "a_b"),
        ("skip", "_", ""),
        ("merge", "_a_b", "a_b"),
    ]
    assert sql("SELECT * FROM observations") == before
    load(store, "_a_b", title="later")
    assert titles("a_b") == titles("A-B") == {"_a_b", "A-B", "A B/topic", "later"}
    assert titles("a_b/topic") == {"A B/topic"}
    assert [step.action for step in rename_projects.plan(store)] == ["skip"]


def test_a_spelling_of_a_former_name_joins_its_successor(store):
    load(store, "Web-Shop", "shop")
    migrate(store, "Web-Shop", "shop")
    load(store, "Web-Shop", title="again", keep_names=False)
    assert titles("shop") == {"Web-Shop", "shop", "again"}
    migrate(store, "shop", "market")
    load(store, "_Shop")
    assert migrate(store) == [("merge", "_Shop", "market")]


def test_two_repositories_are_merged_only_by_hand(store):
    projects.create(store, "Shop", "example.com/one/shop")
    projects.create(store, "shop", "example.com/two/shop")
    (step,) = rename_projects.plan(store)
    assert (step.action, step.note) == ("skip", "shop is another repository")
    (step,) = rename_projects.plan(store, "Shop", "shop")
    assert (step.action, step.note) == ("merge", "these are two repositories")


def test_an_import_does_not_bridge_two_repositories(store):
    load(store, "shop")
    projects.create(store, "Shop", "example.com/one/shop")
    projects.create(store, "_shop", "example.com/two/shop")
    assert migrate(store) == [("merge", "Shop", "shop"), ("skip", "_shop", "shop")]


def test_a_repository_follows_its_renaming_and_each_undo_is_exact(store, tmp_path):
    shop, states = enrolled(tmp_path / "shop"), []
    load(store, "old")
    for pair in (("shop", "Web Shop"), ("old", "shop"), ("web-shop", "shop")):
        states.append(sql("SELECT * FROM projects"))
        migrate(store, *pair)
        assert note(shop, pair[0]).project == ("shop" if pair[0] == "web-shop" else "web_shop")
    for state in reversed(states):
        undo(store)
        assert sql("SELECT * FROM projects") == state
    assert titles("shop") == {"shop", "old", "web-shop"}
    with pytest.raises(NotFoundError, match="nothing to undo"):
        undo(store)


def test_undoing_a_merge_returns_what_each_side_wrote_since(store, tmp_path):
    one, two = enrolled(tmp_path / "one"), enrolled(tmp_path / "two")
    migrate(store, "one", "two")
    one.git("switch", "-qc", "topic")
    note(one, "from one")
    note(two, "from two")
    load(store, "one/imported")
    undo(store)
    assert titles("one/topic") == titles("one", files=("app.txt",)) == {"from one"}
    assert titles("one/imported") == {"one/imported"}
    assert titles("two") == {"from two"}


def test_bad_names_and_outdated_plans_change_nothing(store):
    load(store, "_a", "_b")
    for bad in ("_", "a/b"):
        with pytest.raises(InputError, match="cannot name a project"):
            rename_projects.plan(store, "_a", bad)
    with pytest.raises(NotFoundError, match="no project 'c'"):
        rename_projects.plan(store, "c", "d")
    steps = rename_projects.plan(store)
    load(store, "b")
    with pytest.raises(StoreError, match="run this again"):
        rename_projects.apply(store, steps)
    assert [project.name for project in projects.every(store)] == ["_a", "_b", "b"]


def test_the_command_shows_its_plan_and_asks(store, tmp_path):
    load(store, "_a", "a")
    here, before = Repo(tmp_path), sql("SELECT * FROM projects")
    assert "MERGE   _a → a  1 observation, 0 summaries" in here.mem("migrate-names", "--dry-run")
    assert "nothing was changed" in here.refusal("migrate-names")
    assert "is not a store" in here.refusal("migrate-names", "--store", "home")
    assert sql("SELECT * FROM projects") == before
    elsewhere = {"GIT_MEM_HOME": str(tmp_path / "other")}
    assert here.json("migrate-names", "--store", store.home, stdin="y\n", env=elsewhere)["applied"]
    assert here.mem("migrate-wings") == "There is nothing to migrate."
    here.mem("migrate-names", "--undo", "--yes")
    assert sql("SELECT * FROM projects") == before
