"""Optional libraries."""

import importlib.util
import sys

from movewise.core.errors import UserError


def require(extra: str, *modules: str) -> None:
    """Refuse, with the command that installs `extra`, unless its modules are there."""
    for module in modules:
        if importlib.util.find_spec(module) is None:
            python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
            raise UserError(
                f'This needs {module}. Install it with: {python} -m pip install "movewise[{extra}]"'
            )
