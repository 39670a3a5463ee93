"""Any game for Stable-Baselines3: `movewise.sb3.make_vec_env("2048", 256)`. See docs/ecosystem.md."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from movewise.core.arrays import Array
from movewise.core.extras import require
from movewise.core.registry import find_game
from movewise.gym import BoardVectorEnv, SeatVectorEnv

require("sb3", "stable_baselines3")

from stable_baselines3.common.vec_env import VecEnv, VecMonitor  # noqa: E402 - after the check above

__all__ = ["BatchVecEnv", "make_vec_env"]


def make_vec_env(game: str, n_envs: int = 1, seed: int | None = None, **keywords: Any) -> VecEnv:
    """A `BatchVecEnv` under a `VecMonitor`, so that training logs each episode's reward and length."""
    env = BatchVecEnv(game, n_envs, **keywords)
    if seed is not None:
        env.seed(seed)
    return VecMonitor(env)


class BatchVecEnv(VecEnv):
    """All games step in one call. Further keywords are those of the game's Gymnasium vector environment."""

    def __init__(self, game: str, n_envs: int = 1, **keywords: Any) -> None:
        kind = BoardVectorEnv if find_game(game).game.seats == 1 else SeatVectorEnv
        self.games = kind(game, n_envs, autoreset_mode="SameStep", **keywords)
        super().__init__(n_envs, self.games.single_observation_space, self.games.single_action_space)

    def reset(self) -> Any:
        observations, _ = self.games.reset(seed=self._seeds)
        self._reset_seeds()
        self._reset_options()
        return observations

    def step_async(self, actions: Array) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[Any, Array, Array, list[dict[str, Any]]]:
        observations, rewards, terminated, truncated, info = self.games.step(self._actions)
        infos = [{"illegal": illegal, "TimeLimit.truncated": False} for illegal in info["illegal"].tolist()]
        for row in np.flatnonzero(over := terminated | truncated):
            last = info["final_info"]
            figures = (name for name in last if name != "action_mask" and f"_{name}" in last)
            infos[row] = {name: last[name][row].item() for name in figures if last[f"_{name}"][row]}
            infos[row]["TimeLimit.truncated"] = not terminated[row]
            infos[row]["terminal_observation"] = info["final_obs"][row]
        return observations, rewards, over, infos

    def env_method(self, method_name: str, *args: Any, indices: Any = None, **kwargs: Any) -> list[Any]:
        """Call the batch's method once. `action_masks` and `render` answer for each game."""
        answer = getattr(self.games, method_name)(*args, **kwargs)
        by_game = isinstance(answer, np.ndarray | tuple) and len(answer) == self.num_envs
        return [answer[row] if by_game else answer for row in self._get_indices(indices)]

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        name = f"single_{attr_name}" if attr_name in ("observation_space", "action_space") else attr_name
        return [getattr(self.games, name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        """The games share their attributes, so this sets it for all."""
        setattr(self.games, attr_name, value)

    def env_is_wrapped(self, wrapper_class: Any, indices: Any = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def get_images(self) -> Sequence[Array | None]:
        return self.env_method("render")

    def close(self) -> None:
        self.games.close()
