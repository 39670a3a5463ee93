"""Multi-head attention over sets of very different sizes, listed flat so that nothing is padded."""

import torch
from torch import Tensor

from movewise.games.doudizhu.recipes.attention.settings import HEADS

_CAP = 20.0


def liking(logits: Tensor) -> Tensor:
    """A softmax's numerator. The logits are capped, so no maximum need be taken off."""
    return logits.float().clamp(-_CAP, _CAP).exp()


def add_up(rows: Tensor, owners: Tensor, count: int) -> Tensor:
    """The sum of the rows of each of `count` owners."""
    return rows.new_zeros((count, *rows.shape[1:])).index_add(0, owners, rows)


def _by_head(tokens: Tensor) -> Tensor:
    return torch.unflatten(tokens, -1, (HEADS, -1))


def _match(query: Tensor, key: Tensor) -> Tensor:
    return liking(_by_head(query * key).sum(dim=-1) / (key.shape[-1] / HEADS) ** 0.5)


def _weighted(weights: Tensor, values: Tensor) -> Tensor:
    """Each head's weight times its own columns."""
    return (weights[..., None] * _by_head(values)).flatten(-2)


def cross(few: Tensor, many: Tensor, owners: Tensor) -> tuple[Tensor, Tensor]:
    """Each owner's `few` tokens and its share of the `many` attend to each other. Gives what each heard.

    `few` hold a query, a key and a value side by side. `many` serve as all three as they are.
    """
    query, key, value = (part.index_select(0, owners) for part in few.chunk(3, dim=2))
    asking, asked = _match(query, many[:, None]), _match(many[:, None], key)  # one of many, one of few, head
    shares = asking / add_up(asking, owners, few.shape[0]).index_select(0, owners)
    by_few = add_up(_weighted(shares, many[:, None]), owners, few.shape[0])
    return by_few, _weighted(asked / asked.sum(dim=1, keepdim=True), value).sum(dim=1)


def within_sets(
    tokens: Tensor, members: Tensor, pairs: Tensor, links: Tensor, probes: Tensor | None = None
) -> tuple[Tensor, Tensor | None]:
    """Self-attention among the members of each set, as `sets.link` lists them.

    `tokens` hold a query, a key and a value side by side. Sets share most of their tokens, so two tokens are
    compared once, however many sets hold both. Only two things are asked of the outputs, and neither needs a
    vector for each pair: a term for each member, which add up to the sum of its set's outputs; and the
    product of each member's output with a probe, which `probes` repeats for all the tokens of a set.
    """
    query, key, value = tokens.chunk(3, dim=1)
    askers, heard, shared = (column.expand(HEADS, -1) for column in pairs.T.contiguous())
    likings = _match(query.index_select(0, links[:, 0]), key.index_select(0, links[:, 1])).T.gather(1, shared)
    nothing = likings.new_zeros((HEADS, members.shape[0]))  # from here on, heads come first
    weights = likings / nothing.scatter_add(1, askers, likings).gather(1, askers)
    terms = _weighted(nothing.scatter_add(1, heard, weights).T, value.index_select(0, members[:, 0]))
    if probes is None:
        return terms, None
    probed = _by_head(value * probes).sum(dim=2).index_select(0, members[:, 0]).T
    return terms, nothing.scatter_add(1, askers, weights * probed.gather(1, heard)).sum(dim=0)
