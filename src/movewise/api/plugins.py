"""Loading plugins, here and in the other processes that work for this one."""

import contextlib
import functools
import pickle
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

from movewise.api import custom, userfiles
from movewise.api.userfiles import Addition, Name, UserFile
from movewise.core.errors import UserError
from movewise.core.messages import Phrase
from movewise.core.registry import GameSpec
from movewise.core.usercode import cause_of

_NOT_ONE_GAME = Phrase(
    "not_one_game",
    "To stand for a game, {file} must add exactly one, by extend.add_game or as SPEC. Otherwise name the "
    "game, and add --plugin {file}.",
    "要把 {file} 当作游戏，它必须用 extend.add_game 或 SPEC 恰好添加一个游戏。否则请写出游戏名，并加上 "
    "--plugin {file}。",
)
_CANNOT_TRAVEL = Phrase(
    "addition_cannot_travel",
    "The {kind} {name} cannot be sent to another process. {cause} Define it in a file, and load that with "
    "movewise.load_plugin.",
    "无法把 {name} 发送给另一个进程。{cause}请把它写进一个文件，再用 movewise.load_plugin 加载。",
)


def load_plugin(file: str | Path) -> None:
    """Run a Python file that adds games, recipes or agents. A study's processes and a cluster run it too.

    Loading it again does nothing, unless it has changed.
    """
    _load(UserFile.read(file))


def load_game(file: str | Path) -> str:
    """Load a plugin that adds one game, and return that game's name."""
    _load(read := UserFile.read(file))
    names = [key for key in userfiles.history if isinstance(key, Name) and key.kind == "game"]
    games = [name.game for name in names if userfiles.defining(name) == [read]]
    if len(games) != 1:
        raise UserError(_NOT_ONE_GAME(file=str(file)))
    return games[0]


def _load(file: UserFile) -> None:
    if file in (*userfiles.plugins(), *userfiles.loading):
        return
    userfiles.loading.append(file)
    try:
        if isinstance(spec := getattr(file.run(), "SPEC", None), GameSpec):
            custom.add_spec(spec)
    finally:
        userfiles.loading.pop()
    userfiles.remember(file.path, file)


def plugin_flags() -> list[str]:
    """The flags with which another command has this one's plugins."""
    return [word for file in userfiles.plugins() for word in ("--plugin", _from_here(Path(file.path)))]


def _from_here(path: Path) -> str:
    with contextlib.suppress(ValueError):
        path = path.relative_to(Path.cwd())
    return str(path)


def packed(game: str | None = None) -> list[bytes]:
    """The steps that give another process our plugins, and what this session itself added for `game`."""
    steps = [pickle.dumps(functools.partial(_extend_path, list(sys.path)))]
    for key, entry in userfiles.history.items():
        if isinstance(entry, UserFile):
            steps.append(pickle.dumps(functools.partial(_load, entry)))
        elif isinstance(key, Name) and key.game == game and not entry.by_plugin:
            steps.append(_by_value(key, entry))
    return steps


def unpack(steps: Iterable[bytes]) -> None:
    """Take the steps that our parent process `packed`. They never come from a stored file."""
    for step in steps:
        take: Callable[[], None] = pickle.loads(step)
        take()


def _extend_path(folders: list[str]) -> None:
    sys.path += [folder for folder in folders if folder not in sys.path]


def _by_value(name: Name, addition: Addition) -> bytes:
    """The classes themselves travel, since running a script again would also run its study again."""
    import cloudpickle

    for module in userfiles.modules():
        cloudpickle.register_pickle_by_value(module)
    try:
        step: bytes = cloudpickle.dumps(functools.partial(custom.offer, name, addition))
    except Exception as error:  # pickling runs the objects' own code, which may raise anything
        raise UserError(_CANNOT_TRAVEL(kind=name.kind, name=repr(name.name), cause=cause_of(error))) from None
    return step
