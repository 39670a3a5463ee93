"""Turn a run into a model that ships: float16 weights, with a card of how it was made and how it plays.
A card game's `ppo` model also gets its chance network, which takes a few minutes.

python scripts/ship.py RUN FILE.safetensors --command "movewise train ..."
"""

import argparse
import dataclasses
import json
from pathlib import Path

import numpy as np
from fit_chances import can_have_chances, with_fitted_chances

import movewise
from movewise.api.agents import model_of
from movewise.core.model import Model, save_model
from movewise.core.settings import read_pairs

KEPT = (
    "recipe",
    "rules",
    "settings",
    "seed",
    "steps",
    "games",
    "machine",
    "chances",
)  # of the last run's card


def cpu_minutes(model: Model) -> float:
    return model.card.get("cpu_minutes") or model.card["seconds"] * model.card["threads"] / 60


def halves_well(tensor: np.ndarray) -> bool:
    return tensor.dtype == np.float32 and np.abs(tensor).max(initial=0) <= np.finfo(np.float16).max


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run")
    parser.add_argument("file", type=Path)
    parser.add_argument(
        "--command", required=True, action="append", help="each that led to the run, in order"
    )
    parser.add_argument(
        "--after", action="append", default=[], help="each earlier run or model; its time counts"
    )
    parser.add_argument("--rule", action="append", default=[], help="KEY=VALUE, for the card's results")
    parser.add_argument("--games", type=int, help="for the card's results")
    given = parser.parse_args()

    model = model_of(given.run, None)
    minutes = cpu_minutes(model) + sum(cpu_minutes(model_of(earlier, None)) for earlier in given.after)
    halves = {
        name: tensor.astype(np.float16) for name, tensor in model.tensors.items() if halves_well(tensor)
    }
    model = dataclasses.replace(model, tensors={**model.tensors, **halves})
    if can_have_chances(model):
        model = with_fitted_chances(model)
    given.file.parent.mkdir(exist_ok=True)
    save_model(model, given.file)  # measure the rounded weights, since those are what ships
    rules = read_pairs(given.rule, "rule")
    evaluation = movewise.evaluate(model.game, given.file, games=given.games, rules=rules).to_json()
    card = {key: model.card[key] for key in KEPT if key in model.card}
    card |= {"command": " && ".join(given.command), "cpu_minutes": round(minutes, 1)}
    card["evaluation"] = {key: evaluation[key] for key in ("seed", "games", "rules", "results")}
    save_model(dataclasses.replace(model, card=card), given.file)
    print(json.dumps(card, indent=2))


if __name__ == "__main__":
    main()
