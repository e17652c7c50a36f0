"""Where hosting sites keep a pull or merge request, and how their commits name one."""

import re
from collections.abc import Iterable

from git_mem.git.repository import Repository

# A request's refs, the best first. GitHub has a trial merge too, and Azure DevOps only that.
_REFS = (
    r"refs/pull/(\d+)/head",  # GitHub, Gitea, Forgejo
    r"refs/merge-requests/(\d+)/head",  # GitLab
    r"refs/pull-requests/(\d+)/from",  # Bitbucket Server and Data Center
    r"refs/changes/\d\d/(\d+)/(\d+)",  # Gerrit, which keeps every patch set
    r"refs/pull/(\d+)/merge",  # Azure DevOps
)
_FOLDERS = ("pull", "merge-requests", "pull-requests")
EVERY_REQUEST = tuple(f"refs/{folder}/*" for folder in (*_FOLDERS, "changes"))

_IN_A_TITLE = (
    r"\s*\((?:pull request )?#(\d+)\)$",  # GitHub, Gitea, Bitbucket
    r"^(?:Pull request #|Merged PR )(\d+): ",  # Bitbucket Server, Azure DevOps
    r"^Merge pull request (?:'.*' \()?#(\d+)\)? (?:from|in) .*",
)
_IN_A_BODY = (
    r"(?m)^See merge request \S*!(\d+)$",  # GitLab
    r"(?m)^Reviewed-on: \S+/(\d+)$",  # Gerrit, Gitea
)


def patterns(number: int) -> list[str]:
    """Globs for every ref that any host may keep for a request."""
    folders = [*_FOLDERS, f"changes/{number % 100:02}"]
    return [f"refs/{folder}/{number}/*" for folder in folders]


def best_refs(refs: Iterable[str]) -> dict[int, str]:
    """For each request that has any of `refs`, the one that tells where it ended."""
    ranked = []
    for ref in refs:
        for rank, form in enumerate(_REFS):
            match = re.fullmatch(form, ref)
            if match:
                number, *version = map(int, match.groups())
                ranked.append((-rank, version, number, ref))
    return {number: ref for _, _, number, ref in sorted(ranked)}


def head(repo: Repository, ref: str, oid: str) -> str:
    """A request's last commit, given a ref of it that has been fetched."""
    if ref.endswith("/merge"):
        return repo.resolve(f"{oid}^2") or oid
    return oid


def request_named_by(message: str) -> int | None:
    """The number of the request that a commit says it came from."""
    subject = message.partition("\n")[0].strip()
    for forms, text in ((_IN_A_TITLE, subject), (_IN_A_BODY, message)):
        for form in forms:
            named = re.search(form, text)
            if named:
                return int(named[1])
    return None


def bare_title(subject: str) -> str:
    """Without the request's number, which a host adds to a squash."""
    title = subject.strip()
    for form in _IN_A_TITLE:
        title = re.sub(form, "", title) or title
    return title
