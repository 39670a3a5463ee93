"""The recipes `ppo` and `dqn` of a user's plain game, with features that are found by playing it.

Nothing here imports PyTorch.
"""

import functools
import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from movewise.core.agent import Agent
from movewise.core.arrays import Array, Floats, States
from movewise.core.errors import UserError
from movewise.core.messages import Phrase
from movewise.core.model import Model
from movewise.core.plain import PlainGame
from movewise.core.randomness import game_keys
from movewise.core.recipe import Setup
from movewise.core.registry import ModelSpec
from movewise.core.settings import Settings
from movewise.core.turn import Turn
from movewise.learn import qscorer
from movewise.learn.blueprint import Blueprint
from movewise.learn.features import FeatureTable
from movewise.learn.observation import Observation
from movewise.learn.ppo import standard
from movewise.learn.ppo.encoder import PolicyEncoder, Tables
from movewise.learn.ppo.parts import Parts
from movewise.learn.ppo.settings import Entropy, FinalEntropy, Prune, SoloScorerSettings
from movewise.learn.ppo.task import Step, Task
from movewise.learn.recipes import QParts, recipe_of_parts
from movewise.learn.settings import Games, Minibatch

SURVEY_GAMES, SURVEY_MOVES = 256, 500  # of random play, to see which values each field takes
MOST_VALUES, MOST_MOVES = 64, 512  # that get a column each
STEPS = 32  # the columns of a number with a wider range

_NO_DECISION = Phrase(
    "plain_no_decision",
    "In {game}, `moves` never offered two moves to choose from, so there is nothing to learn.",
    "在 {game} 里，`moves` 从未给出两种以上的走法，所以没有什么可学的。",
)
_OTHER_FIELDS = Phrase(
    "plain_other_fields",
    "This model was trained when {game} had other fields. Train a new one.",
    "训练这个模型时，{game} 的字段与现在不同。请重新训练。",
)

Range = tuple[int, int]  # the lowest and the highest value


class Survey(NamedTuple):
    """What random play showed of a game. A model keeps it, since it decides the layout of the features."""

    fields: Mapping[str, Range]
    moves: Range
    largest_reward: float
    has_decisions: bool


@functools.lru_cache(8)
def survey(kind: type[PlainGame]) -> Survey:
    game, rng = kind(Settings()), np.random.default_rng(0)
    states = game.reset(game_keys(0, "train", 0, SURVEY_GAMES))
    fields = {name: _widened(None, states[name]) for name in game.shapes}
    moves, has_decisions = _widened(None, np.array(game.all_moves)) if len(game.all_moves) else None, False
    for _ in range(SURVEY_MOVES):
        if not len(rows := np.flatnonzero(states["status"] == 0)):
            break
        turn = game.turn(states, rows)
        game.apply(states, rows, turn.moves[turn.offsets[:-1] + rng.integers(turn.counts)])
        fields = {name: _widened(known, states[name]) for name, known in fields.items()}
        moves, has_decisions = _widened(moves, turn.moves), has_decisions or len(turn.moves) > len(turn)
    assert moves
    return Survey(fields, moves, float(np.abs(states["rewards"]).max()) or 1.0, has_decisions)


def _widened(known: Range | None, values: Array) -> Range:
    ends = [int(values.min()), int(values.max()), *(known or ())]
    return min(ends), max(ends)


def _columns(values: Array, known: Range, most: int = MOST_VALUES) -> Array:
    """Whole numbers as rows of 0 and 1: a column for each known value, or steps if there are too many.

    A single number also gives its binary digits, which tell apart values that random play never reached.
    """
    (low, high), entries = known, values.reshape(len(values), np.prod(values.shape[1:], dtype=int), 1)
    if high - low < most:
        flags = entries.clip(low, high) == np.arange(low, high + 1)
    else:
        flags = entries > np.linspace(low, high, STEPS, endpoint=False)
    if values.ndim == 1:
        digits = (entries - low) >> np.arange(min((high - low).bit_length() + 2, 63)) & 1
        flags = np.concatenate([flags, digits == 1], axis=2)
    rows: Array = flags.reshape(len(values), flags.shape[1] * flags.shape[2]).view(np.uint8)
    return rows


