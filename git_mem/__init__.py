"""Memory for coding agents that follows git."""

__version__ = "0.3.0"
__all__ = ["MemError", "Memories", "Memory"]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from git_mem.errors import MemError
    from git_mem.library import Memories
    from git_mem.model import Memory

_MODULES = {"MemError": "errors", "Memories": "library", "Memory": "model"}


def __getattr__(name: str) -> object:
    """Every hook imports this package, so the public names are loaded only when asked for."""
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    import importlib

    return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)
