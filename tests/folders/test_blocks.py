import codecs
import textwrap

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from git_mem.folders import blocks
from tests.folders.tree import BLOCK, CLOSE, OPEN
from tests.sizes import examples

LINES = ["", "| 🔴 | café |", ""]
PIECES = [OPEN, CLOSE, "```", "~~~~", "- ```sh", "<<<<<<< a", "\n", "\n", "\r\n", "\r", " ", "é"]
PIECES += [blocks.SIGNATURE]
TEXTS = st.lists(st.sampled_from(PIECES) | st.text(max_size=3)).map("".join)
ENCODINGS = st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"])
FILES = st.binary() | st.builds(lambda text, name: text.encode(name, "replace"), TEXTS, ENCODINGS)


@given(FILES)
@settings(
    max_examples=examples(1000),
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
def test_writing_then_cleaning_gives_back_the_same_bytes_or_refuses(data):
    try:
        written = blocks.write(data, LINES)
    except blocks.BlockError as error:
        assert str(error).startswith("line ")
        return
    original = blocks.remove(data)  # which is `data`, unless that had a block already
    assert blocks.holds(written)
    assert blocks.remove(written) == original
    assert blocks.remove(blocks.write(written, ["other"])) == original
    assert blocks.write(written, LINES) == written


@pytest.mark.parametrize("data", [b"", b"\n", b"a", b"a\r", b"caf\xe9\n\n", codecs.BOM_UTF8])
def test_even_an_empty_file_of_the_users_comes_back(data):
    assert blocks.remove(blocks.write(data, LINES)) == data


def test_a_generated_file_is_cleaned_to_nothing():
    assert blocks.remove(blocks.write(None, LINES)) is None


def test_the_block_takes_the_files_line_ends_and_encoding():
    written = blocks.write("a\r\n".encode("utf-16"), ["é"])
    assert written.decode("utf-16") == f"a\r\n{OPEN}\r\né\r\n{CLOSE}\r\n"


def test_bytes_that_are_not_utf_8_are_kept_beside_the_block():
    assert blocks.write(b"\xe9\n", ["é"]) == b"\xe9\n" + f"{OPEN}\né\n{CLOSE}\n".encode()


def test_a_block_stays_where_the_user_moved_it():
    moved = f"top\n{BLOCK}end".encode()
    assert blocks.write(moved, ["new"]) == moved.replace(b"generated", b"new")
    assert blocks.remove(moved) == b"top\nend"


@pytest.mark.parametrize("data", [b"a\n", b"a"])
def test_text_appended_after_the_block_lands_as_if_there_were_none(data):
    assert blocks.remove(blocks.write(data, LINES) + b"more\n") == data + b"more\n"


@pytest.mark.parametrize(
    "text",
    [
        f"```\n{BLOCK}```\n",
        f"````md\n```\n{BLOCK}```\n````\n",
        f"~~~\n{OPEN}\n<<<<<<< example\n~~~\n",
        f"- ```\n  x\n  ```\nWe use `{OPEN}` here.\n",
    ],
)
def test_quoted_tags_are_text(text):
    assert not blocks.holds(text.encode())
    assert blocks.write(text.encode(), ["generated"]).decode() == text + BLOCK


@pytest.mark.parametrize(
    ("text", "line"),
    [
        (f"a\n{OPEN}\nKeep me.\n", 2),
        (f"{CLOSE}\n{OPEN}\n", 1),
        (BLOCK + BLOCK, 4),
        (f"{OPEN}\n{BLOCK}", 2),
        (f"a\r\n<<<<<<< HEAD\r\n{BLOCK}", 2),
    ],
)
def test_broken_tags_are_refused_by_line(text, line):
    for attempt in (blocks.remove, lambda data: blocks.write(data, LINES)):
        with pytest.raises(blocks.BlockError, match=f"^line {line}: "):
            attempt(text.encode())


@pytest.mark.parametrize(("above", "indent"), [("```sh\nmake\n", ""), ("- item\n", "  ")])
def test_a_block_is_still_found_after_an_open_fence_or_a_formatter(above, indent):
    block = blocks.write(None, [blocks.SIGNATURE])
    assert blocks.remove(f"{above}{indent}".encode() + block) == above.encode()


def test_a_real_block_that_is_quoted_is_text():
    block = blocks.write(None, [blocks.SIGNATURE]).decode()
    for quoted in (f"```\n{block}```\n", textwrap.indent(block, "    ")):
        assert blocks.remove(quoted.encode()) == quoted.encode()
        assert blocks.remove((quoted + block).encode()) == quoted.encode()


def test_no_block_is_put_inside_an_open_fence():
    with pytest.raises(blocks.BlockError, match="line 2: this code fence"):
        blocks.write(b"a\n```\ncode\n", LINES)
