"""The agents and runs that a request may name: built-in ones, and those in the runs directory. No other."""

import re
import threading
from collections import OrderedDict
from pathlib import Path
from typing import Any

from movewise.api.agents import build_agent, built_in_agents, is_outside, load_agent
from movewise.core.agent import Agent, warm
from movewise.core.errors import UserError, quote, unknown
from movewise.core.game import Game
from movewise.core.messages import Phrase
from movewise.core.registry import find_game
from movewise.core.settings import read_pairs
from movewise.learn.run import Run

RUN_PREFIX = "runs/"
_OPTION = r"(?:checkpoint=(?:best|latest)|depth=[0-3]|lookahead=[01])"  # none can name a file
_NAME = re.compile(rf"(?P<name>.*?)(?::(?P<options>{_OPTION}(?:,{_OPTION})*))?", re.DOTALL)
_KEPT_A_SEAT = 3  # a game's agents in memory; one network can take half a gigabyte

_NO_LANGUAGE_MODEL = Phrase(
    "no_language_model",
    "No language model is set up. Start the app with: ui --llm url=ADDRESS",
    "还没有设置语言模型。请这样启动应用：ui --llm url=地址",
)
_AGENT_NOT_OFFERED = Phrase(
    "agent_not_offered",
    "{agent} is not one of {names} or runs/NAME.",
    "{agent} 不是可选的智能体。可选的有：{names}，或 runs/名称。",
)


class Shelf:
    def __init__(self, folder: Path, llm: str | None) -> None:
        self.folder, self.llm = folder, llm
        self._agents: OrderedDict[tuple[str, Any, str], tuple[object, Agent]] = OrderedDict()
        self._loading = threading.Lock()

    def runs(self) -> dict[str, Run]:
        """By name. A link that leads out of the directory is not a run of it."""
        root = self.folder.resolve()
        folders = [file.parent for file in root.glob("*/run.json")]
        return {
            path.name: Run(path)
            for path in folders
            if path.resolve().parent == root and path.name.isprintable()
        }

    def run(self, name: str) -> Run:
        if name not in (runs := self.runs()):
            raise unknown("run", name, runs)
        return runs[name]

    def built_in(self, game: str) -> list[str]:
        return [
            name
            for name, agent in built_in_agents(find_game(game)).items()
            if name != "rlcard" and (not is_outside(agent) or (name == "llm" and self.llm))
        ]

    def source(self, game: str, agent: str) -> tuple[str | Path, dict[str, str]]:
        """The built-in name or the run's path that a request means, and its options."""
        parts = _NAME.fullmatch(agent)
        assert parts
        name, options = parts["name"], read_pairs(filter(None, (parts["options"] or "").split(",")), "option")
        if name.startswith(RUN_PREFIX):
            return self.run(name.removeprefix(RUN_PREFIX)).path, options
        if name == "llm" and not self.llm:
            raise UserError(_NO_LANGUAGE_MODEL())
        if name not in self.built_in(game):
            raise UserError(_AGENT_NOT_OFFERED(agent=quote(agent), names=", ".join(self.built_in(game))))
        return name, options

    def agent(self, game: Game[Any], agent: str) -> Agent:
        """A warm agent. That of a run is loaded again whenever the run has a new checkpoint."""
        source, options = self.source(game.name, agent)
        key, version = (
            (game.name, game.rules, agent),
            Run(source).pointer() if isinstance(source, Path) else None,
        )
        if (held := self._agents.get(key)) and held[0] == version:
            return held[1]
        with self._loading:
            if not (held := self._agents.get(key)) or held[0] != version:
                player = (
                    load_agent(game, f"llm:{self.llm}")
                    if source == "llm"
                    else build_agent(game, source, options)
                )
                held = self._agents[key] = version, warm(player)
                self._agents.move_to_end(key)
                loaded = [each for each in self._agents if each[0] == game.name]
                for old in loaded[: -_KEPT_A_SEAT * game.seats]:
                    del self._agents[old]
        return held[1]
