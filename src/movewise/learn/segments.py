"""Operations over each decision's own moves, with no padding. `owners` names the decision of each move."""

import torch
from torch import Tensor


def segment_max(values: Tensor, owners: Tensor, count: int) -> Tensor:
    """The highest of each decision's values, and minus infinity for one without a move."""
    return values.new_full((count,), -torch.inf).scatter_reduce(0, owners, values, "amax")


def segment_log_softmax(logits: Tensor, owners: Tensor, count: int) -> Tensor:
    """Log-probabilities, of which each decision's add up to a probability of one."""
    shifted = logits - segment_max(logits.detach(), owners, count).index_select(0, owners)
    totals = logits.new_zeros(count).scatter_add(0, owners, shifted.exp())
    return shifted - totals.index_select(0, owners).log()
