"""What docs/development.md promises a reader of the source. import-linter checks the layers."""

import ast
import re
import tomllib
from collections import Counter
from pathlib import Path

from git_mem import clients
from git_mem.model import EVIDENCE

ROOT = Path(__file__).parents[1]
SOURCE = ROOT / "git_mem"


def test_no_class_name_is_used_twice():
    names = Counter()
    for file in SOURCE.rglob("*.py"):
        tree = ast.parse(file.read_bytes())
        names.update(node.name for node in tree.body if isinstance(node, ast.ClassDef))
    assert [name for name, uses in names.items() if uses > 1] == []


def test_the_table_of_layers_is_the_one_that_import_linter_checks():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text())
    layers = settings["tool"]["importlinter"]["contracts"][0]["layers"]
    page = (ROOT / "docs" / "development.md").read_text()
    (table,) = re.findall(r"(?m)^\| Layer \|.*\n.*\n((?:\|.*\n)+)", page)
    shown = [set(re.findall(r"`(\w+)`", row)) for row in table.splitlines()]
    assert shown == [set(layer.split(" : ")) for layer in layers]


def test_every_file_that_the_tour_names_exists():
    pages = [ROOT / "docs" / "development.md", ROOT / "docs" / "reference" / "source.md"]
    named = re.findall(r"`([\w/]+\.py)`", "".join(page.read_text() for page in pages))
    assert len(named) > 20
    assert [
        name for name in named if not ((SOURCE / name).exists() or (ROOT / name).exists())
    ] == []


def test_the_manual_explains_each_kind_of_evidence_and_no_other():
    page = (ROOT / "docs" / "reference" / "landings.md").read_text()
    tables = re.findall(r"(?m)^\| Evidence \|.*\n((?:\|.*\n)+)", page)
    assert sorted(re.findall(r"(?m)^\| `([\w-]+)` \| \w", "".join(tables))) == sorted(EVIDENCE)


def test_no_module_makes_up_a_kind_of_evidence():
    spelled_out = re.compile(r"""\bevidence ?(?:=|==|!=) ?["']\w""")
    assert [file for file in SOURCE.rglob("*.py") if spelled_out.search(file.read_text())] == []


def test_the_manual_names_each_variable_that_marks_an_agent():
    page = (ROOT / "docs" / "reference" / "formats.md").read_text()
    for client in clients.every():
        assert client.variables
        assert [name for name in client.variables if f"`{name}`" not in page] == []
