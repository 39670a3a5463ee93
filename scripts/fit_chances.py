"""Fit a chance network to the self-play of a card game's `ppo` model, and store it in that model.

python scripts/fit_chances.py MODEL_OR_RUN --out FILE.safetensors

`advise --agent FILE.safetensors` then shows the chances among players like that model. `ship.py` runs this.
"""

import argparse
import dataclasses
import importlib
import time
from pathlib import Path

import numpy as np

import movewise
from movewise.api.agents import model_of
from movewise.core.chances import TOLD
from movewise.core.model import Model, save_model
from movewise.core.registry import find_game
from movewise.learn.chances import corrections
from movewise.learn.chances.examples import Positions, SelfPlay, Trials
from movewise.learn.chances.fit import fit_network
from movewise.learn.chances.network import PREFIX, ChanceNetwork, shapes
from movewise.learn.chances.samples import sample_plays, sample_turns
from movewise.learn.ppo.settings import ScorerShape

GAMES = {"doudizhu": 120_000, "guandan": 50_000}  # each takes a few minutes of one core
KEPT, TRIED = 0.35, 0.07  # the shares of turns that become examples, and of choices where others are tried
CHECKED = 3  # turns of each game that the corrections are fitted to
TYPED = {"hand": 0.4, "left": 0.2, "gone": 0.15}  # positions to type, for each game of the corrections


def with_fitted_chances(model: Model, games: int | None = None, seed: int = 0, relearn: bool = True) -> Model:
    """The model with a chance network. Without `relearn`, only its corrections are fitted again."""
    if model.kind != "scorer" or model.game not in GAMES:
        raise movewise.UserError("A chance network needs a model of the recipe ppo, for doudizhu or guandan.")
    spec, games, started = find_game(model.game), games or GAMES[model.game], time.process_time()
    game, loader = spec.make(), spec.models[model.kind]
    policy = loader.load(game, model, loader.options())
    stakes = importlib.import_module(f"movewise.games.{model.game}.recipes.stakes").STAKES
    play = SelfPlay(policy, stakes, np.random.default_rng(seed))

    if relearn or not policy.forecaster:
        positions, trials = zip(
            *(play.examples(each, KEPT, TRIED) for each in play.deals(seed, "train", games)), strict=True
        )
        positions = Positions(*map(np.concatenate, zip(*positions, strict=True)))
        trials = Trials(*map(np.concatenate, zip(*trials, strict=True)))
        wanted = shapes(policy, ScorerShape.stored(model.config))
        weights = fit_network(model, policy.encoder.win_goal, wanted, positions, trials, play.rng)
    else:
        weights = {name: tensor.astype(np.float16) for name, tensor in policy.forecaster.weights.items()}
    weights["for_points"] = np.array([model.card.get("settings", {}).get("objective") == "points"])
    network = ChanceNetwork(policy, stakes, weights)

    fresh = max(games // 4, 100)
    samples = [sample_turns(play, each, CHECKED) for each in play.deals(seed, "select", fresh)]
    network.weights["kinds"] = corrections.fit_kinds(network, play, samples)
    network.weights["gain_scale"] = corrections.fit_gain_scale(network, play, samples)
    typed = [sample_plays(play, samples, int(TYPED[told] * fresh)).states for told in TOLD]
    network.weights["told"] = np.array(
        [
            corrections.fit_told(network, play, spec.notation(game), *each)
            for each in zip(TOLD, typed, strict=True)
        ]
    )

    for name in ("for_points", "kinds", "gain_scale", "told"):
        weights[name] = network.weights[name].astype(np.float32)
    card = {"games": games, "seed": seed, "cpu_minutes": round((time.process_time() - started) / 60, 1)}
    return dataclasses.replace(
        model,
        tensors={**model.tensors, **{PREFIX + name: tensor for name, tensor in weights.items()}},
        card={**model.card, "chances": card if relearn else model.card.get("chances", card)},
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("model", help="a run or a model file")
    parser.add_argument("--out", type=Path, required=True, help="the model file to write")
    parser.add_argument("--games", type=int, help=f"to learn from; by default {GAMES}")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--corrections", action="store_true", help="keep the network; use it when positions are read anew"
    )
    given = parser.parse_args()
    try:
        model = with_fitted_chances(
            model_of(given.model, None), given.games, given.seed, not given.corrections
        )
    except movewise.UserError as error:
        parser.error(str(error))
    save_model(model, given.out)
    print(f"Wrote {given.out}: {model.card['chances']}")


if __name__ == "__main__":
    main()
