"""Keeping SQLite, git and models off the event loop."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

T = TypeVar("T")


async def run(work: Callable[[], T]) -> T:
    """Do `work` on a daemon thread.

    Python joins a pool's threads when it exits, so one wait for a lock would hold up Ctrl-C.
    Abandoning work is safe, since every write is a transaction.
    """
    future: Future[T] = Future()
    future.set_running_or_notify_cancel()

    def settle() -> None:
        try:
            future.set_result(work())
        except Exception as error:  # noqa: BLE001 - raised again in whoever awaits it
            future.set_exception(error)

    threading.Thread(target=settle, daemon=True).start()
    return await asyncio.wrap_future(future)
