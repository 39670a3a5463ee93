"""Games as arrays to learn from: what each player saw, which moves it had, what it chose, and the result."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from movewise.api.agents import AgentLike, agent_name, load_agent
from movewise.api.evaluation import checked_count
from movewise.arena.choices import choices_in, no_choices, recorded_games, self_play
from movewise.arena.play import Match
from movewise.core.errors import AgentError, UserError
from movewise.core.game import Game
from movewise.core.machine import thread_count
from movewise.core.messages import Phrase
from movewise.core.npz import NpzWriter, new_npz
from movewise.core.played import PlayedGame
from movewise.core.recipe import Setup
from movewise.core.registry import find_game
from movewise.learn.ppo.encoder import PolicyEncoder

FORMAT = 1
USUAL_GAMES = 100

_AGENT_OR_RECORDS = Phrase(
    "agent_or_records",
    "Name either an agent, whose games are then played, or a file of games with --records, but not both.",
    "请指定一个智能体来对局，或用 --records 指定棋谱文件，二者只能选一。",
)
_ONLY_WITH_AGENT = Phrase(
    "rules_with_records",
    "Records bring their own rules. Leave --rule out.",
    "棋谱自带规则，请不要使用 --rule。",
)
_ONLY_WITH_RECORDS = Phrase(
    "player_without_records",
    "--player picks one player of --records. An agent plays every seat, so leave it out.",
    "--player 用于从 --records 中挑选一位玩家。智能体会坐满所有座位，请去掉它。",
)
_NO_FEATURES = Phrase(
    "no_features",
    "A dataset holds the features of the recipe `ppo`, and {game} has no such recipe.",
    "数据集保存的是 `ppo` 训练方案的特征，而 {game} 没有这个方案。",
)
_MIXED_FEATURES = Phrase(
    "mixed_features",
    "Game {number} of {file} has other features than the first, such as another size of board. "
    "Keep the games of each size in a file of their own.",
    "{file} 第 {number} 局的特征与第一局不同，例如棋盘大小不同。请把不同大小的对局分开存放。",
)


def dataset(
    game: str,
    agent: AgentLike | None = None,
    *,
    out: str | Path,
    games: int | None = None,
    records: str | Path | None = None,
    player: str = "",
    rules: Mapping[str, Any] | None = None,
    seed: int = 0,
    threads: int | None = None,
    on_progress: Callable[[int, int | None], None] | None = None,
) -> dict[str, Any]:
    """Write the decisions of an agent's own games, or of a file of `records`, to the new .npz file `out`.

    `games` is 100 by default for an agent, and all of them for a file. `player` keeps one player of a file.
    """
    if (agent is None) == (records is None):
        raise UserError(_AGENT_OR_RECORDS())
    played_by = find_game(game).make(rules)
    games = None if games is None else checked_count(games)
    if agent is not None:
        if player:
            raise UserError(_ONLY_WITH_RECORDS())
        games, name = games or USUAL_GAMES, agent_name(agent)
        match = Match(played_by, load_agent(played_by, agent), None, seed, "train", once=True)
        source, origin = self_play(match, name, games, thread_count(threads)), {"agent": name, "seed": seed}
    else:
        if rules:
            raise UserError(_ONLY_WITH_AGENT())
        name = str(records)
        source, origin = recorded_games(Path(name), played_by), {"records": name, "player": player}
    with new_npz(Path(out)) as file:
        rows, failure = _Rows(file, name, player), None
        try:
            for played in source:
                rows.add(played)
                if on_progress:
                    on_progress(rows.games, games)
                if rows.games == games:
                    break
        except AgentError as error:
            if not rows.games:
                raise
            failure = AgentError(f"{error} {out} holds the games finished before: {rows.games}.")
        about = rows.finish(origin)
    if failure:
        raise failure
    return {"file": Path(out).as_posix(), **about, "arrays": file.shapes()}


class _Rows:
    """Turns games into the rows of a dataset, one game at a time."""

    def __init__(self, file: NpzWriter, source: str, player: str) -> None:
        self.file, self.source, self.player = file, source, player
        self.games = self.decisions = self.moves = 0
        self.first: Game[Any] | None = None
        file.append(offsets=np.zeros(1, np.int64))

    def add(self, played: PlayedGame) -> None:
        if self.first is None:
            self.first, self.encoder = played.game, _encoder_of(played.game)
        elif played.game.rules != self.first.rules and _encoder_of(played.game).sizes != self.encoder.sizes:
            raise UserError(_MIXED_FEATURES(number=self.games + 1, file=self.source))
        returns = played.returns()
        for turn, picks, plies in choices_in(played, self.player):
            seen, seats = self.encoder.observe(turn), played.states["seat"][plies]
            self.file.append(
                observations=seen.decisions,
                moves=seen.moves,
                move_codes=turn.moves,
                offsets=self.moves + turn.offsets[1:],
                choices=picks,
                results=returns[plies, seats],
                seats=seats.astype(np.int8),
                games=np.full(len(turn), self.games, np.int64),
            )
            self.decisions, self.moves = self.decisions + len(turn), self.moves + len(turn.moves)
        self.games += 1

    def finish(self, origin: Mapping[str, Any]) -> dict[str, Any]:
        """Add the names of the columns, and what the file is. Returns the latter."""
        if self.first is None or not self.decisions:
            raise no_choices(Path(self.source), self.player)
        about = {
            "format": FORMAT,
            "game": self.first.name,
            "rules": self.first.rules.model_dump(),
            **origin,
            "features_version": self.encoder.version,
            "games": self.games,
            "decisions": self.decisions,
        }
        self.file.append(
            observation_columns=np.array(self.encoder.tables.decision.columns()),
            move_columns=np.array(self.encoder.tables.move.columns()),
            about=np.array([json.dumps(about)]),
        )
        return about


def _encoder_of(game: Game[Any]) -> PolicyEncoder:
    recipe = find_game(game.name).recipes.get("ppo")
    if not recipe or not recipe.parts:
        raise UserError(_NO_FEATURES(game=game.name))
    encoder: PolicyEncoder = recipe.parts(Setup(game, recipe.settings(), 0, 1, 1, "cpu")).features
    return encoder
