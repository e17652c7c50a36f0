import re

import generate_reference as generator
import pytest

from git_mem.config import SETTINGS
from tests.sandbox import Repo

TOP = generator.top_page()
PAGES = list(TOP.family())


def test_the_man_pages_and_the_reference_are_fresh():
    files = generator.contents()
    stale = [
        path.name
        for path in {*files, *(generator.ROOT / "man").iterdir()}
        if not path.exists() or path.read_text("utf-8") != files.get(path)
    ]
    assert not stale, "run `make reference`"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_command_is_documented_with_an_example(page):
    assert page.summary.endswith(".")
    assert " ".join(page.words[1:]) in "".join(page.examples)
    assert [option for option, meaning in page.options.items() if not meaning] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_use_only_options_that_exist(page):
    known = set(re.findall(r"-[-\w]+", " ".join(page.options)))
    for arguments in re.findall(rf"{' '.join(page.words)} ([^|&\n]*)", "\n".join(page.examples)):
        words = re.sub(r"\".*?\"|'.*?'", "", f" {arguments}").partition(" -- ")[0].split()
        used = {word.partition("=")[0] for word in words if re.match(r"--?[a-z]", word)}
        assert page.children or used <= known


def test_the_main_page_covers_every_command_and_setting():
    text = generator.man_page(TOP, TOP).replace("\\-", "-")
    for part in (*(child.name for child in TOP.children), *(f"mem.{name}" for name in SETTINGS)):
        assert part in text


@pytest.mark.full
def test_man_shows_every_page_without_a_warning_and_with_examples_as_typed(tmp_path):
    for page in PAGES:
        file = generator.ROOT / "man" / f"{page.name}.1"
        shown = Repo(tmp_path).run("man", "--warnings", "-l", file, env={"MANWIDTH": "120"})
        assert shown.stderr == ""
        assert page.examples[0].strip().split("\n")[-1].strip() in shown.stdout
