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

    _run_command(arguments)


def _run_command(arguments: list[str]) -> None:
    import atexit

    status = None

    # Registered first, it runs last: after threads have ended, and libraries have tidied up.
    @atexit.register
    def leave() -> None:
        if status is not None:
            _leave_at_once(status)

    from git_mem import cli

    status = cli.run(arguments)
    sys.exit(status)


def _write_utf8_to_pipes() -> None:
    """On Windows, Python would use the local code page, while agents and git expect UTF-8."""
    for stream in (sys.stdout, sys.stderr):
        if not isinstance(stream, io.TextIOWrapper) or stream.isatty():
            continue
        if stream.encoding.startswith(_CODE_PAGES):
            stream.reconfigure(encoding="utf-8", errors=stream.errors)


def _leave_at_once(status: int) -> None:
    """Taking the interpreter apart costs half as much as starting it, and someone is waiting."""
    try:
        sys.stdout.flush()
        sys.stderr.flush()
    finally:
        os._exit(status)


if __name__ == "__main__":
    main()
