"""The representation that the bidder, the player and the evaluator share.

It weighs the splits of a hand by their probabilities, in two ways:
1. A hand's strength is the sum over its splits of the split's probability times its strength.
2. A move's probability is the sum over the splits of the split's probability times the move's within it.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from movewise.games.doudizhu.recipes.attention.inputs import (
    CARD_TOKENS,
    HABITS,
    STATE,
    TRAITS,
    Hands,
)
from movewise.games.doudizhu.recipes.attention.layers import (
    cross,
    liking,
    project,
    weighted_sums,
    within_sets,
)
from movewise.games.doudizhu.recipes.attention.settings import AttentionShape
from movewise.games.doudizhu.recipes.attention.sparse import add_up, head_dots
from movewise.learn.networks import stack
from movewise.learn.segments import segment_log_softmax

STATE_TOKENS = 4  # attention over a single key would be constant


class Reading(NamedTuple):
    hands: Tensor  # by hand: its splits' vectors, weighted by their probabilities
    probabilities: Tensor  # by group: its probability of being played
    weights: Tensor  # by split: its probability
    splits: Tensor  # by split: its vector. `strength` is linear, so a hand's is the weighted sum of theirs


class GroupEncoder(nn.Module):
    """The first level: attention among the cards of a group. It runs once a batch for each group."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.cards = nn.Parameter(0.3 * torch.randn(CARD_TOKENS, width))
        self.asks, self.out = nn.Linear(width, 3 * width), nn.Linear(width, width)

    def forward(self, hands: Hands[Tensor]) -> Tensor:
        (tokens, groups), count = hands.cards.T.contiguous(), hands.sizes.shape[0]
        heard, _ = within_sets(
            project(self.asks, self.cards), hands.cards, hands.card_pairs, hands.card_links, count
        )
        total = weighted_sums(torch.ones_like(tokens), self.cards, tokens, groups, count) + heard
        encoded: Tensor = self.out(total / hands.sizes[:, None].sqrt())
        return encoded


class HandEncoder(nn.Module):
    def __init__(self, shape: AttentionShape, goals: int) -> None:
        super().__init__()
        width, tokens = shape.width, STATE_TOKENS + 2 * shape.read_opponents
        self.groups, self.traits = GroupEncoder(width), nn.Linear(TRAITS.size, width, bias=False)
        self.state = nn.Sequential(stack(STATE.size, width), nn.Linear(width, STATE_TOKENS * width))
        self.habits = nn.Parameter(0.1 * torch.randn(HABITS, width)) if shape.read_opponents else None
        self.seats = nn.Linear(STATE.size, 2 * width) if shape.read_opponents else None
        self.cross = nn.Linear(width, 3 * width)
        self.group_feed, self.summary = stack(width, width), stack(tokens * width, width)
        self.among = nn.Linear(width, 3 * width) if shape.levels == 2 else None
        self.pointers = nn.Linear(width, (1 + shape.separate_heads) * width)
        self.split, self.context = nn.Linear(width, width), nn.Linear(width, width)
        self.likelihood, self.strength = nn.Linear(width, 1, bias=False), nn.Linear(width, goals)

    def styles(self, hands: Hands[Tensor]) -> Tensor | None:
        """A vector for each of the other two players, from all that they have led, answered and let go."""
        if self.habits is None or self.seats is None:
            return None
        habits, whose = hands.habits.T.contiguous()
        seats: Tensor = self.seats(hands.states).view(-1, self.habits.shape[1])
        done = weighted_sums(habits > 0, self.habits, habits, whose, seats.shape[0])
        return (seats + done).relu().view(-1, 2, seats.shape[1])

    def forward(self, hands: Hands[Tensor], styles: Tensor | None) -> Reading:
        (distinct, holders), (members, owners) = hands.groups.T.contiguous(), hands.members.T.contiguous()
        groups = self.groups(hands).index_select(0, distinct) + self.traits(hands.traits)
        state = self.state(hands.states).unflatten(1, (STATE_TOKENS, -1))
        state = state if styles is None else torch.cat([state, styles], dim=1)

        # Cross channels: the groups and the state attend to each other.
        by_state, by_groups = cross(project(self.cross, state), groups, holders)
        groups = groups + self.group_feed(groups + by_groups)
        summary = self.summary((state + by_state).flatten(1))

        heads = self.pointers(summary).unflatten(1, (-1, summary.shape[1])) / summary.shape[1] ** 0.25
        pointers = torch.where(hands.states[:, STATE.span("leads")] > 0, heads[:, 0], heads[:, -1])
        every, count = torch.arange(groups.shape[0], device=groups.device), hands.splits.shape[0]
        points = head_dots(groups, pointers, every, holders).sum(dim=1).index_select(0, members)
        totals = weighted_sums(torch.ones_like(members), groups, members, owners, count)
        if self.among:  # the second level: attention among the groups of each split
            tokens = project(self.among, groups)
            probed = head_dots(tokens[2], pointers, every, holders)
            heard, more = within_sets(
                tokens, hands.members, hands.member_pairs, hands.member_links, count, probed
            )
            points, totals = points + more, totals + heard
        splits = (self.split(totals / 3) + self.context(summary).index_select(0, hands.splits)).relu()

        appeal = liking(points) * hands.traits[:, TRAITS.legal.start].index_select(0, members)
        totals, sizes = add_up(appeal, owners, count), add_up(torch.ones_like(appeal), owners, count)
        totals = torch.where(totals > 0, totals, 1.0)  # a hand that has no move to make
        # A split starts out likelier for each group fewer, and gains by holding an appealing move.
        logits = self.likelihood(splits)[:, 0].float() - sizes + totals.log()
        weights = segment_log_softmax(logits, hands.splits, summary.shape[0]).exp()
        probabilities = add_up(appeal * (weights / totals).index_select(0, owners), members, groups.shape[0])
        return Reading(
            add_up(weights[:, None] * splits, hands.splits, summary.shape[0]), probabilities, weights, splits
        )
