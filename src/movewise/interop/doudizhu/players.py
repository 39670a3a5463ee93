"""Our agents in the seats of DouZero's and RLCard's engines. They read only what that seat may know."""

from collections.abc import Mapping
from typing import Any, TypeVar

import numpy as np

from movewise.core.agent import Agent, choose
from movewise.core.arrays import Views
from movewise.core.randomness import KeyStream, stream_key
from movewise.core.turn import Turn
from movewise.games.doudizhu.spelling import move_codes
from movewise.interop.doudizhu.cards import from_letters, from_numbers, view_of

Action = TypeVar("Action")


class _Player:
    def __init__(self, agent: Agent, seed: int = 0) -> None:
        self.agent, self._keys = agent, KeyStream(stream_key(seed, "guest"))

    def _choose(self, views: Views, offered: Mapping[int, Action]) -> Action:
        """Their rules decide what is legal. We choose among those of their moves that our table has too."""
        known = {move_codes()[cards]: action for cards, action in offered.items() if cards in move_codes()}
        turn = Turn(views, np.array(sorted(known)), np.array([0, len(known)]), self._keys.take(1))
        return known[choose(self.agent, turn)[0]]


class DouZeroPlayer(_Player):
    """A player for `douzero.env.game.GameEnv`, in any of its three roles."""

    def act(self, infoset: Any) -> list[int]:
        history = [from_numbers(play) for play in infoset.card_play_action_seq]
        views = view_of(
            from_numbers(infoset.player_hand_cards), history, from_numbers(infoset.three_landlord_cards)
        )
        return self._choose(views, {from_numbers(action): list(action) for action in infoset.legal_actions})


class RLCardPlayer(_Player):
    """An agent for `rlcard.make("doudizhu")`, in any of its three seats."""

    use_raw = True

    def step(self, state: Mapping[str, Any]) -> str:
        raw = state["raw_obs"]
        history = [from_letters(play) for _, play in raw["trace"]]
        views = view_of(from_letters(raw["current_hand"]), history, from_letters(raw["seen_cards"]))
        return self._choose(views, {from_letters(action): str(action) for action in raw["actions"]})

    def eval_step(self, state: Mapping[str, Any]) -> tuple[str, dict[str, Any]]:
        return self.step(state), {}
