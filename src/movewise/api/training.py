"""Training an agent into a run directory."""

import contextlib
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from movewise.api import plans, plugin_copies
from movewise.api.agents import load_agent
from movewise.api.clusters import cluster_at
from movewise.arena.intervals import Estimate
from movewise.arena.match import run_match, warm_up
from movewise.arena.play import Match
from movewise.core.agent import Agent
from movewise.core.errors import UserError
from movewise.core.extras import may_need_pytorch
from movewise.core.game import Game
from movewise.core.machine import describe_machine, thread_count
from movewise.core.model import Model
from movewise.core.recipe import Learner, Recipe, Setup
from movewise.core.registry import GameSpec, find_game
from movewise.core.signals import stop_on_signal
from movewise.learn.loop import Ending, Progress, Training
from movewise.learn.run import Checkpoint, Run, RunInfo, check_free, new_run

if TYPE_CHECKING:
    from movewise.interop.cluster.session import Cluster


@dataclass(frozen=True)
class Trained:
    """What a call of `train` did."""

    run: Path
    steps: int  # decisions with more than one legal move, over the run's whole life
    games: int
    seconds: float  # this call's training time
    stopped: Ending
    kept: Sequence[Mapping[str, int]] = ()  # the `number` and `steps` of what `keep_every` kept

    def to_json(self) -> dict[str, Any]:
        return {**vars(self), "run": self.run.as_posix()}


@may_need_pytorch("Training a network")
def train(
    game: str,
    *,
    recipe: str | None = None,
    minutes: float | None = None,
    steps: int | None = None,
    out: str | Path | None = None,
    resume: str | Path | None = None,
    init: str | Path | None = None,
    config: str | Path | None = None,
    settings: Mapping[str, Any] | None = None,
    rules: Mapping[str, Any] | None = None,
    seed: int | None = None,
    threads: int | None = None,
    workers: int | None = None,
    device: str = "auto",
    ray: str | None = None,
    on_progress: Callable[[Progress], None] | None = None,
) -> Trained:
    """Train an agent, by default with the game's first recipe for two minutes. Ctrl-C saves and returns.

    `resume` adds a budget to a run. `init` starts a new run from a shipped model, a run or a model file.
    `ray` is a cluster's address, or "local".
    """
    spec = find_game(game)
    asked = plans.Choices(recipe, rules or {}, settings or {})
    if config is not None:
        asked = asked.over(plans.read_config(spec, config))
    choices, budget = asked, plans.read_budget(minutes, steps)
    workers = None if workers is None else thread_count(workers)
    with contextlib.ExitStack() as stack:
        run, latest = None, None
        if resume is not None:
            if init is not None or (out is not None and Path(out).resolve() != Path(resume).resolve()):
                raise UserError("--resume continues a run where it is, so it takes neither --out nor --init.")
            run = Run(Path(resume))
            stored = run.info()
            plugin_copies.require(run.path, stored.game, stored.model_dump(), training=True)
            latest = stack.enter_context(run.locked()).resume_point()
            choices = plans.resumed_choices(spec, stored, asked)
            budget = budget or (latest.remaining if latest else stored.budget)
            seed, init = stored.seed if seed is None else seed, stored.init
        name, chosen = plans.find_recipe(spec, choices.recipe)
        played = spec.make({**chosen.rules, **choices.rules})
        checked = chosen.settings.read(choices.settings, f"{name} setting")
        device = plans.choose_device(chosen, device, ray is not None)
        model: Model | None = None
        state, done = None, Checkpoint()
        if run and latest:
            model, state, done = run.model(), run.state(latest), latest
            spec.check_model(model, run.path)
        elif init is not None:
            model = plans.starting_model(played, chosen, init)
            checked = plans.fitted_to_imitation(spec, checked, str(model.card.get("recipe")))
        if model:
            checked = plans.fitted_to_model(checked, model, asked)
        cluster = stack.enter_context(cluster_at(ray, workers))
        workers = plans.workers_on(device, workers)
        counted = workers is not None or cluster is not None
        threads, workers = plans.threads_and_workers(chosen, threads, cluster.workers if cluster else workers)
        budget = budget or plans.USUAL_BUDGET
        if not run:
            checked = plans.fitted_to_budget(checked, budget, workers)
        if ray is None or ray.strip() == "local":  # the memory of other machines is not ours to know
            workers = plans.fitted_to_memory(checked, workers, counted)
        plugins = plugin_copies.in_use(spec.name, [name])
        info = RunInfo(
            game=spec.name,
            recipe=name,
            rules=played.rules.model_dump(include=set(choices.rules)),
            settings=checked.model_dump(),
            seed=seed or 0,
            init=None if init is None else str(init),
            budget=budget,
            threads=threads,
            workers=workers,
            machine=describe_machine(),
            plugins=list(plugins.values()),
        )
        setup = Setup(
            played, checked, info.seed, threads, info.workers, device, model, state, done.steps, done.games
        )
        if "teacher" in info.settings:
            setup = replace(setup, teacher=load_agent(played, info.settings["teacher"]))
        judged = spec.make_for_eval(plans.trained_rules(spec, info))
        opponent = plans.check_opponent(spec, info.settings)
        rival = load_agent(judged, opponent) if opponent else None
        folder = None if out is None else Path(out)
        if folder and not run:
            check_free(folder)
        # The learner comes before the folder, so that a new run has a model to play from its first moment.
        learner = stack.enter_context(contextlib.closing(_learner(spec, chosen, setup, cluster)))
        stop = stack.enter_context(stop_on_signal())
        run = run or stack.enter_context(new_run(folder, info))
        stack.enter_context(plugin_copies.kept_in(run.path, plugins))
        return _train(spec, run, info, learner, judged, rival, stop, on_progress or (lambda _: None))


def _learner(spec: GameSpec, recipe: Recipe, setup: Setup[Any], cluster: "Cluster | None") -> Learner:
    if not cluster or recipe.scales_by == "trials":
        return recipe.build(replace(setup, farm=cluster.map if cluster else None))
    from movewise.interop.cluster.learner import ClusterLearner

    def load(model: Model) -> Agent:
        return spec.models[model.kind].load(setup.game, model, spec.models[model.kind].options())

    return ClusterLearner(cluster.prepared(recipe.build), setup, load)


def _train(
    spec: GameSpec,
    run: Run,
    info: RunInfo,
    learner: Learner,
    judged: Game[Any],
    rival: Agent | None,
    stop: threading.Event,
    on_progress: Callable[[Progress], None],
) -> Trained:
    games = info.settings["check_games"] or spec.recipes[info.recipe].check_games

    def match(agent: Agent) -> Match:
        return Match(judged, agent, rival, info.seed, "select")

    def check(agent: Agent) -> Estimate:
        return run_match(match(agent), games, info.threads).metrics[spec.headline]

    training = Training(run, info, learner, check)
    if not stop.is_set():
        learner.warm_up()
    if not stop.is_set():
        warm_up(match(learner.agent()))
    ending = training.train(stop, on_progress)
    pointer = run.pointer()
    kept = [each.model_dump(include={"number", "steps"}) for each in pointer.kept] if pointer else []
    return Trained(run.path, training.steps, training.games, training.seconds, ending, kept)
