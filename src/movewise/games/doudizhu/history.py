"""A DouDizhu position that comes with all the moves so far."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from movewise.core.arrays import Views
from movewise.core.cards import facts as told
from movewise.core.cards.words import HISTORY_MOVE, PASS_WORDS, words_of
from movewise.core.errors import IllegalError, NotationError, quote
from movewise.core.messages import Message, Phrase
from movewise.core.notation import Knowledge, Position, Step
from movewise.core.text import plain
from movewise.games.doudizhu import rules
from movewise.games.doudizhu.codes import CARDS, FAMILY_END, FIRST_BOMB, GROUP, PACK, PASS
from movewise.games.doudizhu.facts import Facts, by_rank, odd_play
from movewise.games.doudizhu.roles import FULL_HANDS, ROLE_NAMES, ROLES, name_of, steps_to
from movewise.games.doudizhu.spelling import (
    Play,
    check_counts,
    count_cards,
    counts_of,
    fours_in_a_row,
    read_any_play,
    without,
    write_cards,
    write_move,
)

_EMPTY_MOVE = Phrase(
    "empty_move",
    "The history, {typed}, has nothing between two separators. Write pass there, or remove one of them.",
    "出牌记录 {typed} 里有两个分隔符之间是空的。如果是不出，请写“过”；否则请删去一个分隔符。",
)
_WRONG_PLAYER = Phrase(
    "move_out_of_turn",
    "{what}, {typed}, comes in {role}'s turn. Include every pass.",
    "{what} {typed} 应当轮到{role}出。请记下每一次不出。",
)
_WHICH_PEASANT = Phrase(
    "which_peasant",
    "It is the landlord's turn, so {typed} does not say which peasant you are. Give the `role` down or up.",
    "现在轮到地主，{typed} 没有说明你是哪位农民。请把 `role` 填为 地主下家 或 地主上家。",
)
_WRONG_SIZE = Phrase(
    "hand_against_history",
    "By the history {role} holds {left} cards, but the hand has {count}. Give your `role`, every pass, and "
    "either the hand now or all {full} cards that you began with.",
    "按出牌记录，{role}应有 {left} 张牌，但手牌是 {count} 张。请填写 `role`，记下每一次不出，"
    "并给出现在的手牌或开局时的全部 {full} 张牌。",
)
_HAND_IS_NOW = Phrase(
    "assumed_hand_now",
    "The 17 cards are taken as the hand now. For the hand as dealt, add the bottom to it.",
    "这 17 张按现在的手牌理解。如果是发到的手牌，请把底牌也加进去。",
)
_LABEL = re.compile(
    r"(landlord(?:_down|_up)?|down|up|peasant|farmer|地主[上下]家|地主|农民|[上下]家|我)[\s:]*出?", re.I
)


@dataclass
class _Replay:
    """The moves of a history, and what was public before each and after the last."""

    plays: list[Play]
    moves: list[int]
    views: Views

    def top(self, moves: int) -> Play:
        """The play to beat after so many moves; a pass on a lead."""
        return next((play for play in self.plays[:moves][:-3:-1] if play.cards), Play(0, (PASS,)))


def read_with_history(facts: Facts) -> Position:
    """The position after the last move."""
    replay = _replay(facts, to_end=False)
    role = _own_role(facts, len(replay.plays))
    dealt, doubts = _dealt_hand(facts, replay, role)
    _check_other_keys(facts, replay, role, dealt)
    return _position(facts, replay, len(replay.plays), role, dealt, doubts)


def follow(facts: Facts) -> list[Step]:
    """Each move, with the position before it."""
    replay = _replay(facts, to_end=True)
    role = _own_role(facts, len(replay.plays))
    dealt, doubts = _dealt_hand(facts, replay, role)
    _check_other_keys(facts, replay, role, dealt)
    positions = [_position(facts, replay, moves, role, dealt, doubts) for moves in range(len(replay.views))]
    return [
        Step((facts.landlord + i) % 3, move, positions[i], str(play), positions[i + 1])
        for i, (play, move) in enumerate(zip(replay.plays, replay.moves, strict=True))
    ]


def _split(history: object) -> list[Any]:
    """The moves of a list, or of text in which the strongest separator present parts them."""
    if not isinstance(history, str):
        return told.history_list(history, history)
    text = re.sub("->|→|>", ";", plain(history))
    if re.search(r"([,;/|、]) *\1", text):
        raise NotationError(_EMPTY_MOVE(typed=quote(history)))
    text = PASS_WORDS.sub(r" \g<0> ", "带".join(part.strip() for part in text.split("带")))
    for separators in (r"[;/|\n。]", r"[;/|\n。,、]"):
        moves = re.split(separators, text)
        # A pass beside other cards shows that a weaker separator parts the moves, as with a round a line.
        if len(moves) > 1 and not any(map(_has_pass_among_others, moves)):
            return told.history_list(history, [move.strip() for move in moves if move.strip()])
    text = _LABEL.sub(lambda label: f" {label[1]}:", text)  # a player's name stays with the move
    return told.history_list(history, [move for move in re.split(r"[;/|。,、\s]", text) if move])


def _has_pass_among_others(move: str) -> bool:
    return bool(PASS_WORDS.search(move)) and len(words_of(_LABEL.sub(" ", move))) > 1


def _labelled(items: list[Any]) -> list[tuple[str | None, object]]:
    """Each move after the name of its player, if it has one: "landlord: 33", or RLCard's `[0, "33"]`."""
    pairs = all(isinstance(item, list | tuple) and len(item) == 2 for item in items)
    if pairs and items and all(str(item[0]) in ("0", "1", "2") for item in items):
        first = int(items[0][0])
        if first != 2 or not all(str(item[0]) == str(item[1]) for item in items):  # or a pair of 2s
            return [(ROLES[(int(seat) - first) % 3], move) for seat, move in items]
    moves: list[tuple[str | None, object]] = []
    for item in items:
        if isinstance(item, list | tuple) and len(item) == 2 and name_of(item[0]):
            moves.append((str(item[0]), item[1]))
        elif isinstance(item, str) and (label := _LABEL.match(plain(item))):
            moves.append((label[1], plain(item)[label.end() :]))
        else:
            moves.append((None, item))
    return moves


