"""The copies and hashes of plugins that a run keeps. Nothing here runs a stored file."""

import contextlib
import functools
import logging
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from movewise.api import userfiles
from movewise.api.userfiles import Name, UserFile
from movewise.core.errors import UserError
from movewise.core.files import replacing
from movewise.core.messages import Phrase
from movewise.core.registry import find_game, game_names
from movewise.core.usercode import PluginError, cause_of
from movewise.learn.run import StoredPlugin

_STORED = TypeAdapter(list[StoredPlugin])

_NEEDS_PLUGIN = Phrase(
    "needs_plugin",
    "{source} was trained with a plugin. Import the file, or add: {flags}{copies}",
    "{source} 是用插件训练的。请在启动时加上：{flags}{copies}",
)
_HAS_COPIES = Phrase(
    "has_plugin_copies",
    " (The run keeps a copy in {folder}. Read it before you run it.)",
    "（{folder} 里有一份副本，运行前请先读一遍。）",
)
_KEEPS_CHECKPOINT = Phrase(
    "plugin_stopped_training",
    "{fault} {run} keeps its last checkpoint. Mend the file, then go on with --resume.",
    "{fault} {run} 保留着最后一个检查点。请改好文件后继续训练。",
)


def in_use(game: str, recipes: Sequence[str]) -> dict[UserFile, StoredPlugin]:
    """The files that define this game or these recipes, and all other plugins, which may change anything."""
    needed = userfiles.defining(Name(game, "game", game), *(Name(game, "recipe", name) for name in recipes))
    return {
        file: StoredPlugin(name=file.name, sha256=file.sha256, needed=file in needed)
        for file in (*needed, *userfiles.plugins())
    }


@contextlib.contextmanager
def kept_in(run: Path, files: Mapping[UserFile, StoredPlugin]) -> Iterator[None]:
    """Copy the files into a run that is about to train. If one of them fails, say that the run is whole."""
    for file in files:
        (copy := run / "plugins" / file.sha256[:8] / file.name).parent.mkdir(parents=True, exist_ok=True)
        with replacing(copy) as stream:
            stream.write(file.source)
    try:
        yield
    except Exception as error:
        if not (fault := userfiles.as_fault(error)):
            raise
        raise PluginError(_KEEPS_CHECKPOINT(fault=cause_of(fault), run=str(run))) from fault


def require(source: Path, game: str, card: Mapping[str, Any], training: bool = False) -> None:
    """Refuse a run or a model whose plugin is not loaded, and warn of one that has changed.

    `card` is a model's, or a run's own description. Playing needs only the files that define the game and
    the recipe, but any plugin may have changed the `training`.
    """
    try:
        stored = _STORED.validate_python(card.get("plugins", []))
    except ValidationError:  # a card is free text, for people to read
        return
    recipe, needed = str(card.get("recipe")), [plugin for plugin in stored if plugin.needed]
    if needed and not (game in game_names() and recipe in find_game(game).recipes):
        raise _missing(source, needed)
    present = in_use(game, [recipe])
    for plugin in stored if training else needed:
        if all(file.sha256 != plugin.sha256 for file in present):
            changed = plugin.needed or any(file.name == plugin.name for file in present)
            _warn_once(
                f"{source} was trained with another version of {plugin.name} than the one that is loaded."
                if changed
                else f"{source} was trained with --plugin {plugin.name}, which is not loaded now."
            )


def require_game(source: Path, game: str, stored: Sequence[StoredPlugin]) -> None:
    """For what reads a study's figures, and plays nothing. It needs the game, but no recipe."""
    if game not in game_names() and (needed := [plugin for plugin in stored if plugin.needed]):
        raise _missing(source, needed)


def _missing(source: Path, needed: Sequence[StoredPlugin]) -> UserError:
    flags = " ".join(f"--plugin {plugin.name}" for plugin in needed)
    copies = _HAS_COPIES(folder=str(source / "plugins")) if (source / "plugins").is_dir() else ""
    return UserError(_NEEDS_PLUGIN(source=str(source), flags=flags, copies=copies))


@functools.cache
def _warn_once(text: str) -> None:
    logging.getLogger("movewise").warning(text)
