"""Hooks in the repository's configuration, which git 2.54 runs beside any file or manager."""

from git_mem.config import Settings
from git_mem.git import hook_config
from git_mem.git.repository import Repository
from git_mem.setup.hooks import shims

# Finds the shim without naming the repository's place, which may move, and during a rebase
# without starting git. Git appends the hook's arguments.
_COMMAND = (
    'd=${{GIT_DIR:-.git}}; [ -f "$d/commondir" ] && d=$d/../..; '
    '[ -d "$d" ] || d=$(git rev-parse --git-common-dir); '
    'shim=$d/{folder}/{hook}; [ ! -x "$shim" ] || GIT_MEM_CONFIG_HOOK=1 "$shim"'
)


def name(hook: str) -> str:
    return f"git-mem-{hook}"


def is_present(settings: Settings) -> bool:
    return any(_has(settings, hook) for hook in shims.EVERY)


def is_intact(settings: Settings, hook: str) -> bool:
    return all(settings.git.get(key) == [value] for key, value in _entries(hook).items())


def is_disabled(repo: Repository, settings: Settings, hook: str) -> bool:
    return is_intact(settings, hook) and name(hook) not in hook_config.in_config(repo, hook)


def arrange(repo: Repository, settings: Settings, hooks: tuple[str, ...]) -> None:
    """Configure these hooks, and no others of ours."""
    for hook in shims.EVERY:
        if hook not in hooks and _has(settings, hook):
            hook_config.remove_section(repo, f"hook.{name(hook)}")
        elif hook in hooks and not is_intact(settings, hook):
            # The command comes first: git dies on an event that has none.
            for key, value in _entries(hook).items():
                repo.configure(key, value)


def _has(settings: Settings, hook: str) -> bool:
    return any(key in settings.git for key in _entries(hook))


def _entries(hook: str) -> dict[str, str]:
    command = _COMMAND.format(folder=shims.FOLDER, hook=hook)
    return {f"hook.{name(hook)}.command": command, f"hook.{name(hook)}.event": hook}
