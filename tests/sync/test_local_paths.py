import pytest

from git_mem.sync.local_paths import Machine, without_local_paths

MACHINE = Machine(roots=["/srv/shop"], top_folders=["srv", "etc"])


@pytest.mark.parametrize(
    ("text", "shared"),
    [
        ("See /srv/shop/docs/a.md.", "See docs/a.md."),
        ("[cart](/Users/ana/tax/src/cart.py:12)", "[cart](src/cart.py:12)"),
        ("[x](</Users/ana/My Work/x.md>)", "[x](<[path]>)"),
        ("In /srv/payroll/pay.py, and ../payroll", "In [path], and [path]"),
        ("/srv/shop/../payroll/pay.py", "[path]"),
        (r"At C:\Users\ana\diary.txt and \\nas\share", "At [path] and [path]"),
        ("file:///home/ana/x and ~/x and $HOME/x", "[path] and [path] and [path]"),
        ("**/home/ana/x** OUT=/etc/shop.conf", "**[path]** OUT=[path]"),
        ("Log:/home/ana/x", "Log:[path]"),
    ],
)
def test_a_path_becomes_relative_or_a_mark(text, shared):
    assert without_local_paths(text, MACHINE, ["src/cart.py"]) == shared


@pytest.mark.parametrize(
    "text",
    [
        "GET /api/users and `/info/refs`",
        "https://example.com/home/page and ssh://host/srv/shop",
        "and/or 1/2, src/home/page.tsx, go test ./...",
        "</div> // a comment, or /* one */",
    ],
)
def test_what_only_looks_like_one_is_left(text):
    assert without_local_paths(text, MACHINE, []) == text