def _fits_label(label: str | None, role: int) -> bool:
    """上家 and 下家 may be counted from the player, so they fit any role."""
    name = None if label in (None, "上家", "下家") else name_of(label)
    return name == ROLES[role] if name in ROLES else name != "peasant" or role > 0


def _replay(facts: Facts, to_end: bool) -> _Replay:
    items = _labelled(_split(facts.typed["history"]))
    replay = _Replay([], [], np.zeros(len(items) + 1, rules.VIEW))
    public = replay.views[0]["public"]
    public["landlord"], public["bottom"] = facts.landlord, facts.bottom
    facts.opening.tell(public, facts.landlord)
    public["left"] = np.roll(FULL_HANDS, facts.landlord)
    top, seen = Play(0, (PASS,)), 0  # with the readings that fitted when it was played
    for i, (label, typed) in enumerate(items):
        replay.views[i + 1] = replay.views[i]
        public, seat = replay.views[i + 1]["public"], (facts.landlord + i) % 3
        named = {"what": HISTORY_MOVE(number=i + 1), "typed": quote(typed)}
        play, leads = read_any_play(typed, HISTORY_MOVE(number=i + 1)), public["top"] == PASS
        if not _fits_label(label, i % 3):
            raise IllegalError(_WRONG_PLAYER(role=ROLE_NAMES[i % 3], **named))
        if leads and not play.cards:
            raise IllegalError(told.LEADER_PASSES(what=named["what"]))
        fitting = tuple(move for move in play.readings if leads or move == PASS or _beats(move, top.readings))
        same_size = count_cards(play.cards) == count_cards(top.cards)
        if not fitting and same_size and 0 < fours_in_a_row(top.cards) < fours_in_a_row(play.cards):
            fitting = play.readings
        if not fitting:
            raise IllegalError(told.DOES_NOT_BEAT(top=str(top), **named))
        left, size = int(public["left"][seat]), count_cards(play.cards)
        if size > left:
            raise IllegalError(told.TOO_LONG_A_PLAY(count=left, **named))
        if size == left and not (to_end and i == len(items) - 1):
            raise IllegalError(told.GAME_OVER(number=i + 1, typed=quote(typed)))
        check_counts(counts_of(seen := seen + play.cards), told.in_history(i + 1))
        rules.note_play(public, seat, fitting[0])
        public["played"][seat] += play.cards - CARDS[fitting[0]]  # they differ after an odd play
        public["left"][seat] = left - size
        top = Play(play.cards, fitting) if play.cards else top
        replay.plays.append(play)
        replay.moves.append(fitting[0])
    return replay


def _beats(move: int, tops: Sequence[int]) -> bool:
    group = GROUP[move]
    return any(group > GROUP[top] and (group >= FIRST_BOMB or group < FAMILY_END[GROUP[top]]) for top in tops)


def _own_role(facts: Facts, moves: int) -> int:
    """Without a role, the player is the one whose turn it is."""
    roles = (0,) if count_cards(facts.hand) > 17 and 0 in facts.roles else facts.roles
    if len(roles) > 1 and moves % 3 not in roles:
        raise NotationError(_WHICH_PEASANT(typed=quote(facts.typed["role"])))
    return roles[0] if len(roles) == 1 else moves % 3


