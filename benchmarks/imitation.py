"""Whether PPO and DQN keep what an imitation has learned, and add to it. It takes 15 minutes of one core."""

from harness import Report, figure, flags, run_parts

# The game, the teacher, the recipe that goes on, the steps of the two runs, and the measure.
CASES = [
    ("doudizhu", "rule", "ppo", 600_000, 3_000_000, ("win", "--vs", "net-1", "--games", 5000)),
    ("doudizhu", "net-1", "ppo", 300_000, 3_000_000, ("win", "--vs", "net-1", "--games", 5000)),
    ("guandan", "rule", "ppo", 400_000, 1_500_000, ("win", "--vs", "net-1", "--games", 1000)),
    ("tetris", None, "dqn", 3_000_000, 1_500_000, ("lines", "--games", 300, "--rule", "max_pieces=1000")),
    ("2048", "ntuple", "transformer", 300_000, 400_000, ("score", "--games", 300)),
]
POINTS = 10  # of each curve


def going_on(report: Report) -> None:
    for game, teacher, recipe, taught_steps, steps, (metric, *measure) in CASES:
        name, taught_by = f"{game}-{teacher or 'planner'}", flags("--set", teacher=teacher) if teacher else []
        taught = report.train(name, game, "--recipe", "imitate", "--steps", taught_steps, *taught_by)["run"]
        words = [
            "--recipe",
            recipe,
            "--init",
            taught,
            "--steps",
            steps,
            *flags("--set", keep_every=steps // POINTS),
        ]
        trained = report.train(f"{name}-on", game, *words)
        agents = [
            taught,
            *(f"{trained['run']}:checkpoint={kept['number']}" for kept in trained["kept"][1:POINTS]),
        ]
        start, *curve, end = (
            figure(report.evaluate(game, agent, *measure), metric) for agent in [*agents, trained["run"]]
        )
        report.note(f"{name}, the imitation", start)
        report.at_least(
            "the lowest point after it", min(curve, key=lambda point: point["mean"]), 0.9 * start["mean"]
        )
        report.at_least("the end", end, start["mean"])


if __name__ == "__main__":
    run_parts(__doc__, going_on)
