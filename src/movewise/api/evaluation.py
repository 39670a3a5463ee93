"""Seeded evaluation with intervals, and verification against the referee."""

import contextlib
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, BinaryIO

from movewise.api.agents import AgentLike, agent_name, load_agent, names_outside
from movewise.api.clusters import cluster_at, threads_or_workers
from movewise.arena.intervals import Estimate
from movewise.arena.match import Outcome, run_match, warm_up
from movewise.arena.play import Match, Played
from movewise.arena.records import record_lines
from movewise.arena.verify import verify_game
from movewise.core.arrays import States
from movewise.core.errors import UserError
from movewise.core.files import new_file
from movewise.core.game import Game
from movewise.core.registry import find_game
from movewise.core.threads import Farm
from movewise.interop.llm import measuring

OnProgress = Callable[[int, int], None]  # deals done, and deals in all


@dataclass(frozen=True)
class Result:
    """An agent's figures against one opponent, which is `None` in a one-player game."""

    opponent: str | None
    metrics: Mapping[str, Estimate]
    unaided: Mapping[str, Estimate] | None = None  # the same games without the language model, if one played

    def to_json(self) -> dict[str, Any]:
        figures = {"metrics": self.metrics, **({"unaided": self.unaided} if self.unaided else {})}
        shown = {key: {name: each.to_json() for name, each in some.items()} for key, some in figures.items()}
        return {"opponent": self.opponent, **shown}


@dataclass(frozen=True)
class Evaluation:
    """What `evaluate` measured."""

    game: str
    agent: str
    seed: int
    games: int
    decisions: int
    seconds: float
    rules: Mapping[str, Any]
    results: Sequence[Result]
    statistics: Mapping[str, Any]  # what the agent reports of its own work, if anything

    def to_json(self) -> dict[str, Any]:
        return {**vars(self), "results": [result.to_json() for result in self.results]}


def evaluate(
    game: str,
    agent: AgentLike,
    *,
    vs: AgentLike | Sequence[AgentLike] = (),
    games: int | None = None,
    seed: int = 0,
    rules: Mapping[str, Any] | None = None,
    threads: int | None = None,
    record: str | Path | None = None,
    deals: str | Path | None = None,
    ray: str | None = None,
    workers: int | None = None,
    on_progress: OnProgress | None = None,
) -> Evaluation:
    """Measure an agent on seeded games, against each of `vs` (by default the baselines) if it has opponents.

    In a card game `games` counts deals, and each is played once from each side. `record` names a new file.
    `deals` names DouZero's eval_data.pkl. `ray` is a cluster's address, or "local".
    If a hosted bot fails, the `AgentError` holds the figures of the `finished` games, and `record` has those.
    """
    spec = find_game(game)
    played = spec.make_for_eval(rules)
    starts = None if deals is None else _given_deals(played, Path(deals), games, record)
    count = checked_count(games if games is not None else spec.eval_games if starts is None else len(starts))
    threads = threads_or_workers(threads, workers, on_cluster=ray is not None)
    rivals = [vs] if isinstance(vs, AgentLike) else list(vs)
    if played.seats == 1 and rivals:
        raise UserError(f"{spec.name} has one player, so it takes no --vs. Evaluate each agent on one seed.")
    player = load_agent(played, agent)
    matches: list[tuple[str | None, Match]] = [(None, Match(played, player, None, seed))]
    if played.seats > 1:
        matches = [
            (agent_name(rival), Match(played, player, load_agent(played, rival), seed, starts=starts))
            for rival in rivals or spec.baselines
        ]
    if ray and any(each and each.unaided for _, match in matches for each in (match.agent, match.opponent)):
        raise UserError("The agent llm waits on its server, not on the processor. Leave --ray out.")
    if ray and isinstance(agent, str) and names_outside(spec, agent):
        raise UserError("A hosted bot runs on this machine only. Leave --ray out.")
    notation, done = spec.notation(played), 0

    def play(rival: str | None, match: Match, file: BinaryIO | None, farm: Farm | None) -> Outcome:
        def on_played(batch: Played) -> None:
            nonlocal done
            done += len(batch.deals)
            if file:
                file.write(record_lines(match, (agent_name(agent), rival or ""), notation, batch))
            if on_progress:
                on_progress(done, count * len(matches))

        list(farm(warm_up, [match] * (workers or 1)) if farm else map(warm_up, [match]))
        outcome = run_match(match, count, threads, on_played, file is not None, farm, len(matches) == 1)
        if outcome.failure and not outcome.deals:
            raise outcome.failure
        return outcome

    def unaided(match: Match) -> Mapping[str, Estimate] | None:
        return (
            run_match(replace(match, agent=player.unaided), count, threads).metrics
            if player.unaided
            else None
        )

    with (
        contextlib.nullcontext() if record is None else new_file(Path(record)) as file,
        cluster_at(ray, workers) as cluster,
        measuring(player, *(match.opponent for _, match in matches)),
    ):
        outcomes = [play(rival, match, file, cluster.map if cluster else None) for rival, match in matches]
    evaluation = Evaluation(
        game=spec.name,
        agent=agent_name(agent),
        seed=seed,
        games=outcomes[0].deals,
        decisions=sum(outcome.decisions for outcome in outcomes),
        seconds=sum(outcome.seconds for outcome in outcomes),
        rules=played.rules.model_dump(),
        results=[
            Result(rival, outcome.metrics, unaided(match))
            for (rival, match), outcome in zip(matches, outcomes, strict=True)
        ],
        statistics=player.statistics(),
    )
    if failure := outcomes[0].failure:
        failure.finished = evaluation
        raise failure
    return evaluation


def _given_deals(game: Game[Any], path: Path, games: int | None, record: object) -> States:
    from movewise.interop.doudizhu.deals import read_deals

    if game.name != "doudizhu" or game.rules.bidding:
        raise UserError("--deals takes DouZero's deals, which are for doudizhu without bidding.")
    if record is not None:
        raise UserError("A record names its deal by a seed, so --record cannot go with --deals.")
    starts = read_deals(path)
    if games is not None and games > len(starts):
        raise UserError(f"{path} holds only {len(starts)} deals. Lower --games, or leave it out.")
    return starts


def verify(
    game: str,
    *,
    agent: AgentLike = "random",
    games: int = 1000,
    seed: int = 0,
    rules: Mapping[str, Any] | None = None,
    on_progress: OnProgress | None = None,
) -> dict[str, Any]:
    """Play seeded games and check every move. Raises `RuleViolationError` at the first disagreement."""
    spec = find_game(game)
    played = spec.make(rules)
    player = load_agent(played, agent)
    decisions, start = 0, time.perf_counter()
    for number in range(checked_count(games)):
        decisions += verify_game(spec, played, player, seed, number)
        if on_progress:
            on_progress(number + 1, games)
    return {
        "game": spec.name,
        "agent": agent_name(agent),
        "seed": seed,
        "games": games,
        "decisions": decisions,
        "seconds": time.perf_counter() - start,
        "rules": played.rules.model_dump(),
        "ok": True,
    }


def checked_count(games: int) -> int:
    """A number of games that a user gave."""
    if not 1 <= games <= 10**12:
        raise UserError(f"The number of games must be from 1 to 10^12, not {games}.")
    return games
