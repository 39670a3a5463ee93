"""A record played again under the rules, which checks it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from movewise.arena.records import AnyRecord, GameRecord, TypedGame
from movewise.core.arrays import States
from movewise.core.errors import IllegalError, NotationError, UserError, quote
from movewise.core.game import RUNNING, Game
from movewise.core.messages import Phrase
from movewise.core.notation import Notation
from movewise.core.played import PlayedGame
from movewise.core.randomness import game_keys
from movewise.core.registry import find_game

UNSEEN_CARD = "?"

_NEWER_RULES = Phrase(
    "record_of_newer_rules",
    "This game was recorded under the rules of a newer Movewise. Upgrade to open it.",
    "这局是按更新版 Movewise 的规则记录的。请升级后再打开。",
)
_PLAYER_COUNT = Phrase(
    "wrong_player_count",
    "The record names {count} `players`, but {game} has {seats} players.",
    "棋谱的 `players` 有 {count} 位，而 {game} 有 {seats} 位玩家。",
)
_WRONG_START = Phrase(
    "record_wrong_start",
    "The record is damaged: its seed and deal do not give its start.",
    "棋谱已损坏：它的种子和局号得不出它的开局。",
)
_WRONG_MOVE = Phrase(
    "record_illegal_move",
    "The record is damaged: move {number}, {typed}, is not legal.",
    "棋谱已损坏：第 {number} 步 {typed} 不合规则。",
)
_WRONG_END = Phrase(
    "record_wrong_end",
    "The record is damaged: its moves do not lead to its end.",
    "棋谱已损坏：按它的走法得不到它的终局。",
)
_NEEDS_SEED = Phrase(
    "record_needs_seed",
    "A record of {game} needs its `seed` and `deal`. Only a card game can be typed in with given hands.",
    "{game} 的棋谱必须有 `seed` 和 `deal`。只有牌类游戏可以用给定的手牌手写。",
)


class Moment(NamedTuple):
    """The move just played, if any, and the state that it left."""

    seat: int | None
    move: int | None
    text: str | None
    states: States  # of one game; the next moment may change it in place
    unseen: Sequence[int] = ()  # the seats whose hands are not known

    def snapshot(self, notation: Notation[Any]) -> dict[str, Any]:
        """The state as JSON values, with a mark for each card that was never seen."""
        shown = notation.snapshot(self.states[0])
        for seat in self.unseen:
            cards = UNSEEN_CARD * int(self.states["public"]["left"][0, seat])
            shown["hands"][seat] = cards if isinstance(shown["hands"][seat], str) else list(cards)
        return shown


@dataclass(frozen=True)
class Frame:
    """A moment as text."""

    seat: int | None
    move: str | None
    state: dict[str, Any]
    picture: str


def game_of(record: AnyRecord) -> Game[Any]:
    """The game that a record names, under its rules."""
    game = find_game(record.game).make(record.rules)
    if record.players is not None and len(record.players) != game.seats:
        raise UserError(_PLAYER_COUNT(count=len(record.players), game=game.name, seats=game.seats))
    return game


def played_game(record: AnyRecord) -> PlayedGame:
    """The whole game in memory."""
    game = game_of(record)
    if isinstance(record, TypedGame):
        if not (read_game := find_game(game.name).read_game):
            raise UserError(_NEEDS_SEED(game=game.name))
        played: PlayedGame = read_game(game, record.model_extra or {})
        return replace(played, players=record.players or played.players)
    states, moves = np.repeat(game.reset(np.zeros(1, np.uint64)), len(record.moves) + 1), []
    for ply, moment in enumerate(seeded_moments(record)):
        states[ply] = moment.states[0]
        moves += [] if moment.move is None else [moment.move]
    return PlayedGame(game, states, moves, record.players)


def moments(source: GameRecord | PlayedGame) -> Iterator[Moment]:
    """The start, and then a moment for each move. A long record is never in memory all at once."""
    if isinstance(source, GameRecord):
        yield from seeded_moments(source)
        return
    states, unseen = source.states, [seat for seat in range(source.game.seats) if seat not in source.seen]
    yield Moment(None, None, None, states[:1], unseen)
    for ply, (move, text) in enumerate(zip(source.moves, source.texts, strict=True)):
        yield Moment(int(states["seat"][ply]), move, text, states[ply + 1 : ply + 2], unseen)


def seeded_moments(record: GameRecord) -> Iterator[Moment]:
    game = game_of(record)
    notation = find_game(game.name).notation(game)
    if record.rules_version > game.version:
        raise UserError(_NEWER_RULES())
    states = game.reset(game_keys(record.seed, "report", record.deal, 1))
    if notation.snapshot(states[0]) != record.start:
        raise UserError(_WRONG_START())
    yield Moment(None, None, None, states)
    for number, text in enumerate(record.moves, 1):
        try:
            seat, move = int(states["seat"][0]), notation.read_move(text)
            game.step(states, np.array([move]))
        except (IllegalError, NotationError):
            raise IllegalError(_WRONG_MOVE(number=number, typed=quote(text))) from None
        yield Moment(seat, move, notation.write_move(move), states)
    if states["status"][0] == RUNNING or notation.snapshot(states[0]) != record.end:
        raise UserError(_WRONG_END())


def frames(game: Game[Any], source: GameRecord | PlayedGame) -> Iterator[Frame]:
    """Each moment as text, made only when it is asked for."""
    notation = find_game(game.name).notation(game)
    for moment in moments(source):
        shown = moment.snapshot(notation)
        if moment.unseen:
            hands = (hand if isinstance(hand, str) else " ".join(hand) for hand in shown["hands"])
            picture = "\n".join(f"  seat {seat}  {hand or '(out)'}" for seat, hand in enumerate(hands))
        else:
            picture = notation.draw(moment.states[0])
        yield Frame(moment.seat, moment.text, shown, picture)
