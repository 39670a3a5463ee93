"""PPO on a Ray cluster of two nodes on loopback, against the same two workers without Ray. Four minutes."""

import sys
from pathlib import Path

from douzero_table import play_rlcard
from harness import Report, flags, run_parts, speed

from movewise.learn.run import Run

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from ray_cluster import two_nodes


def training(report: Report) -> None:
    with two_nodes() as (address, *_):
        spread = report.train("ray", "doudizhu", "--ray", address, "--workers", 2)
    run = Run(Path(spread["run"]))
    same = flags("--set", **run.info().settings)  # a shorter run would get other defaults
    alone = report.train("alone", "doudizhu", "--minutes", 0.5, *same)
    report.note("decisions/s without Ray", speed(alone))
    report.note("decisions/s on Ray", speed(spread))
    report.at_least("share of the speed", speed(spread) / speed(alone), 0.85)
    report.note("bytes in a gradient", sum(tensor.nbytes for tensor in run.model().tensors.values()))
    for name, trained in (("without Ray", alone), ("on Ray", spread)):
        report.note(f"ms for an update {name}", 2000 * run.info().settings["minibatch"] / speed(trained))
    report.at_least("two minutes, against RLCard's rule agent", play_rlcard(spread["run"])["win"], 0.83)


if __name__ == "__main__":
    run_parts(__doc__, training)
