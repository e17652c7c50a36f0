import pytest

from git_mem.folders.exclusions import objection


@pytest.mark.parametrize(
    "folder",
    [
        "",
        "../outside",
        "/etc",
        ".git/refs/heads",
        "fixtures/bare.git/objects",
        "app/src/main/res/values",
        "src/main/resources",
        "ios/Assets.xcassets/Icon.appiconset",
        ".claude/commands",
        "app/static/js",
        "public",
    ],
)
def test_places_where_a_file_does_harm_get_none(folder):
    assert objection(folder, ())


@pytest.mark.parametrize("folder", ["src", "src/resolver", "api/resources", ".github/workflows"])
def test_ordinary_folders_may_have_a_block(folder):
    assert objection(folder, ()) is None


@pytest.mark.parametrize(
    ("glob", "excluded", "spared"),
    [
        ("gen", "a/gen/b", "a/general"),
        ("gen/", "a/gen", "regen"),
        ("/gen", "gen/b", "a/gen"),
        ("docs/**", "docs", "a/docs"),
        ("docs/*", "docs/api", "a/docs/api"),
        ("**/api/v?", "api/v1", "api/v10"),
        ("*_pb", "a/user_pb", "a/user_pb2"),
    ],
)
def test_exclusion_globs_read_like_gitignore(glob, excluded, spared):
    assert "foldersExclude" in objection(excluded, [glob])
    assert objection(spared, [glob]) is None
