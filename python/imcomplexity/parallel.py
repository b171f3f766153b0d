"""A map over threads that keeps order, holds few items at once, and stops when its reader does."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

# Items in hand for each thread: enough to keep all busy while one works on a slow item.
_BACKLOG = 8
_worker = threading.local()


class _AbandonedError(BaseException):
    """Nobody waits for this thread's result any more."""


def check_wanted() -> None:
    """Raises in a thread of an `ordered_map` that has been abandoned, as after Ctrl-C."""
    if any(event.is_set() for event in getattr(_worker, "abandoned", ())):
        raise _AbandonedError


def ordered_map(function: Callable[[Item], Result], items: Iterable[Item], threads: int) -> Iterator[Result]:
    """Like `map`. With one thread, or where none may be started, the caller's does the work."""
    if threads == 1 or not _can_start_threads():
        for item in items:
            check_wanted()
            yield function(item)
        return
    # Imported here, as scoring one image should start fast.
    from concurrent.futures import Future, ThreadPoolExecutor

    abandoned = threading.Event()
    events = (*getattr(_worker, "abandoned", ()), abandoned)
    pool = ThreadPoolExecutor(threads, "imcomplexity", setattr, (_worker, "abandoned", events))
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            check_wanted()
            pending.append(pool.submit(function, item))
            while pending and (pending[0].done() or len(pending) >= _BACKLOG * threads):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        abandoned.set()
        pool.shutdown(wait=False, cancel_futures=True)


def _can_start_threads() -> bool:
    try:
        threading.Thread().start()
    except RuntimeError:
        return False
    return True
