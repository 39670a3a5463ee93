"""What a player at a real table knows of the others: `left`, `gone`, `by` and `others`."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from movewise.core.errors import IllegalError, NotationError, quote
from movewise.core.messages import Message, Phrase
from movewise.core.text import plain

_BAD_LEFT = Phrase(
    "bad_left",
    "`left` must be {count} counts of cards, in the order of play from the next player, not {typed}.",
    "`left` 应当是 {count} 个张数，从下家起按出牌顺序排列，而不是 {typed}。",
)
_BAD_OTHERS = Phrase(
    "bad_others",
    '`others` must be {count} hands, in order from the next player and parted by "/", not {typed}.',
    "`others` 应当是 {count} 副手牌，从下家起按出牌顺序排列，用“/”隔开，而不是 {typed}。",
)
_ONE_OR_TWO_HANDS = Phrase(
    "one_or_two_hands",
    '`others`, {typed}, may be one hand or two. Put "/" between two hands, or write one without a gap.',
    "`others` {typed} 可能是一副手牌，也可能是两副。两副请用“/”隔开；一副请连着写。",
)
_BAD_HISTORY = Phrase(
    "bad_history",
    "The history must be a list of at most {limit} moves, not {typed}.",
    "出牌记录应当是不超过 {limit} 手的列表，而不是 {typed}。",
)
_TOO_MANY = Phrase(
    "too_many_copies",
    "There are {count} of {card} in {where}, but the game has only {most}.",
    "{where}里有 {count} 张 {card}，但整副牌只有 {most} 张。",
)
_IN_FIELD = Phrase("in_field", "{what}, {typed}", "{what} {typed} ")
_ALL_GIVEN = Phrase("in_all_given", "{keys} together", "{keys} 合计")
_UP_TO_MOVE = Phrase(
    "in_history", "the hand and the history up to move {number}", "手牌和出牌记录的前 {number} 手"
)
_AGAINST_HISTORY = Phrase(
    "against_history",
    "By the history `{key}` is {known}, not {typed}. Correct the history, or leave `{key}` out.",
    "按出牌记录，`{key}` 应是 {known}，而不是 {typed}。请改正出牌记录，或者不填 `{key}`。",
)
_GONE_HAS_BEAT = Phrase(
    "assumed_gone_has_beat",
    "`gone` is taken to include the move to beat.",
    "假定已出的牌里包含了要压的牌。",
)
_GONE_LACKS_BEAT = Phrase(
    "assumed_gone_lacks_beat",
    "By the counts, `gone` does not include the move to beat.",
    "按张数推算，已出的牌里不包含要压的牌。",
)
HAND_SIZE_WRONG = Phrase(
    "bad_hand_size",
    "A position needs a `hand` of 1 to {most} cards, not {count}.",
    "局面需要 1 到 {most} 张手牌，而不是 {count} 张。",
)
BY_WITHOUT_BEAT = Phrase(
    "by_without_beat",
    "`by` is {typed}, but there is no move to beat. Give `beat`, or leave `by` out to lead.",
    "`by` 是 {typed}，但没有要压的牌。请填写 `beat`；如果是你先出牌，请不要填 `by`。",
)
_LEFT_AGAINST_OTHERS = Phrase(
    "left_against_others",
    "`left` is {typed}, but the hands in `others` have {known} cards. Leave `left` out.",
    "`left` 是 {typed}，但 `others` 里的手牌是 {known} 张。请不要填 `left`。",
)
TOO_FEW_UNSEEN = Phrase(
    "too_few_unseen",
    "The others hold at least {count} cards, but only {unseen} are neither in the hand nor gone. "
    "Check `left` and `gone`.",
    "其他人至少有 {count} 张牌，但除去手牌和已出的牌只剩 {unseen} 张。请检查 `left` 和 `gone`。",
)
TOO_MANY_GONE = Phrase(
    "leader_too_full",
    "The move to beat, {beat}, has {count} cards, and no player who may have made it has played so many. "
    "Check `left` and `by`.",
    "要压的牌 {beat} 有 {count} 张，但可能出这手牌的人都没有出过这么多张。请检查 `left` 和 `by`。",
)
LEADER_PASSES = Phrase(
    "leader_passes", "{what} is a pass, but the leader may not pass.", "{what}是不出，但首家不能不出。"
)
DOES_NOT_BEAT = Phrase(
    "does_not_beat",
    "{what}, {typed}, does not beat {top}. Check it, and include every pass.",
    "{what} {typed} 压不过 {top}。请检查，并记下每一次不出。",
)
TOO_LONG_A_PLAY = Phrase(
    "play_exceeds_hand",
    "{what}, {typed}, takes more than the {count} cards that its player holds. Include every pass.",
    "{what} {typed} 超过了这位玩家剩下的 {count} 张牌。请记下每一次不出。",
)
GAME_OVER = Phrase(
    "game_over",
    "With move {number} of the history, {typed}, the game is over. Leave that move out for advice.",
    "出牌记录的第 {number} 手 {typed} 之后，这局已经结束。要得到建议，请去掉这一手。",
)
NOT_IN_HAND = Phrase(
    "play_not_in_hand",
    "You played {cards} in the history, but the hand as dealt lacks some of those. Check it, and every pass.",
    "按出牌记录你出过 {cards}，但发到的手牌里缺少其中的牌。请检查手牌，并记下每一次不出。",
)
ASSUMED_LEFT = Phrase(
    "assumed_left",
    "How many cards the others hold is averaged over. Give `left` for better advice.",
    "其他人剩几张牌未知，已按常见情况平均。填写 `left`，建议会更准。",
)
ASSUMED_BY = Phrase(
    "assumed_by",
    "Who made the move to beat is averaged over. Give `by` for better advice.",
    "要压的牌是谁出的未知，已按常见情况平均。填写 `by`，建议会更准。",
)
ASSUMED_GONE = Phrase(
    "assumed_gone",
    "The cards that were played but not named are averaged over. Give `gone` or `history` for better advice.",
    "没有写出的已出的牌，已按常见情况平均。填写 `gone` 或 `history`，建议会更准。",
)
_HISTORY_LIMIT = 500
_UNTOLD = re.compile(r"\?+|null|none|-|x|\*|>10|10\+|11\+|多|未知|不知道")


def filled_in(position: Mapping[str, Any]) -> dict[str, Any]:
    """An empty field of a form says nothing. But an empty `history` or `bids` says that nobody has moved."""
    return {
        key: value
        for key, value in position.items()
        if key in ("history", "bids") or (plain(value) if isinstance(value, str) else value) not in ("", [])
    }


def read_left(typed: object, counts: Sequence[int]) -> list[int | None]:
    """As many numbers as one of `counts`. `None` stands for a number that was not told."""
    if isinstance(typed, str):
        typed_items: Sequence[object] = re.findall(r"[^\s,;/|、张\[\]()]+", plain(typed).lower())
    else:
        typed_items = typed if isinstance(typed, list | tuple) else [typed]
    words = [plain(str(item)).lower().removesuffix("张").removesuffix(".0") for item in typed_items[:9]]
    if len(words) not in counts or not all(
        re.fullmatch(rf"[0-9]{{1,3}}|{_UNTOLD.pattern}", w) for w in words
    ):
        raise NotationError(_BAD_LEFT(count=max(counts), typed=quote(typed)))
    return [int(word) if word.isdigit() else None for word in words]


def check_left_of_others(left: Sequence[int | None], sizes: Sequence[int], typed: object) -> None:
    """Refuse counts that are not the sizes of the open hands."""
    if any(told not in (None, size) for told, size in zip(left, sizes, strict=False)):
        raise IllegalError(_LEFT_AGAINST_OTHERS(typed=quote(typed), known=sizes))


def split_hands(typed: object, counts: Sequence[int]) -> list[object]:
    """The hands of `others`, still unread. In text the strongest separator parts them."""
    hands: list[object] = list(typed) if isinstance(typed, list | tuple) else [typed]
    if isinstance(typed, str):
        text = plain(typed).strip(";")
        separator = next((found for found in (r"[;/|]", r"\n") if re.search(found, text)), None)
        if separator:
            hands = [*re.split(separator, text)]
        elif len(parts := re.split(r"[,、]\s*", text)) == max(counts) or len(parts := text.split()) == max(
            counts
        ):
            if 1 in counts:  # two hands, or two words of one hand
                raise NotationError(_ONE_OR_TWO_HANDS(typed=quote(typed)))
            hands = [*parts]
    if len(hands) not in counts:
        raise NotationError(_BAD_OTHERS(count=max(counts), typed=quote(typed)))
    return hands


def history_list(history: object, moves: object) -> list[Any]:
    """The moves of a typed history, if they are a list that is not too long for one game."""
    if not isinstance(moves, list | tuple) or len(moves) > _HISTORY_LIMIT:
        raise NotationError(_BAD_HISTORY(limit=_HISTORY_LIMIT, typed=quote(history)))
    return list(moves)


def too_many(count: int, card: str | Message, most: int, where: Message) -> IllegalError:
    """The error for more copies of a card than there are."""
    return IllegalError(_TOO_MANY(count=count, card=card, most=most, where=where))


def in_field(what: str | Message, typed: object) -> Message:
    """Where too many copies are: in one field."""
    name = what[:1].lower() + what[1:] if isinstance(what, str) else _lower_case(what)
    return _IN_FIELD(what=name, typed=quote(typed))


def in_keys(position: Mapping[str, Any]) -> Message:
    """Where too many copies are: in all the cards of a position."""
    keys = [f"`{key}`" for key in ("hand", "beat", "gone", "others") if position.get(key)]
    return _ALL_GIVEN(keys=", ".join(keys))


def in_history(number: int) -> Message:
    """Where too many copies are: in the hand and the first moves."""
    return _UP_TO_MOVE(number=number)


def against_history(key: str, known: object, typed: object) -> IllegalError:
    """The error for a key that says something else than the history does."""
    return IllegalError(_AGAINST_HISTORY(key=key, known=quote(known), typed=quote(typed)))


def beat_is_in_gone(gone: Counter[str], beat: Counter[str], spare: int | None) -> tuple[bool, list[Message]]:
    """People list the cards gone with or without the move to beat. Says which, and what had to be assumed.

    `spare` is how many cards `gone` leaves unaccounted for, if that is known. In doubt the move is taken to
    be included: no card is then struck off that somebody may still hold, so a proof stays true.
    """
    if not beat or not beat <= gone:
        return False, []
    if spare == beat.total() and gone != beat:
        return False, [_GONE_LACKS_BEAT()]
    return True, [] if spare == 0 else [_GONE_HAS_BEAT()]


def _lower_case(name: Message) -> Message:
    phrase = name.phrase
    return Phrase(phrase.code, phrase.en[:1].lower() + phrase.en[1:], phrase.zh)(**name.values)
