"""What a plugin's reward costs, and how soon a user's own game is learned. All parts take three minutes."""

import time
from pathlib import Path

import numpy as np
import torch
from harness import Report, figure, run_parts

import movewise
from movewise import extend
from movewise.arena.intervals import Tally
from movewise.core.game import Measure
from movewise.core.recipe import Setup
from movewise.core.registry import find_game

EXAMPLES = Path(__file__).parents[1] / "examples"
ROUNDS, STEPS = 8, {"ppo": 8192, "dqn": 2048}

# For each game, a figure that a reward might pay for.
FIGURES = {
    "doudizhu": lambda step: (step.before["public"]["left"] - step.after["public"]["left"]).clip(min=0),
    "guandan": lambda step: (step.before["public"]["left"] - step.after["public"]["left"]).clip(min=0),
    "tetris": lambda step: (step.after["seen"]["columns"] == 0).sum(axis=1, keepdims=True),
    "2048": lambda step: (step.after["cells"] == 0).sum(axis=1, keepdims=True),
}


class Unpaid(extend.Idea):
    """It works its figure out and pays nothing for it, so that the games stay those of the plain recipe."""

    def reward(self, step):
        return step.rewards + 0.0 * FIGURES[self.game.name](step)


def learner_of(game: str, name: str):
    recipe = find_game(game).recipes[name]
    learner = recipe.build(Setup(movewise.make_game(game, recipe.rules), recipe.settings(), 0, 1, 1, "cpu"))
    learner.warm_up()
    learner.advance(0.0, 8192)
    return learner


def cpu_speed(learner, steps: int) -> float:
    start, done = time.process_time(), 0
    while done < steps:
        done += learner.advance(0.5, steps - done).steps
    return done / (time.process_time() - start)


def reward(report: Report) -> None:
    """The two learners take turns on one thread. CPU time is compared, so the machine need not be quiet."""
    torch.set_num_threads(1)
    for game in FIGURES:
        for base, steps in STEPS.items():
            extend.add_recipe(game, "unpaid", Unpaid, base=base)
            own, plain = learner_of(game, "unpaid"), learner_of(game, base)
            lost = [1 - cpu_speed(own, steps) / cpu_speed(plain, steps) for _ in range(ROUNDS)]
            (tally := Tally()).add(Measure("mean", np.array(lost)), 1)
            report.at_most(f"{game} {base}, share of the speed lost", tally.estimate().to_json(), 0.15)
            own.close()
            plain.close()


def nim(report: Report) -> None:
    game = EXAMPLES / "my_game.py"
    run = report.train("nim", game, "--minutes", 1)["run"]
    adviser = movewise.Adviser(extend.load_game(game), run)
    won = [stones for stones in range(1, 31) if stones % 4]
    right = sum(int(adviser.advise({"stones": n})["moves"][0]["move"]) == n % 4 for n in won)
    report.at_least("won positions in which it finds the one winning move", right, len(won))
    report.note(
        "wins against perfect, at best 0.5", figure(report.evaluate(game, run, "--vs", "perfect"), "win")
    )


if __name__ == "__main__":
    run_parts(__doc__, reward, nim)
