"""A game written one state at a time in plain Python. It is slow, but needs no Numba."""

import functools
import random
from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, ClassVar

import numpy as np

from movewise.core.agent import Agent
from movewise.core.arrays import Array, Bools, Floats, Ints, Keys, States, Views
from movewise.core.game import ENDED, Game, Measure
from movewise.core.messages import Phrase
from movewise.core.plain_notation import notation_of
from movewise.core.registry import AgentSpec, Alias, GameSpec
from movewise.core.settings import Settings
from movewise.core.usercode import call, fault

_OURS = ("status", "key", "rewards")  # the fields that every state has besides the user's
_LENGTH = "moves so far"  # one more, under a name that no user takes

_BAD_START = Phrase(
    "plain_bad_start",
    "It must return a dict of fields, none of which is named status, key or rewards.",
    "它必须返回由字段组成的字典，而且字段不能叫 status、key 或 rewards。",
)
_BAD_SECRET = Phrase(
    "plain_bad_secret",
    "`{name}` is private or hidden, so it must be a field. A private one has an entry for each seat.",
    "`{name}` 是私有或隐藏的，所以它必须是一个字段。私有字段要为每个座位各留一项。",
)
_BAD_FIELD = Phrase(
    "plain_bad_field",
    "It must leave whole numbers of the shape {shape} in `{name}`.",
    "它必须让 `{name}` 保持为形状是 {shape} 的整数。",
)
_NEW_FIELD = Phrase(
    "plain_new_field",
    "It sets `{name}`, which is not a field. Give each field its first value in `start`.",
    "它设置了 `{name}`，但没有这个字段。请在 `start` 里给每个字段一个初始值。",
)
_BAD_SEAT = Phrase(
    "plain_bad_seat", "It must leave `seat` from 0 to {last}.", "它必须让 `seat` 在 0 到 {last} 之间。"
)
_NO_MOVE = Phrase(
    "plain_no_move",
    "There is no legal move here. `play` must end such a game, by its rewards.",
    "这个局面没有合法走法。`play` 应该返回奖励来结束这样的对局。",
)
_BAD_MOVES = Phrase(
    "plain_bad_moves", "It must return a list of whole numbers.", "它必须返回由整数组成的列表。"
)
_BAD_REWARDS = Phrase(
    "plain_bad_rewards",
    "It must return None, or at the end a finite reward for each of the {seats} seats.",
    "它必须返回 None，或在对局结束时为 {seats} 个座位各返回一个有限的奖励。",
)


