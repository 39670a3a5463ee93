"""Workers on the threads of one process, and how they wait for each other."""

import functools
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import torch
from torch import Tensor

from movewise.core.recipe import Member
from movewise.learn.networks import single_threaded

Result = TypeVar("Result")


class ThreadTeam:
    """A team on the threads of one process: one copy of PyTorch in memory, and nothing to outlive a crash."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._vectors = [torch.empty(0)] * size
        self._barrier = threading.Barrier(size)
        # Each worker stays on one thread, since a thread keeps scratch memory and a cache of its games.
        self._threads = [ThreadPoolExecutor(1, initializer=single_threaded) for _ in range(size)]

    def members(self) -> list[Member]:
        return [Member(rank, self.size, functools.partial(self.average, rank)) for rank in range(self.size)]

    def wait(self) -> None:
        """Until every worker has come this far."""
        if self.size > 1:
            self._barrier.wait()

    def average(self, rank: int, vector: Tensor) -> None:
        if self.size == 1:
            return
        self._vectors[rank] = vector
        self._barrier.wait()
        # Each worker averages its own share of the vector, in a fixed order, so that runs repeat.
        share = slice(rank * len(vector) // self.size, (rank + 1) * len(vector) // self.size)
        mean, *others = (each[share] for each in self._vectors)
        for other in others:
            mean += other
        mean /= self.size
        for other in others:
            other.copy_(mean)
        self._barrier.wait()

    def each(self, job: Callable[[int], Result]) -> list[Result]:
        """Run `job(rank)` for every rank at once. If one fails, the others stop waiting for it."""

        def guarded(rank: int) -> Result:
            try:
                return job(rank)
            except BaseException:
                self._barrier.abort()
                raise

        futures = [thread.submit(guarded, rank) for rank, thread in enumerate(self._threads)]
        for future in futures:
            if (error := future.exception()) and not isinstance(error, threading.BrokenBarrierError):
                raise error
        return [future.result() for future in futures]

    def close(self) -> None:
        self._barrier.abort()
        for thread in self._threads:
            thread.shutdown()
