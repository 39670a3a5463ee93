"""Tetris and 2048 for Gymnasium: `gymnasium.make("movewise.gym:movewise/Tetris-v0")`."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Discrete
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from movewise.core.arrays import Array, Bools
from movewise.core.game import ENDED, TRUNCATED
from movewise.interop.envs.batch import RENDER_MODES, ActionAgent, Batch

__all__ = ["ActionAgent", "BoardEnv", "BoardVectorEnv"]

Info = dict[str, Any]


def _spaces(batch: Batch) -> tuple[Box, Any]:
    return Box(0, batch.codec.highest, batch.codec.shape, np.uint8), Discrete(batch.codec.actions)


class BoardEnv(gymnasium.Env[Array, Any]):
    """One game. Further keywords are its rules."""

    metadata = {"render_modes": RENDER_MODES, "render_fps": 10}  # noqa: RUF012 - Gymnasium's own convention

    def __init__(self, game: str, render_mode: str | None = None, illegal: str = "end", **rules: Any) -> None:
        self._batch, self.render_mode = Batch(game, 1, render_mode, illegal, rules), render_mode
        self.observation_space, self.action_space = _spaces(self._batch)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Array, Info]:
        super().reset(seed=seed)
        self._batch.restart(seed)
        return self._observe(), {"action_mask": self.action_masks().astype(np.int8)}

    def step(self, action: Any) -> tuple[Array, float, bool, bool, Info]:
        (rewards, illegal), status = self._batch.step(action), int(self._batch.states["status"][0])
        info = {"action_mask": self.action_masks().astype(np.int8), "illegal": bool(illegal[0])}
        return self._observe(), float(rewards[0, 0]), status == ENDED, status == TRUNCATED, info

    def action_masks(self) -> Bools:
        """Which actions are legal now. `MaskablePPO` calls this."""
        mask: Bools = self._batch.codec.masks(self._batch.turn)[0]
        return mask

    def render(self) -> Any:
        return self._batch.render(0)

    def _observe(self) -> Array:
        observation: Array = self._batch.codec.observe(self._batch.turn.views)[0]
        return observation


class BoardVectorEnv(VectorEnv[Array, Array, Array]):
    """Many games in one kernel call. A finished game restarts at its next step, whose action is ignored."""

    metadata = {**BoardEnv.metadata, "autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012

    def __init__(
        self, game: str, num_envs: int = 1, render_mode: str | None = None, illegal: str = "end", **rules: Any
    ) -> None:
        self._batch = Batch(game, num_envs, render_mode, illegal, rules)
        self.num_envs, self.render_mode = num_envs, render_mode
        self.single_observation_space, self.single_action_space = spaces = _spaces(self._batch)
        self.observation_space, self.action_space = (batch_space(space, num_envs) for space in spaces)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Array, Info]:
        super().reset(seed=seed)
        self._batch.restart(seed)
        return self._batch.codec.observe(self._batch.turn.views), self._info()

    def step(self, actions: Array) -> tuple[Array, Array, Array, Array, Info]:
        (rewards, illegal), status = self._batch.step(actions, renew=True), self._batch.states["status"]
        observations = self._batch.codec.observe(self._batch.turn.views)
        return observations, rewards[:, 0], status == ENDED, status == TRUNCATED, self._info(illegal=illegal)

    def action_masks(self) -> Bools:
        return self._batch.codec.masks(self._batch.turn)

    def render(self) -> Any:
        return tuple(map(self._batch.render, range(self.num_envs))) if self.render_mode else None

    def _info(self, **more: Array) -> Info:
        """Gymnasium pairs each entry with one that says which games have it."""
        info = {"action_mask": self.action_masks().view(np.int8), **more}
        return info | {f"_{name}": np.ones(self.num_envs, np.bool_) for name in info}


for _name in ("Tetris", "2048"):
    gymnasium.register(
        f"movewise/{_name}-v0",
        "movewise.gym:BoardEnv",
        vector_entry_point="movewise.gym:BoardVectorEnv",
        kwargs={"game": _name.lower()},
    )
