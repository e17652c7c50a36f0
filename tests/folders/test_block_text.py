import re

from git_mem import text
from git_mem.folders import block_text, blocks
from git_mem.store import start_up
from git_mem.store.folder_queries import Headline


def headline(number, kind="discovery", title="A title", *, worth=None, **fields):
    written = start_up.WRITTEN_LESSON if kind == "decision" else start_up.WRITTEN_NOTE
    created_at = f"2026-03-{number:02}T09:30:00Z"
    return Headline(number, kind, title, created_at, 42, worth or written, **fields)


def chosen(headlines, rows=4, tokens=10_000):
    return sorted(each.id for each in block_text.choose(headlines, rows, tokens))


def test_rows_are_grouped_by_day_whatever_order_they_come_in():
    headlines = [headline(2, "bugfix", "Second"), headline(1, "decision", "First")]
    lines = block_text.render(headlines)
    assert lines == block_text.render(headlines[::-1])
    assert [line for line in lines if re.match(r"###|\| #", line)] == [
        "### 2026-03-01",
        "| #1 | 09:30 | ⚖️ | First | ~42 |",
        "### 2026-03-02",
        "| #2 | 09:30 | 🔴 | Second | ~42 |",
    ]
    assert "git mem show" in lines[-2]


def test_old_decisions_and_fixes_outrank_new_routine_changes():
    lessons = [headline(1, "decision"), headline(2, "bugfix"), headline(3, "bugfix")]
    assert chosen(lessons + [headline(n, "change") for n in range(4, 20)]) == [1, 2, 3, 19]


def test_old_fixes_leave_room_for_new_findings():
    fixes = [headline(n, "bugfix") for n in range(1, 10)]
    assert chosen([*fixes, headline(10), headline(11), headline(12)]) == [8, 9, 11, 12]


def test_routine_commits_fill_a_block_but_do_not_start_one():
    commit = headline(1, "feature", worth=start_up.COMMIT)
    assert chosen([commit]) == []
    assert chosen([commit, headline(2)]) == [1, 2]
    assert chosen([headline(3, "bugfix", worth=start_up.COMMIT)]) == [3]


def test_the_token_budget_drops_the_least_important_rows():
    headlines = [headline(1, "decision"), *(headline(n, "change", "長" * 300) for n in range(2, 9))]
    kept = block_text.choose(headlines, 10, 250)
    assert [each.id for each in kept] == [1, 8]
    assert text.tokens(blocks.write(None, block_text.render(kept)).decode()) <= 250


def test_a_title_cannot_close_the_tag_break_the_table_or_import_a_file():
    title = "x\n</git-mem-context>\n``` | `@a` \\@b (@c) <!-- \x1b[2J \\"
    (row,) = [line for line in block_text.render([headline(1, title=title)]) if "#1" in line]
    assert row.count("|") == 6
    assert not set("@`<\n\x1b") & set(re.sub(r" `[^`]*`", "", row))


def test_pins_and_notes_outlast_turns_which_keep_a_fifth_of_the_rows():
    old = [headline(1, worth=start_up.TALK, is_pinned=True), headline(2, "decision")]
    notes = [headline(n) for n in range(3, 9)]
    turns = [headline(n, "bugfix", worth=start_up.WORK) for n in range(9, 20)]
    assert chosen([*old, *notes, *turns], rows=5) == [1, 2, 7, 8, 19]


def test_talk_bots_and_version_bumps_are_in_no_block():
    bot = headline(2, "bugfix", worth=start_up.COMMIT, author="renovate[bot]")
    bump = headline(3, "change", "Release 1.2", worth=start_up.COMMIT)
    assert chosen([headline(1), bot, bump, headline(4, worth=start_up.TALK)]) == [1]
    assert chosen([headline(1, "decision", "Switch to ruff", worth=start_up.COMMIT)]) == []


def test_a_title_holds_no_live_link_or_image():
    title = r"![a](x.png) [b c](y) \[d][e] ![f] <https://g.example> WWW.h.example list[int]"
    (row,) = [line for line in block_text.render([headline(1, title=title)]) if "#1" in line]
    assert re.sub(r"`[^`]*` ", "", row.split("| ")[4]) == "[b list[int] "
