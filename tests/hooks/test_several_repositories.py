"""A conversation that starts above its repositories, or reaches from one into another."""

import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.capture.agent import Agent, enrolled, flush, memories, no_worker, on_disk  # noqa: F401
from tests.sandbox import Repo

CLOSING = "Fixed the zebra crash: a stripe was missing."


@pytest.fixture
def shop(tmp_path):
    return enrolled(tmp_path / "work/shop")


@pytest.fixture
def blog(tmp_path):
    return enrolled(tmp_path / "work/blog")


@pytest.fixture
def above(tmp_path, shop):
    return Agent(Repo(tmp_path / "work"))


def change(agent, repo):
    repo.write("app.txt", "one\n")
    return agent.edit(repo.path / "app.txt")


def filed(repo):
    flush(repo)
    return [m for m in memories(repo) if m.source == "claude" and m.type != "summary"]


def context(reply):
    return reply.get("hookSpecificOutput", {}).get("additionalContext", "")


def test_work_begun_above_is_filed_in_each_repository_with_its_prompt(above, shop, blog):
    above.prompt("The walrus page crashes")
    change(above, shop)
    change(above, blog)
    above.stop(CLOSING)

    for repo in (shop, blog):
        (memory,) = filed(repo)
        assert memory.files_modified == ("app.txt",)
        assert "walrus page" in str(memory.as_json()) and "stripe was missing" in memory.body


def test_a_turn_is_not_filed_where_it_only_began_or_looked(shop, blog, tmp_path):
    wiki = enrolled(tmp_path / "work/wiki")
    agent = Agent(shop)
    agent.prompt("Fix the zebra crash")
    agent.run("git status")
    agent.tool("Read", file_path=str(wiki.path / "app.txt"))
    change(agent, blog)
    agent.stop(CLOSING)

    assert [len(filed(repo)) for repo in (shop, wiki, blog)] == [0, 0, 1]


def test_a_turn_that_changed_nothing_stays_where_it_began(shop, blog):
    agent = Agent(shop)
    agent.prompt("Why is the upload slow?")
    for repo in (shop, blog):
        agent.tool("Read", file_path=str(repo.path / "app.txt"))
    agent.stop("The uploader compresses each photo twice, because the proxy drops the header.")

    assert [len(filed(repo)) for repo in (shop, blog)] == [1, 0]


def test_a_submodule_gets_its_work_though_the_agent_ends_elsewhere(shop):
    library = enrolled(shop.path / "vendor/lib")
    Agent(shop).prompt("The walrus parser fails")
    change(Agent(library), library)
    Agent(shop).stop(CLOSING)

    (memory,) = filed(library)
    assert "walrus parser" in str(memory.as_json())
    assert filed(shop) == []


@pytest.mark.parametrize(
    "command",
    [
        "cd ../blog && sed -i s/1/one/ app.txt",
        "sed -i s/1/one/ ../blog/app.txt",
        "rm ../blog/app.txt",
        "git -C ../blog rm -q app.txt",
    ],
)
def test_a_command_belongs_to_the_repository_that_it_changes(shop, blog, command):
    agent = Agent(shop)
    agent.prompt("Fix the zebra crash")
    agent.run(command)
    agent.stop(CLOSING)

    assert (len(filed(blog)), filed(shop)) == (1, [])


@pytest.mark.parametrize("command", ['cd "../my blog" && make', "git -C '../my blog' commit -a"])
def test_so_it_does_when_that_folders_name_has_a_space(shop, command):
    blog = enrolled(shop.path.parent / "my blog")
    agent = Agent(shop)
    agent.prompt("Fix the zebra crash")
    agent.send("PostToolUseFailure", tool_name="Bash", tool_input={"command": command}, error="No")
    agent.stop(CLOSING)

    assert (len(filed(blog)), filed(shop)) == (1, [])


def test_a_script_from_a_sibling_is_work_on_this_repository(shop, blog):
    blog.commit("mend.sh", "echo one > app.txt")
    agent = Agent(shop)
    agent.prompt("Fix the zebra crash")
    agent.run("sh ../blog/mend.sh")
    agent.stop(CLOSING)

    assert (len(filed(shop)), filed(blog)) == (1, [])


def test_a_wide_patch_gives_each_repository_only_its_own_files(above, shop, blog):
    patch = "*** Update File: shop/app.txt\n+quince\n*** Add File: blog/new.txt\n+medlar\n"
    shop.write("app.txt", "quince")
    blog.write("new.txt", "medlar")
    above.prompt("Fix the zebra crash")
    above.tool("apply_patch", command=patch)
    above.stop(CLOSING)

    assert [filed(repo)[0].files_modified for repo in (shop, blog)] == [("app.txt",), ("new.txt",)]
    assert on_disk(shop, "medlar") == []


def test_an_interrupted_turn_ends_everywhere_and_keeps_its_own_prompt(above, shop):
    above.prompt("Rename the walrus")
    change(above, shop)
    above.prompt("Feed the otter")
    change(above, shop)
    above.stop("Fed the otter from the new bucket.")

    said = " ".join(str(memory.as_json()) for memory in filed(shop))
    assert "Rename the walrus" in said and "Feed the otter" in said


def test_the_first_step_in_a_repository_brings_its_context_once(above, shop):
    shop.mem("add", "Money is kept in integer cents")
    above.start()
    above.prompt("Fix the zebra crash")
    first = context(change(above, shop))
    above.stop(CLOSING)
    above.prompt("And the otter")

    assert "integer cents" in first and str(shop.path) in first
    assert "<git-mem-context>" not in context(change(above, shop))


def test_nothing_is_kept_of_a_turn_that_reaches_no_repository(above, shop, tmp_path):
    above.prompt("quince")
    above.stop("medlar")
    Agent(Repo.create(tmp_path / "private")).prompt("damson")

    assert on_disk(shop, "quince") == on_disk(shop, "medlar") == on_disk(shop, "damson") == []


def test_work_from_a_repository_that_is_not_set_up_is_filed_without_its_prompt(shop, tmp_path):
    agent = Agent(Repo.create(tmp_path / "private"))
    agent.prompt("damson")
    change(agent, shop)
    agent.stop(CLOSING)

    assert "stripe" in filed(shop)[0].body
    assert on_disk(shop, "damson") == []


def test_a_glance_from_a_repository_that_is_not_set_up_files_nothing(shop, tmp_path):
    agent = Agent(Repo.create(tmp_path / "private"))
    agent.prompt("Why is the damson upload slow?")
    agent.tool("Read", file_path=str(shop.path / "app.txt"))
    agent.stop("The damson uploader compresses each photo twice.")

    assert (filed(shop), on_disk(shop, "damson")) == ([], [])


def test_steps_that_arrive_side_by_side_make_one_turn(above, shop):
    above.prompt("Fix the zebra crash")
    names = [shop.write(f"{n}.txt", "one") for n in range(4)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(above.edit, names))
    above.stop(CLOSING)

    assert [len(memory.files_modified) for memory in filed(shop)] == [4]


def test_of_two_hooks_for_one_event_only_the_first_acts(shop, monkeypatch):
    def from_both(send, *arguments):
        replies = []
        for hook in (["python", "hook", "claude"], ["git-mem", "hook", "claude", "--plugin"]):
            monkeypatch.setattr(sys, "orig_argv", hook)
            replies.append(send(*arguments))
        return replies

    agent = Agent(shop)
    assert list(map(bool, from_both(agent.start))) == [True, False]
    from_both(agent.prompt, "Fix the zebra crash")
    from_both(agent.edit)

    assert shop.json("status")["queue"]["events"] == 2
