"""`killed_at.py N ARGUMENT...` runs git mem, and sends itself SIGKILL before its Nth write.

A write is a statement that is no query, or a change to a file.
"""

import os
import signal
import sys

from git_mem import background, cli
from git_mem.store.database import Store

FILE_EVENTS = ("os.rename", "os.remove", "os.utime", "shutil.copyfile", "sqlite3.connect")
fatal = int(sys.argv[1])
writes = 0


def write():
    global writes
    writes += 1
    if writes == fatal:
        os.kill(os.getpid(), signal.SIGKILL)


def run(store, sql, values=(), real=Store.run):
    if not sql.startswith("PRAGMA"):
        write()
    return real(store, sql, values)


Store.run = run
background._start = lambda home: None
sys.addaudithook(lambda event, _: event in FILE_EVENTS and write())
sys.exit(cli.run(sys.argv[2:]))
