"""Where charts are drawn and pages are laid out: in this process, or beside it on another core."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import TypeVar

from reportgen.i18n import language, speaking

Result = TypeVar("Result")


class Press:
    def __init__(self, pool: ProcessPoolExecutor | None = None) -> None:
        self._pool = pool

    def start(self, job: Callable[[], Result]) -> Callable[[], Result]:
        """Begin a job, and give the function that waits for it. With no second process, that runs it."""
        work: Callable[[], Result] = partial(_work, language(), job)
        return self._pool.submit(work).result if self._pool else work


IN_PROCESS = Press()


@contextmanager
def second_process() -> Iterator[Press]:
    """Give a press that forks at its first job, which must come before any thread starts."""
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    try:
        pool = ProcessPoolExecutor(1, context, _follow_parent)
    except (OSError, NotImplementedError):
        # Some sandboxes have no semaphores to give.
        yield IN_PROCESS
        return
    try:
        yield Press(pool)
    finally:
        for child in multiprocessing.active_children():
            child.kill()
        pool.shutdown(cancel_futures=True)


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and end when it does, even if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    parent = multiprocessing.parent_process()
    assert parent is not None

    def follow() -> None:
        parent.join()
        os._exit(1)

    threading.Thread(target=follow, daemon=True).start()


def _work(spoken: str, job: Callable[[], Result]) -> Result:
    # Layout makes many objects that all stay alive; searching them for cycles takes a fifth of its time.
    usual = gc.get_threshold()
    gc.set_threshold(1_000_000)
    try:
        with speaking(spoken):
            return job()
    finally:
        gc.set_threshold(*usual)
