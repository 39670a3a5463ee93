"""Libraries that may be absent: the extras, and PyTorch."""

import contextlib
import importlib.util
import sys
from collections.abc import Iterator

from movewise.core.errors import UserError
from movewise.core.messages import Phrase

_NEEDS_EXTRA = Phrase(
    "needs_extra",
    'This needs {module}. Install it with: {pip} install "movewise[{extra}]"',
    '需要先安装 {module}：{pip} install "movewise[{extra}]"',
)
_NEEDS_PYTORCH = Phrase(
    "needs_pytorch",
    "{task} needs PyTorch, which is not installed. It has no build for Intel Macs, macOS before 14 or "
    "Windows on ARM, where you can still play and measure the shipped agents. Elsewhere, install it with:"
    " {pip} install torch",
    "这需要 PyTorch，但它尚未安装。Intel 芯片的 Mac、14 以前的 macOS 和 ARM 版 "
    "Windows 装不了它，但仍可使用和评测自带的智能体。其他系统请运行：{pip} install torch",
)


class NoPyTorchError(UserError):
    """What was asked for needs PyTorch, which is not installed."""


def require(extra: str, *modules: str) -> None:
    """Refuse, with the command that installs `extra`, unless its modules are there."""
    for module in modules:
        if importlib.util.find_spec(module) is None:
            raise UserError(_NEEDS_EXTRA(module=module, pip=_pip(), extra=extra))


@contextlib.contextmanager
def may_need_pytorch(task: str) -> Iterator[None]:
    """Decorates a function of the API. If any code under it misses PyTorch, the user is told why."""
    try:
        yield
    except ModuleNotFoundError as error:
        if error.name != "torch":
            raise
        raise NoPyTorchError(_NEEDS_PYTORCH(task=task, pip=_pip())) from None


def _pip() -> str:
    return f'"{sys.executable}" -m pip' if " " in sys.executable else f"{sys.executable} -m pip"
