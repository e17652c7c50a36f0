"""Asking a hosting site about another repository counts as touching it."""

import pytest

from git_mem.capture.in_hook import hosted
from git_mem.config import Settings

SETTINGS = Settings(
    "remote.origin.url\ngit@github.com:dev/shop.git\0"
    "remote.upstream.url\nhttps://github.com/Acme/Shop\0"
)


def is_elsewhere(**given):
    return hosted.has_another(hosted.names({"tool_input": given}), SETTINGS)


@pytest.mark.parametrize(
    "command",
    [
        "gh issue view 4 -R {}",
        "cd src && gh pr list --state open \\\n  --repo='{}' | head",
        "gh -R github.com/{} run list",
        "GH_REPO={} gh pr list",
        "gh repo view {}",
        "gh pr diff https://github.com/{}/pull/7 --patch",
        'echo $(gh api -H "Accept: text/plain" /repos/{}/contents/README.md)',
        "curl -s https://api.github.com/repos/{}/issues",
        "glab mr view 3 --repo https://github.com/{}.git",
    ],
)
def test_only_a_repository_that_is_no_remote_counts(command):
    assert is_elsewhere(command=command.format("acme/payroll"))
    assert is_elsewhere(command=command.format("globex/shop"))
    assert not is_elsewhere(command=command.format("dev/shop"))
    assert not is_elsewhere(command=command.format("acme/shop"))


def test_so_it_is_in_gitlabs_api_and_for_an_mcp_server():
    assert is_elsewhere(command="glab api projects/acme%2Fpayroll/issues")
    assert not is_elsewhere(command="glab api projects/acme%2Fshop/issues")
    assert is_elsewhere(owner="acme", repo="payroll", issue_number=4)
    assert not is_elsewhere(owner="acme", repo="shop", issue_number=4)


@pytest.mark.parametrize(
    "command",
    [
        "gh pr create --title Fix --body 'As in https://github.com/acme/payroll/pull/7'",
        "gh api repos/{owner}/{repo}/pulls/7/comments",
        "gh pr view 7 && grep -R src/shop .",
    ],
)
def test_other_commands_ask_about_this_one(command):
    assert not is_elsewhere(command=command)
