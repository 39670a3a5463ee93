// DouDizhu on the pages that coach: the fields of a position, and what is asked before a game is followed.

import { bidName } from "../../js/boards/card.js";
import { cardsField, choiceField, countsField, handsField, linesField } from "../../js/fields.js";
import { addWords, t } from "../../js/words.js";

addWords({
  "position.role": ["Your role", "你的身份"],
  "position.bottom": ["The three shown cards", "底牌"],
  "position.bids": ["Bids or calls so far", "已有的叫牌"],
  "position.doubles": ["Doubles so far", "已有的加倍"],
  "doudizhu.role.landlord": ["Landlord", "地主"],
  "doudizhu.role.down": ["Down: after the landlord", "地主下家"],
  "doudizhu.role.up": ["Up: before the landlord", "地主上家"],
  "doudizhu.first_bid": ["None: I bid first", "还没有，我先叫"],
  "doudizhu.first_double": ["None: I am after the landlord", "还没有，我是地主下家"],
  "agent.net-calls": ["net-calls · net with robbing and doubling", "net-calls · 会抢地主和加倍的 net"],
  "mode.bid": ["Bidding", "叫牌"],
  "mode.double": ["Doubling", "加倍"],
  "how.double": ["The peasant after the landlord is asked first, and the landlord last, with 20 cards. The answers are ranked by the points that they win.", "地主下家先表态，地主最后表态（填 20 张牌）。按期望得分排序。"],
  "how.bid": ["Give your 17 cards and the bids so far. A bid is ranked by the points that it wins, so the first need not have the best chance.", "给出 17 张手牌和已有的叫牌。叫牌按期望得分排序，所以排第一的不一定胜率最高。"],
  "example.doudizhu.hand": ["3 3 10 J A; the jokers are B and R", "3 3 10 J A 小王"],
  "example.doudizhu.beat": ["Empty if you lead", "你先出则留空"],
  "example.doudizhu.history": ["33, pass, 55", "33，不出，55"],
  "example.doudizhu.bids": ["1 0 2; or call rob decline rob", "1 0 2，或：叫 抢 不抢 抢"],
  "example.doudizhu.doubles": ["stay double stay", "不加倍 加倍 不加倍"],
  "example.doudizhu.bottom": ["Optional", "可不填"],
  "follow_how.doudizhu": ["Start when the bidding is over. Pick your 17 cards, or all 20 if you are the landlord.", "确定地主之后开始。选好你的 17 张牌；地主选上含底牌的 20 张。"],
  "recipe.doudizhu.ppo": ["Self-play PPO", "自博弈 PPO"],
  "recipe.doudizhu.attention": ["Attention over the splits of a hand", "对手牌拆分做注意力"],
});

const OTHERS = ["next", "previous"];
const ROWS = [[..."3456789T"], [..."JQKA2BR"]];
const pack = () => ({ rows: ROWS, copies: (rank) => ("BR".includes(rank) ? 1 : 4) });
const roles = () => ["landlord", "down", "up"].map((role) => [role, t(`doudizhu.role.${role}`)]);
const unknown = () => ["", t("not_known")];

// What may have been said: before a bid, before a call, in a whole auction with robbing, and before a double.
const [CALL, ROB, NO] = ["call", "rob", "decline"];
const BIDS = [["0"], ["1"], ["2"], ["0", "0"], ["0", "1"], ["0", "2"], ["1", "0"], ["1", "2"], ["2", "0"]];
const ROBBED = [[CALL, ROB, NO], [CALL, NO, ROB], [CALL, ROB, ROB], [NO, CALL, ROB]];
const CALLS = [[NO], [CALL], [NO, NO], [NO, CALL], [CALL, NO], [CALL, ROB], ...ROBBED];
const AUCTIONS = [[CALL, NO, NO], [NO, CALL, NO], [NO, NO, CALL], ...ROBBED.flatMap((said) => [[...said, NO], [...said, ROB]])];
const DOUBLES = [["stay"], ["double"], ["stay", "stay"], ["stay", "double"], ["double", "stay"], ["double", "double"]];

function saidOption(said) {
  const name = (word, i, words) => (/\d/.test(word) ? bidName(Number(word)) : t(word === "decline" && words.slice(0, i).includes("call") ? "said.no_rob" : `said.${word}`));
  return [said.join(" "), said.map(name).join(" › ")];
}

export default {
  fields: {
    ...Object.fromEntries(["hand", "beat", "gone", "bottom"].map((key) => [key, cardsField(pack)])),
    role: choiceField(() => [unknown(), ...roles()]),
    by: choiceField(() => [unknown(), ...OTHERS.map((name) => [name, t(`other.${name}`)])]),
    left: countsField(OTHERS),
    others: handsField(OTHERS, pack),
    history: linesField,
  },
  modes: {
    position: { keys: ["hand", "beat", "by", "role", "left"], rare: ["gone", "bottom", "bids", "doubles", "history"], example: { hand: "3 4 5 5 6 6 7 7 8 9 10 J Q K A A 2", beat: "4 4" } },
    puzzle: { keys: ["hand", "others", "beat", "by", "role"], example: { hand: "5 5 6 8 8 10 A", others: ["3 6 Q Q A", ""], role: "landlord" } },
    bid: {
      keys: ["hand", "bids"],
      example: { hand: "3 4 5 5 6 6 7 7 8 9 10 J Q K A A 2" },
      fields: { bids: choiceField(({ auction }) => [["[]", t("doudizhu.first_bid")], ...(auction === "rob" ? CALLS : BIDS).map(saidOption)], "") },
      offered: ({ bidding }) => bidding !== false,
    },
    double: {
      keys: ["hand", "bids", "doubles", "bottom"],
      example: { hand: "3 4 5 5 6 6 7 7 8 9 10 J Q K A A 2" },
      fields: { bids: choiceField(() => AUCTIONS.map(saidOption), ""), doubles: choiceField(() => [["", t("doudizhu.first_double")], ...DOUBLES.map(saidOption)], "") },
      offered: ({ doubling }) => doubling === true,
    },
  },
  // One open hand alone makes a puzzle for two.
  tidy: ({ others, ...position }) => ({ ...position, others: others?.filter(Boolean) }),
  follow: {
    keys: ["hand", "role", "bottom"],
    fields: { role: choiceField(roles) },
    packs: ({ unseen }) => [{ rows: ROWS, copies: (rank) => Object.fromEntries(unseen)[rank] ?? 0 }],
  },
};
