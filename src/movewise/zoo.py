"""DouDizhu and Guandan for PettingZoo: `movewise.zoo.env("doudizhu")`. See docs/ecosystem.md."""

from typing import Any

import numpy as np
from gymnasium.spaces import Box, Dict, Discrete
from pettingzoo import AECEnv
from pettingzoo.utils import OrderEnforcingWrapper

from movewise.core.arrays import Array
from movewise.core.errors import UserError
from movewise.core.randomness import KeyStream, stream_key
from movewise.interop.envs.batch import ILLEGAL_REWARD, RENDER_MODES, Batch
from movewise.interop.envs.codecs import GuandanCodec

__all__ = ["CardEnv", "env"]


def env(game: str, render_mode: str | None = None, **rules: Any) -> Any:
    """A card game's environment. Further keywords are its rules."""
    return OrderEnforcingWrapper(CardEnv(game, render_mode, **rules))


class CardEnv(AECEnv):  # type: ignore[misc]
    """An illegal action ends the game, and costs its player 1, as in PettingZoo's own card games."""

    def __init__(self, game: str, render_mode: str | None = None, **rules: Any) -> None:
        super().__init__()
        self._batch, self.render_mode = Batch(game, 1, render_mode, "end", rules), render_mode
        self._keys = KeyStream(np.random.default_rng().integers(2**64, dtype=np.uint64))
        played, codec = self._batch.game, self._batch.codec
        if played.seats == 1:
            raise UserError(f"{played.name} has one player, so its environment is in movewise.gym.")
        self.metadata = {
            "name": f"{played.name}_v0",
            "render_modes": RENDER_MODES,
            "is_parallelizable": False,
        }
        self.possible_agents = [f"player_{seat}" for seat in range(played.seats)]
        shown = self._observe(0).items()
        self.observation_spaces = {
            agent: Dict(
                {
                    k: Box(0, 1 if k == "action_mask" else codec.highest, v.shape, v.dtype.type)
                    for k, v in shown
                }
            )
            for agent in self.possible_agents
        }
        self.action_spaces: dict[str, Any] = {
            agent: Discrete(codec.actions) for agent in self.possible_agents
        }

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if seed is not None:  # these are training games: `eval` never plays them, whatever the seed
            self._keys = KeyStream(stream_key(seed, "train", "games"))
        self._batch.restart(self._batch.rows, self._keys.take(1))
        self.agents = list(self.possible_agents)
        self.rewards, self._cumulative_rewards = (dict.fromkeys(self.agents, 0.0) for _ in range(2))
        self.terminations, self.truncations = (dict.fromkeys(self.agents, False) for _ in range(2))
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self.agent_selection = self.possible_agents[self._batch.states["seat"][0]]

    def step(self, action: Any) -> None:
        mover = self.agent_selection
        if self.terminations[mover]:
            self._was_dead_step(action)
            return
        rewards, illegal = self._batch.step(action)
        self.rewards = dict(zip(self.agents, rewards[0].tolist(), strict=True))
        if illegal[0]:
            self.rewards[mover], self.infos[mover] = ILLEGAL_REWARD, {"illegal": True}
        self.terminations = dict.fromkeys(self.agents, bool(self._batch.states["status"][0]))
        self._cumulative_rewards[mover] = 0.0
        self._accumulate_rewards()
        self.agent_selection = self.possible_agents[self._batch.states["seat"][0]]

    def observe(self, agent: str) -> dict[str, Array]:
        return self._observe(self.possible_agents.index(agent))

    def render(self) -> Any:
        return self._batch.render(0)

    def close(self) -> None:
        pass

    def _observe(self, seat: int) -> dict[str, Array]:
        batch, states = self._batch, self._batch.states.copy()
        moving = states["seat"][0] == seat and not states["status"][0]
        states["seat"] = seat
        shown = {
            "observation": batch.codec.observe(batch.game.views(states, batch.rows))[0],
            "action_mask": (batch.codec.masks(batch.turn)[0] & moving).astype(np.int8),
        }
        if isinstance(batch.codec, GuandanCodec):
            shown["action_features"] = batch.codec.features(batch.turn)[0] * moving
        return shown
