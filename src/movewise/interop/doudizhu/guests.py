"""DouZero's and RLCard's agents at our table. They know no bidding, so `rule` bids for them."""

import functools
import random
import threading
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from types import SimpleNamespace
from typing import Any

import numpy as np

from movewise.core.agent import Agent
from movewise.core.arrays import Floats, Record
from movewise.core.errors import UserError
from movewise.core.extras import require
from movewise.core.game import Game
from movewise.core.turn import Turn
from movewise.games.doudizhu.agents import RuleAgent
from movewise.games.doudizhu.auction import before_play
from movewise.games.doudizhu.codes import CARDS
from movewise.games.doudizhu.rules import known_bottom, unseen_cards
from movewise.games.doudizhu.spelling import write_cards
from movewise.interop.doudizhu.cards import ROLES, by_role, from_letters, from_numbers, history_of, to_numbers

_GLOBAL_GENERATORS = threading.Lock()


class Guest(Agent):
    """An agent that only plays."""

    batch = 256

    @abstractmethod
    def score_plays(self, turn: Turn) -> Floats:
        """Like `score`, for a turn that has no bids."""

    def score(self, turn: Turn) -> Floats:
        scores, playing = RuleAgent(self.game).score(turn), ~before_play(turn.views)
        if playing.any():
            scores[playing[turn.owners]] = self.score_plays(turn.select(np.flatnonzero(playing)))
        return scores


class _Asked(Guest):
    """Is asked one position at a time. Such agents draw on the global generators, so those are seeded."""

    @abstractmethod
    def ask(self, view: Record, legal: list[int]) -> int:
        """The cards that it plays, of the `legal` sets."""

    def score_plays(self, turn: Turn) -> Floats:
        scores = np.zeros(len(turn.moves), np.float32)
        with _GLOBAL_GENERATORS:
            usual = random.getstate(), np.random.get_state()
            try:
                for i in np.flatnonzero(turn.counts > 1).tolist():
                    random.seed(int(turn.keys[i]))
                    np.random.seed(int(turn.keys[i]) % 2**32)
                    legal = CARDS[turn.moves[turn.offsets[i] : turn.offsets[i + 1]]].tolist()
                    if (cards := self.ask(turn.views[i], legal)) not in legal:
                        raise UserError(
                            f"That agent played {write_cards(cards) or 'pass'}, which is not legal."
                        )
                    scores[turn.offsets[i] + legal.index(cards)] = 1
            finally:
                random.setstate(usual[0])
                np.random.set_state(usual[1])
        return scores


class FromDouZero(_Asked):
    """`players` has an object with `act(infoset)` for each of DouZero's three role names."""

    def __init__(self, game: Game[Any], players: Mapping[str, Any]) -> None:
        super().__init__(game)
        self.players = players

    def ask(self, view: Record, legal: list[int]) -> int:
        infoset = infoset_of(view, legal)
        return from_numbers(self.players[infoset.player_position].act(infoset))


def infoset_of(view: Record, legal: list[int]) -> SimpleNamespace:
    """DouZero's `InfoSet`, but for `all_handcards`, which a player may not know."""
    public = view["public"]
    history, role = history_of(public), int(view["seat"] - public["landlord"]) % 3
    return SimpleNamespace(
        player_position=ROLES[role],
        player_hand_cards=to_numbers(view["hand"]),
        other_hand_cards=to_numbers(unseen_cards(view)),
        all_handcards=None,
        num_cards_left_dict=dict(zip(ROLES, by_role(public, "left").tolist(), strict=True)),
        played_cards=dict(zip(ROLES, map(to_numbers, by_role(public, "played")), strict=True)),
        three_landlord_cards=to_numbers(known_bottom(public)),
        card_play_action_seq=[to_numbers(cards) for cards in history],
        legal_actions=[to_numbers(cards) for cards in legal],
        last_move=to_numbers(CARDS[public["top"]]),
        last_two_moves=[to_numbers(cards) for cards in [0, 0, *_with_top(public, history)][:-3:-1]],
        last_move_dict={name: to_numbers([0, *history[i::3]][-1]) for i, name in enumerate(ROLES)},
        last_pid=ROLES[int(public["top_seat"] - public["landlord"]) % 3 if history or public["top"] else 0],
        bomb_num=int(public["bombs"]),
    )


def _with_top(public: Record, history: list[int]) -> list[int]:
    """A position that was typed without its history has only the move to beat."""
    return history or [int(CARDS[public["top"]])] * bool(public["top"])


class FromRLCard(_Asked):
    """`agents` are RLCard agents for the landlord, the next seat and the last."""

    def __init__(self, game: Game[Any], agents: Sequence[Any]) -> None:
        require("peers", "rlcard")
        super().__init__(game)
        self.agents = agents

    def ask(self, view: Record, legal: list[int]) -> int:
        state = rlcard_state(view, legal)
        agent = self.agents[state["raw_obs"]["self"]]
        action = agent.eval_step(state)[0]
        return from_letters(action if agent.use_raw else _rlcard_env()._decode_action(action))


def rlcard_state(view: Record, legal: list[int]) -> Any:
    """What RLCard's environment would give this player."""
    public, env = view["public"], _rlcard_env()
    trace = [
        (i % 3, write_cards(cards) or "pass") for i, cards in enumerate(_with_top(public, history_of(public)))
    ]
    env.game.state = {
        "self": int(view["seat"] - public["landlord"]) % 3,
        "landlord": 0,
        "current_hand": write_cards(view["hand"]),
        "others_hand": write_cards(unseen_cards(view)),
        "seen_cards": write_cards(known_bottom(public)),
        "trace": trace,
        "played_cards": [write_cards(cards) for cards in by_role(public, "played")],
        "num_cards_left": by_role(public, "left").tolist(),
        "actions": [write_cards(cards) or "pass" for cards in legal],
    }
    return env._extract_state(env.game.state)  # RLCard has no public way to encode a state of our making


@functools.cache
def _rlcard_env() -> Any:
    import rlcard

    env = rlcard.make("doudizhu")
    env.reset()
    return env


def rlcard_rule(game: Game[Any], _options: object) -> Agent:
    """RLCard's rule agent as the `douzero` package has it, which is the one in DouZero's tables."""
    require("peers", "douzero", "rlcard")
    from douzero.evaluation.rlcard_agent import RLCardAgent

    return FromDouZero(game, {role: RLCardAgent(role) for role in ROLES})
