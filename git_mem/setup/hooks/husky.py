"""husky 9, which points git at `.husky/_` and runs the tracked scripts in `.husky`."""

from pathlib import Path

from git_mem import files
from git_mem.git import hook_config
from git_mem.git.repository import Repository
from git_mem.sections import IN_SCRIPTS
from git_mem.setup.hooks import shims


def scripts_folder(repo: Repository, hooks_folder: Path) -> Path | None:
    """Where the project's husky scripts are, if git's hooks folder is husky's."""
    scripts = hooks_folder.parent
    is_huskys = scripts.name == ".husky" or (hooks_folder / "husky.sh").exists()
    is_inside = scripts.is_relative_to(repo.root) and scripts.is_dir()
    if hooks_folder.name == "_" and is_huskys and is_inside:
        return scripts
    return None


def join(scripts: Path, hook: str) -> None:
    IN_SCRIPTS.put(str(scripts / hook), [shims.call(hook)])


def leave(repo: Repository, scripts: Path, hooks: tuple[str, ...]) -> list[str]:
    """Lines that were committed stay: they are the team's now, and idle without the shims."""
    notes = []
    for hook in hooks:
        script = scripts / hook
        if not IN_SCRIPTS.find(files.content(script)):
            continue
        if IN_SCRIPTS.find(hook_config.committed(repo, str(script))):
            notes.append(
                f"Left the committed lines in {repo.relative(str(script))}; they are idle."
            )
        else:
            IN_SCRIPTS.take_out(str(script))
    return notes
