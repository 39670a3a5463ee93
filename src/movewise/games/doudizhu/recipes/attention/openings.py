"""Finished games wound back to their start, for the bidder and the evaluator."""

import numpy as np

from movewise.core.arrays import Bools, Ints, States, Views
from movewise.games.doudizhu.recipes import features
from movewise.games.doudizhu.rules import NO_BID, NOBODY, STATE, VIEW


def landlord_won(finished: States) -> Bools:
    won: Bools = finished["hands"][np.arange(len(finished)), finished["public"]["landlord"]] == 0
    return won


def openings_of(games: States) -> States:
    """Games as they stood at the landlord's first lead."""
    openings = np.zeros(len(games), STATE)
    public, landlords = openings["public"], games["public"]["landlord"]
    openings["hands"] = games["hands"] + games["public"]["played"]
    openings["seat"] = public["landlord"] = landlords
    openings["bottom"] = public["bottom"] = games["bottom"]
    public["bids"], public["left"] = games["public"]["bids"], 17 + 3 * (np.arange(3) == landlords[:, None])
    return openings


def open_hands(openings: States) -> tuple[Views, Ints]:
    """For the evaluator: the view of each role in turn, and the cards that its true rivals can play."""
    seats = (openings["seat"][:, None] + np.arange(3)) % 3
    hands, views = np.take_along_axis(openings["hands"], seats, axis=1), np.zeros(seats.shape, VIEW)
    views["public"], views["hand"], views["seat"] = openings["public"][:, None], hands, seats
    peasants = [features.either(down, up) for down, up in hands[:, 1:].tolist()]
    return views.ravel(), np.column_stack([peasants, hands[:, 0], hands[:, 0]]).ravel()


def bidders_of(openings: States) -> Views:
    """What each landlord saw when it was their turn to bid."""
    views, seats = np.zeros(len(openings), VIEW), openings["seat"][:, None]
    views["seat"], views["public"]["landlord"], views["public"]["left"] = seats[:, 0], NOBODY, 17
    views["hand"] = np.take_along_axis(openings["hands"], seats, axis=1)[:, 0] - openings["bottom"]
    views["public"]["bids"] = np.where(np.arange(3) < seats, openings["public"]["bids"], NO_BID)
    return views
