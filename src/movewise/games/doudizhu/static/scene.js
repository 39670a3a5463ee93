// DouDizhu's table: the auction, the stake, and the splits of an `attention` model.

import { bidName, cardMove } from "../../js/boards/card.js";
import { cardTable, fanned, seatName, spread } from "../../js/boards/cards.js";
import { h, percent, signed } from "../../js/dom.js";
import { t } from "../../js/words.js";
import coach from "./coach.js";
import words from "./words.js";

const SPLITS_SHOWN = 3;

/** Who bid what. It stays for the whole deal, since an agent's winning bid is at once followed by its lead. */
function auction(state) {
  const { auction: bids, redeals, stage } = state.scene;
  const said = (bids ?? []).map((bid, seat) => h("span", {}, `${seatName(state, seat)} `, h("b", {}, bidName(bid))));
  return [redeals > 0 && h("p.redeal", {}, t("redealt", { n: redeals })), stage === "play" && said.length > 0 && h("p", {}, h("span", {}, t("auction")), said)];
}

/** The whole sum, such as: Bid 3 × spring 2 = stake 6, and the landlord pays two players. */
function result({ scene, seat, rules }) {
  const { points, factors, stake } = scene.result;
  const factor = ([name, n]) => t(`factor.${name === "bid" && !rules.bidding ? "base" : name}`, { n });
  const share = `${scene.seats[seat].landlord ? "landlord" : "peasant"}_${points[seat] > 0 ? "gains" : "pays"}`;
  return [
    h("b", {}, `${t(points[seat] > 0 ? "won" : "lost")} ${signed(points[seat])}`),
    h("span", {}, `${factors.map(factor).join(" × ")} = ${t("stake", { stake })}`),
    h("span", {}, t(share, { stake, points: Math.abs(points[seat]) })),
  ];
}

const table = {
  facts: ({ scene }) => [h("b", {}, t("stake", { stake: scene.stake })), scene.bottom && h("span.bottom", {}, t("bottom_cards"), spread("tiny", scene.bottom))],
  log: auction,
  result,
  badge: ({ scene }, seat) => scene.stage === "play" && t(scene.seats[seat].landlord ? "landlord" : "peasant"),
  isAlly: ({ scene, seat }, other) => scene.stage === "play" && scene.seats[other].landlord === scene.seats[seat].landlord,
  calls: ({ scene }) => scene.bids.map((bid) => ({ move: `bid ${bid}`, label: bidName(bid), key: String(bid), quiet: !bid })),
  said: ({ bid }) => bidName(bid),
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
  rules: { bidding: [true, false] },
  art: () => fanned(["HR", "SB", "S2", "H2", "DA"]),
};
