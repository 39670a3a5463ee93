"""Card talk, in Chinese and in English, turned into ranks and suits: 对3, 333带4, 3到7, ace of spades."""

import itertools
import re
from collections import Counter
from collections.abc import Sequence

from movewise.core.cards.words import UnreadableError
from movewise.core.errors import quote
from movewise.core.messages import Phrase

SMALL, BIG, WILD = "\u2654", "\u265a", "\u2605"  # stand for the jokers and for a wild, once they are certain
_RANK = f"[2-9TJQKA{SMALL}{BIG}{WILD}]"
_CHAIN = "A23456789TJQKA"
_START, _END = "(?<![^ ,;、])", "(?![^ ,;、])"  # of a word

_UNCLEAR_COUNT = Phrase(
    "unclear_count",
    "{what}, {typed}, is ambiguous: {part} does not say which cards. Write out every card, as in 3344.",
    "{what} {typed} 有歧义：看不出 {part} 指哪几张牌。请写出每一张牌，例如 3344。",
)
_WHICH_JOKER = Phrase(
    "which_joker",
    "{what}, {typed}, is ambiguous: {part} does not say which joker. Write B for the small, R for the big.",
    "{what} {typed} 有歧义：{part} 没有说是哪个王。小王请写 B，大王请写 R。",
)


def _table(meanings: dict[str, str]) -> tuple[re.Pattern[str], dict[str, str]]:
    """A pattern that finds the longest of some words, and each word's meaning. English words stand alone."""
    table = {word.replace("_", " "): meaning for meaning, words in meanings.items() for word in words.split()}
    found = sorted(table, key=len, reverse=True)
    english = "|".join(word for word in found if word.isascii())
    other = "|".join(word for word in found if not word.isascii())
    return re.compile(f"(?<![A-Z])(?:{english})(?![A-Z])|{other}"), table


_NAME, _NAMED = _table(
    {
        SMALL: "小王 小鬼 小怪 小猫 副王 黑王 XW SMALL_JOKER LITTLE_JOKER BLACK_JOKER SMALLJOKER BLACKJOKER",
        BIG: "大王 大鬼 大怪 大猫 正王 红王 DW BIG_JOKER RED_JOKER COLOR_JOKER COLOUR_JOKER "
        "BIGJOKER REDJOKER",
        SMALL + BIG: "大小王 大小鬼",
        2 * (SMALL + BIG): "天王炸 四大天王 四王炸 四王 四个王",
        WILD: "逢人配 百搭 癞子 赖子 万能牌 万能 配牌 配 WILD WILDS",
        "♠": "♤ 黑桃 SPADE SPADES",
        "♥": "♡ ❤ 红桃 红心 紅桃 紅心 HEART HEARTS",
        "♣": "♧ 梅花 草花 CLUB CLUBS",
        "♦": "♢ ◆ ◇ 方块 方片 方塊 DIAMOND DIAMONDS",
        "T": "🔟 TEN TENS",
        "J": "勾 钩 丁 JACK JACKS",
        "Q": "圈 皮蛋 QUEEN QUEENS",
        "K": "老K 凯 KING KINGS",
        "A": "尖 尖儿 老A 幺 ACE ACES",
        "对": "對 一对 一對 1对 对儿 一对儿 对子 PAIR PAIRS A_PAIR",
        "三个": "仨 三条 三同张 TRIO TRIPLE TRIPS",
        "两个": "俩",
        "四个": "四条",
        "一个": "单 单张 单牌 SOLO SINGLE",
        "炸": "炸弹 炸彈 BOMB",
        " ": "带 帶 加 和 跟 的 WITH AND",
    }
)
#: The names of combinations, by how many ranks they have at least, and how many cards of each.
_KINDS = {
    (5, 1): "同花[顺順]?|顺子|順子|单顺|杂花?顺|STRAIGHT(?: ?FLUSH)?|FLUSH|CHAIN",
    (3, 2): "三?连对|双顺|姐妹对|木板|TUBE",
    (2, 3): "飞机带翅膀|飞机|飛機|三顺|钢板|二连三|PLATE|AIRPLANE|PLANE",
    (
        1,
        3,
    ): "(?<![个张条])三带[一二两](?:对(?![儿子]?[2-9TJQKA]))?(?![对个张])"
    "|三带对(?![儿子]?[2-9TJQKA])|三不带|夯|FULL ?HOUSE",
    (1, 4): "(?<![个张条])四带[二两](?:对(?![儿子]?[2-9TJQKA]))?(?![对个张])",
    (2, 2): "两对",
}
_ROCKET = re.compile("(?<![天四])王炸|火箭|ROCKET")
_TWO_JOKERS = re.compile("双王|雙王|一?对王|两个王")
_ENGLISH_COUNT = re.compile(r"\b(?:(TWO)|(THREE)|FOUR) (?=[2-9TJQKA]'?S\b|(?:TEN|JACK|QUEEN|KING|ACE)S)")
_PLURAL = re.compile(rf"((?:对|[2-4]个) ?(?:OF )?{_RANK})'?S\b")
_OF = re.compile(rf"({_RANK})S? OF ([♠♥♣♦])")
_NUMERALS = str.maketrans("一两二三四五六七八九十", "1223456789T", "\u20e3")
_BARE_COUNT = re.compile(rf"(?<![一两二三四五六七八九十对个张到至])[一两三四](?={_RANK})")  # 三K
_LOOSE_COUNT = re.compile("两(?![个個张張对]|[2-9TJQKA])|带二(?![个個张張])")
_COUNT_AFTER = re.compile(rf"{_START}([♠♥♣♦]?{_RANK})(一对|[一两二三四1-8][个個张張]|(?<![23])对){_END}")
_COUNTED = re.compile(
    rf"([♠♥♣♦]?)(对|[1-9T][个個张張])[ :]*(?:OF )?([♠♥♣♦]?)({_RANK}|[BRX])((?: ?\4(?![个個张張]))*)"
)
_SUITED = "[♠♥♣♦SHC][2-9TJQKA]|[2-9TJQKA][♠♥♣♦SHC]|D[2-9TJQKA]|[2-9TJQKA]D"
_COUNTED_WITH_SUITS = re.compile(rf"(对|[1-9T][个個张張])[ :]*((?:(?:{_SUITED})[ ,、]*){{2,}})")
_TIMES = re.compile(rf"{_START}([♠♥♣♦SHCD]?{_RANK}[♠♥♣♦SHCD]?) ?[×*] ?([1-8]){_END}")
_BOMB = re.compile(rf"炸[ :]*({_RANK}){_END}(?! \1)|{_START}({_RANK})炸")
_TO = "到|至|~|〜|–|—+| TO "
_RANGE = re.compile(rf"([2-9TJQKA])(\1{{0,2}}) ?(?:{_TO}) ?([2-9TJQKA])(\3{{0,2}})")
_HYPHEN = re.compile(rf"(?<![^ ,;、♠♥♣♦])([2-9TJQKA])(\1{{0,2}})-([2-9TJQKA])(\3{{0,2}}){_END}")
_RUN = f"[2-9TJQKA](?:{_TO}|-)[2-9TJQKA](?![2-9TJQKA-])|[2-9TJQKA]+"


