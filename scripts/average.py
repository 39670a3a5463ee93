"""Average the weights of models that come from one run, such as two stages of its training.

python scripts/average.py RUN_OR_MODEL RUN_OR_MODEL ... --out FILE.safetensors

Networks that were trained apart give their units different jobs, so their average cannot play.
The new model keeps the card of the last one.
"""

import argparse
import dataclasses
from pathlib import Path

import numpy as np

from movewise import UserError
from movewise.api.agents import model_of
from movewise.core.model import Model, save_model


def average(models: list[Model]) -> Model:
    last = models[-1]
    shapes = [{name: tensor.shape for name, tensor in model.tensors.items()} for model in models]
    if any(each != shapes[-1] for each in shapes):
        raise UserError("These models have different layers or sizes, so they cannot be averaged.")
    tensors = {
        name: np.mean([model.tensors[name] for model in models], axis=0).astype(tensor.dtype)
        for name, tensor in last.tensors.items()
    }
    return dataclasses.replace(last, tensors=tensors)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("models", nargs="+", help="runs or model files")
    parser.add_argument("--out", type=Path, required=True, help="the model file to write")
    given = parser.parse_args()
    try:
        save_model(average([model_of(each, None) for each in given.models]), given.out)
    except UserError as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
