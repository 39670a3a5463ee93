"""A plugin for `long_runs.toml`: DouDizhu's network also learns to guess the next player's hand."""

import numpy as np
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from movewise import extend
from movewise.core.arrays import Array, Ints, States
from movewise.games.doudizhu.codes import rank_counts


class BeliefHead(extend.Idea):
    def targets(self, states: States, moves: Ints) -> Array:
        """For each rank, whether that hand has at least 1, 2, 3 and 4 cards of it."""
        hands = states["hands"][np.arange(len(states)), (states["seat"] + 1) % 3]
        counts = rank_counts(hands)
        return np.concatenate([counts >= least for least in range(1, 5)], axis=1)

    def loss(self, lesson: extend.Lesson) -> Tensor:
        assert lesson.guesses is not None
        assert lesson.targets is not None
        return binary_cross_entropy_with_logits(lesson.guesses, lesson.targets)


extend.add_recipe("doudizhu", "belief-head", BeliefHead)
