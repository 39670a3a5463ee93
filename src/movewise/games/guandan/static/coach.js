// Guandan on the pages that coach: the fields of a position, and what is asked before a game is followed.

import { cardsField, choiceField, countsField, handsField, linesField } from "../../js/fields.js";
import { addWords, t } from "../../js/words.js";

addWords({
  "position.level": ["Level", "级牌"],
  "position.seat": ["Your seat, 0 to 3", "你的座位（0 到 3）"],
  "position.order": ["The last deal's order, if tribute was due", "上一副的名次（需要进贡时）"],
  "position.out": ["Who is out, in order", "已出完的玩家（按先后）"],
  "position.leader": ["Who leads", "谁先出"],
  "example.guandan.hand": ["♠3 ♥10 ♦A, or S3 HT DA", "♠3 ♥10 ♦A 小王"],
  "example.guandan.beat": ["Empty if you lead", "你先出则留空"],
  "example.guandan.history": ["0 S3; 1 pass; 2 H9", "0 ♠3；1 不出；2 ♥9"],
  "example.guandan.order": ["0 2 1 3", "0 2 1 3"],
  "example.guandan.out": ["partner, next", "对家，下家"],
  "guandan.with_suits": ["With suits", "带花色"],
  "guandan.without_suits": ["Without suits", "不分花色"],
  "follow_how.guandan": ["Start after any tribute, and pick your 27 cards. The others' plays need suits only for a straight flush.", "进贡和还贡之后开始，选好你的 27 张牌。别人出的牌只有同花顺才需要记花色。"],
  "recipe.guandan.ppo": ["Self-play PPO", "自博弈 PPO"],
  "recipe.guandan.two-stage": ["A type, then a move, with an LSTM", "先选牌型再选牌，带 LSTM"],
});

const OTHERS = ["next", "partner", "previous"];
const RANKS = [..."23456789TJQKA"];
const SUITED = [...[..."SHCD"].map((suit) => RANKS.map((rank) => suit + rank)), ["SB", "HR"]];
const pack = ({ level }) => ({ rows: SUITED, copies: () => 2, wild: `H${level}` });
const players = (names) => names.map((name) => [name, t(`other.${name}`)]);

/** The keys for another player's cards: by rank, with a key for the wild, or with suits. */
function packs({ unseen, wild }) {
  const left = (name) => Object.fromEntries(unseen)[name.at(-1)] ?? 0;
  const copies = (name) => Math.min(left(name), name.length > 1 ? 2 : 8);
  return [
    { label: t("guandan.without_suits"), rows: [RANKS.slice(0, 8), [...RANKS.slice(8), "SB", "HR", wild]], copies, wild },
    { label: t("guandan.with_suits"), rows: SUITED, copies, wild },
  ];
}

export default {
  fields: {
    ...Object.fromEntries(["hand", "beat", "gone"].map((key) => [key, cardsField(pack)])),
    level: choiceField(() => RANKS.map((rank) => [rank, rank.replace("T", "10")])),
    by: choiceField(() => [["", t("not_known")], ...players(OTHERS)]),
    left: countsField(OTHERS),
    others: handsField(OTHERS, pack),
    history: linesField,
  },
  modes: {
    position: { keys: ["hand", "beat", "by", "level", "left"], rare: ["gone", "out", "history", "seat", "order"], example: { hand: "♠3 ♠4 ♠5 ♠6 ♠Q ♥7 ♥Q ♥A ♣9 ♦9", level: "7", beat: "♠8 ♦8" } },
    puzzle: { keys: ["hand", "others", "beat", "by", "level"], rare: ["out"], example: { hand: "♠4 ♠9 ♠A ♣9", others: ["♠K ♦6", "♦5 ♦Q", "♣8 ♣J ♦8"], level: "2" } },
  },
  // A player who is out has an empty hand.
  tidy: ({ others, ...position }) => ({ ...position, others: others?.map((hand) => hand ?? "") }),
  follow: {
    keys: ["hand", "level", "leader"],
    fields: { leader: choiceField(() => players(["you", ...OTHERS]).map(([, label], steps) => [String(steps), label])) },
    packs,
  },
};
