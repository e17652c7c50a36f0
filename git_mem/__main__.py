"""The `git-mem` executable."""

import gc
import io
import os
import sys

from git_mem import isolation

# Nearly all that a short run allocates is modules, which the collector would scan again and again.
_ALLOCATIONS_PER_COLLECTION = 100_000
_CODE_PAGES = ("cp", "gbk")


def main() -> None:
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
    isolation.protect()
    _write_utf8_to_pipes()
    arguments = sys.argv[1:]
    # Hooks run on every commit and tool call, and cannot afford to import click.
    if len(arguments) > 1 and arguments[0] == "hook" and arguments[1] not in ("-h", "--help"):
        from git_mem import hooks

        _leave_at_once(hooks.run(arguments[1], arguments[2:]))

    from git_mem import cli

    status = cli.run(arguments)
    gc.freeze()  # or it scans them all once more on the way out
    sys.exit(status)


def _write_utf8_to_pipes() -> None:
    """On Windows, Python would use the local code page, while agents and git expect UTF-8."""
    for stream in (sys.stdout, sys.stderr):
        if not isinstance(stream, io.TextIOWrapper) or stream.isatty():
            continue
        if stream.encoding.startswith(_CODE_PAGES):
            stream.reconfigure(encoding="utf-8", errors=stream.errors)


def _leave_at_once(status: int) -> None:
    """Taking the interpreter apart costs half as much as starting it, and git is waiting."""
    try:
        sys.stdout.flush()
        sys.stderr.flush()
    finally:
        os._exit(status)


if __name__ == "__main__":
    main()