class PlainEncoder(PolicyEncoder):
    """A decision is each field of its view, and a move its number. The critic also reads what is secret."""

    def __init__(self, game: PlainGame, found: Survey) -> None:
        if found.fields.keys() != game.shapes.keys():
            raise UserError(_OTHER_FIELDS(game=game.name))
        self.game, self.found, self.secrets = game, found, [*game.private, *game.hidden]
        states, views = game.reset(np.zeros(0, np.uint64)), game.blank_views(0)
        move = FeatureTable(("move", self._moves(np.zeros(0, np.int64)).shape[1], "The move's number"))
        self.tables = Tables(
            self._table(views, game.shown, ""), move, self._table(states, self.secrets, "all_")
        )

    def observe(self, turn: Turn) -> Observation:
        return Observation(self._rows(turn.views, self.game.shown), self._moves(turn.moves), turn.offsets)

    def hidden(self, states: States) -> Array:
        return self._rows(states, self.secrets) if self.secrets else super().hidden(states)

    def _moves(self, moves: Array) -> Array:
        return _columns(moves, self.found.moves, MOST_MOVES)

    def _rows(self, records: Array, names: list[str]) -> Array:
        return np.concatenate([_columns(records[name], self.found.fields[name]) for name in names], axis=1)

    def _table(self, records: Array, names: list[str], prefix: str) -> FeatureTable:
        """A field whose name a table cannot take is named by its place."""
        table = FeatureTable()
        for place, name in enumerate(names):
            is_usable = re.fullmatch(r"[a-z][a-z0-9_]*", name) and not hasattr(table, prefix + name)
            width = self._rows(records, [name]).shape[1]
            table = table.joined((prefix + (name if is_usable else f"field_{place}"), width, name))
        return table


class PlainTask(Task):
    def __init__(self, game: PlainGame, found: Survey) -> None:
        if not found.has_decisions:
            raise UserError(_NO_DECISION(game=game.name))
        super().__init__(game)
        self.scale = 1 / found.largest_reward

    def reward(self, step: Step) -> Floats:
        return self.scale * super().reward(step)


class PlainPPOSettings(SoloScorerSettings):
    # A small game is soon solved. Its advantages are then only noise, which must not be scaled up.
    least_spread = 0.1

    games: Games = 256
    minibatch: Minibatch = 256
    entropy: Entropy = 0.1
    final_entropy: FinalEntropy = 0.01
    prune: Prune = 0.0  # so that the bonus for exploring can bring back a move that was given up


MakeNetwork = Callable[[PlainGame, Mapping[str, Any], PolicyEncoder], Blueprint[Any]]


def _found(game: PlainGame, model: Model | None) -> Survey:
    return Survey(**model.config["survey"]) if model else survey(type(game))


def _network(
    make: MakeNetwork, game: PlainGame, config: Mapping[str, Any], found: Survey, features: PolicyEncoder
) -> Blueprint[Any]:
    blueprint = make(game, config, features)
    return replace(blueprint, config={**blueprint.config, "survey": found._asdict()})


def _parts(make: MakeNetwork, setup: Setup[Any]) -> Parts | QParts:
    game = setup.game
    assert isinstance(game, PlainGame)
    found = _found(game, setup.model)
    task, network = PlainTask(game, found), functools.partial(_network, make, game, setup.config, found)
    return (Parts if make is standard.scorer else QParts)(
        task, task.reward, PlainEncoder(game, found), network
    )


def _load(make: MakeNetwork, game: PlainGame, model: Model, _options: object) -> Agent:
    return make(game, model.config, PlainEncoder(game, _found(game, model))).agent(model)


_NETWORKS: Mapping[str, MakeNetwork] = {standard.KIND: standard.scorer, qscorer.KIND: qscorer.q_scorer}
RECIPES = {
    name: recipe_of_parts(summary, settings, functools.partial(_parts, _NETWORKS[kind]), (kind,), 200)
    for name, summary, settings, kind in (
        ("ppo", "PPO on the standard network, which reads every field", PlainPPOSettings, standard.KIND),
        ("dqn", "Deep Q-learning on the same", qscorer.QScorerSettings, qscorer.KIND),
    )
}
MODELS = {
    kind: ModelSpec(functools.partial(_load, make), PlainEncoder.version) for kind, make in _NETWORKS.items()
}
