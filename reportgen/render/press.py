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
from multiprocessing.queues import Queue
from typing import Any, TypeVar

from reportgen.i18n import language, speaking

Result = TypeVar("Result")
Part = TypeVar("Part")

# Layout makes many objects that all stay alive; searching them for cycles would take a fifth of its time.
_RARE_COLLECTIONS = 3_000_000


class Press:
    """With no second process, a job runs when its result is asked for."""

    def __init__(self, pool: ProcessPoolExecutor | None = None, outbox: "Queue[Any] | None" = None) -> None:
        self._pool, self._outbox = pool, outbox

    def start(self, job: Callable[[], Result]) -> Callable[[], Result]:
        """Begin a job, and give the function that waits for it."""
        work: Callable[[], Result] = partial(_work, language(), job)
        return self._pool.submit(work).result if self._pool else work

    def start_ahead(
        self, job: Callable[[Callable[[], Part]], Result], make: Callable[[], Part]
    ) -> tuple[Callable[[], Result], Part]:
        """Begin a job that needs a part only later, and make that part here meanwhile."""
        if self._outbox is None:
            part = make()
            return self.start(partial(job, lambda: part)), part
        finished = self.start(partial(job, _received))
        self._outbox.put(part := make())
        return finished, part


IN_PROCESS = Press()
_inbox: "Queue[Any]"


@contextmanager
def second_process() -> Iterator[Press]:
    """Give a press that forks at its first job, which must come before any thread starts."""
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    try:
        parts = context.Queue()
        pool = ProcessPoolExecutor(1, context, _follow_parent, (parts,))
    except (OSError, NotImplementedError):
        # Some sandboxes have no semaphores to give.
        yield IN_PROCESS
        return
    try:
        yield Press(pool, parts)
    finally:
        parts.cancel_join_thread()
        for child in multiprocessing.active_children():
            child.kill()
        pool.shutdown(cancel_futures=True)


def _follow_parent(parts: "Queue[Any]") -> None:
    """Take parts from the parent, leave Ctrl-C to it, and end when it does, even if it is killed."""
    global _inbox
    _inbox = parts
    gc.set_threshold(_RARE_COLLECTIONS)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    parent = multiprocessing.parent_process()
    assert parent is not None

    def follow() -> None:
        parent.join()
        os._exit(1)

    threading.Thread(target=follow, daemon=True).start()


def _received() -> Any:
    return _inbox.get()


def _work(spoken: str, job: Callable[[], Result]) -> Result:
    usual = gc.get_threshold()
    gc.set_threshold(_RARE_COLLECTIONS)
    try:
        with speaking(spoken):
            return job()
    finally:
        gc.set_threshold(*usual)
