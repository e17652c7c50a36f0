import os
import sqlite3
import stat
import time
from contextlib import closing
from pathlib import Path

import pytest

from git_mem.clients.contract import Told
from git_mem.recall import accounts, entries
from git_mem.store.phrases import Phrases
from tests.capture.agent import flush, on_disk, workspace
from tests.recall.conftest import GOTCHA, Listener

ABOUT = {"session": "s1", "at": 1.0}


def home():
    return os.environ["GIT_MEM_HOME"]


def paths():
    return sorted(path for each in accounts.by_conversation(home()).values() for path in each)


def recorded():
    return [entries.read(path) for path in paths()]


def words(entry):
    return "\n".join(each.text for each in entry.told)


@pytest.mark.posix("file modes")
def test_each_event_that_tells_anything_is_recorded_word_for_word(shop, agent):
    shop.git("switch", "-qc", "orders")
    heard = [agent.start(), agent.prompt("ok"), agent.read(), agent.read()]
    start, read = recorded()
    assert [words(start), words(read)] == [heard[0], heard[2]]
    assert [start.field("moment"), read.field("moment")] == ["start", "read"]
    assert (read.field("client"), read.field("branch")) == ("claude", "orders")
    assert read.about["paths"] == ["db/migrate.py"]
    assert list(read.told[0].reasons.values()) == ["it is a gotcha or decision of the file"]
    assert {stat.S_IMODE(os.stat(path).st_mode) for path in paths()} == {0o600}


def test_it_holds_no_word_of_a_prompt_and_nothing_of_a_disabled_agent(shop, agent, monkeypatch):
    assert "nullable" in agent.prompt("Do migrations lock the orders table, wombat? @db/migrate.py")
    (path,) = paths()
    assert "wombat" not in Path(path).read_text()
    monkeypatch.setenv("GIT_MEM_DISABLED", "1")
    Listener(shop, "s2").start()
    assert paths() == [path]


def test_it_is_written_while_the_store_is_locked(shop, agent):
    agent.start()
    with closing(sqlite3.connect(workspace(shop).store.path)) as other:
        other.execute("BEGIN IMMEDIATE")
        assert "correction" in agent.prompt("No, that is wrong, use the other table instead")
    assert recorded()[-1].told[-1].kind == "nudge"


def test_an_agent_is_told_even_if_that_cannot_be_recorded(shop, agent):
    Path(home(), "told").write_text("in the way")
    assert "as nullable" in agent.read()


def test_forgetting_erases_the_rows_of_a_memory_and_leaves_the_others(shop, agent):
    shop.mem("add", "Okapi", "-m", "Zanzibar.", "-f", "db/migrate.py", "--concept", "gotcha")
    assert "Okapi" in agent.start()
    assert "Zanzibar" in agent.read()
    shop.mem("forget", "--yes", shop.json("search", "Okapi")[0]["ref"])
    assert on_disk(shop, "Okapi") == on_disk(shop, "Zanzibar") == []
    start, read = map(words, recorded())
    assert "[forgotten]" in start and "[forgotten]" in read
    assert GOTCHA["narrative"] in read


def test_forgetting_a_turn_erases_what_its_summary_told_of_it(shop, agent):
    agent.turn("Fix the quokka crash in the exporter", "Fixed it by opening the file.")
    agent.turn("Now make the wombat importer quicker", "Sped up the wombat.", "web/main.ts")
    flush(shop)
    assert "wombat" in Listener(shop, "s2").start()
    turns = [each["ref"] for each in shop.json("search", "wombat") if each["type"] != "summary"]
    shop.mem("forget", "--yes", *turns)
    assert on_disk(shop, "wombat") == []


def test_a_text_goes_whole_if_no_row_shows_where_it_told_a_forgotten_memory(repo):
    accounts.record(home(), ABOUT, [Told("Left: a wombat", "", {"#7": ""})], began=0)
    entries.erase(home(), {"#7"}, (), Phrases())
    assert words(recorded()[0]) == ""


@pytest.mark.parametrize("began_first", [True, False])
def test_a_hook_that_a_forget_overtook_erases_its_own_words(repo, began_first):
    before = time.time_ns()
    entries.erase(home(), {"#7"}, (), Phrases())
    began = before if began_first else time.time_ns() + 1
    accounts.record(home(), ABOUT, [Told("#7 Wombat")], began=began)
    assert words(recorded()[0]) == ("" if began_first else "#7 Wombat")


def test_it_is_bounded_in_age_and_in_number(shop, monkeypatch):
    monkeypatch.setattr(accounts, "_MOST_ENTRIES", 3)
    folder = Path(home(), "told")
    accounts.record(home(), ABOUT, [Told("old")], began=0)
    long_ago = time.time_ns() - 8 * 86_400 * 10**9
    Path(paths()[0]).rename(folder / f"{long_ago:020}-1.abc.json")
    assert paths() == []
    flush(shop)
    assert os.listdir(folder) == []
    for number in range(5):
        accounts.record(home(), ABOUT, [Told(str(number))], began=0)
    flush(shop)
    assert len(os.listdir(folder)) == 3
    assert list(map(words, recorded())) == ["2", "3", "4"]
