"""Running git mem in the test's own process, which saves the start of an interpreter."""

import os
import sqlite3
import sys
import tempfile
import threading
import time
from contextlib import ExitStack, chdir, contextmanager
from subprocess import CompletedProcess
from unittest.mock import patch

from git_mem import cli

_TEXT = {"encoding": "utf-8", "errors": "surrogateescape"}


def run(arguments, folder, environment, stdin):
    """What `git mem ARGUMENT...` would do as a process, and it leaves as little behind."""
    assert threading.current_thread() is threading.main_thread(), "use `real_processes`"
    with ExitStack() as stack:
        given, out, err = (
            stack.enter_context(tempfile.TemporaryFile("w+", **_TEXT)) for _ in "012"
        )
        given.write(stdin)
        given.seek(0)
        with (
            chdir(folder),
            _environment(environment),
            _stream("stdin", 0, given),
            _stream("stdout", 1, out),
            _stream("stderr", 2, err),
            closing_databases(),
        ):
            try:
                status = cli.run(arguments)
            except SystemExit as leaving:
                status = leaving.code or 0
        out.seek(0)
        err.seek(0)
        return CompletedProcess(["git", "mem", *arguments], status, out.read(), err.read())


def take_time_zone():
    """From TZ. On Windows a process keeps the zone that it started with."""
    if hasattr(time, "tzset"):
        time.tzset()


@contextmanager
def _environment(variables):
    """Python remembers the time zone and the temporary folder, so it must be told of new ones."""
    try:
        with patch.dict(os.environ, variables), patch.object(tempfile, "tempdir", None):
            take_time_zone()
            yield
    finally:
        take_time_zone()


@contextmanager
def _stream(name, descriptor, file):
    """The descriptor is replaced too, for the programs that a command starts."""
    usual = os.dup(descriptor)
    os.dup2(file.fileno(), descriptor)
    try:
        with (
            open(
                descriptor, "w" if descriptor else "r", closefd=False, newline="\n", **_TEXT
            ) as new,
            patch.object(sys, name, new),
        ):
            yield
    finally:
        os.dup2(usual, descriptor)
        os.close(usual)


@contextmanager
def closing_databases():
    """A store that is merely dropped stays open until the process ends or the collector runs."""
    connect = sqlite3.connect
    with ExitStack() as opened:

        def remembered(*arguments, **options):
            connection = connect(*arguments, **options)
            # Another thread closes its own, and SQLite may let no other do it.
            if threading.current_thread() is threading.main_thread():
                opened.callback(connection.close)
            return connection

        with patch.object(sqlite3, "connect", remembered):
            yield
