// Guandan's table: the levels, the tribute, and how a deal ended.

import { cardMove, rankName } from "../../js/boards/card.js";
import { cardTable, fanned, seatName } from "../../js/boards/cards.js";
import { h } from "../../js/dom.js";
import { t } from "../../js/words.js";
import coach from "./coach.js";
import words from "./words.js";

function facts({ scene, seat, rules }) {
  const [ours, theirs] = [scene.levels[seat % 2], scene.levels[1 - (seat % 2)]].map(rankName);
  return [h("b", {}, t("level", { level: rankName(scene.level) })), rules.match && h("span", {}, t("levels", { ours, theirs }))];
}

/** Who gave what to whom. It stays for the whole deal. */
function tribute(state) {
  const { gifts = [], resisted, result } = state.scene;
  const gift = ({ giver, taker, cards }) => h("span", {}, `${seatName(state, giver)} → ${seatName(state, taker)} `, cardMove(`: ${cards[0]}`));
  const line = (type, given = gifts.filter((each) => each.type === type)) => given.length > 0 && h("p", {}, h("span", {}, t(`type.${type}`)), given.map(gift));
  return !result && [resisted && h("p", {}, t("resisted")), line("tribute"), line("back")];
}

function result(state) {
  const { scene, seat, rules } = state;
  const { team, gain, order } = scene.result;
  const [ours, goesOn] = [team === seat % 2, Boolean(state.proceed)];
  const outcome = `${rules.match && !goesOn ? "match" : "deal"}_${ours ? "won" : "lost"}`;
  return [
    h("b", {}, t(outcome)),
    h("span", {}, t(ours ? "we_gain" : "they_gain", { levels: t(`gain.${gain}`) }), goesOn && t("next_level", { level: rankName(scene.levels[team]) })),
    h("span", {}, t("went_out", { order: order.map((number) => seatName(state, number)).join(" › ") })),
  ];
}

const table = {
  facts,
  log: tribute,
  result,
  wild: ({ scene }) => `H${scene.level}`,
  badge: ({ scene }, seat) => scene.seats[seat].place && t(`out.${scene.seats[seat].place}`),
  isAlly: ({ seat }, other) => other % 2 === seat % 2,
  grouping: true,
};

export default {
  order: 2,
  words,
  coach,
  board: (actions) => cardTable(actions, table),
  seatName,
  moveName: cardMove,
  reasons: (move) => [["plays_left", move.plays_left]],
  partnerOf: (seat) => (seat + 2) % 4,
  presets: {
    contest: {},
    strict: { pass_ace: "first-and-second", demotion: 3, return_card: "nine" },
    loose: { pass_ace: "any-first", return_card: "any", double_tribute: "by-seat", long_sequences: true, rocket: true },
  },
  rules: {
    match: [true, false],
    level: ["random", ..."23456789", "10", ..."JQKA"],
    pass_ace: ["partner-not-last", "first-and-second", "any-first"],
    demotion: [0, 2, 3],
    return_card: ["ten", "nine", "any"],
    double_tribute: ["by-rank", "by-seat"],
    long_sequences: [false, true],
    rocket: [false, true],
  },
  rareRules: ["pass_ace", "demotion", "return_card", "double_tribute", "long_sequences", "rocket"],
  isRuleUnused: (rule, { match }) => (match === "true" ? ["level"] : ["pass_ace", "demotion"]).includes(rule),
  art: () => fanned(["S5", "S6", "H2", "S8", "S9"], "H2"),
};
