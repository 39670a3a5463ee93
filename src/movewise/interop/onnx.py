"""A network as an ONNX graph, from the arrays of its `inputs` to a score for each move."""

import contextlib
import io
import logging
import warnings

import numpy as np
import onnxruntime
import torch
from torch import Tensor, nn

from movewise.core.errors import MovewiseError
from movewise.learn.networks import Inputs, Network

TOLERANCE = 1e-3


class _Graph(nn.Module):
    def __init__(self, network: Network, kind: type[Inputs]) -> None:
        super().__init__()
        self.network, self.kind = network, kind

    def forward(self, *tensors: Tensor) -> Tensor:
        return self.network.scores(self.kind(*tensors))


def to_onnx(network: Network, example: Inputs) -> bytes:
    """The graph, for any number of decisions and of moves."""
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    shapes = [{0: torch.export.Dim.AUTO}] * len(example)
    with warnings.catch_warnings(), contextlib.redirect_stdout(io.StringIO()):
        warnings.simplefilter("ignore")
        program = torch.onnx.export(
            _Graph(network, type(example)).eval(),
            tuple(example),
            dynamo=True,
            dynamic_shapes=(tuple(shapes),),
            input_names=example._fields,
            output_names=["scores"],
            verbose=False,
        )
    assert program
    for node in program.model.graph:
        node.metadata_props.clear()  # stack traces, with the paths of this machine
    graph: bytes = program.model_proto.SerializeToString()
    return graph


def difference(graph: bytes, network: Network, inputs: Inputs) -> float:
    """How far onnxruntime's scores are from PyTorch's. More than rounding is an error."""
    session = onnxruntime.InferenceSession(graph, providers=["CPUExecutionProvider"])
    (scores,) = session.run(None, {name: tensor.numpy() for name, tensor in inputs._asdict().items()})
    with torch.inference_mode():
        largest = float(np.abs(scores - network.scores(inputs).numpy()).max())
    if not largest <= TOLERANCE:
        raise MovewiseError(
            f"The exported scores differ from PyTorch's by {largest:.2g}, so nothing was written."
        )
    return largest
