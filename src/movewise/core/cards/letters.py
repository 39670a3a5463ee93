"""Letters and numbers that programs use differently, above all for the jokers and the ten.

Each is read where the cards around it leave one meaning, and refused where they leave two.
"""

import re

from movewise.core.cards.talk import BIG, SMALL, unclear_count, which_joker
from movewise.core.cards.words import UnreadableError, words_of
from movewise.core.errors import quote
from movewise.core.messages import Phrase

_JOKER_OR = Phrase(
    "joker_or_cards",
    "{what}, {typed}, is ambiguous: {part} can be a joker or {other}. "
    "Write B for the small joker and R for the big, and otherwise {other}.",
    "{what} {typed} 有歧义：{part} 可能是王，也可能是 {other}。小王请写 B，大王请写 R，否则请写 {other}。",
)
_UNCLEAR_NUMBER = Phrase(
    "unclear_number",
    "{what}, {typed}, is ambiguous: programs mean different cards by {part}. Write the ranks as 2 to 10, "
    "J, Q, K, A, B and R; or all in DouZero's numbers, 3 to 14, 17, 20 and 30.",
    "{what} {typed} 有歧义：不同程序里 {part} 指的牌不同。请写 2 到 10、J、Q、K、A、B、R；"
    "或者全部用 DouZero 的数字：3 到 14、17、20、30。",
)
_DOUZERO = {"11": "J", "12": "Q", "13": "K", "14": "A", "17": "2", "20": SMALL, "30": BIG}
_ORDER = f"3456789TJQKA2{SMALL}{BIG}"
_JOKERS = str.maketrans({"B": SMALL, "X": SMALL, "Y": SMALL, "R": BIG, "D": BIG, "Z": BIG})
_CASED = [
    (re.compile(lower), re.compile(upper))
    for lower, upper in (
        ("(?<![A-Za-z]{3} )joker|(?<=KER )joker", "(?<![A-Za-z]{3} )JOKER|(?<=ker )JOKER"),  # not "big JOKER"
        ("jk", "JK"),
        ("(?<![xd])w(?![ia])", "(?<![XD])W(?![IA])"),
    )
]
_SUITS = str.maketrans("SHC", "♠♥♣")


def read_numbers(typed: object, text: str, play: bool) -> str:
    """DouZero's numbers as ranks. Any other text stays as it is."""
    words = words_of(text)
    special = [word for word in words if word in _DOUZERO]
    if special and all(word in _DOUZERO or re.fullmatch("[3-9]|10", word) for word in words):
        return " ".join(_DOUZERO.get(word, word) for word in words)
    unclear = [word for word in words if re.fullmatch("1[1-9]?|[23]0", word)]
    if isinstance(typed, list | tuple) and len(typed) > 1:  # some programs number all the cards from 0
        numbers = [number for number in typed if isinstance(number, int) and number != 10]
        unclear += [str(number) for number in numbers if number <= 0 or (10 < number < 108 and number % 11)]
    if play and words == ["0"]:  # a ten, or a pass
        unclear += words
    if unclear:
        raise UnreadableError(_UNCLEAR_NUMBER, part=quote(unclear[0]))
    return text


def read_cased_jokers(text: str, play: bool) -> str:
    """Jokers that only their case tells apart, such as JK and jk, are certain when both are there."""
    for lower, upper in _CASED:
        if lower.search(text) and upper.search(text):
            text = upper.sub(BIG, lower.sub(SMALL, text))
    words = words_of(text)
    for word in words:
        # On its own, JK is how we write a hand of a jack and a king.
        if word.upper() == "JK" and (play or len(words) > 1):
            raise _joker_or(word, "J K")
        if "jk" in word and re.search("[TJQKA]", word):
            raise _joker_or("jk", "J K")
    return text


