// DouDizhu's table: the auction, the stake, and the splits of an `attention` model.

import { bidName, cardMove } from "../../js/boards/card.js";
import { cardTable, fanned, seatName, spread } from "../../js/boards/cards.js";
import { h, percent, signed } from "../../js/dom.js";
import { t } from "../../js/words.js";
import coach from "./coach.js";
import words from "./words.js";

const SPLITS_SHOWN = 3;

/** A bid of points is a number, and a call or a double is a word. */
const saidName = (bid) => (typeof bid === "number" ? bidName(bid) : t(`said.${bid}`));

/** Who said what. It stays for the whole deal, since an agent's winning bid is at once followed by its lead. */
function auction(state) {
  const { said, redeals, stage } = state.scene;
  const words = (said ?? []).map(({ seat, bid }) => h("span", {}, `${seatName(state, seat)} `, h("b", {}, saidName(bid))));
  return [redeals > 0 && h("p.redeal", {}, t("redealt", { n: redeals })), stage !== "bid" && words.length > 0 && h("p", {}, h("span", {}, t("auction")), words)];
}

/** The buttons of the auction and of the doubling. The key 0 says no, and 1 makes a call or a double. */
function calls({ scene }) {
  return scene.bids.map((bid) => {
    if (typeof bid === "number") return { move: `bid ${bid}`, label: bidName(bid), key: String(bid), quiet: !bid };
    const quiet = ["decline", "stay"].includes(bid);
    return { move: bid, label: saidName(quiet && scene.bids.includes("rob") ? "no_rob" : bid), key: quiet ? "0" : "1", quiet };
  });
}

/** The whole sum, such as: Bid 3 × spring 2 = stake 6, and the landlord pays two players. */
function result({ scene, seat, rules }) {
  const { points, factors, stake } = scene.result;
  const factor = ([name, n]) => t(`factor.${name === "bid" && !rules.bidding ? "base" : name}`, { n });
  const share = `${scene.seats[seat].landlord ? "landlord" : "peasant"}_${points[seat] > 0 ? "gains" : "pays"}`;
  const sums = points.filter((_, other) => !scene.seats[other].landlord).map(Math.abs);
  const doubled = { twice: 2 * stake, first: sums[0], second: sums[1], points: sums[0] + sums[1] };
  return [
    h("b", {}, `${t(points[seat] > 0 ? "won" : "lost")} ${signed(points[seat])}`),
    h("span", {}, `${factors.map(factor).join(" × ")} = ${t("stake", { stake })}`),
    h("span", {}, doubled.points > 2 * stake ? t("peasant_doubled", doubled) : t(share, { stake, points: Math.abs(points[seat]) })),
  ];
}

const table = {
  facts: ({ scene }) => [h("b", {}, t("stake", { stake: scene.stake })), scene.bottom && h("span.bottom", {}, t("bottom_cards"), spread("tiny", scene.bottom))],
  log: auction,
  result,
  badge: ({ scene }, seat) => scene.stage !== "bid" && t(scene.seats[seat].landlord ? "landlord" : "peasant"),
  isAlly: ({ scene, seat }, other) => scene.stage !== "bid" && scene.seats[other].landlord === scene.seats[seat].landlord,
  calls,
  said: ({ bid }) => saidName(bid),
};

function workings({ splits }) {
  const row = ({ groups, weight }) => h("li", {}, h("b", {}, percent(weight)), h("span", {}, groups.map(cardMove)));
  return splits && h(".splits", {}, h("p.note", {}, t("splits", { n: splits.length })), h("ul", {}, splits.slice(0, SPLITS_SHOWN).map(row)));
}

export default {
  order: 1,
  words,
  coach,
  board: (actions) => cardTable(actions, table),
  seatName,
  moveName: cardMove,
  reasons: (move) => [["plays_left", move.plays_left]],
  workings,
  presets: { points: {}, rob: { auction: "rob", doubling: true }, research: { bidding: false } },
  rules: { bidding: [true, false], auction: ["points", "rob"], doubling: [false, true] },
  isRuleUnused: (rule, chosen) => rule !== "bidding" && chosen.bidding === "false",
  art: () => fanned(["HR", "SB", "S2", "H2", "DA"]),
};
