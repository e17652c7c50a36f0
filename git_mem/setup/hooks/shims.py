"""The shell shims, copied into the git directory, where every kind of hook finds them."""

import os
import re
import shlex
from pathlib import Path

from git_mem import config, files, isolation
from git_mem.config import Settings
from git_mem.git.repository import Repository
from git_mem.locks import Lock
from git_mem.store import location

FOLDER = "git-mem-hooks"
FOLLOWING = ("post-merge", "post-checkout", "post-commit", "post-rewrite")
CLEANING = "pre-commit"
PUSHING = "pre-push"
EVERY = (*FOLLOWING, CLEANING, PUSHING)
_LAUNCH = "launch"
_EXECUTABLE = 0o755
_RECORDED = re.compile(r"""^((?:other_)?(?:python|flag))=((?:'[^']*'|"'")+|[^\s'"\\]+)$""", re.M)


def template(name: str, **values: str) -> bytes:
    """A shipped script, with `values` assigned to its empty variables."""
    script = os.fsencode(_shipped(name))
    for variable, value in values.items():
        script = script.replace(
            _assignment(variable, ""), _assignment(variable, shlex.quote(value)), 1
        )
    return script


def write_script(path: Path, content: bytes) -> None:
    """In one step, since another worktree may be running the old one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    files.replace(str(path), content, _EXECUTABLE)
    if not is_runnable(path):
        path.chmod(_EXECUTABLE)


def is_runnable(path: Path) -> bool:
    return path.is_file() and os.access(path, os.X_OK)


def install(
    repo: Repository, settings: Settings, hooks: tuple[str, ...], *, in_config: bool
) -> None:
    folder = _folder(repo)
    values = {"python": config.interpreter(), "flag": "".join(isolation.flags())}
    if location.is_shared_between_homes(settings):
        values |= _other_installation(folder)
    write_script(folder / _LAUNCH, template(_LAUNCH, **values, in_config=_yes_if(in_config)))
    for hook in EVERY:
        if hook in hooks:
            write_script(folder / hook, template(hook))
        else:
            (folder / hook).unlink(missing_ok=True)


def remove(repo: Repository) -> None:
    files.discard(str(_folder(repo)))


def lock(repo: Repository) -> Lock:
    """Two inits at once could otherwise take each other's hook file for the user's."""
    return Lock(str(_folder(repo) / "lock"), "installing the hooks")


def are_present(repo: Repository, names: tuple[str, ...] = (_LAUNCH,)) -> bool:
    return all((_folder(repo) / name).exists() for name in names)


def fault(repo: Repository, hooks: tuple[str, ...], *, in_config: bool) -> str | None:
    """What keeps the installed shims from starting this installation as they should."""
    folder = _folder(repo)
    recorded = _recorded(folder)
    python = recorded.get("python")
    if not python:
        return f"the shims in {folder} are missing"
    if not (_is_ours(python) or _is_ours(recorded.get("other_python", ""))):
        if not is_runnable(Path(python)):
            return f"the hooks start {python}, which is gone"
        return f"the hooks start another installation of git mem, with {python}"
    values = recorded | {"in_config": _yes_if(in_config)}
    for name in (_LAUNCH, *hooks):
        shim = folder / name
        filled = values if name == _LAUNCH else {}
        if not (is_runnable(shim) and files.content(shim) == template(name, **filled)):
            return f"the shim {shim} is missing, changed or out of date"
    return None


def call(hook: str) -> str:
    """A line of shell for someone else's hook. It does nothing where git mem is not set up."""
    shim = f"$(git rev-parse --git-common-dir)/{FOLDER}/{hook}"
    return f'shim="{shim}"; [ ! -x "$shim" ] || "$shim" "$@" || exit'


def is_called_by(script: Path, hook: str) -> bool:
    """Whether a script has our line, or runs `git mem hook` itself."""
    calling = rf"^[^#\n]*(?:{FOLDER}/|git[ -]mem hook ){hook}\b"
    return bool(re.search(calling.encode(), files.content(script), re.M))


def _shipped(name: str) -> str:
    here = Path(__file__).resolve()
    folder = here.parents[1] / "shims"
    if not folder.is_dir():
        # In a checkout the scripts are at the top, where the wheel takes them from.
        folder = here.parents[3] / "hooks"
    return (folder / name).read_text("utf-8")


def _assignment(variable: str, quoted: str) -> bytes:
    return os.fsencode(f"\n{variable}={quoted}\n")


def _recorded(folder: Path) -> dict[str, str]:
    """The installations that the shims start."""
    script = os.fsdecode(files.content(folder / _LAUNCH))
    return {name: shlex.split(quoted)[0] for name, quoted in _RECORDED.findall(script)}


def _other_installation(folder: Path) -> dict[str, str]:
    recorded = _recorded(folder)
    for prefix in ("", "other_"):
        python = recorded.get(f"{prefix}python")
        if python and not _is_ours(python):
            return {"other_python": python, "other_flag": recorded.get(f"{prefix}flag", "")}
    return {}


def _is_ours(python: str) -> bool:
    """One environment has several names for its interpreter."""
    ours = os.path.dirname(config.interpreter())
    return is_runnable(Path(python)) and os.path.samefile(os.path.dirname(python), ours)


def _yes_if(condition: bool) -> str:
    return "yes" if condition else ""


def _folder(repo: Repository) -> Path:
    return Path(repo.common_dir, FOLDER)
