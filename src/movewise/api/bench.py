"""This machine's speeds."""

import logging
import tempfile
from collections.abc import Callable
from typing import Any

from movewise.api import plans
from movewise.api.evaluation import evaluate
from movewise.api.training import train
from movewise.core.errors import UserError
from movewise.core.extras import NoPyTorchError
from movewise.core.machine import describe_machine, thread_count
from movewise.core.registry import find_game, game_names


def bench(
    game: str | None = None,
    *,
    seconds: float = 3.0,
    seed: int = 0,
    threads: int | None = None,
    on_progress: Callable[[int, int], None] | None = None,
) -> dict[str, Any]:
    """For one game or all: moves a second in random play on one thread, and steps a second in training."""
    if not 0 < seconds <= 3600:
        raise UserError(f"--seconds must be above 0 and at most 3600, not {seconds}.")
    specs = [find_game(name) for name in (game_names() if game is None else [game])]
    threads = thread_count(threads)
    results = []
    for spec in specs:
        vs = ["random"] if spec.game.seats > 1 else []
        trial = evaluate(spec.name, "random", vs=vs, games=500, seed=seed, threads=1)
        games = max(1, round(500 * seconds / trial.seconds))
        played = evaluate(spec.name, "random", vs=vs, games=games, seed=seed, threads=1)
        result: dict[str, Any] = {"game": spec.name, "moves_per_second": played.decisions / played.seconds}
        if spec.recipes:
            try:
                defaults = plans.find_recipe(spec, None)[1].settings()
                usual = plans.fitted_to_budget(defaults, plans.USUAL_BUDGET, threads).model_dump()
                speed = training_speed(spec.name, seconds, settings=usual, seed=seed, threads=threads)
                result |= {"recipe": next(iter(spec.recipes)), "steps_per_second": speed}
            except NoPyTorchError:
                logging.getLogger("movewise").warning(
                    "Training %s is not timed: it needs PyTorch.", spec.name
                )
        results.append(result)
        if on_progress:
            on_progress(len(results), len(specs))
    return {"machine": describe_machine(), "threads": threads, "results": results}


def training_speed(game: str, seconds: float, **options: Any) -> float:
    """Steps a second in a short run that is thrown away. `options` are those of `train`."""
    with tempfile.TemporaryDirectory() as folder:
        trained = train(game, minutes=seconds / 60, out=folder, **options)
    if trained.stopped == "interrupted":
        raise KeyboardInterrupt
    return trained.steps / trained.seconds
