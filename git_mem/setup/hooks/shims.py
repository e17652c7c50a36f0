"""The shell shims, copied into the git directory, where every kind of hook finds them."""

import hashlib
import os
import re
import shlex
import shutil
from pathlib import Path

from git_mem import config, files, isolation
from git_mem.git.repository import Repository
from git_mem.locks import Lock

FOLDER = "git-mem-hooks"
FOLLOWING = ("post-merge", "post-checkout", "post-commit", "post-rewrite")
CLEANING = "pre-commit"
EVERY = (*FOLLOWING, CLEANING)
_LAUNCH = "launch"
_EXECUTABLE = 0o755
_RECORDED = re.compile(r"^python=('.+'|[^\s'\"\\]+)\nin_config=", re.M)
# How the SHA-256 of each template starts, in every release. An upgrade leaves the installed scripts
# as they are, and they keep working. So when a template changes, add its digest, and remove none.
RELEASED = {
    "chain": ["dece0e5ba8ae4ff5"],
    "launch": ["b9dda0aa14388915", "fa7e398c699a8de5"],
    "post-checkout": ["5289e09da2b961c1"],
    "post-commit": ["a13b30a1c9ba1639"],
    "post-merge": ["3ce7b111d787725a"],
    "post-rewrite": ["96c656a83201d60c"],
    "pre-commit": ["dbb3592539ea15fd", "0f271dbdc2d3685d"],
}


def template(name: str, **values: str) -> bytes:
    """A shipped script, with `values` assigned to its empty variables."""
    script = os.fsencode(_shipped(name))
    for variable, value in values.items():
        script = script.replace(
            _assignment(variable, ""), _assignment(variable, shlex.quote(value)), 1
        )
    return script


def is_copy(script: bytes, name: str, **values: str) -> bool:
    """Whether `script` is what `template` gives, in this release or an earlier one."""
    for variable, value in values.items():
        assignment = _assignment(variable, shlex.quote(value))
        if assignment not in script:
            return False
        script = script.replace(assignment, _assignment(variable, ""), 1)
    return script == template(name) or digest(script) in RELEASED[name]


def digest(script: bytes) -> str:
    return hashlib.sha256(script).hexdigest()[:16]


def write_script(path: Path, content: bytes) -> None:
    """In one step, since another worktree may be running the old one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    files.replace(str(path), content, _EXECUTABLE)
    if not is_runnable(path):
        path.chmod(_EXECUTABLE)


def is_runnable(path: Path) -> bool:
    return path.is_file() and os.access(path, os.X_OK)


def install(repo: Repository, hooks: tuple[str, ...], *, in_config: bool) -> None:
    folder = _folder(repo)
    values = _launch_values(config.interpreter(), in_config)
    write_script(folder / _LAUNCH, template(_LAUNCH, **values, flag="".join(isolation.flags())))
    for hook in EVERY:
        if hook in hooks:
            write_script(folder / hook, template(hook))
        else:
            (folder / hook).unlink(missing_ok=True)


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
    for name in (_LAUNCH, *hooks):
        shim = folder / name
        values = _launch_values(python, in_config) if name == _LAUNCH else {}
        script = _without_flag(files.content(shim))
        if not (is_runnable(shim) and is_copy(script, name, **values)):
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


def _without_flag(script: bytes) -> bytes:
    """A script is sound whichever flag it was given, and that of 543a550 takes none."""
    for flags in isolation.EVERY_CHOICE:
        chosen = _assignment("flag", shlex.quote("".join(flags)))
        script = script.replace(chosen, _assignment("flag", ""), 1)
    return script


def _launch_values(python: str, in_config: bool) -> dict[str, str]:
    return {"python": python, "in_config": "yes" if in_config else ""}


def _folder(repo: Repository) -> Path:
    return Path(repo.common_dir, FOLDER)
