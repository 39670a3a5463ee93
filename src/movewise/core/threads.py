"""Running jobs on threads. Kernels and PyTorch release the interpreter lock, so threads use all cores."""

import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any, TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")
#: Like `map`, on other machines. The function and the jobs travel by value.
Farm = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]


def map_in_order(work: Callable[[Job], Result], jobs: Iterable[Job], threads: int) -> Generator[Result]:
    """Like `map`, on threads. Only a few jobs run ahead, so memory does not grow with their number."""
    if threads == 1:
        yield from map(work, jobs)
        return
    pool = ThreadPoolExecutor(threads)
    pending: deque[Future[Result]] = deque()
    try:
        for job in jobs:
            pending.append(pool.submit(work, job))
            if len(pending) > 4 * threads:
                yield _result(pending.popleft())
        while pending:
            yield _result(pending.popleft())
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def interruptibly(call: Callable[[], Result]) -> Result:
    """Make a call that may wait a long time for another program, and let Ctrl-C end the wait.

    On Windows, Ctrl-C does not wake a thread that waits for a socket or a lock. So another thread makes the
    call. After Ctrl-C that thread goes on waiting until the caller closes the connection or exits.
    """
    future: Future[Result] = Future()

    def work() -> None:
        try:
            future.set_result(call())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    return _result(future)


def _result(future: Future[Result]) -> Result:
    """Wait in short steps, because Python on Windows notices Ctrl-C only between them."""
    while not future.done():
        wait([future], timeout=0.1)
    return future.result()
