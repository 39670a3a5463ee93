"""A connection to a cluster, and `map` over it."""

import contextlib
import functools
import logging
import os
import socket
import tempfile
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

import ray
from ray.exceptions import GetTimeoutError, RayError, RayTaskError

from movewise.core.addresses import split_http
from movewise.core.errors import MovewiseError, UserError, quote
from movewise.core.machine import usable_cores
from movewise.interop.cluster.home import private_home

JOB_SECONDS = 3600.0  # the longest wait for one job, unless its caller knows better
_CONNECT_SECONDS = 5


class Cluster:
    def __init__(self, workers: int | None, prepare: Callable[[], None]) -> None:
        self.prepare = prepare
        cores = int(ray.cluster_resources().get("CPU", 0))
        self.workers = cores if workers is None else workers
        if not 1 <= self.workers <= cores:
            raise UserError(f"The cluster has {cores} CPUs, so it cannot run {self.workers} workers.")

    def prepared(self, work: Callable[[Any], Any]) -> Callable[[Any], Any]:
        """`work`, for a worker that must be prepared first."""
        return functools.partial(_after, self.prepare, work)

    def map(
        self, work: Callable[[Any], Any], jobs: Iterable[Any], seconds: float = JOB_SECONDS
    ) -> Iterator[Any]:
        """Results in order. `work` travels once, by value. A job whose worker or node dies runs again."""
        shared, pending = ray.put(self.prepared(work)), deque[Any]()
        try:
            for job in jobs:
                while len(running := _unfinished(pending)) >= self.workers:
                    if not ray.wait(running, timeout=seconds)[0]:
                        raise GetTimeoutError
                while len(pending) > 4 * self.workers or (pending and pending[0] not in running):
                    yield ray.get(pending.popleft(), timeout=seconds)
                pending.append(_call.remote(shared, job))
            while pending:
                yield ray.get(pending.popleft(), timeout=seconds)
        except RayError as error:
            raise explained(error) from None
        finally:
            for left in pending if ray.is_initialized() else ():
                ray.cancel(left)


def _after(prepare: Callable[[], None], work: Callable[[Any], Any], job: Any) -> Any:
    prepare()
    return work(job)


def _unfinished(pending: Iterable[Any]) -> list[Any]:
    jobs = list(pending)
    return ray.wait(jobs, num_returns=len(jobs), timeout=0)[1] if jobs else []


@ray.remote(num_cpus=1, max_retries=5)
def _call(work: Callable[[Any], Any], job: Any) -> Any:
    return work(job)


def explained(error: RayError) -> BaseException:
    """A worker's own error as it was raised, or one message on what went wrong with the cluster."""
    if isinstance(error, RayTaskError) and isinstance(error.cause, MovewiseError):
        return error.cause
    if isinstance(error, GetTimeoutError):
        return MovewiseError("The cluster did not answer in time. Check it with `ray status`.")
    cause = repr(error.cause) if isinstance(error, RayTaskError) else type(error).__name__
    return MovewiseError(f"A worker failed: {cause}. Each node needs the same Movewise, Python and Ray.")


@contextlib.contextmanager
def connect(
    address: str, workers: int | None, by_value: Iterable[ModuleType], prepare: Callable[[], None]
) -> Iterator[Cluster]:
    """`local` starts a cluster on this machine.

    The modules `by_value` travel as code. A worker calls `prepare` before each piece of work.
    """
    with contextlib.ExitStack() as stack:
        if not ray.is_initialized():
            folder = stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
            with _variables(private_home(Path(folder)) if address == "local" else {}):
                _start(address, workers)
            stack.callback(ray.shutdown)
        for module in by_value:
            ray.cloudpickle.register_pickle_by_value(module)
        yield Cluster(workers, prepare)


@contextlib.contextmanager
def _variables(values: dict[str, str]) -> Iterator[None]:
    usual = {name: os.environ[name] for name in values if name in os.environ}
    os.environ.update(values)
    try:
        yield
    finally:
        for name in values:
            del os.environ[name]
        os.environ.update(usual)


def _start(address: str, workers: int | None) -> None:
    os.environ.setdefault("RAY_IGNORE_UNHANDLED_ERRORS", "1")  # when one worker dies, all fail: say it once
    options: dict[str, Any] = {"logging_level": logging.ERROR, "log_to_driver": False}
    if address == "local":
        options |= {"num_cpus": workers or usable_cores(), "include_dashboard": False}
    elif address != "auto":
        if "://" in address or not (parts := split_http(address)) or not parts.port:
            raise UserError(f"--ray takes local, auto or the head's HOST:PORT, not {quote(address)}.")
        try:  # Ray itself would retry for many minutes
            socket.create_connection((parts.hostname, parts.port), _CONNECT_SECONDS).close()
        except OSError as error:
            raise UserError(
                f"No Ray cluster answers at {address}: {error}. Start one, or use --ray local."
            ) from None
    try:
        ray.init(address, **options)
    except (OSError, RayError, RuntimeError, ValueError) as error:
        raise UserError(f"Cannot use the Ray cluster at {address}: {str(error).splitlines()[0]}") from None