def spell_out(text: str, *, two_packs: bool, play: bool) -> str:
    """Upper-case text with each named or counted card written as its rank, after its suit if it has one."""
    text = "".join(map(_pictured, text)).replace("10", "T")
    text = _ROCKET.sub((SMALL + BIG) * (1 + two_packs), text)
    if not two_packs:
        text = _TWO_JOKERS.sub(SMALL + BIG, text)
    for shape, names in _KINDS.items():
        text = _without_name(text, names, *shape)
    if loose := _LOOSE_COUNT.search(text):
        raise unclear_count(loose[0])
    text = _ENGLISH_COUNT.sub(lambda match: "2个" if match[1] else "3个" if match[2] else "4个", text)
    text = _BARE_COUNT.sub(r"\g<0>个", _COUNT_AFTER.sub(r"\2\1", re.sub(r"\bA (?=[A-Z]{3})", _article, text)))
    text = _NAME.sub(lambda match: _NAMED[match[0]], text)
    if unnamed := re.search("JOKER|[王鬼🃏🃟]", text):
        raise which_joker(unnamed[0])
    text = _PLURAL.sub(r"\1", _OF.sub(r"\2\1", text.translate(_NUMERALS)))
    if loose := re.search(f"{_START}[23]对{_END}", text):  # a pair of 3s, or three pairs
        raise unclear_count(loose[0])
    text = _COUNTED_WITH_SUITS.sub(lambda match: _counted_with_suits(match, play), text)
    text = _COUNTED.sub(lambda match: _counted(match, play), text)
    text = _TIMES.sub(lambda match: f"{match[1]} " * int(match[2]), text)
    if two_packs and (bomb := _BOMB.search(text)):  # 5炸 is a bomb of any five cards there
        raise unclear_count(bomb[0])
    text = _BOMB.sub(lambda match: 4 * (match[1] or match[2]), text).replace("炸", " ")
    return _HYPHEN.sub(lambda match: _hyphened(match, play), _RANGE.sub(_ranged, text))


