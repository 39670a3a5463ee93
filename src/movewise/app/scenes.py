"""What the pages draw of each game. Another seat's cards are in a scene only when it is `revealed`."""

from collections import Counter
from typing import Any

import numpy as np

from movewise.core.arrays import Record, States, Views
from movewise.core.game import TRUNCATED, Game
from movewise.core.registry import find_game
from movewise.games.doudizhu import rules as doudizhu
from movewise.games.doudizhu import spelling as doudizhu_text
from movewise.games.doudizhu.codes import PACK, RANKS
from movewise.games.g2048.rules import LINES
from movewise.games.g2048.situation import situational_scores
from movewise.games.guandan import spelling as guandan_text
from movewise.games.guandan.notation import history_of
from movewise.games.guandan.state import fill_unseen
from movewise.games.tetris.board import landing_row
from movewise.games.tetris.keys import Pose
from movewise.games.tetris.pieces import FIRST_SHAPE, MAX_WIDTH, PIECES
from movewise.games.tetris.spelling import read_move, write_board

Scene = dict[str, Any]


def scene(game: Game[Any], states: States, move: int | None, seat: int, revealed: bool) -> Scene:
    """The last of `states` as `seat` sees it. A `move` that led to it was played in the one before."""
    snapshot = find_game(game.name).notation(game).snapshot(states[-1])
    if game.name == "2048":
        situation = float(situational_scores(game.views(states, np.array([len(states) - 1])))[0])
        return {
            **snapshot,
            "situation": situation,
            "slides": [] if move is None else _slides(states[-2], move),
        }
    if game.name == "tetris":
        return _tetris(snapshot, states[-1])
    shown = (
        _doudizhu(game, snapshot, states[-1:], seat)
        if game.name == "doudizhu"
        else _guandan(game, snapshot, states, seat)
    )
    for number, place in enumerate(shown["seats"]):
        place["left"] = len(place["hand"])
        place["hand"] = place["hand"] if revealed or number == seat else None
    return {**shown, "mover": None if states["status"][-1] else int(states["seat"][-1])}


def outlined(game: Game[Any], views: Views, moves: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Advised moves, with the cells of each if they are Tetris placements."""
    if game.name != "tetris":
        return moves
    places = [divmod(read_move(move["move"]), MAX_WIDTH) for move in moves]
    cells = [Pose(*place, landing_row(views[0], *place)).cells(game.rules.height) for place in places]
    return [{**move, "cells": own} for move, own in zip(moves, cells, strict=True)]


def _slides(before: Record, move: int) -> list[list[int]]:
    """The cell that each tile left, and the cell that it reached."""
    slides = []
    for line in LINES[move].tolist():
        place, waiting = -1, 0
        for cell in line:
            if rank := before["cells"][cell]:
                place, waiting = (place, 0) if rank == waiting else (place + 1, rank)
                slides.append([cell, line[place]])
    return slides


def _tetris(snapshot: Scene, state: Record) -> Scene:
    shapes = {
        letter: Pose(int(FIRST_SHAPE[PIECES.index(letter)]), 0, 0).cells(2) for letter in snapshot["next"]
    }
    board = write_board(state["seen"], int(state["seen"]["height"]))
    return {**snapshot, "board": board, "shapes": shapes, "capped": bool(state["status"] == TRUNCATED)}


class _Suits:
    """Made-up suits for DouDizhu: one's own cards take them in order, and the others' in reverse."""

    def __init__(self) -> None:
        self.used = Counter[tuple[str, bool]]()

    def dress(self, ranks: str, own: bool) -> list[str]:
        cards = []
        for rank in ranks:
            place = self.used[rank, own] if own else 3 - self.used[rank, own]
            self.used[rank, own] += 1
            cards.append({"B": "SB", "R": "HR"}.get(rank) or "SHCD"[(place + RANKS.index(rank)) % 4] + rank)
        return cards


def _doudizhu(game: Game[Any], snapshot: Scene, states: States, seat: int) -> Scene:
    public, landlord, suits = states[0]["public"], snapshot["landlord"], _Suits()
    last: list[Any] = [{"bid": bid} for bid in snapshot["bids"]] + [None] * (3 - len(snapshot["bids"]))
    for i, move in enumerate(public["history"][: public["length"]].tolist()):
        mover, text = (landlord + i) % 3, doudizhu_text.write_move(move)
        last[mover] = {"cards": [] if text == "pass" else suits.dress(text, mover == seat)}
    seats = [
        {"hand": suits.dress(hand, number == seat), "last": last[number], "landlord": number == landlord}
        for number, hand in enumerate(snapshot["hands"])
    ]
    unseen = doudizhu_text.write_cards(PACK - states["hands"][0, seat] - public["played"].sum())
    bidding = landlord is None
    offered = game.turn(states).moves.tolist() if bidding else []
    return {
        "seats": seats,
        "stage": "bid" if bidding else "play",
        "bids": [int(doudizhu_text.write_move(move)[-1]) for move in offered],
        "bottom": None if bidding else _Suits().dress(snapshot["bottom"], landlord == seat),
        "stake": max(1, doudizhu.highest_bid(public)) << int(public["bombs"]),
        "leading": bool(public["top"] == 0),
        "unseen": [[rank, unseen.count(rank)] for rank in RANKS[::-1]],
        "result": {"points": doudizhu.final_points(states)[0].tolist()} if states["status"][0] else None,
    }


def _guandan(game: Game[Any], snapshot: Scene, states: States, seat: int) -> Scene:
    state, order = states[-1], snapshot["order"]
    public, score = state["public"], state["score"]
    last: list[Any] = [None] * 4
    for mover, move in history_of(public):
        kind, key, _ = guandan_text.write_action(move)
        last[mover] = {"cards": guandan_text.move_cards(move), "type": kind, "key": key}
    own = states[-1:].copy()
    own["seat"] = seat
    fill_unseen(unseen := np.empty(16, np.uint8), game.views(own, np.zeros(1, np.int64))[0])
    ranks = Counter(card[1] for card in guandan_text.write_cards(unseen, public["level"]))
    powers = ["R", "B", snapshot["level"], *"AKQJT98765432".replace(snapshot["level"], "")]
    fresh = public["payers"] and public["turn_count"] < 4  # long enough to read how the last deal ended
    return {
        "seats": [
            {
                "hand": hand,
                "last": last[number],
                "place": order.index(number) + 1 if number in order else None,
            }
            for number, hand in enumerate(snapshot["hands"])
        ],
        **{name: snapshot[name] for name in ("stage", "level", "levels", "deals")},
        "leading": bool(public["top"] == 0),
        "last_deal": {"order": public["last_order"].tolist(), "resisted": bool(public["resisted"])}
        if fresh
        else None,
        "unseen": [[rank, ranks[rank]] for rank in powers],
        "result": {"team": int(score["winner"]), "order": order} if state["status"] else None,
    }
