"""Imitation of recorded games, which is called behaviour cloning: make the move that was played likely."""

import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from torch import Tensor

from movewise.arena.choices import checked_game, choices_in, no_choices
from movewise.arena.records import read_records
from movewise.core.arrays import Array
from movewise.core.played import turn_including
from movewise.core.recipe import Learner, Setup, Work
from movewise.learn.blueprint import Blueprint
from movewise.learn.descent import Teammate
from movewise.learn.networks import Network
from movewise.learn.observation import Encoder
from movewise.learn.replay import Replay
from movewise.learn.segments import segment_log_softmax, segment_max
from movewise.learn.settings import CardImitationSettings
from movewise.learn.workers import NetworkLearner, Worker

_SLICE = 4096  # decisions learned from in one call of `iterate`
_USES = 8  # for each decision that is read, so many are learned from, since reading is the slower


def cloning(setup: Setup[Any], blueprint: Blueprint[Any]) -> Learner:
    """The learner that teaches a network the moves in the file that the setting `records` names."""
    path, player = Path(setup.settings.records).expanduser(), setup.settings.player
    total = sum(1 for _ in read_records(path))
    games = (checked_game(path, *numbered, setup.game) for numbered in enumerate(read_records(path), 1))
    first = next((choices for played in games for choices in choices_in(played, player)), None)
    if first is None:
        raise no_choices(path, player)
    example = _examples(first.turn.views, first.played)
    return NetworkLearner(
        setup,
        blueprint,
        lambda network, member: Cloner(setup, network, member, blueprint.encoder, path, total, example),
    )


class Cloner(Worker[Network, CardImitationSettings]):
    """Reads its share of the file as it learns, and keeps only the latest `replay` decisions."""

    def __init__(
        self,
        setup: Setup[CardImitationSettings],
        network: Network,
        member: Teammate,
        encoder: Encoder,
        path: Path,
        total: int,
        example: Array,
    ) -> None:
        super().__init__(setup, network, member)
        self.game, self.encoder, self.example = setup.game, encoder, example
        self.replay = Replay(self.settings.replay, example[:0])
        self.games = self._read(path, total, setup.games % total)

    def warm_up(self) -> None:
        self.warm_up_backward(self._losses(self.example))

    def iterate(self, progress: float, rounds: int) -> Work:
        size = min(self.settings.minibatch, rounds * self.settings.games)
        updates, games = max(1, min(_SLICE, rounds * self.settings.games) // size), 0
        wanted = max(size, self.replay.added + updates * size // _USES)
        while self.replay.added < wanted and (pieces := next(self.games, None)) is not None:
            for examples in pieces:
                self.replay.add(examples)
            games += 1
        for _ in range(updates):
            # With more workers than games, some have no share. They still have to take each step.
            batch = self.replay.sample(size, self.rng)[0] if self.replay.added else self.example
            self.update(self._losses(batch), progress)
        return Work(updates * size, games, self.metrics(progress))

    def _read(self, path: Path, total: int, start: int) -> Iterator[list[Array]]:
        """This worker's games from `start` on, round and round. If they all fit the replay, only once."""
        while True:
            for first, end in ((start, total), (0, start)):
                for place, record in itertools.islice(enumerate(read_records(path)), first, end):
                    if place % self.member.size == self.member.rank:
                        found = choices_in(
                            checked_game(path, place + 1, record, self.game), self.settings.player
                        )
                        yield [_examples(choices.turn.views, choices.played) for choices in found]
            if self.replay.added <= self.replay.capacity:
                return

    def _losses(self, batch: Array) -> dict[str, Tensor]:
        """The cross-entropy of the moves played, and the share of them that the network ranks first."""
        moves = batch["move"].copy()
        turn = turn_including(self.game, batch["view"].take(np.arange(len(batch))), moves)
        inputs, played = self.network.inputs(self.encoder.observe(turn)), turn.moves == moves[turn.owners]
        with self.computing():
            log_probs = segment_log_softmax(self.network.scores(inputs), inputs.owners, len(batch))
        own = log_probs[self.network.tensor(played)]
        agreement = (own == segment_max(log_probs, inputs.owners, len(batch))).float().mean()
        return {"loss": -own.mean(), "agreement": agreement}


def _examples(views: Array, moves: Array) -> Array:
    examples = np.zeros(len(views), np.dtype([("view", views.dtype), ("move", "i8")], align=True))
    examples["view"], examples["move"] = views, moves
    return examples