class PlainGame(Game[Settings]):
    """A state is a dict of whole numbers and of NumPy arrays of them. A move is a whole number."""

    version = 1
    #: The names of a state's fields. By default they are those that `start` gives.
    fields: ClassVar[Sequence[str]] = ()
    #: Fields with an entry for each seat. In a player's view, such a field is that player's entry alone.
    private: ClassVar[Sequence[str]] = ()
    #: Fields that no player sees, such as the deck.
    hidden: ClassVar[Sequence[str]] = ()
    #: Every move of the game, for the environments. By default it is the range that random play shows.
    all_moves: ClassVar[Sequence[int]] = ()
    #: A game that lasts so many moves ends there, with a reward of 0 for each seat. None is no limit.
    max_moves: ClassVar[int | None] = None

    @abstractmethod
    def start(self, chance: random.Random) -> Mapping[str, Any]:
        """The fields of a new game. Seat 0 moves first, unless they include `seat`."""

    @abstractmethod
    def moves(self, view: Mapping[str, Any]) -> Iterable[int]:
        """The legal moves: one at least."""

    @abstractmethod
    def play(self, state: dict[str, Any], move: int, chance: random.Random) -> Sequence[float] | None:
        """Change the state, `seat` included. Return each seat's reward if the game is over."""

    @classmethod
    def spec(cls, agents: Mapping[str, Callable[[Any], Agent]]) -> GameSpec:
        """The game with these agents, weakest first."""
        listed = {name: agent_spec(name, make) for name, make in agents.items()}
        return GameSpec(
            summary=(cls.__doc__ or cls.name).strip().splitlines()[0],
            game=cls,
            rules=Settings,
            notation=notation_of(cls(Settings())),
            referee=None,
            agents={**listed, "best": Alias("The strongest", ["random", *agents][-1])},
            baselines=("random", *agents),
            headline="win" if cls.seats > 1 else "reward",
            eval_games=1000,
            closing_games=1000,
        )

    @functools.cached_property
    def shapes(self) -> dict[str, tuple[int, ...]]:
        """Of each field of a state, by name. `seat` is the last."""
        first = call(self.start, random.Random(0))
        if not isinstance(first, Mapping) or any(name in _OURS for name in (*first, *self.fields)):
            raise fault(self.start, _BAD_START())
        names = [name for name in self.fields or first if name != "seat"]
        shapes = {name: np.array(first.get(name, 0), object).shape for name in names}
        for name in (*self.private, *self.hidden):
            if name not in shapes or (name in self.private and shapes[name][:1] != (self.seats,)):
                raise fault(self.start, _BAD_SECRET(name=name))
        return {**shapes, "seat": ()}

    @property
    def shown(self) -> list[str]:
        """The fields of a view."""
        return [name for name in self.shapes if name not in self.hidden]

    def blank_views(self, count: int) -> Views:
        shapes = {name: self.shapes[name][name in self.private :] for name in self.shown}
        return np.zeros(count, [*((name, "i8", shape) for name, shape in shapes.items()), ("status", "i8")])

    def reset(self, keys: Keys) -> States:
        ours = [("status", "i1"), ("key", "u8"), ("rewards", "f4", (self.seats,)), (_LENGTH, "i8")]
        states = np.zeros(len(keys), [*((name, "i8", shape) for name, shape in self.shapes.items()), *ours])
        rows, blank = np.arange(len(keys)), dict.fromkeys(self.shapes, 0)
        states["key"] = keys
        self._store(
            self.start, states, rows, [{**blank, **call(self.start, rng)} for rng in _rngs(states, rows)]
        )
        return states

    def views(self, states: States, rows: Ints) -> Views:
        views, seats = self.blank_views(len(rows)), states["seat"][rows]
        for name in (*self.shown, "status"):
            views[name] = states[name][rows, seats] if name in self.private else states[name][rows]
        return views

    def legal(self, views: Views) -> tuple[Ints, Ints]:
        running = (views["status"] == 0).tolist()
        lists = [
            self._moves(view) if runs else []
            for view, runs in zip(_dicts(views, self.shown), running, strict=True)
        ]
        moves = _whole([move for each in lists for move in each])
        if moves is None or moves.ndim != 1:
            raise fault(self.moves, _BAD_MOVES())
        return moves, np.cumsum([0, *map(len, lists)])

    def apply(self, states: States, rows: Ints, moves: Ints) -> Floats:
        played = _dicts(states[rows], list(self.shapes))
        for row, state, move, rng in zip(rows, played, moves.tolist(), _rngs(states, rows), strict=True):
            if (rewards := call(self.play, state, move, rng)) is not None:
                states["status"][row], states["rewards"][row] = ENDED, self._rewards(rewards)
        self._store(self.play, states, rows, played)
        if self.max_moves:
            states[_LENGTH][rows] += 1
            states["status"][rows[states[_LENGTH][rows] >= self.max_moves]] = ENDED
        found: Floats = states["rewards"][rows]
        return found

    def sample(self, views: Views, keys: Keys) -> States:
        """What the views hide is taken from new games, so it need not fit the play so far."""
        states = self.reset(keys)
        for name in self.shown:
            places = (np.arange(len(views)), views["seat"]) if name in self.private else slice(None)
            states[name][places] = views[name]
        return states

    def measure(self, states: States, ours: Bools) -> dict[str, Measure]:
        """A game is drawn if all seats get the same reward, and won by those who get more than the mean."""
        every = states["rewards"].astype(np.float64)
        rewards, drawn = (every * ours).sum(axis=1), (every == every[:, :1]).all(axis=1)
        won = ~drawn & (rewards > every.mean(axis=1) * ours.sum(axis=1))
        shares = {"win": Measure("share", won), "draw": Measure("share", drawn)} if self.seats > 1 else {}
        measures = {**shares, "reward": Measure("mean", rewards)}
        if self.max_moves:
            measures["at_limit"] = Measure("share", states[_LENGTH] >= self.max_moves)
        return measures

    def _moves(self, view: Mapping[str, Any]) -> list[int]:
        answer = call(self.moves, view)
        if not isinstance(answer, Iterable):
            raise fault(self.moves, _BAD_MOVES())
        if not (moves := list(answer)):
            raise fault(self.moves, _NO_MOVE())
        return moves

    def _rewards(self, answer: object) -> Floats:
        try:
            rewards = np.array(answer, np.float32, ndmin=1)
        except (TypeError, ValueError):
            rewards = np.zeros(0, np.float32)
        if rewards.shape not in ((1,), (self.seats,)) or not np.isfinite(rewards).all():
            raise fault(self.play, _BAD_REWARDS(seats=self.seats))
        return rewards

    def _store(
        self, method: Callable[..., Any], states: States, rows: Ints, dicts: list[dict[str, Any]]
    ) -> None:
        """Write the fields that a user's method left into the batch."""
        # A game that lists its `fields` may use other keys as it likes. Otherwise a new one is a slip.
        if not self.fields and (new := {name for each in dicts for name in each} - {*self.shapes}):
            raise fault(method, _NEW_FIELD(name=min(new)))
        for name, shape in self.shapes.items() if dicts else ():
            values = _whole([each.get(name) for each in dicts])
            if values is None or values.shape[1:] != shape:
                raise fault(method, _BAD_FIELD(name=name, shape=str(shape)))
            if name == "seat" and not 0 <= values.min() <= values.max() < self.seats:
                raise fault(method, _BAD_SEAT(last=self.seats - 1))
            states[name][rows] = values


def agent_spec(name: str, make: Callable[[Any], Agent]) -> AgentSpec:
    """A user's agent, which is made from the game alone. The first line of its docstring describes it."""
    summary = (make.__doc__ or name).strip().partition("\n")[0].rstrip(".")
    return AgentSpec(summary, functools.partial(_without_options, make))


def _without_options(make: Callable[[Any], Agent], game: Game[Any], _options: Settings) -> Agent:
    return make(game)


def _dicts(records: Array, names: Sequence[str]) -> list[dict[str, Any]]:
    """Each record as the user's methods get it. They may change it, since its arrays are copies."""
    columns = [records[name].tolist() if records[name].ndim == 1 else records[name].copy() for name in names]
    return [dict(zip(names, values, strict=True)) for values in zip(*columns, strict=True)]


def _whole(values: list[Any]) -> Ints | None:
    """Numbers or arrays of one shape as one array, if all are whole."""
    try:
        array = np.array(values)
    except ValueError:
        return None
    is_whole = array.dtype.kind in "biu" or (array.dtype.kind == "f" and (np.modf(array)[0] == 0).all())
    return array.astype(np.int64) if is_whole and np.isfinite(array).all() else None


def _rngs(states: States, rows: Ints) -> list[random.Random]:
    """For each of these games a generator from its key, which then moves on."""
    rngs = [random.Random(key) for key in states["key"][rows].tolist()]
    states["key"][rows] = np.array([rng.getrandbits(64) for rng in rngs], np.uint64)
    return rngs