def settle_letters(text: str, *, two_packs: bool, play: bool) -> list[str]:
    """The words of upper-case text, with every suit as its symbol and every joker as `SMALL` or `BIG`."""
    words = _named_jokers(words_of(text.replace("0", "T") if "1" not in text else text), play)
    joined = " ".join(words)
    suited = two_packs or bool(re.search("[SHC♠♥♣♦]", joined)) or joined.count("D") > 1
    if not two_packs:
        _refuse_x_for_ten(words)
    if unclear := re.search(r"(?<!\S)[2-9TJQKA]X[2-4](?!\S)", joined):  # 5x3 may be three 5s
        raise unclear_count(unclear[0])
    if re.search("(?<![2-9TJQKA])S [BR]", joined) or (
        re.fullmatch("[2-9TJQKA ]*[2-9TJQKA]SB|SB[2-9TJQKA]{2}[2-9TJQKA ]*", joined) and len(joined) > 3
    ):
        raise which_joker("S")  # S may be "small", and B then "big"
    if "X" in joined and "Y" in joined:
        words = [word.replace("Y", BIG) for word in words]
    return [_diamonds(word, suited, play).translate(_SUITS).translate(_JOKERS) for word in words]


def _joker_or(part: str, other: str) -> UnreadableError:
    return UnreadableError(_JOKER_OR, part=quote(part), other=other)


def _named_jokers(words: list[str], play: bool) -> list[str]:
    """BJ and RJ are the black and the red joker. Beside LJ, the little joker, BJ is the big one."""
    names = {"BJ": BIG if "LJ" in words else SMALL, "RJ": BIG, "LJ": SMALL, "BS": SMALL, "RH": BIG}
    plain = [word for word in words if word not in ("SJ", "CJ")]
    if plain and len(plain) < len(words) and not re.search("[SHCD♠♥♣♦]", "".join(plain)):
        word = next(word for word in words if word not in plain)  # the small joker, or the coloured one
        if not play or not {*plain}.isdisjoint(names):
            raise _joker_or(word, "♠J" if word == "SJ" else "♣J")
    if "BJ" in words and {"SJ", "CJ"} & {*words} and len(words) == 2:
        raise _joker_or("SJ" if "SJ" in words else "CJ", "♠J" if "SJ" in words else "♣J")
    settled = []
    for word in words:
        all_suited = re.fullmatch("(?:[SHCD♠♥♣♦][2-9TJQKA]|[BR]J)+|(?:[2-9TJQKA][SHCD♠♥♣♦]|[BR]J)+", word)
        if word in names:
            word = names[word]
        elif all_suited or ("BJ" in word and "RJ" in word):
            word = word.replace("BJ", SMALL).replace("RJ", BIG)
        elif not play:
            _refuse_glued_joker(word)
        settled.append(word)
    return settled


def _refuse_glued_joker(word: str) -> None:
    """Sorted cards, but for a JK, BJ or RJ at their high end: those letters may well be a joker."""
    for name in ("JK", "BJ", "RJ"):
        rising = word[:-2] if word.endswith(name) else word[:1:-1] if word.startswith(name) else ""
        if len({*rising}) > 3 and _is_sorted(rising) and not _is_sorted(rising + "J"):
            raise _joker_or(name, " ".join(name))


def _is_sorted(ranks: str) -> bool:
    places = [_ORDER.find(rank) for rank in ranks.translate(_JOKERS)]
    return places == sorted(places) and -1 not in places


def _refuse_x_for_ten(words: list[str]) -> None:
    """X is the small joker, but some write it for the ten: with a suit, or in the ten's place."""
    ranks = "".join(words)
    if "X" not in ranks or "T" in ranks:
        return
    as_ten, as_joker = (
        _is_sorted(text) or _is_sorted(text[::-1]) for text in (ranks.replace("X", "T"), ranks)
    )
    suited = any(re.fullmatch("[SHC♠♥♣♦]X|X[SHC♠♥♣♦]", word) for word in words)
    if suited or ranks.count("X") > 1 or (as_ten and not as_joker and len({*ranks}) > 3):
        raise _joker_or("X", "10")


def _diamonds(word: str, suited: bool, play: bool) -> str:
    """D beside a rank is diamonds where other cards have suits. Elsewhere it is the big joker."""
    if not re.search("[2-9TJQKA]", word):
        return word
    if suited or (play and len(word) == 2):
        return re.sub("(?<!X)D(?!X)", "♦", word)
    if len(word) == 2 and "D" in word:
        raise _joker_or(word, "♦" + word.replace("D", ""))
    ranks = word.replace("D", "")
    if (inside := re.search("[2-9TJQKA]D(?=[2-9TJQKA])", word)) and len(ranks) > 2 and _is_sorted(ranks):
        raise _joker_or(inside[0], "♦" + inside[0][0])  # a joker would stand at the end of sorted cards
    return word
