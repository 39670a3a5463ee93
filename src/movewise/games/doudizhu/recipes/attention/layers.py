"""Multi-head attention over sets of very different sizes, listed flat so that nothing is padded."""

import torch
from torch import Tensor, nn

from movewise.games.doudizhu.recipes.attention.settings import HEADS
from movewise.games.doudizhu.recipes.attention.sparse import add_up, attend, head_dots, head_sums

Projections = tuple[Tensor, Tensor, Tensor]  # each token's query, key and value
_CAP = 20.0


def liking(logits: Tensor) -> Tensor:
    """A softmax's numerator. The logits are capped, so no maximum need be taken off."""
    return logits.float().clamp(-_CAP, _CAP).exp()


def weighted_sums(weights: Tensor, values: Tensor, sources: Tensor, owners: Tensor, count: int) -> Tensor:
    """For each of `count` owners: the sum of its `values[sources]`, each times one weight."""
    return head_sums(weights[:, None].expand(-1, HEADS), values, sources, owners, count)


def project(layer: nn.Linear, tokens: Tensor) -> Projections:
    """The thirds of a layer's output. Three products save copying them out of one."""
    query, key, value = (
        nn.functional.linear(tokens, weight, bias)
        for weight, bias in zip(layer.weight.chunk(3), layer.bias.chunk(3), strict=True)
    )
    return query, key, value


def _match(query: Tensor, key: Tensor, askers: Tensor, heard: Tensor) -> Tensor:
    return liking(head_dots(query, key, askers, heard) * (key.shape[1] / HEADS) ** -0.5)


def cross(few: Projections, many: Tensor, owners: Tensor) -> tuple[Tensor, Tensor]:
    """Each owner's `few` tokens and its share of the `many` attend to each other. Gives what each heard.

    `few` are by owner and token. `many` serve as query, key and value as they are.
    """
    (count, each, _), total = few[0].shape, many.shape[0]
    query, key, value = (part.flatten(0, 1) for part in few)
    # The pairs: each one of the many, with each of its owner's few.
    of_few = (owners[:, None] * each + torch.arange(each, device=owners.device)).flatten()
    of_many = torch.arange(total, device=owners.device)[:, None].expand(-1, each).flatten()
    asking = _match(query, many, of_few, of_many).view(total, -1)
    asked = _match(many, key, of_many, of_few).view(total, each, HEADS)
    asking = asking / add_up(asking, owners, count).index_select(0, owners)
    asked = asked / asked.sum(dim=1, keepdim=True)
    by_few = head_sums(asking.view(-1, HEADS), many, of_many, of_few, count * each)
    return by_few.view(count, each, -1), head_sums(asked.view(-1, HEADS), value, of_few, of_many, total)


def within_sets(
    tokens: Projections,
    members: Tensor,
    pairs: Tensor,
    links: Tensor,
    count: int,
    probed: Tensor | None = None,
) -> tuple[Tensor, Tensor]:
    """Self-attention among the members of each of `count` sets, as `sets.link` lists them.

    Sets share most of their tokens, so two tokens are compared once, however many sets hold both. It gives
    two things, and neither needs a vector for each member: the sum of each set's outputs, and the dot product
    of each member's output with a probe. For that, `probed` has each token's value times the probe, by head.
    """
    (query, key, value), (own, sets) = tokens, members.T.contiguous()
    likings = _match(query, key, links[:, 0], links[:, 1])
    by_member = likings.new_zeros((own.shape[0], HEADS)) if probed is None else probed.index_select(0, own)
    received, found = attend(likings, by_member, pairs)
    return head_sums(received, value, own, sets, count), found.sum(dim=1)
