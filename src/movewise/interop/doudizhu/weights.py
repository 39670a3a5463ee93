"""A folder of DouZero's three `.ckpt` files as an agent (Zha et al., 2021). It needs no `douzero` package."""

import itertools
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from movewise.core.arrays import Array, Floats, Record
from movewise.core.errors import UserError
from movewise.core.game import Game
from movewise.core.turn import Turn
from movewise.games.doudizhu.codes import CARDS, rank_counts
from movewise.games.doudizhu.rules import unseen_cards
from movewise.interop.doudizhu.cards import ROLES, by_role, history_of
from movewise.interop.doudizhu.guests import Guest
from movewise.learn.networks import single_threaded

_INPUTS = (373, 484, 484)  # by role: the state's numbers and the move's 54
_RECENT = 15  # moves that the LSTM reads, a round at a step


class _Values(nn.Module):
    """The layers have the names that the files use."""

    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(3 * 54, 128, batch_first=True)
        for number, sizes in enumerate(itertools.pairwise([128 + inputs, *[512] * 5, 1]), 1):
            self.add_module(f"dense{number}", nn.Linear(*sizes))

    def forward(self, recent: Tensor, states: Tensor, moves: Tensor, owners: Tensor) -> Tensor:
        _, *hidden, last = self.children()
        rows = torch.cat([torch.cat([self.lstm(recent)[0][:, -1], states], dim=1)[owners], moves], dim=1)
        for layer in hidden:
            rows = layer(rows).relu()
        values: Tensor = last(rows)
        return values[:, 0]


class DouZeroWeights(Guest):
    def __init__(self, game: Game[Any], folder: Path) -> None:
        super().__init__(game)
        self.networks = [
            _load(folder / f"{role}.ckpt", size) for role, size in zip(ROLES, _INPUTS, strict=True)
        ]

    def score_plays(self, turn: Turn) -> Floats:
        single_threaded()
        scores = np.empty(len(turn.moves), np.float32)
        roles = (turn.views["seat"] - turn.views["public"]["landlord"]) % 3
        for role in np.unique(roles).tolist():
            own = turn.select(np.flatnonzero(roles == role))
            recent, states = (
                np.stack(part) for part in zip(*(_encode(view, role) for view in own.views), strict=True)
            )
            inputs = [
                torch.tensor(rows, dtype=torch.float32) for rows in (recent, states, _cells(CARDS[own.moves]))
            ]
            with torch.inference_mode():
                scores[(roles == role)[turn.owners]] = self.networks[role](
                    *inputs, torch.from_numpy(own.owners)
                ).numpy()
        return scores


def _load(file: Path, inputs: int) -> _Values:
    if not file.is_file():
        raise UserError(
            f"{file} is missing. DouZero's folder has {', '.join(f'{role}.ckpt' for role in ROLES)}."
        )
    with torch.random.fork_rng(devices=[]):
        network = _Values(inputs)
    try:
        network.load_state_dict(torch.load(file, "cpu", weights_only=True))
    except Exception:  # PyTorch raises many kinds, and its advice is to run the file's code
        raise UserError(f"{file} is damaged, or holds more than DouZero's weights for that role.") from None
    return network.eval()


def _cells(cards: Array) -> Array:
    """54 for each set of cards: four steps for each rank's count, and then the jokers."""
    counts = rank_counts(cards)
    return np.concatenate([(counts[:, :13, None] > np.arange(4)).reshape(-1, 52), counts[:, 13:]], axis=1)


def _encode(view: Record, role: int) -> tuple[Array, Array]:
    public = view["public"]
    history, played, left = history_of(public), by_role(public, "played"), by_role(public, "left")
    sets, top = [view["hand"], unseen_cards(view)], CARDS[public["top"]]
    if role == 0:
        others = [2, 1]
        sets += [top, *played[others]]
    else:
        others = [0, 3 - role]
        sets += [*played[others], top, *([0, *history[other::3]][-1] for other in others)]
    counts = [np.arange(17 if other else 20) == left[other] - 1 for other in others]
    state = np.concatenate([_cells(np.array(sets)).ravel(), *counts, np.arange(15) == public["bombs"]])
    return _cells(np.array(([0] * _RECENT + history)[-_RECENT:])).reshape(-1, 3 * 54), state
