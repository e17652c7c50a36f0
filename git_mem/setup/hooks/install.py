"""Choosing how git reaches each shim, beside whatever hooks and managers are there."""

import os
from collections.abc import Callable
from pathlib import Path

from git_mem.config import Settings
from git_mem.errors import NotSetUpError
from git_mem.git import hook_config, siblings
from git_mem.git.repository import Repository
from git_mem.setup.hooks import advice, config_hooks, husky, lefthook, shims
from git_mem.setup.hooks.existing_hooks import ExistingHooks
from git_mem.setup.hooks.hook_files import CHAINED

Consent = Callable[[str], bool]


def wanted(settings: Settings) -> tuple[str, ...]:
    """Commits are cleaned even in mode `off`, since git config alone can turn blocks on."""
    hooks = list(shims.FOLLOWING)
    if settings.word("folders") != "shared":
        hooks.append(shims.CLEANING)
    if settings.flag("autoSync"):
        hooks.append(shims.PUSHING)
    return tuple(hooks)


def install(repo: Repository, consent: Consent = lambda question: False) -> list[str]:
    """Install or repair the hooks. Returns lines to print.

    `consent` is asked before any file of the project's is changed.
    """
    with shims.lock(repo):
        existing = ExistingHooks.of(repo)
        hooks = wanted(existing.settings)
        # An older git ignores the entries, so it leaves those that a newer one made.
        in_config = existing.reads_config or config_hooks.is_present(existing.settings)
        shims.install(repo, existing.settings, hooks, in_config=in_config)
        config_hooks.arrange(repo, existing.settings, hooks if in_config else ())
        if existing.reads_config:
            notes = _cover_older_git(existing, hooks)
        else:
            notes = _install_files(existing, hooks, consent)
        return _report(ExistingHooks.of(repo), hooks, notes)


def check_reachable(repo: Repository) -> None:
    """Refuse to call it done if git misses the hooks, and the user cannot add them either."""
    folder = Path(hook_config.folder(repo))
    # /dev/null is how hooks are turned off on purpose.
    if str(folder) == os.devnull or _can_be_written(folder):
        return
    existing = ExistingHooks.of(repo)
    if not all(map(existing.reaches, wanted(existing.settings))):
        raise NotSetUpError(
            f"all but the git hooks is set up: git looks for them in {folder}, which cannot be "
            "written to; change core.hooksPath, or run `git mem init` with git 2.54 or later"
        )


def follow_mode(repo: Repository, settings: Settings) -> list[str]:
    """Add the hook that a folder mode needs, if it was chosen with git config after `init`."""
    if shims.are_present(repo) and not shims.are_present(repo, wanted(settings)):
        return install(repo)
    return []


def remove(repo: Repository) -> list[str]:
    """Take out every hook of ours, and restore the user's. Returns lines to print."""
    with shims.lock(repo):
        existing = ExistingHooks.of(repo)
        restored = [hook for hook in shims.EVERY if existing.files.chains(hook)]
        notes = []
        if shims.are_present(repo):
            notes.append("Removed the git hooks.")
        config_hooks.arrange(repo, existing.settings, ())
        if restored:
            notes.append(f"Put back your own {', '.join(restored)}.")
        notes += existing.files.remove()
        lefthook.arrange(repo, ())
        for tree in siblings.of(repo):
            scripts = husky.scripts_folder(tree, Path(hook_config.folder(tree)))
            notes += husky.leave(tree, scripts or Path(tree.root, ".husky"), shims.EVERY)
    shims.remove(repo)
    return list(dict.fromkeys(notes))


def _can_be_written(folder: Path) -> bool:
    while not os.path.exists(folder):
        folder = folder.parent
    return folder.is_dir() and os.access(folder, os.W_OK)


def _install_files(existing: ExistingHooks, hooks: tuple[str, ...], consent: Consent) -> list[str]:
    files = existing.files
    managed = []
    for hook in hooks:
        if existing.is_lefthooks(hook) or lefthook.will_claim(existing.root, hook):
            managed.append(hook)
    lefthook.arrange(existing.repo, tuple(managed))
    if existing.husky:
        return _join_husky(existing, existing.husky, hooks, consent)
    if not existing.is_private:
        return []
    free = []
    for hook in hooks:
        is_called_by_hand = files.is_taken(hook) and files.runs(hook)
        if not (is_called_by_hand or existing.is_lefthooks(hook)):
            free.append(hook)
    return files.arrange(tuple(hook for hook in free if files.can_chain(hook, tuple(free))))


def _join_husky(
    existing: ExistingHooks, scripts: Path, hooks: tuple[str, ...], consent: Consent
) -> list[str]:
    husky.leave(existing.repo, scripts, tuple(set(shims.EVERY) - set(hooks)))
    missing = [hook for hook in hooks if not shims.is_called_by(scripts / hook, hook)]
    names = ", ".join(existing.shown(scripts / hook) for hook in missing)
    if not missing or not consent(f"husky runs this project's hooks. Add a line to {names}?"):
        return []
    for hook in missing:
        husky.join(scripts, hook)
    return [f"Added a line to {names}. It is safe to commit: without git mem it does nothing."]


def _cover_older_git(existing: ExistingHooks, hooks: tuple[str, ...]) -> list[str]:
    """An editor may use an older git. It gets hook files where that displaces nobody's."""
    older = hook_config.older_git(existing.repo)
    if not older:
        lefthook.arrange(existing.repo, ())
        return existing.files.remove()
    free = tuple(hook for hook in hooks if not existing.files.is_taken(hook))
    notes = []
    if existing.is_private:
        notes = existing.files.arrange(free)
    missed = [hook for hook in hooks if not existing.reaches_by_file(hook)]
    if missed:
        notes.append(
            f"{older} is older than git 2.54, and will not run git mem's {', '.join(missed)}; "
            "the next git mem command catches up."
        )
    return notes


def _report(existing: ExistingHooks, hooks: tuple[str, ...], notes: list[str]) -> list[str]:
    reached = [hook for hook in hooks if existing.reaches(hook)]
    lines = []
    if reached:
        place = "git's configuration" if existing.reads_config else existing.shown(existing.folder)
        lines.append(f"Installed the hooks {', '.join(reached)}, through {place}.")
    chained = [hook for hook in reached if existing.files.chains(hook)]
    if chained:
        place = existing.shown(Path(existing.repo.common_dir, CHAINED))
        lines.append(f"Your own {', '.join(chained)} will still run, from {place}.")
    managed = [hook for hook in reached if existing.is_lefthooks(hook)]
    if managed and not existing.reads_config:
        place = existing.shown(lefthook.local_file(existing.root))
        lines.append(f"lefthook runs {', '.join(managed)} for git mem, from {place}.")
    lines += notes
    missed = [hook for hook in hooks if hook not in reached]
    if missed:
        lines.append(
            f"Git will not run git mem's {', '.join(missed)} yet, so memories are adopted at the "
            "next git mem command."
        )
        lines += advice.for_unreached(existing, missed)
    return lines