def check_names(text: str, ranks: Sequence[str], two_packs: bool) -> None:
    """Refuse cards that are too few for a combination that was named. With two packs some may be wild."""
    for (length, width), names in {**_KINDS, (1, 4): f"{_KINDS[1, 4]}|(?<!王)炸|BOMB"}.items():
        wide = sum(count >= width for count in Counter(ranks).values())
        enough = len(ranks) >= length * width if two_packs else wide >= length
        if not enough and (name := re.search(names, text)):
            raise unclear_count(name[0])


def which_joker(part: str) -> UnreadableError:
    return UnreadableError(_WHICH_JOKER, part=quote(part))


def unclear_count(part: str) -> UnreadableError:
    return UnreadableError(_UNCLEAR_COUNT, part=quote(part))


def _article(match: re.Match[str]) -> str:
    """The A of "a king" is no ace."""
    return "" if _NAME.match(match.string, match.end()) else match[0]


def _pictured(character: str) -> str:
    """Unicode's playing cards come in a row of 16 for each suit, with a knight between the J and the Q."""
    suit, rank = divmod(ord(character) - 0x1F0A0, 16)
    if 0 <= suit < 4 and 1 <= rank <= 14 and rank != 12:
        return f" {'♠♥♦♣'[suit]}{'_A23456789TJ_QK'[rank]} "
    return character


def _without_name(text: str, names: str, length: int, width: int) -> str:
    """Drop a combination's name. A chain may be given by its ranks alone, as in 连对345 or 飞机3到4."""

    def written_out(match: re.Match[str]) -> str:
        run = match[1] or match[2] or ""
        ranks = _between(run[0], run[-1]) if re.search(f"{_TO}|-", run) else run
        is_chain = length * width > 4 and len(ranks) >= length and ranks in _CHAIN
        return f" {''.join(rank * width for rank in ranks) if is_chain else run} "

    pattern = (
        f"(?:{names})[ :]*({_RUN})(?![个個张張]| ?(?:{_TO}|-))|{_START}({_RUN})的?(?:{names}){_END}|{names}"
    )
    return re.sub(pattern, written_out, text)


def _counted(match: re.Match[str], play: bool) -> str:
    """对3 and 三个5. The cards may be written out too, as in 对子33."""
    count = _count_of(match[2])
    rank, written = match[4], 1 + match[5].count(match[4])
    chain = rank + match.string[match.end() :][:2]
    one_more = not play and " " in match[5] and match.end(2) == match.start(4)  # 对3 3 may be three 3s
    if written not in (1, count) or one_more or (count > 1 and len(chain) == 3 and chain in _CHAIN):  # 对345
        raise unclear_count(match[0] + chain[1:].strip())
    return f" {match[1] or match[3]}{rank} " * count


def _counted_with_suits(match: re.Match[str], play: bool) -> str:
    """对子 ♠9 ♥9 is those two cards. In a hand, 对♠9 ♥9 may also be three."""
    ranks = re.findall("[2-9TJQKA]", match[2])
    alike = len([*itertools.takewhile(ranks[0].__eq__, ranks)])
    if alike > 1 and (alike != _count_of(match[1]) or not (play or match.start(2) > match.end(1))):
        raise unclear_count(match[0].strip())
    return f" {match[2]}" if alike > 1 else match[0]


def _count_of(word: str) -> int:
    return 2 if word == "对" else 10 if word[0] == "T" else int(word[0])


def _between(first: str, last: str) -> str:
    return _CHAIN[_CHAIN.index(first) : _CHAIN.rindex(last) + 1] if first != last else ""


def _chain(match: re.Match[str]) -> str:
    """The cards from one rank to another, such as 33 to 55. Empty if they make no chain."""
    ranks, width = _between(match[1], match[3]), 1 + len(match[2])
    is_chain = len(match[2]) == len(match[4]) and len(ranks) >= (5, 3, 2)[width - 1]
    return "".join(rank * width for rank in ranks) if is_chain else ""


def _ranged(match: re.Match[str]) -> str:
    if not (cards := _chain(match)):
        raise unclear_count(match[0])
    return cards


def _hyphened(match: re.Match[str], play: bool) -> str:
    """A hyphen also parts cards. As a play 3-7 can only be a chain, but in a hand it may be two cards."""
    cards = _chain(match)
    if cards and not play and len(cards) > len(match[0]) - 1:
        raise unclear_count(match[0])
    return cards or match[0]
