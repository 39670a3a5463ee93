"""A round robin on shared deals: which of several agents is strongest, and how sure that is."""

import itertools
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from movewise.api import evaluation
from movewise.api.agents import AgentLike, agent_name, load_agent
from movewise.api.reports.sheets import verdict
from movewise.api.reports.words import read_language
from movewise.arena.intervals import Estimate, Tally
from movewise.arena.match import run_match
from movewise.arena.play import Match, Played
from movewise.arena.ratings import elo_ratings
from movewise.core.agent import Agent
from movewise.core.arrays import Array
from movewise.core.errors import UserError, quote
from movewise.core.game import Game, Measure
from movewise.core.machine import thread_count
from movewise.core.messages import Phrase
from movewise.core.registry import find_game
from movewise.interop.llm import measuring
from movewise.learn.run import Run

MOST_AGENTS, MOST_GAMES = 50, 1_000_000  # each agent's result in each game is kept
_ALL_CHECKPOINTS = re.compile(
    r"(?P<run>.+?)[:：](?P<before>[^:：]*?checkpoint\s*[=＝])\s*all(?P<after>\s*([,，].*)?)", re.IGNORECASE
)

_AGENTS_TO_RANK = Phrase(
    "agents_to_rank",
    "Name from 2 to {most} agents to rank, not {count}. RUN:checkpoint=all names all that a run kept.",
    "排名需要 2 到 {most} 个智能体，现在是 {count} 个。RUN:checkpoint=all 表示一次训练保留的全部检查点。",
)
_RANKED_TWICE = Phrase(
    "ranked_twice",
    "{name} is named twice. Each agent needs a name of its own.",
    "{name} 出现了两次。每个智能体的名称不能重复。",
)
_GAMES_TO_RANK = Phrase(
    "games_to_rank",
    "A ranking plays at most {most:,} games for each pair. Lower --games.",
    "排名时每一对最多进行 {most:,} 局。请调小 --games。",
)

Pairs = dict[tuple[int, int], Estimate]  # the first agent's figure against the second, in both orders


@dataclass(frozen=True)
class _Entrant:
    name: str
    agent: AgentLike
    about: Mapping[str, Any]  # for one of a run's checkpoints: the `run`, and its `steps`


def rank(
    game: str,
    agents: AgentLike | Sequence[AgentLike] | Mapping[str, AgentLike],
    *,
    games: int | None = None,
    seed: int = 0,
    rules: Mapping[str, Any] | None = None,
    threads: int | None = None,
    out: str | Path | None = None,
    lang: str = "en",
    title: str | None = None,
    on_progress: evaluation.OnProgress | None = None,
) -> dict[str, Any]:
    """Rate agents on the same games: by Elo where they play each other, and otherwise by the main metric.

    A mapping gives the agents names of your own. `out` is a folder for a page, plots and tables.
    """
    spec = find_game(game)
    played = spec.make_for_eval(rules)
    count = evaluation.checked_count(spec.eval_games if games is None else games)
    if count > MOST_GAMES:
        raise UserError(_GAMES_TO_RANK(most=MOST_GAMES))
    entrants, language, folder = _entrants(agents), read_language(lang), None
    if out is not None:
        from movewise.api.reports.folder import Folder  # only now, since Matplotlib is slow to import
        from movewise.api.reports.ranking import write_ranking

        folder = Folder(Path(out), language, title)
    contest = _Contest(played, spec.headline, count, seed, thread_count(threads), on_progress)
    alone, players = played.seats == 1, [entrant.agent for entrant in entrants]
    ratings, pairs = contest.side_by_side(players) if alone else contest.round_robin(players)
    order = sorted(range(len(entrants)), key=lambda i: -(ratings[i].mean or 0))
    result = {
        "game": spec.name,
        "seed": seed,
        "games": count,
        "rules": played.rules.model_dump(),
        "metric": spec.headline if alone else "Elo",
        "ratings": [{"agent": entrants[i].name, **ratings[i].to_json(), **entrants[i].about} for i in order],
        "pairs": [
            {"agent": entrants[i].name, "opponent": entrants[j].name, **pairs[i, j].to_json()}
            | {"verdict": verdict(pairs[i, j], 0.0 if alone else 0.5)}
            for i, j in itertools.combinations(order, 2)
        ],
    }
    return result | write_ranking(folder, result, cross_table(result)) if folder else result


def cross_table(result: Mapping[str, Any]) -> list[list[Estimate | None]]:
    """From a ranking's JSON, each agent's figure against each other, in the order of the ratings."""
    whole = 1.0 if result["metric"] == "Elo" else 0.0  # what the two sides' figures add up to
    cells = {}
    for pair in result["pairs"]:
        cells[pair["agent"], pair["opponent"]] = figure = Estimate(pair["mean"], pair["low"], pair["high"])
        cells[pair["opponent"], pair["agent"]] = _mirrored(figure, whole)
    names = [rating["agent"] for rating in result["ratings"]]
    return [[cells.get((row, column)) for column in names] for row in names]


