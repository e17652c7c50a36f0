"""What git will do about hooks: where it looks for files, and which it takes from its config."""

import os
import shutil

from git_mem.errors import GitError
from git_mem.git import process
from git_mem.git.repository import Repository

_PROBE = "git-mem-probe"
_PROBE_SECONDS = 5.0


def folder(repo: Repository) -> str:
    """Where git looks for this worktree's hook files, following core.hooksPath."""
    path = os.fsdecode(repo.raw("rev-parse", "--git-path", "hooks")).removesuffix("\n")
    return os.path.realpath(os.path.join(repo.root, path))


def in_config(repo: Repository, hook: str) -> list[str]:
    """The enabled commands that git runs from its configuration. Before 2.54, there are none."""
    return repo.git("hook", "list", hook, allow=[1, 129]).split("\n")


def reads_config(repo: Repository, search_path: str | None = None) -> bool:
    """Whether git, or the git in the folder `search_path`, runs hooks from its configuration."""
    keys = ["-c", f"hook.{_PROBE}.event=post-merge", "-c", f"hook.{_PROBE}.command=true"]
    listing = process.run(
        repo.root,
        [*keys, "hook", "list", "post-merge"],
        env=repo.environment | ({"PATH": search_path} if search_path else {}),
        allow=[1, 128, 129],
        timeout=_PROBE_SECONDS,
    )
    return _PROBE.encode() in listing.stdout


def older_git(repo: Repository) -> str | None:
    """A git on this machine that ignores hooks in its configuration, as an editor's might."""
    places = dict.fromkeys([*os.get_exec_path(), *os.defpath.split(os.pathsep)])
    for place in filter(os.path.isabs, places):
        found = shutil.which("git", path=place)
        try:
            if found and not reads_config(repo, place):
                return found
        except GitError:
            continue  # one that cannot start runs no hooks either
    return None


def remove_section(repo: Repository, section: str) -> None:
    repo.git("config", "--local", "--remove-section", section)


def committed(repo: Repository, path: str) -> bytes:
    """A file as HEAD has it, or nothing."""
    return repo.raw("cat-file", "blob", f"HEAD:{repo.relative(path)}", allow=[128])


def version(folder: str) -> str:
    return process.decode(process.run(folder, ["--version"]).stdout).split()[2]
