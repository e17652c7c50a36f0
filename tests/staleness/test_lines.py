import pytest

from git_mem.staleness.lines import Text, mark_of, names_in


@pytest.mark.parametrize(
    ("line", "text", "is_there"),
    [
        ("x = f('a', b)", '\tx = f("a",b);\r\n', True),
        ("x = f(a, b)", "x = f(\n    a,\n    b,\n)\n", True),
        ("    b, c,", "x = f(a, b, c)\n", True),
        ("# the pool must stay small", "// Mind that the pool\n// must stay small.\n", True),
        ("- Retries are off", "* Retries are off\n", True),
        ("größe = 3", "größe=3", True),
        ("limit = 30", "x = 1\n  # limit = 30\n", False),
        ("x = f(a, b)", "// x = f(\n//   a, b)\n", False),
        ("DROP TABLE carts;", "-- DROP TABLE carts;\n", False),
        ("limit = 30", "limit = 30\n# limit = 30\n", True),
        ("limit = 30", "limit = 30  # for now\n", True),
        ("limit = 30", "limit = 300\n", False),
        ("limit = 30", "rate_limit = 30\n", False),
        ("if a < b:", "if a <= b:\n", False),
        ("if ready:", "if not ready:\n", False),
    ],
)
def test_a_line_is_known_by_its_words_and_operators(line, text, is_there):
    assert bool(Text(text.encode()).having([mark_of(line.encode())])) == is_there


def test_a_rewrapped_line_is_not_new():
    old = Text(b"x = f(a, b)\nlimit = 30\n")
    new = Text(b"x = f(\n    a,\n    b,\n)\nlimit = 3\n")
    assert new.marks(10, [old]) == [mark_of(b"limit = 3")]


def test_a_name_is_a_whole_word():
    assert Text(b"recharge()\ncharge()").has_name("charge")
    assert not Text(b"charge_once()").has_name("charge")
    assert Text(b"most=20_000").has_name("most = 20_000")


def test_names_are_cited_in_backticks_and_files_and_commands_are_none():
    prose = "`pay.retry(order)`, `Pool`, `most = 5`, `--dry-run`, `pay.py`, `make test`, `a/b`"
    assert names_in(prose) == ["retry", "Pool", "most = 5", "--dry-run"]
