"""The games for Gymnasium: `gymnasium.make("movewise.gym:movewise/Tetris-v0")`. See docs/ecosystem.md."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Dict, Discrete
from gymnasium.utils import seeding
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.random import Generator

from movewise.api.agents import load_agent
from movewise.core.arrays import Array, Bools, Ints
from movewise.core.errors import UserError, quote
from movewise.core.game import ENDED, TRUNCATED
from movewise.core.randomness import game_keys
from movewise.core.registry import built_in_games, find_game
from movewise.interop.envs.batch import RENDER_MODES, ActionAgent, Batch
from movewise.interop.envs.seated import SeatedBatch

__all__ = ["ActionAgent", "BoardEnv", "BoardVectorEnv", "SeatEnv", "SeatVectorEnv"]

Info = dict[str, Any]


def _spaces(batch: Batch) -> tuple[Any, Any]:
    def box(observation: Array) -> Box:
        return Box(0, batch.codec.highest, observation.shape, np.uint8)

    seen = _row(batch.observe(), 0)
    space = Dict({name: box(part) for name, part in seen.items()}) if isinstance(seen, dict) else box(seen)
    return space, Discrete(batch.codec.actions)


def _row(observations: Any, row: int) -> Any:
    if isinstance(observations, dict):
        return {name: part[row] for name, part in observations.items()}
    return observations[row]


def _seated(game: str, size: int, render_mode: str | None, illegal: str, keywords: Info) -> Batch:
    """Takes `seat`, `vs` and `partner` out of the keywords. The rest are rules."""
    seat, vs, partner = (keywords.pop(name, None) for name in ("seat", "vs", "partner"))
    batch = SeatedBatch(game, size, render_mode, illegal, keywords, seat)
    batch.opponent = load_agent(batch.game, vs or find_game(game).baselines[-1])
    batch.partner = load_agent(batch.game, partner) if partner else batch.opponent
    return batch


def _measures(batch: Batch, over: Bools, illegal: Bools) -> dict[str, tuple[Array, Bools]]:
    """The figures of `eval` for the games that have just ended. A forfeited card game has none."""
    rows, found = np.flatnonzero(over if batch.game.seats == 1 else over & ~illegal), {}
    for name, (values, applies) in batch.measures(rows).items() if len(rows) else ():
        found[name] = spread, present = np.zeros(len(over), values.dtype), np.zeros(len(over), np.bool_)
        spread[rows], present[rows] = values, applies
    return found


def _game_key(rng: Generator, seed: int | None) -> int:
    """The key that deals the next game: the seed's first training game, or without a seed a draw of `rng`."""
    if seed is not None:
        return int(game_keys(seed, "train", 0, 1)[0])
    return int(rng.random() * 2**53)  # a float has 53 random bits, and is much quicker than `integers`


class BoardEnv(gymnasium.Env[Array, Any]):
    """One game. Further keywords are its rules."""

    metadata = {"render_modes": RENDER_MODES, "render_fps": 10}  # noqa: RUF012 - Gymnasium's own convention

    _make_batch: Callable[..., Batch] = Batch

    def __init__(self, game: str, render_mode: str | None = None, illegal: str = "end", **rules: Any) -> None:
        self._batch, self.render_mode = self._make_batch(game, 1, render_mode, illegal, rules), render_mode
        self.observation_space, self.action_space = _spaces(self._batch)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Array, Info]:
        super().reset(seed=seed)
        self._batch.restart(self._batch.rows, np.array([_game_key(self.np_random, seed)], np.uint64))
        return self._observe(), {"action_mask": self.action_masks().astype(np.int8)}

    def step(self, action: Any) -> tuple[Array, float, bool, bool, Info]:
        (rewards, illegal), status = self._batch.step(action), int(self._batch.states["status"][0])
        info = {"action_mask": self.action_masks().astype(np.int8), "illegal": bool(illegal[0])}
        if status:
            measures = _measures(self._batch, np.ones(1, np.bool_), illegal)
            info |= {name: values[0].item() for name, (values, has) in measures.items() if has[0]}
        return self._observe(), float(rewards[0, 0]), status == ENDED, status == TRUNCATED, info

    def action_masks(self) -> Bools:
        """Which actions are legal now. `MaskablePPO` calls this."""
        mask: Bools = self._batch.codec.masks(self._batch.turn)[0]
        return mask

    def render(self) -> Any:
        return self._batch.render(0)

    def _observe(self) -> Any:
        return _row(self._batch.observe(), 0)


class SeatEnv(BoardEnv):
    """One seat of a game of several players. `vs` and `partner` name the agents in the other seats."""

    _make_batch = staticmethod(_seated)