def _dealt_hand(facts: Facts, replay: _Replay, role: int) -> tuple[int, list[Message]]:
    """The cards that the player began with. `hand` is those, or those without the bottom, or the hand now."""
    own, size, full = (
        sum(play.cards for play in replay.plays[role::3]),
        count_cards(facts.hand),
        FULL_HANDS[role],
    )
    hands = [facts.hand + more for more in (own, 0, facts.bottom * (role == 0))]
    hands = list(dict.fromkeys(hand for hand in hands if count_cards(hand) == full))
    if not hands:
        left = full - count_cards(own)
        raise IllegalError(_WRONG_SIZE(role=ROLE_NAMES[role], left=left, count=size, full=full))
    fitting, faults = [], []
    for hand in hands:
        try:
            _check_dealt(facts, replay, role, hand)
            fitting.append(hand)
        except IllegalError as fault:
            faults.append(fault)
    if not fitting:
        raise faults[0]
    return fitting[0], [_HAND_IS_NOW()] * (len(fitting) > 1)


def _check_dealt(facts: Facts, replay: _Replay, role: int, dealt: int) -> None:
    """Refuse cards that the player cannot have begun with."""
    own = sum(play.cards for play in replay.plays[role::3])
    if without(own, dealt):
        raise IllegalError(told.NOT_IN_HAND(cards=write_cards(own)))
    seen = dealt - own
    for number, play in enumerate(replay.plays, 1):
        check_counts(counts_of(seen := seen + play.cards), told.in_history(number))
    public = replay.views[-1]["public"]
    shown = without(facts.bottom, public["played"][facts.landlord])
    if (
        without(shown, PACK - seen if role else dealt - own)
        or count_cards(shown) > public["left"][facts.landlord]
    ):
        raise facts.wrong_bottom()


def _check_other_keys(facts: Facts, replay: _Replay, role: int, dealt: int) -> None:
    """The history says all that `beat`, `by`, `left` and `gone` can, so they must agree with it."""
    typed, public, seat = facts.typed, replay.views[-1]["public"], (facts.landlord + role) % 3
    top, top_seat, played = (
        replay.top(len(replay.plays)),
        int(public["top_seat"]),
        int(public["played"].sum()),
    )
    if "beat" in typed and facts.beat.cards != top.cards:
        raise told.against_history("beat", str(top), typed["beat"])
    if facts.by and not top.cards:
        raise IllegalError(told.BY_WITHOUT_BEAT(typed=quote(typed["by"])))
    leader = ROLES[(top_seat - facts.landlord) % 3]
    if facts.by not in (None, leader) and (top_seat - seat) % 3 not in steps_to(facts.by, role):
        raise told.against_history("by", leader, typed["by"])
    left = [int(public["left"][(seat + step) % 3]) for step in (1, 2)]
    if any(count not in (None, known) for count, known in zip(facts.left, left, strict=False)):
        raise told.against_history("left", left, typed["left"])
    if without(facts.gone, played):
        raise told.against_history("gone", write_cards(played), typed["gone"])
    unseen = PACK - dealt - played + int(public["played"][seat])
    if facts.others and [count_cards(hand) for hand in facts.others] != left:
        raise told.against_history("left", left, typed["others"])
    if facts.others and sum(facts.others) != unseen:
        raise told.against_history("others", write_cards(unseen), typed["others"])
    if facts.others and role and without(rules.known_bottom(public), facts.others[2 - role]):
        raise facts.wrong_bottom()


def _position(
    facts: Facts, replay: _Replay, moves: int, role: int, dealt: int, doubts: list[Message]
) -> Position:
    """The position after so many moves."""
    views, seat = replay.views[moves : moves + 1].copy(), (facts.landlord + role) % 3
    public, plays = views[0]["public"], replay.plays[:moves]
    views["seat"], views["hand"] = seat, dealt - public["played"][seat]
    understood: dict[str, Any] = {"hand": write_cards(views["hand"][0]), "role": ROLES[role]}
    understood |= facts.opening.understood()
    understood |= {"bottom": write_cards(facts.bottom)} if facts.bottom else {}
    understood["history"] = [str(play) for play in plays]
    held, left = np.zeros(3, np.int64), public["left"].astype(np.int64)
    held[facts.landlord] = rules.known_bottom(public) if role else 0
    if facts.others and moves == len(replay.plays):
        held[[(seat + 1) % 3, (seat + 2) % 3]] = facts.others
        understood["others"] = [write_cards(hand) for hand in facts.others]
    pool, top = rules.unseen_cards(views[0]), int(public["top"])
    if replay.top(moves).odd:
        doubts = [*doubts, odd_play(replay.top(moves), write_move(top))]
    leaders, over = (int(public["top_seat"]),) * (top != PASS), not left.all()
    due = (moves - over) % 3
    waiting = over or due != role
    return Position(
        views,
        assumptions=tuple(doubts),
        knowledge=Knowledge(np.array(pool), held, left, left, leaders, (facts.landlord,)),
        mover=(facts.landlord + due) % 3 if waiting else None,
        turn=ROLES[due] if waiting else None,
        understood=understood,
        unseen=by_rank(pool),
    )
