"""Choosing how git reaches each shim, beside whatever hooks and managers are there."""

from collections.abc import Callable
from pathlib import Path

from git_mem.config import Settings
from git_mem.git import hook_config, siblings
from git_mem.git.repository import Repository
from git_mem.setup.hooks import advice, config_hooks, husky, lefthook, shims
from git_mem.setup.hooks.existing_hooks import ExistingHooks
from git_mem.setup.hooks.hook_files import CHAINED

Consent = Callable[[str], bool]


def wanted(settings: Settings) -> tuple[str, ...]:
    """Commits are cleaned even in mode `off`, since git config alone can turn blocks on."""
    is_shared = settings.word("folders") == "shared"
    return shims.FOLLOWING if is_shared else shims.EVERY


def install(repo: Repository, consent: Consent = lambda question: False) -> list[str]:
    """Install or repair the hooks. Returns lines to print.

    `consent` is asked before any file of the project's is changed.
    """
    with shims.lock(repo):
        layout = ExistingHooks.of(repo)
        hooks = wanted(layout.settings)
        # An older git ignores the entries, so it leaves those that a newer one made.
        in_config = layout.reads_config or config_hooks.is_present(layout.settings)
        shims.install(repo, hooks, in_config=in_config)
        config_hooks.arrange(repo, layout.settings, hooks if in_config else ())
        if layout.reads_config:
            notes = _cover_older_git(layout, hooks)
        else:
            notes = _install_files(layout, hooks, consent)
        return _report(ExistingHooks.of(repo), hooks, notes)


def follow_mode(repo: Repository, settings: Settings) -> list[str]:
    """Add the hook that a folder mode needs, if it was chosen with git config after `init`."""
    is_behind = shims.are_present(repo) and not shims.are_present(repo, wanted(settings))
    return install(repo) if is_behind else []


def remove(repo: Repository) -> list[str]:
    """Take out every hook of ours, and restore the user's. Returns lines to print."""
    with shims.lock(repo):
        layout = ExistingHooks.of(repo)
        restored = [hook for hook in shims.EVERY if layout.files.chains(hook)]
        notes = ["Removed the git hooks."] if shims.are_present(repo) else []
        config_hooks.arrange(repo, layout.settings, ())
        if restored:
            notes.append(f"Put back your own {', '.join(restored)}.")
        notes += layout.files.remove()
        lefthook.arrange(repo, ())
        for tree in siblings.of(repo):
            scripts = husky.scripts_folder(tree, Path(hook_config.folder(tree)))
            notes += husky.leave(tree, scripts or Path(tree.root, ".husky"), shims.EVERY)
    shims.remove(repo)
    return list(dict.fromkeys(notes))


def _install_files(layout: ExistingHooks, hooks: tuple[str, ...], consent: Consent) -> list[str]:
    files = layout.files
    managed = [h for h in hooks if layout.is_lefthooks(h) or lefthook.will_claim(layout.root, h)]
    lefthook.arrange(layout.repo, tuple(managed))
    if layout.husky:
        return _join_husky(layout, layout.husky, hooks, consent)
    if not layout.is_private:
        return []
    by_hand = [hook for hook in hooks if files.is_taken(hook) and files.runs(hook)]
    free = tuple(hook for hook in hooks if not (hook in by_hand or layout.is_lefthooks(hook)))
    return files.arrange(tuple(hook for hook in free if files.can_chain(hook, free)))


def _join_husky(
    layout: ExistingHooks, scripts: Path, hooks: tuple[str, ...], consent: Consent
) -> list[str]:
    husky.leave(layout.repo, scripts, tuple(set(shims.EVERY) - set(hooks)))
    missing = [hook for hook in hooks if not shims.is_called_by(scripts / hook, hook)]
    names = ", ".join(layout.shown(scripts / hook) for hook in missing)
    if not missing or not consent(f"husky runs this project's hooks. Add a line to {names}?"):
        return []
    for hook in missing:
        husky.join(scripts, hook)
    return [f"Added a line to {names}. It is safe to commit: without git mem it does nothing."]


def _cover_older_git(layout: ExistingHooks, hooks: tuple[str, ...]) -> list[str]:
    """An editor may use an older git. It gets hook files where that displaces nobody's."""
    older = hook_config.older_git(layout.repo)
    if not older:
        lefthook.arrange(layout.repo, ())
        return layout.files.remove()
    free = tuple(hook for hook in hooks if not layout.files.is_taken(hook))
    notes = layout.files.arrange(free) if layout.is_private else []
    if missed := [hook for hook in hooks if not layout.reaches_by_file(hook)]:
        notes.append(
            f"{older} is older than git 2.54, and will not run git mem's {', '.join(missed)}; "
            "the next git mem command catches up."
        )
    return notes


def _report(layout: ExistingHooks, hooks: tuple[str, ...], notes: list[str]) -> list[str]:
    reached = [hook for hook in hooks if layout.reaches(hook)]
    lines = []
    if reached:
        place = "git's configuration" if layout.reads_config else layout.shown(layout.folder)
        lines.append(f"Installed the hooks {', '.join(reached)}, through {place}.")
    if chained := [hook for hook in reached if layout.files.chains(hook)]:
        place = layout.shown(Path(layout.repo.common_dir, CHAINED))
        lines.append(f"Your own {', '.join(chained)} will still run, from {place}.")
    if not layout.reads_config and (managed := list(filter(layout.is_lefthooks, reached))):
        place = layout.shown(lefthook.local_file(layout.root))
        lines.append(f"lefthook runs {', '.join(managed)} for git mem, from {place}.")
    if missed := [hook for hook in hooks if hook not in reached]:
        notes = [
            *notes,
            f"Git will not run git mem's {', '.join(missed)} yet, so memories are adopted at the "
            "next git mem command.",
            *advice.for_unreached(layout, missed),
        ]
    return lines + notes
