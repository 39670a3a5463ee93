"""Running jobs on threads. Kernels and PyTorch release the interpreter lock, so threads use all cores."""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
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
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
