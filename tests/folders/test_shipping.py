"""No block goes where a build would package or publish it."""

import zipfile

import pytest
from hatchling.builders.wheel import WheelBuilder

from git_mem.folders.shipping import Shipping
from tests.sandbox import Repo

HATCH = '[build-system]\nbuild-backend = "hatchling.build"\n'


@pytest.mark.parametrize(
    ("manifest", "text", "shipped", "spared"),
    [
        ("MANIFEST.in", "recursive-include app/views *", "app/views/a", "app"),
        ("MANIFEST.in", "graft app/\nprune app/tests", "app", "app/tests"),
        ("MANIFEST.in", "include app/*.md # docs/*", "app", "app/views"),
        ("MANIFEST.in", "global-include *.md\nrecursive-exclude lib CLAUDE*", "app/a", "lib"),
        ("pyproject.toml", '[tool.setuptools.package-data]\napp = ["sql/*"]', "app/sql", "app"),
        ("pyproject.toml", '[tool.setuptools.package-data]\n"*" = ["*.md"]', "app", "lib"),
        ("pyproject.toml", HATCH, "app/views", "lib"),
        ("setup.py", 'setup(package_data={"*": ["sql/*", "*.txt"]})', "app/sql", "app"),
        ("setup.cfg", "[options.package_data]\n* =\n  sql/*\n[other]\na = *", "app/sql", "app"),
        ("web/package.json", '{"files": ["lib/", "!lib/dev"]}', "web/lib/a", "web/lib/dev"),
        ("app/main.go", "package a\n//go:embed all:ui *.txt\n", "app/ui/css", "app"),
        ("mkdocs.yml", "", "docs/api", "app"),
        ("_layouts/page.html", "", "about", "_plugins"),
        ("docs/conf.py", 'extensions = ["myst_parser"]', "docs", "app"),
        ("chart/Chart.yaml", "", "chart/templates", "app"),
    ],
)
def test_a_manifest_says_which_folders_are_shipped(tmp_path, manifest, text, shipped, spared):
    for name in ("app/__init__.py", f"{shipped}/a", f"{spared}/a"):
        Repo(tmp_path).write(name, "")
    Repo(tmp_path).write(manifest, text)
    shipping = Shipping(str(tmp_path))
    assert manifest.startswith(shipping.manifest_of(f"{shipped}/CLAUDE.local.md"))
    assert shipping.manifest_of(f"{spared}/CLAUDE.local.md") is None


@pytest.mark.parametrize(
    "manifests",
    [
        {"pyproject.toml": HATCH + '[tool.hatch.build]\nexclude = ["CLAUDE*.md"]'},
        {"pyproject.toml": HATCH, ".gitignore": "CLAUDE.local.md"},
        {"package.json": '{"private": true, "files": ["app"]}'},
        {"package.json": "[1]", "pyproject.toml": "tool = 1", "MANIFEST.in": b"\xff graft"},
        {"package.json": "{", "pyproject.toml": "[", "setup.py": "package_data"},
    ],
)
def test_a_manifest_that_holds_the_file_back_or_is_broken_ships_nothing(tmp_path, manifests):
    for name, text in {"app/__init__.py": "", **manifests}.items():
        Repo(tmp_path).write(name, text)
    assert Shipping(str(tmp_path)).manifest_of("app/CLAUDE.local.md") is None


@pytest.mark.parametrize("mode", ["on", "local"])
def test_a_wheel_holds_no_block_not_even_one_from_before_its_manifest(tree, tmp_path, mode):
    tree.track({"shop/__init__.py": ""})
    tree.turn(mode).note("A private title", "shop/__init__.py", "lib/b.py")
    assert len(list(tree.path.glob("shop/CLAUDE*"))) == 1
    tree.write("pyproject.toml", HATCH + '[project]\nname = "shop"\nversion = "1"\n')
    tree.refresh()
    (wheel,) = WheelBuilder(str(tree.path)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        assert [name for name in archive.namelist() if "shop/" in name] == ["shop/__init__.py"]
    assert len(list(tree.path.glob("lib/CLAUDE*"))) == 1
    assert "pyproject.toml would have it packaged" in tree.mem("folders", "--dry-run")
