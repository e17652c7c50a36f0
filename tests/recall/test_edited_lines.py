import pytest

from git_mem.capture.in_hook.replacements import Replacement
from git_mem.recall.edited_lines import places

COMMITTED = "def a():\n    return total\n\ndef b():\n    return total\n"


@pytest.mark.parametrize(
    ("current", "old", "new", "expected"),
    [
        (COMMITTED.replace("b()", "c()"), "b()", "c()", [4]),
        ("def a():\n    return total\n\ndef b():\n    return 0\n", "total", "0", [5]),
        ("x\n" + COMMITTED, "def a():\n    return", "def a():\n    log()\n    return", [1.5]),
        (COMMITTED, "def b():\r\n    return total", "def b():\r\n    pass", [5]),
        (COMMITTED, "# mine\ndef b():\n    return total", "# mine\ndef b():", [5]),
        (COMMITTED, "# mine\ndef b():", "# yours\ndef b():", []),
        (COMMITTED, "never committed", "x", []),
        (COMMITTED, "", "a new file", []),
        (COMMITTED, None, COMMITTED.replace("a()", "z()"), [1]),
    ],
)
def test_an_edit_is_placed_among_the_committed_lines(current, old, new, expected):
    assert places(COMMITTED, current, [Replacement(old, new)]) == expected
