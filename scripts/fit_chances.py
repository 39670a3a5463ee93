"""Fit a chance network to the self-play of a card game's `ppo` model, store it in the model, and measure it.

python scripts/fit_chances.py                                 every shipped `ppo` card model, in place
python scripts/fit_chances.py MODEL_OR_RUN --out FILE.safetensors

`advise --agent FILE.safetensors` then shows the chances among players like that model.
"""

import argparse
import dataclasses
import importlib
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

import movewise
from movewise.api.agents import model_of
from movewise.core.arrays import Array
from movewise.core.chances import TOLD
from movewise.core.model import Model, save_model
from movewise.core.registry import find_game
from movewise.learn.chances import corrections
from movewise.learn.chances.examples import Positions, SelfPlay, Trials
from movewise.learn.chances.fit import fit_network
from movewise.learn.chances.network import PREFIX, ChanceNetwork, shapes
from movewise.learn.chances.samples import sample_plays, sample_turns
from movewise.learn.ppo.settings import ScorerShape

ROOT = Path(__file__).parents[1]
GAMES = {"doudizhu": 100_000, "guandan": 40_000}  # to learn from; each takes a few minutes of one core
KEPT, TRIED = 0.35, 0.16  # the shares of turns that become examples, and of choices where others are tried
STRAYING = 0.3  # the share of those games that a weak player begins
CORRECTING = 40_000  # the most games that the corrections are fitted to
CHECKED = 1.5  # turns of each of those
TYPED = 0.5  # positions to type in each way, for each of those games


def learned_layers(model: Model, play: SelfPlay, games: int, seed: int) -> dict[str, Array]:
    weak = movewise.load_agent(play.game, "casual")
    starts = (play.stray(states, weak, STRAYING) for states in play.deals(seed, "train", games))
    positions, trials = zip(*(play.examples(states, KEPT, TRIED) for states in starts), strict=True)
    positions = Positions(*map(np.concatenate, zip(*positions, strict=True)))
    trials = Trials(*map(np.concatenate, zip(*trials, strict=True)))
    wanted = shapes(play.policy, play.stakes, ScorerShape.stored(model.config))
    return fit_network(model, play.policy.encoder.win_goal, wanted, positions, trials, play.rng)


def correct(network: ChanceNetwork, play: SelfPlay, games: int, seed: int) -> None:
    """Each correction rests on those before it."""
    notation = find_game(play.game.name).notation(play.game)
    samples = [sample_turns(play, states, CHECKED) for states in play.deals(seed, "select", games)]
    network.weights["kinds"] = corrections.fit_kinds(network, play, samples)
    if play.stakes.openings:
        network.weights["openings"] = corrections.fit_openings(network, play, samples)
    network.weights["gain_scale"] = corrections.fit_gain_scale(network, play, samples)
    typed = {told: sample_plays(play, samples, int(TYPED * games)).states for told in TOLD}
    network.weights["told"] = np.array(
        [corrections.fit_told(network, play, notation, told, states) for told, states in typed.items()]
    )


def can_have_chances(model: Model) -> bool:
    return model.kind == "scorer" and model.game in GAMES


def with_fitted_chances(model: Model, games: int | None = None, seed: int = 0, relearn: bool = True) -> Model:
    """The model with a chance network. Without `relearn`, only its corrections are fitted again."""
    if not can_have_chances(model):
        raise movewise.UserError("A chance network needs a model of the recipe ppo, for doudizhu or guandan.")
    spec, games, started = find_game(model.game), games or GAMES[model.game], time.process_time()
    loader = spec.models[model.kind]
    policy = loader.load(spec.make(model.card.get("rules")), model, loader.options())
    stakes = importlib.import_module(f"movewise.games.{model.game}.recipes.stakes").STAKES
    play, card = SelfPlay(policy, stakes, np.random.default_rng(seed)), dict(model.card)
    if relearn or not policy.forecaster:
        layers = learned_layers(model, play, games, seed)
        minutes = round((time.process_time() - started) / 60, 1)
        card["chances"] = {"games": games, "seed": seed, "cpu_minutes": minutes}
    else:
        layers = {name: tensor.astype(np.float16) for name, tensor in policy.forecaster.weights.items()}
    for_points = np.array([card.get("settings", {}).get("objective") == "points"])
    network = ChanceNetwork(policy, stakes, {**layers, "for_points": for_points})
    correct(network, play, min(games, CORRECTING), seed)
    tensors = {PREFIX + name: tensor.astype(np.float16) for name, tensor in network.weights.items()}
    return dataclasses.replace(model, tensors={**model.tensors, **tensors}, card=card)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("model", nargs="?", help="a run or a model file")
    parser.add_argument("--out", type=Path, help="the model file to write")
    parser.add_argument("--games", type=int, help=f"to learn from; by default {GAMES}")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--corrections", action="store_true", help="fit only those, as after a change to the guessed deals"
    )
    parser.add_argument("--no-measure", action="store_true", help="do not run benchmarks/chances.py")
    given = parser.parse_args()
    if bool(given.model) != bool(given.out):
        parser.error("Give a model and --out together, or neither.")
    if given.games is not None and given.games < 200:
        parser.error("Give --games of at least 200.")
    files = [
        file for game in GAMES for file in (ROOT / "src/movewise/games" / game).glob("models/*.safetensors")
    ]
    shipped = [file for file in files if can_have_chances(model_of(file, None))]
    for source, file in [(given.model, given.out)] if given.model else zip(shipped, shipped, strict=True):
        try:
            model = with_fitted_chances(
                model_of(source, None), given.games, given.seed, not given.corrections
            )
            save_model(model, file)
        except movewise.UserError as error:
            parser.error(str(error))
        print(f"Wrote {file}: {model.card['chances']}", flush=True)
    if given.no_measure:
        return 0
    own, plot = ["--game", model.game, "--agent", given.out], ["--plot", ROOT / "docs/images/reliability.png"]
    measure = [sys.executable, ROOT / "benchmarks/chances.py", "calibration", "costs"]
    return subprocess.run([*measure, *(own if given.model else plot)], check=False).returncode


if __name__ == "__main__":
    sys.exit(main())
