"""A game written one state at a time in plain Python. It is slow, but needs no arrays and no Numba."""

import functools
import random
from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import Any, ClassVar

import numpy as np

from movewise.core.agent import Agent
from movewise.core.arrays import Bools, Floats, Ints, Keys, Record, States, Views
from movewise.core.errors import NotationError, UserError
from movewise.core.game import ENDED, Game, Measure
from movewise.core.notation import Notation, Position
from movewise.core.registry import AgentSpec, Alias, GameSpec
from movewise.core.settings import Settings
from movewise.core.text import whole_number


class PlainGame(Game[Settings]):
    """A state is a dict of whole numbers, all of which every player sees. A move is a whole number."""

    version = 1
    fields: ClassVar[Sequence[str]]

    @abstractmethod
    def start(self, chance: random.Random) -> Mapping[str, int]:
        """The fields of a new game. Seat 0 moves first, unless they include `seat`."""

    @abstractmethod
    def moves(self, view: Mapping[str, int]) -> Iterable[int]:
        """The legal moves: one at least."""

    @abstractmethod
    def play(self, state: dict[str, int], move: int, chance: random.Random) -> Sequence[float] | None:
        """Change the state, `seat` included. Return each seat's reward if the game is over."""

    @classmethod
    def spec(cls, agents: Mapping[str, Callable[[Any], Agent]]) -> GameSpec:
        """The game with these agents, weakest first."""
        keys = MappingProxyType(dict.fromkeys((*cls.fields, "seat"), "A whole number"))
        example = {key: str(value) for key, value in cls(Settings()).start(random.Random(0)).items()}
        listed = {
            name: AgentSpec(name, functools.partial(_without_options, make)) for name, make in agents.items()
        }
        return GameSpec(
            summary=(cls.__doc__ or cls.name).splitlines()[0],
            game=cls,
            rules=Settings,
            notation=type("Notation", (_PlainNotation,), {"keys": keys, "example": example}),
            referee=None,
            agents={**listed, "best": Alias("The strongest", ["random", *agents][-1])},
            baselines=("random", *agents),
            headline="win" if cls.seats > 1 else "reward",
            eval_games=1000,
            closing_games=1000,
        )

    @property
    def shown(self) -> list[str]:
        return [*self.fields, "seat"]

    def blank_views(self, count: int) -> Views:
        return np.zeros(count, [(name, "i8") for name in self.shown])

    def reset(self, keys: Keys) -> States:
        states = self.sample(self.blank_views(len(keys)), keys)
        for state in states:
            for name, value in self.start(_rng(state)).items():
                state[name] = value
        return states

    def views(self, states: States, rows: Ints) -> Views:
        views = self.blank_views(len(rows))
        views[:] = states[self.shown][rows]
        return views

    def legal(self, views: Views) -> tuple[Ints, Ints]:
        lists = [list(self.moves(_values(view, self.shown))) for view in views]
        if not all(lists):
            raise UserError(
                f"{self.name} has no legal move here. `play` must end such a game, by its rewards."
            )
        return np.array([move for each in lists for move in each], np.int64), np.cumsum([0, *map(len, lists)])

    def apply(self, states: States, rows: Ints, moves: Ints) -> Floats:
        for row, move in zip(rows.tolist(), moves.tolist(), strict=True):
            state, values = states[row], _values(states[row], self.shown)
            rewards = self.play(values, move, _rng(state))
            if not 0 <= values["seat"] < self.seats:
                raise UserError(f"{self.name}'s `play` must leave `seat` from 0 to {self.seats - 1}.")
            for name in self.shown:
                state[name] = values[name]
            if rewards is not None:
                state["status"], state["rewards"] = ENDED, rewards
        found: Floats = states["rewards"][rows]
        return found

    def sample(self, views: Views, keys: Keys) -> States:
        hidden = [("status", "i1"), ("key", "u8"), ("rewards", "f4", (self.seats,))]
        states = np.zeros(len(views), [*((name, "i8") for name in self.shown), *hidden])
        states[self.shown], states["key"] = views, keys
        return states

    def measure(self, states: States, ours: Bools) -> dict[str, Measure]:
        rewards = (states["rewards"] * ours).sum(axis=1)
        return {
            **({"win": Measure("share", rewards > 0)} if self.seats > 1 else {}),
            "reward": Measure("mean", rewards),
        }


def _without_options(make: Callable[[Any], Agent], game: Game[Any], _options: Settings) -> Agent:
    return make(game)


def _values(record: Record, names: Sequence[str]) -> dict[str, int]:
    return {name: int(record[name]) for name in names}


def _rng(state: Record) -> random.Random:
    """A generator from the game's key, which then moves on."""
    rng = random.Random(int(state["key"]))
    state["key"] = rng.getrandbits(64)
    return rng


class _PlainNotation(Notation[PlainGame]):
    def read_position(self, position: Mapping[str, Any]) -> Position:
        views = self.game.blank_views(1)
        for name in self.game.shown:
            if name not in position and name != "seat":
                raise NotationError(f"The position has no `{name}`.")
            if abs(value := whole_number(position.get(name, 0), f"`{name}`")) >= 1 << 63:
                raise NotationError(f"`{name}` is too large.")
            views[name] = value
        return Position(views)

    def write_position(self, view: Record) -> dict[str, Any]:
        return _values(view, self.game.shown)

    def read_move(self, text: str) -> int:
        return whole_number(text, "A move")

    def write_move(self, move: int) -> str:
        return str(move)

    def snapshot(self, state: Record) -> dict[str, Any]:
        return self.write_position(state)

    def draw(self, state: Record) -> str:
        return "  " + ", ".join(f"{name} {value}" for name, value in self.snapshot(state).items())
