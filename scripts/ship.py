"""Turn a run into a network that ships: float16 weights, with a card of how it was made and how it plays.

python scripts/ship.py RUN FILE.safetensors --command "movewise train ..."
"""

import argparse
import dataclasses
import json
from pathlib import Path

import numpy as np

import movewise
from movewise.core.model import save_model
from movewise.learn.run import Run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path)
    parser.add_argument("file", type=Path)
    parser.add_argument("--command", required=True, help="the command or commands that made the run")
    given = parser.parse_args()

    model = Run(given.run).model()
    large = {name: tensor for name, tensor in model.tensors.items() if tensor.dtype == np.float32}
    halves = {name: tensor.astype(np.float16) for name, tensor in large.items()}
    model = dataclasses.replace(model, tensors={**model.tensors, **halves})
    given.file.parent.mkdir(exist_ok=True)
    save_model(model, given.file)  # measure the rounded weights, since those are what ships
    evaluation = movewise.evaluate(model.game, given.file).to_json()
    card = {
        key: model.card[key] for key in ("recipe", "rules", "settings", "seed", "steps", "games", "machine")
    }
    card |= {
        "command": given.command,
        "cpu_minutes": round(model.card["seconds"] * model.card["threads"] / 60, 1),
    }
    card["evaluation"] = {key: evaluation[key] for key in ("seed", "games", "rules", "results")}
    save_model(dataclasses.replace(model, card=card), given.file)
    print(json.dumps(card, indent=2))


if __name__ == "__main__":
    main()
