"""The compiled libraries behind search by meaning, which not every platform has."""

import os
import sys
from importlib import import_module
from types import ModuleType

from git_mem.errors import ModelError
from git_mem.text import one_line

FAISS = "faiss"
ONNX_RUNTIME = "onnxruntime"
SENTENCE_TRANSFORMERS = "sentence_transformers"

_NAMES = {FAISS: "FAISS", ONNX_RUNTIME: "ONNX Runtime"}
_PACKAGES = {FAISS: "faiss-cpu", ONNX_RUNTIME: "onnxruntime"}


def is_installed(module: str) -> bool:
    from importlib.util import find_spec

    return find_spec(module) is not None


def why_absent(module: str) -> str:
    import platform

    here = f"Python {platform.python_version()} on {platform.system()} {platform.machine()}"
    return (
        f"{_NAMES[module]} is not installed, as happens where it has no wheel (this is {here}); "
        f"reinstall git mem with Python 3.13, add {_PACKAGES[module]} to its environment, or "
        "choose keyword search with `git config --global mem.semantic false`"
    )


def load(module: str) -> ModuleType:
    """Import it, or say why not. A wheel may install and yet lack a library of the system's."""
    if not is_installed(module):
        raise ModelError(why_absent(module))
    # ONNX Runtime reports to its makers unless it is told not to, before it is imported.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    try:
        return import_module(module)
    except (ImportError, OSError) as error:
        raise ModelError(
            f"{_NAMES[module]} cannot be loaded ({first_line(error)}); "
            f"reinstall {_PACKAGES[module]} in git mem's environment, then run `git mem index`"
        ) from error


def prepare_for_torch() -> None:
    """Outside Linux, torch and FAISS each bring an OpenMP runtime, and the second to start aborts.

    On macOS the two also share symbols, and crash once either starts a thread.
    """
    if sys.platform in ("darwin", "win32"):
        os.environ["KMP_DUPLICATE_LIB_OK"] = "TRUE"
    if sys.platform == "darwin":
        os.environ["OMP_NUM_THREADS"] = "1"


def first_line(error: BaseException) -> str:
    """The gist of a library's error."""
    line = str(error).strip().partition("\n")[0]
    return one_line(line or type(error).__name__, 200).rstrip(".")
