"""A real cluster of two nodes on loopback, each with one CPU and a working directory of its own."""

import contextlib
import os
import secrets
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from unittest import mock

import psutil

from movewise.interop.cluster.home import private_home


def kill_tree(pid):
    with contextlib.suppress(psutil.NoSuchProcess):
        root = psutil.Process(pid)
        for process in [root, *root.children(recursive=True)]:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()


@contextlib.contextmanager
def two_nodes():
    """Gives the address, and the `ray start` process of the head and of the other node."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    start = [
        Path(sys.executable).with_name("ray"),
        "start",
        "--block",
        "--num-cpus=1",
    ]
    start += ["--object-store-memory=600000000", "--disable-usage-stats", "--dashboard-agent-listen-port=0"]
    start += ["--min-worker-port=0", "--max-worker-port=0"]
    # Ray would replace 127.0.0.1 with the machine's outside address, so the nodes take others of loopback.
    variables = {
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "1",
        "RAY_AUTH_MODE": "token",
        "RAY_AUTH_TOKEN": secrets.token_hex(32),
    }
    with contextlib.ExitStack() as stack:
        stack.enter_context(mock.patch.dict(os.environ, variables))
        folder, nodes = Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))), []
        environment = {**os.environ, **private_home(folder), "PYTHONUNBUFFERED": "1"}
        head = [
            "--head",
            "--node-ip-address=127.0.0.2",
            f"--port={port}",
            "--include-dashboard=false",
            f"--temp-dir={folder / 'r'}",
        ]
        for name, flags in (
            ("head", head),
            ("node", [f"--address=127.0.0.2:{port}", "--node-ip-address=127.0.0.3"]),
        ):
            (folder / name).mkdir()
            log = stack.enter_context((folder / f"{name}.log").open("wb"))
            node = subprocess.Popen(
                [*start, *flags], cwd=folder / name, env=environment, stdout=log, stderr=log
            )
            stack.callback(kill_tree, node.pid)
            deadline = time.monotonic() + 180
            while "--block" not in (said := Path(log.name).read_text("utf-8")):
                assert node.poll() is None and time.monotonic() < deadline, said
                time.sleep(0.2)
            nodes.append(node)
        yield f"127.0.0.2:{port}", *nodes
