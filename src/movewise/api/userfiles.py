"""Running the Python files that a user names, and remembering what they and the user's session added."""

import hashlib
import importlib.util
import inspect
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from movewise.core.agent import Agent
from movewise.core.errors import MovewiseError, UserError, unknown
from movewise.core.game import Game
from movewise.core.messages import Phrase
from movewise.core.text import decode
from movewise.core.usercode import PluginError, blamed, cause_of, fault_at

PREFIX = "movewise_user_"  # of the names of such modules

_NO_FILE = Phrase(
    "no_python_file",
    "There is no Python file at {file}. Check the path.",
    "{file} 处没有 Python 文件。请检查路径。",
)
_CANNOT_RUN = Phrase("cannot_run", "{file} could not be run: {cause}", "无法运行 {file}：{cause}")


@dataclass(frozen=True)
class UserFile:
    """A Python file, as it was when it was read."""

    path: str  # absolute
    source: bytes

    @staticmethod
    def read(file: str | Path) -> "UserFile":
        path = Path(file).expanduser()
        if path.suffix.lower() != ".py" or not path.is_file():
            raise UserError(_NO_FILE(file=str(file)))
        return UserFile(str(path.resolve()), path.read_bytes())

    @property
    def name(self) -> str:
        return Path(self.path).name

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.source).hexdigest()

    def run(self) -> ModuleType:
        """Run it as a module. It may import the files that lie beside it."""
        module = ModuleType(PREFIX + self.sha256[:16])
        module.__file__, sys.modules[module.__name__] = self.path, module
        if (folder := str(Path(self.path).parent)) not in sys.path:
            sys.path.append(folder)
        try:
            exec(compile(self._text(), self.path, "exec", dont_inherit=True), vars(module))
        except PluginError:
            raise
        except Exception as error:
            if isinstance(error, SyntaxError) and error.filename == self.path:
                raise fault_at(self.path, error.lineno, "<module>", f"SyntaxError: {error.msg}.") from None
            unplaced = UserError(_CANNOT_RUN(file=self.path, cause=cause_of(error)))
            raise blamed(error, [self.path]) or unplaced from error
        return module

    def _text(self) -> str:
        try:
            return importlib.util.decode_source(self.source)
        except (SyntaxError, UnicodeDecodeError):  # Python itself reads only UTF-8, or what the file declares
            return decode(self.source)


class Name(NamedTuple):
    """What was added."""

    game: str
    kind: str  # "game", "recipe" or "agent"
    name: str


@dataclass(frozen=True)
class Addition:
    """A game, a recipe or an agent of a user's."""

    add: Callable[[], None]  # puts it in the registry
    file: UserFile | None  # where it comes from; a notebook or a prompt has no file
    by_plugin: bool  # if so, loading `file` adds it again


#: All that another process must repeat to be like this one, oldest first. A plugin's key is its path.
history: dict[str | Name, UserFile | Addition] = {}
#: The plugins that are being run just now, the innermost last.
loading: list[UserFile] = []


def remember(key: str | Name, entry: UserFile | Addition) -> None:
    history.pop(key, None)
    history[key] = entry


def plugins() -> list[UserFile]:
    """The plugins that this process has loaded."""
    return [entry for entry in history.values() if isinstance(entry, UserFile)]


def defining(*names: Name) -> list[UserFile]:
    """The files that these things come from, where they are a user's."""
    entries = [history.get(name) for name in names]
    return list(dict.fromkeys(each.file for each in entries if isinstance(each, Addition) and each.file))


def modules() -> list[ModuleType]:
    """The modules of the files that were run here, and of those that added something on being imported."""
    paths = {entry.file.path for entry in history.values() if isinstance(entry, Addition) and entry.file}
    return [
        module
        for name, module in list(sys.modules.items())
        if name.startswith(PREFIX) or (paths and getattr(module, "__dict__", {}).get("__file__") in paths)
    ]


def as_fault(error: Exception) -> PluginError | None:
    """The error with its file and line, if it arose in a file of the user's."""
    if isinstance(error, MovewiseError | MemoryError):
        return error if isinstance(error, PluginError) else None
    return blamed(error, [str(module.__file__) for module in modules()])


def load_class(file: Path, name: str, game: Game[Any]) -> Agent:
    """Run a user's file, unless it is a loaded plugin, and build the agent that it defines."""
    read = UserFile.read(file)
    defined = vars(sys.modules[PREFIX + read.sha256[:16]] if read in plugins() else read.run())
    agents = {
        key: value
        for key, value in defined.items()
        if inspect.isclass(value) and issubclass(value, Agent) and value is not Agent
    }
    if name in defined and name not in agents:
        raise UserError(f"{name} in {file} must be a subclass of movewise.Agent.")
    if name not in agents:
        raise unknown(f"agent class in {file}", name, agents)
    try:
        return agents[name](game)
    except Exception as error:
        raise as_fault(error) or UserError(f"{name}(game) failed: {cause_of(error)}") from error
