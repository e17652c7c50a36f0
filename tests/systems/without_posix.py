"""A pytest plugin that takes away the modules and names that Python lacks on Windows."""

import builtins
import importlib
import os
import signal
import sys
import time

_MODULES = ("fcntl", "grp", "pty", "pwd", "resource", "termios", "tty")
_NAMES = {
    os: "fork mkfifo killpg setsid geteuid chown nice openpty login_tty",
    signal: "SIGKILL SIGHUP SIGQUIT SIGPIPE SIGALRM SIGSTOP SIGCONT SIGUSR1 SIGUSR2 alarm",
    time: "tzset",
}
# They use those names as they load, wherever the system is not Windows.
_TOLD_LINUX = ("asyncio", "multiprocessing.connection", "click._termui_impl", "psutil")
_import = builtins.__import__


def _refusing(name, importer=None, *rest, **options):
    """Libraries, and our one lock, ask which system this is, and are told Linux."""
    asker = (importer or {}).get("__name__", "")
    is_ours = asker.startswith(("tests", "git_mem", "benchmarks")) and asker != "git_mem.locks"
    if name in _MODULES and is_ours:
        raise ModuleNotFoundError(f"No module named {name!r}", name=name)
    return _import(name, importer, *rest, **options)


def pytest_load_initial_conftests():
    for library in _TOLD_LINUX:
        importlib.import_module(library)
    sys.modules["pty"] = None  # `importorskip` does not go through `__import__`
    builtins.__import__ = _refusing
    for module, names in _NAMES.items():
        for name in names.split():
            delattr(module, name)
