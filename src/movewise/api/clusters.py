"""The flags `--ray` and `--workers`."""

import contextlib
import functools
import logging
import os
from typing import TYPE_CHECKING

from movewise.api import plugins, userfiles
from movewise.core.extras import require
from movewise.core.machine import thread_count

if TYPE_CHECKING:
    from movewise.interop.cluster.session import Cluster


def threads_or_workers(threads: int | None, workers: int | None, on_cluster: bool) -> int:
    """How many jobs go at once on this machine, for a command in which each worker is one thread."""
    counts = [thread_count(count) for count in (threads, workers) if count is not None]
    if on_cluster and threads is not None:
        logging.getLogger("movewise").warning("--threads has no effect with --ray. Use --workers.")
    elif len(set(counts)) > 1:
        logging.getLogger("movewise").warning("--workers has no effect beside --threads, except with --ray.")
    return counts[0] if counts else thread_count(None)


def cluster_at(
    address: str | None, workers: int | None
) -> "contextlib.AbstractContextManager[Cluster | None]":
    """A connection to the cluster, if there is an address."""
    if address is None:
        return contextlib.nullcontext()
    require("ray", "ray")
    if address.strip() == "local":  # despite its name, this keeps Ray on loopback on every system
        os.environ.setdefault("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
    from movewise.interop.cluster.session import connect

    count = None if workers is None else thread_count(workers)
    prepare = functools.partial(plugins.unpack, plugins.packed())
    return connect(address.strip(), count, userfiles.modules(), prepare)
