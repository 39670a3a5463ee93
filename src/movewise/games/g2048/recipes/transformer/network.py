"""A small Transformer over the 16 cells and the scores, and an MLP of its size to compare it with."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor, nn

from movewise.core.game import Game
from movewise.games.g2048.recipes.transformer.settings import KIND, Rewards, Shape
from movewise.games.g2048.recipes.transformer.task import BoardEncoder
from movewise.games.g2048.rules import TOP_RANK
from movewise.learn.agents import NetworkAgent
from movewise.learn.blueprint import Blueprint
from movewise.learn.networks import Inputs, floats, stack
from movewise.learn.observation import Encoder
from movewise.learn.ppo.agent import PolicyAgent
from movewise.learn.ppo.policy import Policy, Prediction
from movewise.learn.segments import segment_log_softmax

WIDTH, HEADS, FEED_FORWARD, LAYERS = 64, 4, 128, 2
RANKS = TOP_RANK + 1
_MLP_WIDTH = 176


class Layer(nn.Module):
    """Each head has a learned leaning for each pair of tokens. It starts towards one neighbour."""

    def __init__(self, tokens: int) -> None:
        super().__init__()
        self.first_norm, self.second_norm = nn.LayerNorm(WIDTH), nn.LayerNorm(WIDTH)
        self.asks, self.answer = nn.Linear(WIDTH, 3 * WIDTH), nn.Linear(WIDTH, WIDTH)
        self.feed = nn.Sequential(nn.Linear(WIDTH, FEED_FORWARD), nn.ReLU(), nn.Linear(FEED_FORWARD, WIDTH))
        places = torch.arange(16) + torch.arange(16) // 4  # rows five apart, so that none wraps round
        neighbours = torch.stack([places - places[:, None] == step for step in (-5, 5, -1, 1)])
        self.leaning = nn.Parameter(nn.functional.pad(4.0 * neighbours, (0, tokens - 16, 0, tokens - 16)))

    def attend(self, tokens: Tensor) -> Tensor:
        asked = self.asks(self.first_norm(tokens)).unflatten(2, (3, HEADS, -1))
        query, key, value = asked.permute(2, 0, 3, 1, 4).unbind()
        logits = query / (WIDTH // HEADS) ** 0.5 @ key.mT + self.leaning.to(query.dtype)
        weights = logits.clamp(-30, 30).exp()  # PyTorch's own softmax is slow on rows as short as these
        heard = weights @ value / weights.sum(dim=3, keepdim=True)
        answer: Tensor = self.answer(heard.transpose(1, 2).flatten(2))
        return answer


class BoardPolicy(Policy):
    """A policy head and a value head on a summary of the board."""

    def __init__(self) -> None:
        super().__init__()
        self.heads = nn.Linear(WIDTH, 4 + 1)

    @abstractmethod
    def summarise(self, ranks: Tensor, scores: Tensor) -> Tensor:
        """`WIDTH` numbers for each board."""

    def forward(self, inputs: Inputs, hidden: Tensor | None = None) -> Prediction:
        table = BoardEncoder.tables.decision
        summary = self.summarise(
            inputs.decisions[:, table.span("ranks")].long(), inputs.decisions[:, table.span("scores")]
        )
        outputs = self.heads(summary).float()
        logits = outputs.flatten().index_select(0, 5 * inputs.owners + inputs.moves[:, 0])
        value = outputs[:, 4:]
        return Prediction(
            segment_log_softmax(logits, inputs.owners, summary.shape[0]),
            value,
            value[:, None],
            {"summary": summary},
        )


class Transformer(BoardPolicy):
    def __init__(self, score_token: bool, dropout: float) -> None:
        super().__init__()
        tokens, self.silenced = 16 + score_token, dropout
        self.tiles, self.places = nn.Embedding(RANKS, WIDTH), nn.Parameter(0.5 * torch.randn(16, WIDTH))
        with torch.no_grad():  # waves, so that a doubling looks alike at every size from the start
            angles = torch.arange(RANKS)[:, None] * torch.linspace(0.1, torch.pi, WIDTH // 2)
            self.tiles.weight[1:] = torch.cat([angles.sin(), angles.cos()], dim=1)[1:]
        self.score = nn.Linear(2, WIDTH) if score_token else None
        self.layers = nn.ModuleList(Layer(tokens) for _ in range(LAYERS))
        self.narrow = nn.Sequential(nn.LayerNorm(WIDTH), stack(WIDTH, 16))
        self.summary = stack(16 * tokens, WIDTH)

    def summarise(self, ranks: Tensor, scores: Tensor) -> Tensor:
        tokens = floats(self.tiles(ranks) + self.places)
        if self.score:
            tokens = torch.cat([tokens, self.score(scores)[:, None]], dim=1)
        for layer in self.layers:
            assert isinstance(layer, Layer)
            tokens = tokens + self.dropout(layer.attend(tokens), self.silenced)
            tokens = tokens + self.dropout(layer.feed(layer.second_norm(tokens)), self.silenced)
        summary: Tensor = self.summary(self.narrow(tokens).flatten(1))
        return summary


class MLP(BoardPolicy):
    def __init__(self, score_token: bool, dropout: float) -> None:
        super().__init__()
        self.scores_seen, self.silenced = 2 * score_token, dropout
        self.first = stack(16 * RANKS + self.scores_seen, _MLP_WIDTH)
        self.rest = stack(_MLP_WIDTH, _MLP_WIDTH, WIDTH)

    def summarise(self, ranks: Tensor, scores: Tensor) -> Tensor:
        tiles = ranks[:, :, None] == torch.arange(RANKS, device=ranks.device)
        first = self.first(
            torch.cat([floats(tiles.flatten(1)), floats(scores[:, : self.scores_seen])], dim=1)
        )
        summary: Tensor = self.rest(self.dropout(first, self.silenced))
        return summary


def blueprint(
    game: Game[Any], config: Mapping[str, Any], rewards: Rewards | None, dropout: float, encoder: Encoder
) -> Blueprint[Policy]:
    """The network that a model's config, or a recipe's settings, give. Without rewards it has no value."""
    shape = Shape.among(config)
    return Blueprint(
        KIND,
        shape.model_dump() | (rewards.model_dump() if rewards else {}),
        encoder,
        lambda: (MLP if shape.network == "mlp" else Transformer)(shape.score_token, dropout),
        lambda policy: (PolicyAgent if rewards else NetworkAgent)(game, encoder, policy),
    )