def _entrants(agents: AgentLike | Sequence[AgentLike] | Mapping[str, AgentLike]) -> list[_Entrant]:
    if isinstance(agents, Mapping):
        entrants = [_Entrant(str(name), agent, {}) for name, agent in agents.items()]
    else:
        listed = [agents] if isinstance(agents, AgentLike) else agents
        entrants = [entrant for agent in listed for entrant in _expanded(agent)]
    if not 2 <= len(entrants) <= MOST_AGENTS:
        raise UserError(_AGENTS_TO_RANK(most=MOST_AGENTS, count=len(entrants)))
    for one, other in itertools.combinations(entrants, 2):
        if one.name == other.name:
            raise UserError(_RANKED_TWICE(name=quote(one.name)))
    return entrants


def _expanded(agent: AgentLike) -> list[_Entrant]:
    if not (isinstance(agent, str) and (match := _ALL_CHECKPOINTS.fullmatch(agent.strip()))):
        return [_Entrant(agent_name(agent), agent, {})]
    run = Run(Path(match["run"]).expanduser())
    run.info()
    pointer, entrants = run.pointer(), []
    for checkpoint in pointer.playable() if pointer else ():
        name = f"{match['run']}:{match['before']}{checkpoint.number}{match['after']}"
        entrants.append(_Entrant(name, name, {"run": match["run"], "steps": checkpoint.steps}))
    return entrants


@dataclass
class _Contest:
    game: Game[Any]
    metric: str
    deals: int
    seed: int
    threads: int
    on_progress: Callable[[int, int], None] | None
    done: int = 0  # deals
    matches: int = 0  # in all

    def side_by_side(self, agents: Sequence[AgentLike]) -> tuple[list[Estimate], Pairs]:
        """A one-player game: each agent's mean, and the means of their differences game by game."""
        for agent in agents:  # refuse a wrong name now, but hold one at a time: n-tuple tables are large
            load_agent(self.game, agent)
        self.matches = len(agents)
        values = [self._play(load_agent(self.game, agent), None)[0] for agent in agents]
        pairs = itertools.permutations(range(len(agents)), 2)
        return list(map(_mean, values)), {(i, j): _mean(values[i] - values[j]) for i, j in pairs}

    def round_robin(self, agents: Sequence[AgentLike]) -> tuple[list[Estimate], Pairs]:
        """Elo ratings, and the share of its games that each agent won against each other."""
        players = [load_agent(self.game, agent) for agent in agents]
        lineups = self.game.lineups()
        two_sides = set(map(tuple, lineups.tolist())) == set(map(tuple, (~lineups).tolist()))
        self.matches = len(players) * (len(players) - 1) // (2 if two_sides else 1)
        scores, pairs = np.zeros((self.deals, len(players))), Pairs()
        for i, j in itertools.combinations(range(len(players)), 2):
            ours, theirs = self._play(players[i], players[j], two_sides)
            if not two_sides:  # one seat against several is no even match, so the other agent has its turn
                theirs = self._play(players[j], players[i])[0]
            won = (1 + np.sign(ours - theirs)) / 2
            scores[:, i] += won.mean(axis=1)
            scores[:, j] += 1 - won.mean(axis=1)
            (tally := Tally()).add(Measure("share", won.ravel()), len(lineups))
            pairs[i, j], pairs[j, i] = tally.estimate(), _mirrored(tally.estimate(), 1.0)
        return elo_ratings(scores), pairs

    def _play(self, agent: Agent, opponent: Agent | None, both: bool = False) -> Array:
        """The main metric by side, deal and lineup. The opponent's side is measured only if asked for."""
        batches = []

        def on_played(played: Played) -> None:
            sides = played.ours, ~played.ours if both else played.ours
            batches.append([self.game.measure(played.states, seats)[self.metric].values for seats in sides])
            self.done += len(played.deals)
            if self.on_progress:
                self.on_progress(self.done, self.deals * self.matches)

        with measuring(agent, opponent):
            run_match(Match(self.game, agent, opponent, self.seed), self.deals, self.threads, on_played)
        return np.concatenate(batches, axis=1, dtype=np.float64).reshape(2, self.deals, -1)


def _mean(values: Array) -> Estimate:
    (tally := Tally()).add(Measure("mean", values.ravel()), values.shape[1])
    return tally.estimate()


def _mirrored(figure: Estimate, whole: float) -> Estimate:
    """The same figure from the other side."""
    mean, low, high = (None if x is None else whole - x for x in (figure.mean, figure.high, figure.low))
    return Estimate(mean, low, high)
