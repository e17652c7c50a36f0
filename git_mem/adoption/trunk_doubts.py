"""Signs that the wrong branch is taken for the trunk. None of them needs the network."""

import os
import re

from git_mem.adoption import snapshot
from git_mem.adoption.snapshot import USUAL_NAMES, RefSnapshot
from git_mem.config import Settings
from git_mem.git import gitdir, history, remotes
from git_mem.git.repository import HEADS, REMOTES, Repository

_NAME_IT = "name the right one with `git config mem.trunk BRANCH`"
_FETCHED = re.compile(r"^\w+\t(not-for-merge)?\tbranch '(\S+)' of (.+)$", re.MULTILINE)

# What looks wrong, and what to do about it.
Doubt = tuple[str, str]


def first(repo: Repository, settings: Settings) -> Doubt | None:
    refs = repo.refs()
    now = RefSnapshot.of(repo, settings, refs)
    names = remotes.names(settings)
    if not refs or (not now.trunk_refs and repo.branch() == now.trunk):  # it has no commit yet
        return None
    renamed = None if HEADS + now.trunk in refs else history.renamed_from(repo, now.trunk)
    if renamed and (not now.trunk_refs or snapshot.upstream(settings, renamed) in now.trunk_refs):
        message = f"the trunk is {now.trunk}, but that branch was renamed to {renamed}"
        return message, f"if that is the trunk now, run `git config mem.trunk {renamed}`"
    if not now.trunk_refs:
        message = f"this clone has no {now.trunk}, so nothing can land on the trunk"
        if remotes.is_single_branch(settings):
            fetch = f"git remote set-branches {names[0]} '*' && git fetch"
            return message, f"run `{fetch}`, or {_NAME_IT}"
        return message, _NAME_IT
    if names:
        return _about_the_remote(repo, settings, refs, now, names[0])
    return None


def _about_the_remote(
    repo: Repository, settings: Settings, refs: dict[str, str], now: RefSnapshot, remote: str
) -> Doubt | None:
    prefix = f"{REMOTES}{remote}/"
    published = {ref.removeprefix(prefix) for ref in now.trunk_refs if ref.startswith(prefix)}
    ask = f"run `git fetch --prune && git remote set-head {remote} --auto`, or {_NAME_IT}"
    followed = snapshot.upstream(settings, now.trunk) or ""
    is_pruned = followed.startswith(prefix) and not published
    last_listed = _last_listed(repo, settings, remote)
    is_unlisted = published and last_listed and not published & last_listed
    if (is_pruned or is_unlisted) and any(ref.startswith(prefix) for ref in refs):
        return f"the trunk is {now.trunk}, which {remote} no longer has", ask
    if settings.text("trunk"):
        return None

    default = snapshot.default_branch(settings, refs, remote)
    others = [name for name in USUAL_NAMES if prefix + name in refs and name not in published]
    if now.trunk in USUAL_NAMES:
        for other in others:
            tip = refs[prefix + other]
            if tip not in now.trunk_tips and not history.reachable(repo, now.trunk_tips, [tip]):
                return f"the trunk is {now.trunk}, but {remote}/{other} has gone on from it", ask
    elif not default and published and now.trunk not in snapshot.stand_ins(settings):
        return f"the trunk is {now.trunk} only because it was the current branch at init", ask
    elif default and others and os.path.isdir(os.path.join(now.remote or "", ".git")):
        message = f"the trunk is {now.trunk} only because {now.remote} had it checked out"
        return message, _NAME_IT
    return None


def _last_listed(repo: Repository, settings: Settings, remote: str) -> set[str]:
    """The remote's branches, if the last fetch took them all. Only --prune forgets old ones."""
    address = remotes.normalise(settings.git[f"remote.{remote}.url"][0], repo.root)
    branches = set()
    is_complete = False
    for unasked, branch, url in _FETCHED.findall(gitdir.read(repo.git_dir, "FETCH_HEAD")):
        if remotes.normalise(url, repo.root) == address.removesuffix(".git"):
            branches.add(branch)
            is_complete = is_complete or bool(unasked)
    return branches if is_complete else set()
