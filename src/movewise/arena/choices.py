"""The choices that players made in games, to be learned from: those of an agent, or those in a file."""

import functools
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from movewise.arena.moments import played_game
from movewise.arena.play import Match, play_deals
from movewise.arena.records import AnyRecord, read_records
from movewise.core.arrays import Ints
from movewise.core.errors import UserError, quote
from movewise.core.game import Game
from movewise.core.messages import Phrase
from movewise.core.played import PlayedGame
from movewise.core.randomness import game_keys
from movewise.core.registry import find_game
from movewise.core.threads import map_in_order
from movewise.core.turn import Turn

_DEALS_AT_ONCE = 128
_MOVES_AT_ONCE = 2048  # of one game, so that a very long one comes in pieces

_IN_GAME = Phrase("fault_in_game", "{file}, game {number}: {fault}", "{file} 第 {number} 局：{fault}")
_OTHER_GAME = Phrase(
    "record_of_other_game", "It is a game of {own}, not {game}.", "这是 {own} 的对局，不是 {game}。"
)
_NO_CHOICES = Phrase(
    "no_choices_in_file", "{file} holds no game with a choice of moves.", "{file} 里没有任何可供学习的决策。"
)
_NO_SUCH_PLAYER = Phrase(
    "no_choices_of_player",
    "In {file} no player called {player} makes a choice. Name one of a record's `players`.",
    "{file} 里没有名为 {player} 的玩家做过决策。请填写棋谱 `players` 中的名字。",
)


class Choices(NamedTuple):
    """Some decisions of one game. A forced move is no decision."""

    turn: Turn
    picks: Ints  # the place of the move played, among its decision's own
    plies: Ints  # the place of that move in the game

    @property
    def played(self) -> Ints:
        return self.turn.moves.take(self.turn.offsets[:-1] + self.picks)


def choices_in(played: PlayedGame, player: str = "") -> Iterator[Choices]:
    """The decisions of every seat whose hand is known, or only those of the `player` of this name."""
    seats = [seat for seat in played.seen if player in ("", played.players[seat])]
    own = np.setdiff1d(np.flatnonzero(np.isin(played.states["seat"][:-1], seats)), list(played.odd))
    moves = np.asarray(played.moves)
    for first in range(0, len(own), _MOVES_AT_ONCE):
        turn = played.turn(plies := own[first : first + _MOVES_AT_ONCE])
        owners = turn.owners
        places = np.flatnonzero((turn.moves == moves[plies[owners]]) & (turn.counts > 1)[owners])
        if len(rows := owners[places]):
            yield Choices(turn.select(rows), places - turn.offsets[rows], plies[rows])


def self_play(match: Match, name: str, games: int, threads: int) -> Iterator[PlayedGame]:
    """The games of a match in which the agent takes every seat, in the order of their deals."""
    size, game = min(match.agent.batch, _DEALS_AT_ONCE), match.game
    batches = (range(first, min(first + size, games)) for first in range(0, games, size))
    for played in map_in_order(functools.partial(play_deals, match, keep_moves=True), batches, threads):
        starts = game.reset(game_keys(match.seed, match.purpose, played.deals.start, len(played.deals)))
        for row, moves in enumerate(played.moves):
            states, codes = np.repeat(starts[row : row + 1], len(moves) + 1), np.array(moves)
            rows = np.arange(1, len(states))
            for ply in range(len(moves)):
                states[ply + 1] = states[ply]
                game.apply(states, rows[ply : ply + 1], codes[ply : ply + 1])
            yield PlayedGame(game, states, moves, [name] * game.seats)


def recorded_games(path: Path, game: Game[Any]) -> Iterator[PlayedGame]:
    """Each game of a file, checked against the rules."""
    for number, record in enumerate(read_records(path), 1):
        yield checked_game(path, number, record, game)


def checked_game(path: Path, number: int, record: AnyRecord, game: Game[Any]) -> PlayedGame:
    """One game among many. A fault says which it is."""
    try:
        if (name := find_game(record.game).name) != game.name:
            raise UserError(_OTHER_GAME(own=name, game=game.name))
        return played_game(record)
    except UserError as error:
        raise type(error)(
            _IN_GAME(file=str(path), number=number, fault=error.message or str(error))
        ) from None


def no_choices(path: Path, player: str) -> UserError:
    """The error for a file in which there is nothing to learn from."""
    file = str(path)
    return UserError(_NO_SUCH_PLAYER(file=file, player=quote(player)) if player else _NO_CHOICES(file=file))
