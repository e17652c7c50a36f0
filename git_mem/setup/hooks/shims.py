"""The shell shims, copied into the git directory, where every kind of hook finds them."""

import os
import re
import shlex
import shutil
from pathlib import Path

from git_mem import config, files
from git_mem.git.repository import Repository
from git_mem.locks import Lock

FOLDER = "git-mem-hooks"
FOLLOWING = ("post-merge", "post-checkout", "post-commit", "post-rewrite")
CLEANING = "pre-commit"
EVERY = (*FOLLOWING, CLEANING)
_LAUNCH = "launch"
_EXECUTABLE = 0o755
_RECORDED = re.compile(r"^python=('.+'|[^\s'\"\\]+)\nin_config=", re.M)


def template(name: str, **values: str) -> bytes:
    """A shipped script, with `values` assigned to its empty variables."""
    here = Path(__file__).resolve()
    shipped = here.parents[1] / "shims"
    # In a checkout the scripts are at the top, where the wheel takes them from.
    text = ((shipped if shipped.is_dir() else here.parents[3] / "hooks") / name).read_text("utf-8")
    for variable, value in values.items():
        text = text.replace(f"\n{variable}=\n", f"\n{variable}={shlex.quote(value)}\n", 1)
    return os.fsencode(text)


def write_script(path: Path, content: bytes) -> None:
    """In one step, since another worktree may be running the old one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    files.replace(str(path), content, _EXECUTABLE)
    if not is_runnable(path):
        path.chmod(_EXECUTABLE)


def is_runnable(path: Path) -> bool:
    return path.is_file() and os.access(path, os.X_OK)


def install(repo: Repository, hooks: tuple[str, ...], *, in_config: bool) -> None:
    scripts = _scripts(hooks, config.interpreter(), in_config)
    for name, script in scripts.items():
        write_script(_folder(repo) / name, script)
    for name in set(EVERY) - set(scripts):
        (_folder(repo) / name).unlink(missing_ok=True)


def remove(repo: Repository) -> None:
    shutil.rmtree(_folder(repo))


def lock(repo: Repository) -> Lock:
    """Two inits at once could otherwise take each other's hook file for the user's."""
    return Lock(str(_folder(repo) / "lock"), "installing the hooks")


def are_present(repo: Repository, names: tuple[str, ...] = (_LAUNCH,)) -> bool:
    return all((_folder(repo) / name).exists() for name in names)


def fault(repo: Repository, hooks: tuple[str, ...], *, in_config: bool) -> str | None:
    """What keeps the installed shims from starting this installation as they should."""
    folder = _folder(repo)
    recorded = _RECORDED.search(os.fsdecode(files.content(folder / _LAUNCH)))
    if not recorded:
        return f"the shims in {folder} are missing"
    python = shlex.split(recorded[1])[0]
    if not is_runnable(Path(python)):
        return f"the hooks start {python}, which is gone"
    # One environment has several names for its interpreter.
    if not os.path.samefile(os.path.dirname(python), os.path.dirname(config.interpreter())):
        return f"the hooks start another installation of git mem, with {python}"
    for name, script in _scripts(hooks, python, in_config).items():
        if files.content(folder / name) != script or not is_runnable(folder / name):
            return f"the shim {folder / name} is missing, changed or out of date"
    return None


def call(hook: str) -> str:
    """A line of shell for someone else's hook. It does nothing where git mem is not set up."""
    shim = f"$(git rev-parse --git-common-dir)/{FOLDER}/{hook}"
    return f'shim="{shim}"; [ ! -x "$shim" ] || "$shim" "$@" || exit'


def is_called_by(script: Path, hook: str) -> bool:
    """Whether a script has our line, or runs `git mem hook` itself."""
    calling = rf"^[^#\n]*(?:{FOLDER}/|git[ -]mem hook ){hook}\b"
    return bool(re.search(calling.encode(), files.content(script), re.M))


def _scripts(hooks: tuple[str, ...], python: str, in_config: bool) -> dict[str, bytes]:
    launch = template(_LAUNCH, python=python, in_config="yes" if in_config else "")
    return {_LAUNCH: launch} | {hook: template(hook) for hook in hooks}


def _folder(repo: Repository) -> Path:
    return Path(repo.common_dir, FOLDER)
