"""What docs/development.md promises a reader of the source. import-linter checks the layers."""

import ast
import re
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).parents[1]
SOURCE = ROOT / "git_mem"


def test_no_class_name_is_used_twice():
    names = Counter()
    for file in SOURCE.rglob("*.py"):
        tree = ast.parse(file.read_bytes())
        names.update(node.name for node in tree.body if isinstance(node, ast.ClassDef))
    assert [name for name, uses in names.items() if uses > 1] == []


def test_every_file_that_the_tour_names_exists():
    named = re.findall(r"`([\w/]+\.py)`", (ROOT / "docs" / "development.md").read_text())
    assert len(named) > 20
    assert [
        name for name in named if not ((SOURCE / name).exists() or (ROOT / name).exists())
    ] == []
