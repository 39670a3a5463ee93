"""A signal never leaves half a file, and a second Ctrl-C waits for nothing."""

import signal
import subprocess
import sys
import time

import pytest

from movewise.core.signals import stop_on_signal

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")

WRITER = """
import contextlib, pathlib, sys, time
from movewise.core.files import new_file
from movewise.core.signals import exit_on_signal, stop_on_signal
busy = stop_on_signal() if sys.argv[1] == "training" else contextlib.nullcontext()
with exit_on_signal(), busy, new_file(pathlib.Path("games.jsonl")):
    print(flush=True)
    time.sleep(600)
"""


@pytest.mark.parametrize(
    ("doing", "names"),
    [("recording", ["SIGTERM"]), ("recording", ["SIGHUP"]), ("training", ["SIGINT", "SIGINT"])],
)
def test_a_signal_leaves_no_unfinished_file(tmp_path, doing, names):
    with subprocess.Popen(
        [sys.executable, "-c", WRITER, doing],
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),  # the tests may run under nohup
    ) as child:
        try:
            child.stdout.readline()
            assert list(tmp_path.glob("*.partial"))
            for name in names:
                assert child.poll() is None
                child.send_signal(number := getattr(signal, name))
                time.sleep(0.5)
            assert child.wait(60) == 128 + number
        finally:
            child.kill()
    assert not list(tmp_path.iterdir())


def test_inside_another_program_a_second_ctrl_c_only_raises():
    usual = signal.getsignal(signal.SIGINT)
    with stop_on_signal() as stop:
        signal.raise_signal(signal.SIGINT)
        assert stop.is_set()
        time.sleep(0.15)
        with pytest.raises(KeyboardInterrupt):
            signal.raise_signal(signal.SIGINT)
    assert signal.getsignal(signal.SIGINT) is usual
