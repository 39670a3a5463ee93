"""Libraries that may be absent: the extras, and PyTorch."""

import contextlib
import importlib.util
import sys
from collections.abc import Iterator

from movewise.core.errors import UserError


class NoPyTorchError(UserError):
    """What was asked for needs PyTorch, which is not installed."""


def require(extra: str, *modules: str) -> None:
    """Refuse, with the command that installs `extra`, unless its modules are there."""
    for module in modules:
        if importlib.util.find_spec(module) is None:
            raise UserError(f'This needs {module}. Install it with: {_pip()} install "movewise[{extra}]"')


@contextlib.contextmanager
def may_need_pytorch(task: str) -> Iterator[None]:
    """Decorates a function of the API. If any code under it misses PyTorch, the user is told why."""
    try:
        yield
    except ModuleNotFoundError as error:
        if error.name != "torch":
            raise
        raise NoPyTorchError(
            f"{task} needs PyTorch, which is not installed. It has no build for Intel Macs, macOS before 14 "
            "or Windows on ARM, where you can still play and measure the shipped agents. "
            f"Elsewhere, install it with: {_pip()} install torch"
        ) from None


def _pip() -> str:
    return f'"{sys.executable}" -m pip' if " " in sys.executable else f"{sys.executable} -m pip"
