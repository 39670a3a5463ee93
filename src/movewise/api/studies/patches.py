"""Noticing that a user has changed Movewise's own code in Python, which a new process would not see.

The study's process describes its functions and constants, and each run's process compares them with its own.
"""

import dataclasses
import functools
import importlib
import inspect
import sys
from collections.abc import Mapping
from types import ModuleType

import numpy as np

from movewise.core.errors import UserError
from movewise.core.messages import Phrase
from movewise.core.registry import GameSpec

Fingerprint = dict[str, dict[str, str]]  # by module, and by the name of a function or a constant

_LARGEST = 256  # entries of a constant; a larger one is a table that nobody patches

_PATCHED = Phrase(
    "patched_in_python",
    "{name} was changed in this Python session, but a study trains each run in a new process, which would "
    "not see that. Nothing was trained. Make the change in a file, and load it with movewise.load_plugin or "
    "--plugin. On a cluster, also check that every node has the same Movewise.",
    "{name} 在当前 Python 会话里被修改过，但实验的每次训练都在新进程里进行，看不到这个修改。"
    "没有开始训练。请把修改写进一个文件，再用 movewise.load_plugin 或 --plugin 加载。"
    "若使用集群，也请确认各节点的 Movewise 版本相同。",
)


class PatchedError(UserError):
    """A run would not train with the code that its study has."""


def fingerprint(spec: GameSpec, recipes: set[str]) -> Fingerprint:
    """Of these recipes, and of the loaded modules of the game and of the learners."""
    game = ".".join(spec.game.__module__.split(".")[:3])
    homes = ("movewise.learn.", game) if game.startswith("movewise.games.") else ("movewise.learn.",)
    modules = {name: _members(module) for name, module in list(sys.modules.items()) if name.startswith(homes)}
    chosen = {f"The recipe {name}": _described(spec.recipes.get(name)) for name in recipes}
    return {**modules, "": chosen}


def check_unpatched(parents: Fingerprint, spec: GameSpec, recipes: set[str]) -> None:
    """Refuse to train if our parent's code is not ours."""
    # Training a network imports more modules as it goes. No other recipe needs them, and they are slow.
    if any(spec.recipes[name].scales_by == "gradients" for name in recipes & spec.recipes.keys()):
        for module in filter(None, parents):
            importlib.import_module(module)
    for module, ours in fingerprint(spec, recipes).items():
        theirs = parents.get(module, ours)
        if changed := [name for name in {**theirs, **ours} if theirs.get(name) != ours.get(name)]:
            raise PatchedError(_PATCHED(name=f"{module}.{changed[0]}".lstrip(".")))


def _members(module: ModuleType) -> dict[str, str]:
    """A module's functions and constants, and those of the classes that it defines."""
    found = {}
    for name, value in list(vars(module).items()):
        if callable(value) or name.isupper():
            found[name] = _described(value)
        if inspect.isclass(value) and value.__module__ == module.__name__:
            own = {key: each for key, each in vars(value).items() if key == "__init__" or key[:2] != "__"}
            found |= {f"{name}.{key}": _described(each) for key, each in own.items()}
    return {name: text for name, text in found.items() if text}


def _described(value: object) -> str:
    """Text that is the same on every machine, and empty for a kind of value that is not compared."""
    if isinstance(value, functools.partial):
        return _described((value.func, *value.args, value.keywords))
    if isinstance(value, property | staticmethod | classmethod):
        return _described(value.fget if isinstance(value, property) else value.__func__)
    if inspect.isfunction(function := getattr(value, "py_func", value)):  # a kernel holds its function
        return f"{function.__code__.co_qualname}:{function.__code__.co_firstlineno}"
    if inspect.isclass(value):
        return value.__name__
    if dataclasses.is_dataclass(value):
        return _described(vars(value))
    if isinstance(value, np.ndarray | np.generic):
        return _described(value.tolist()) if value.size <= _LARGEST else ""
    if isinstance(value, Mapping | list | tuple) and len(value) <= _LARGEST:
        return ",".join(map(_described, value.items() if isinstance(value, Mapping) else value))
    if isinstance(value, int | float | str):
        return f"{value:.5g}" if isinstance(value, float) else str(value)
    return "callable" if callable(value) else ""
