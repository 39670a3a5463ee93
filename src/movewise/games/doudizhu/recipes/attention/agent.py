"""How an `attention` model plays, and shows its splits."""

from collections.abc import Mapping
from typing import Any

import torch

from movewise.core.turn import Turn
from movewise.games.doudizhu.codes import PASS
from movewise.games.doudizhu.recipes.attention.network import AttentionPolicy
from movewise.games.doudizhu.recipes.attention.settings import KIND, AttentionShape
from movewise.games.doudizhu.recipes.attention.splitting import find_splits
from movewise.games.doudizhu.recipes.encoder import WINS
from movewise.games.doudizhu.rules import NOBODY, DouDizhu
from movewise.games.doudizhu.spelling import write_move
from movewise.learn.blueprint import Blueprint
from movewise.learn.ppo.agent import PolicyAgent
from movewise.learn.ppo.encoder import PolicyEncoder


class AttentionAgent(PolicyAgent):
    runner: AttentionPolicy
    batch = 256

    def assess(self, turn: Turn) -> list[dict[str, Any]]:
        """In the bidding: the bidder's own estimate of how often this hand wins as the landlord."""
        answers = super().assess(turn)
        for i in (turn.views["public"]["landlord"] == NOBODY).nonzero()[0].tolist():
            with torch.inference_mode():
                answers[i] = {"bidder_estimate": self.runner.appraise(turn.views[i : i + 1]).sigmoid().item()}
        return answers

    def workings(self, turn: Turn) -> list[dict[str, Any]]:
        splits, ends = find_splits(turn.views["hand"], turn.moves, turn.offsets, self.runner.most_splits)
        with torch.inference_mode():
            reading = self.runner.read(self.runner.inputs(self.encoder.observe(turn)))
            weights, strengths = (
                reading.weights.tolist(),
                self.runner.hands.strength(reading.splits).tolist(),
            )
        answers = []
        for i in range(len(turn)):
            rows = [
                {
                    "groups": [write_move(move) for move in splits[j].tolist() if move != PASS],
                    "weight": weights[j],
                    "strength": strengths[j][WINS],
                }
                for j in sorted(range(ends[i], ends[i + 1]), key=weights.__getitem__, reverse=True)
            ]
            answers.append({"splits": rows})
        return answers


def blueprint(
    game: DouDizhu, config: Mapping[str, Any], encoder: PolicyEncoder
) -> Blueprint[AttentionPolicy]:
    """The network whose sizes a model's config, or the recipe's settings, give."""
    shape = AttentionShape.among(config)
    return Blueprint(
        KIND,
        shape.model_dump(),
        encoder,
        lambda: AttentionPolicy(shape, encoder),
        lambda policy: AttentionAgent(game, encoder, policy),
    )
