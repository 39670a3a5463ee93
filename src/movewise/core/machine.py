"""What this machine offers."""

import contextlib
import importlib.metadata
import math
import os
import platform
from pathlib import Path

from movewise.core.errors import UserError

MOST_THREADS = 256


def usable_cores() -> int:
    """The cores that this process may use, within its affinity and a container's quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    try:
        quota, period = Path("/sys/fs/cgroup/cpu.max").read_text("utf-8").split()
        return max(1, min(cores, math.ceil(int(quota) / int(period))))
    except (OSError, ValueError):  # not Linux, or no quota
        return cores


def thread_count(threads: int | None) -> int:
    """The number of threads to use, by default one a core."""
    if threads is None:
        return usable_cores()
    if not 1 <= threads <= MOST_THREADS:
        raise UserError(f"The number of threads or workers must be from 1 to {MOST_THREADS}, not {threads}.")
    return threads


def free_memory() -> int:
    """The bytes that this process could still take without swapping, within a container's limit."""
    import psutil

    free: int = psutil.virtual_memory().available
    try:
        limit = int(Path("/sys/fs/cgroup/memory.max").read_text("utf-8"))
    except (OSError, ValueError):  # not Linux, or no limit
        return free
    return max(0, min(free, limit - int(psutil.Process().memory_info().rss)))


def describe_machine() -> dict[str, str | int]:
    """The system and the versions that a result depends on. PyTorch is left out if it is not installed."""
    versions = {}
    for name in ("movewise", "numpy", "numba", "torch"):
        with contextlib.suppress(importlib.metadata.PackageNotFoundError):
            versions[name] = importlib.metadata.version(name)
    return {
        "system": f"{platform.system()} {platform.machine()}",
        "cores": usable_cores(),
        "python": platform.python_version(),
        **versions,
    }