class BoardVectorEnv(VectorEnv[Array, Array, Array]):
    """Many games in one kernel call. They play as those of a `SyncVectorEnv` of `BoardEnv`s would."""

    metadata = {**BoardEnv.metadata, "autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012
    _make_batch: Callable[..., Batch] = Batch

    def __init__(
        self,
        game: str,
        num_envs: int = 1,
        render_mode: str | None = None,
        illegal: str = "end",
        *,
        max_episode_steps: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        **rules: Any,
    ) -> None:
        self.num_envs, self.render_mode = _positive(num_envs, "num_envs"), render_mode
        endless = max_episode_steps in (None, -1)  # `gymnasium.make` takes -1 for no limit
        self._limit = math.inf if endless else _positive(max_episode_steps, "max_episode_steps")
        self.autoreset_mode = AutoresetMode(autoreset_mode)
        self.metadata = {**self.metadata, "autoreset_mode": self.autoreset_mode}
        self._batch = self._make_batch(game, self.num_envs, render_mode, illegal, rules)
        self._rngs, self._steps = np.random.default_rng().spawn(self.num_envs), np.zeros(self.num_envs, int)
        self.single_observation_space, self.single_action_space = spaces = _spaces(self._batch)
        self.observation_space, self.action_space = (batch_space(space, self.num_envs) for space in spaces)

    @property
    def np_random(self) -> Generator:
        """Setting this seeds every game. Each game then has a generator of its own."""
        return super().np_random

    @np_random.setter
    def np_random(self, value: Generator) -> None:
        self._np_random, self._np_random_seed = value, -1
        self._rngs = [np.random.default_rng(seed) for seed in value.integers(2**63, size=self.num_envs)]

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: Info | None = None
    ) -> tuple[Array, Info]:
        """Restart all games, or those of `options["reset_mask"]`. One seed S gives game N the seed S + N."""
        chosen = np.asarray((options or {}).get("reset_mask", np.ones(self.num_envs, np.bool_)))
        if chosen.shape != (self.num_envs,) or chosen.dtype != np.bool_:
            raise UserError(f"reset_mask must hold True or False for each of the {self.num_envs} games.")
        if seed is None or isinstance(seed, int):
            super().reset(seed=seed)
            seed = [None if seed is None else seed + row for row in range(self.num_envs)]
        if np.shape(np.array(seed, object)) != (self.num_envs,):
            raise UserError(
                f"Give one int as the seed, or a list with one for each of the {self.num_envs} games."
            )
        rows = np.flatnonzero(chosen)
        for row in rows.tolist():
            if seed[row] is not None:
                self._rngs[row], _ = seeding.np_random(seed[row])
        self._restart(rows, seed)
        return self._observe(), _info(action_mask=(self._masks(), chosen.copy()))

    def step(self, actions: Array) -> tuple[Array, Array, Array, Array, Info]:
        status = self._batch.states["status"]
        restarting = status != 0
        if self.autoreset_mode == AutoresetMode.DISABLED and restarting.any():
            raise UserError('A game is over. Restart it with reset(options={"reset_mask": ...}) first.')
        rewards, illegal = self._batch.step(actions)
        self._steps += 1
        measures = _measures(self._batch, (status != 0) & ~restarting, illegal)
        terminated = (status == ENDED) & ~restarting
        truncated = ((status == TRUNCATED) | (self._steps >= self._limit)) & ~restarting
        status[truncated & ~terminated] = TRUNCATED
        final: Info = {}
        if self.autoreset_mode == AutoresetMode.SAME_STEP:
            restarting = terminated | truncated
            final = self._final_info(restarting, illegal, measures) if restarting.any() else {}
            measures = {}
        if restarting.any():
            self._restart(np.flatnonzero(restarting))
        everyone = np.ones(self.num_envs, np.bool_)
        info = _info(action_mask=(self._masks(), everyone), illegal=(illegal & ~restarting, ~restarting))
        return self._observe(), rewards[:, 0], terminated, truncated, info | _info(**measures) | final

    def action_masks(self) -> Bools:
        return self._batch.codec.masks(self._batch.turn)

    def render(self) -> Any:
        return tuple(map(self._batch.render, range(self.num_envs))) if self.render_mode else None

    def _restart(self, rows: Ints, seeds: Sequence[int | None] | None = None) -> None:
        keys = [_game_key(self._rngs[row], None if seeds is None else seeds[row]) for row in rows.tolist()]
        self._batch.restart(rows, np.array(keys, np.uint64))
        self._steps[rows] = 0

    def _observe(self) -> Any:
        return self._batch.observe()

    def _masks(self) -> Array:
        return self.action_masks().view(np.int8)

    def _final_info(self, over: Bools, illegal: Bools, measures: dict[str, tuple[Array, Bools]]) -> Info:
        """The last observation and info of the games that restart in the step in which they end."""
        observations, last = self._observe(), np.full(self.num_envs, None, object)
        for row in np.flatnonzero(over).tolist():
            last[row] = _row(observations, row)
        info = _info(action_mask=(self._masks(), over), illegal=(illegal, over), **measures)
        return _info(final_obs=(last, over), final_info=(info, over))


class SeatVectorEnv(BoardVectorEnv):
    """Many `SeatEnv`s, whose other seats are played in batches."""

    _make_batch = staticmethod(_seated)


def _info(**entries: tuple[Any, Bools]) -> Info:
    """Gymnasium pairs each entry of a vector's info with one that says which games have it."""
    values = {name: value for name, (value, _) in entries.items()}
    return values | {f"_{name}": present for name, (_, present) in entries.items()}


def _positive(number: object, name: str) -> int:
    if not isinstance(number, int | np.integer) or number < 1:
        raise UserError(f"{name} must be a whole number above 0, not {quote(number)}.")
    return int(number)


for _spec in built_in_games():
    _kind = "Board" if _spec.game.seats == 1 else "Seat"
    gymnasium.register(
        f"movewise/{(_spec.titles or (_spec.name,))[0].replace(' ', '')}-v0",
        f"movewise.gym:{_kind}Env",
        vector_entry_point=f"movewise.gym:{_kind}VectorEnv",
        kwargs={"game": _spec.name},
    )
