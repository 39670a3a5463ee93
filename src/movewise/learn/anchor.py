"""Holding a network near the model that it started from, so that learning refines it and does not undo it.

The term that is added to the loss is the KL divergence of the network's softmax from the start's.
"""

import numpy as np
from torch import Tensor

from movewise.core.arrays import Floats


def divergence(start: Tensor, log_probs: Tensor, decisions: int) -> Tensor:
    """The mean over the decisions. Both tensors hold a log-probability for each move."""
    return (start.exp() * (start - log_probs)).sum() / decisions


def divergence_slopes(start: Floats, log_probs: Floats, decisions: int) -> tuple[float, Floats]:
    """`divergence`, and its derivative by the logits."""
    wanted = np.exp(start)
    return float(wanted @ (start - log_probs)) / decisions, (np.exp(log_probs) - wanted) / decisions
