import pytest

from git_mem import dates
from git_mem.api import forget, remember
from git_mem.errors import InputError
from git_mem.explain import report_text
from git_mem.explain.report import compile_report
from git_mem.llm.client import LlmError
from git_mem.model import Draft, Filters
from git_mem.view import View
from git_mem.workspace import Workspace
from tests.llm.mock import MockModel
from tests.sandbox import Repo, empty_store


@pytest.fixture
def shop(tmp_path):
    """With no hooks: each read catches up with git by itself."""
    shop = Repo.create(tmp_path / "shop")
    empty_store()
    Workspace.enrol(str(shop.path))
    view(shop)
    return shop


def view(repo):
    return View.open(str(repo.path))


def note(repo, title, **fields):
    return remember.remember(Workspace.open(str(repo.path)), Draft(title=title, **fields))


def report(repo, revisions=None, **filters):
    return compile_report(view(repo), Filters(**filters), revisions)


def titles(repo, revisions=None, **filters):
    return {item.title for item in report(repo, revisions, **filters).items}


def branch(shop, name, **fields):
    tree = shop.worktree(name)
    note(tree, f"Plan {name}", type="decision", **fields)
    tree.commit(f"{name}.txt", message=f"Add {name}")
    view(tree)
    return tree


def test_the_last_week_is_grouped_by_type(shop):
    note(shop, "Long ago", created_at=dates.days_ago(8))
    note(shop, "Use Redis", type="decision", narrative="Carts survive.\n\nA second paragraph.")
    note(shop, "Odd one", type="security")
    note(shop, "A talk", type="summary", next_steps="Expire old carts")
    fix = shop.commit("a", message="Fix the leak")
    text = report_text.render(report(shop))
    headings = [row for row in text.split("\n") if row.startswith("## ")]
    assert headings == ["## Bug fixes", "## Decisions", "## Security", "## Next steps"]
    assert "- Use Redis (`#2`)\\\n  Carts survive.\n" in text
    assert f"- Fix the leak ({fix[:7]}, " in text and "Long ago" not in text


def test_a_local_note_stays_out(shop):
    note(shop, "Prices are cents")
    note(shop, "Ask for a raise", local=True)
    assert titles(shop) & {"Prices are cents", "Ask for a raise"} == {"Prices are cents"}


def test_until_alone_means_the_week_before_it(shop):
    for day in (1, 4, 10, 11):
        note(shop, f"Day {day}", created_at=f"2020-03-{day:02}T12:00:00Z")
    assert titles(shop, until="2020-03-10T23:59:59Z") == {"Day 4", "Day 10"}


def test_older_work_counts_in_the_week_that_it_lands(shop):
    branch(shop, "carts", created_at=dates.days_ago(30))
    assert titles(shop) == set()
    shop.squash("carts", "Add carts (#7)")
    assert titles(shop) == {"Plan carts", "Add carts"}


def test_a_range_reaches_through_squashes_to_its_own_branches_only(shop):
    shop.commit("a", message="Before")
    for name in ("old", "new", "open"):
        branch(shop, name)
    shop.squash("old", "Old work")
    shop.git("tag", "v1")
    shop.squash("new", "New work")
    assert titles(shop, "v1..HEAD") == {"Plan new", "Add new", "New work"}
    assert titles(shop, "v1") == {"Start", "Before", "Plan old", "Add old", "Old work"}
    assert titles(shop, "v1..", types=("decision",)) == {"Plan new"}
    assert {item.commit for item in report(shop, "v1..").items} == {shop.git("rev-parse", "HEAD")}


@pytest.mark.parametrize("how", ["--ff-only", "--no-ff"])
def test_a_range_holds_merged_branches(shop, how):
    shop.git("tag", "v1")
    branch(shop, "carts")
    shop.git("merge", "-q", how, "carts")
    assert titles(shop, "v1..") == {"Plan carts", "Add carts"}


def test_a_range_can_describe_a_branch_before_its_merge(shop):
    branch(shop, "carts")
    branch(shop, "other")
    assert titles(shop, "main..carts") == {"Plan carts", "Add carts"}
    assert "Not adopted yet: `carts`" in report_text.render(report(shop, "main..carts"))


def test_an_agents_work_belongs_to_the_commit_that_followed_it(shop):
    note(shop, "Before the release")
    shop.git("tag", "v1")
    note(shop, "Edited the app", session="s1", files_modified=("app.txt",))
    shop.set_line(1, "one")
    assert titles(shop, "v1..") == {"Edited the app", "Set line 1 to one"}


def test_forgotten_commits_and_scaffolding_stay_out(shop):
    shop.commit("a", message="A secret plan")
    shop.commit("a", message="fixup! Start")
    seen = view(shop)
    forget.forget(seen, [m.ref for m in seen.recent(Filters()) if "secret" in m.title])
    assert titles(shop, "HEAD") == {"Start"}


@pytest.mark.parametrize("revisions", ["nope..HEAD", "--all", "", "HEAD\n--all", "f" * 40])
def test_what_is_not_a_range_is_refused(shop, revisions):
    with pytest.raises(InputError, match="not a range"):
        report(shop, revisions)


def test_users_text_stays_text(shop):
    note(shop, "<img src=x> [a](b)", narrative="# Not a heading\n\x1b[31m")
    text = report_text.render(report(shop))
    assert "&lt;img src=x> \\[a\\](b)" in text and "\\# Not" in text and "\x1b" not in text


def test_polish_is_the_only_thing_that_calls_the_model_and_its_ids_are_checked(shop):
    note(shop, "Use Redis")
    with MockModel("# Week\n\nRedis `#9`", "# Week\n\nRedis `#1` <script>") as model:
        model.configure(shop)
        plain = report(shop)
        assert model.requests == []
        assert report_text.polish(view(shop), plain) == "# Week\n\nRedis `#1` &lt;script>\n"
        assert "Use Redis" in model.text(0) and "cited #9" in model.text(1)
        shop.git("config", "mem.llmWindow", "5")
        with pytest.raises(LlmError, match="llmWindow"):
            report_text.polish(view(shop), plain)


def test_with_no_model_the_plain_report_is_printed_with_a_warning(shop):
    note(shop, "Use Redis")
    done = shop.run("git", "mem", "report", "--polish")
    assert "- Use Redis" in done.stdout and "mem.provider" in done.stderr
    assert shop.json("report", "--since", "today")["sections"][0]["items"][0]["ref"] == "#1"
