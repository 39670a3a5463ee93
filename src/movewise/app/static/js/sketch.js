// Drawing a position that a user gave, from the `sketch` that its game's scene made of it.

import { cardMove, cardsOf, rankName } from "./boards/card.js";
import { boardOf } from "./boards/index.js";
import { h, percent } from "./dom.js";
import { keyLabel } from "./fields.js";
import { fan } from "./picker.js";
import { say, t } from "./words.js";

const OTHERS = { 3: ["next", "previous"], 4: ["next", "partner", "previous"] };

/** What the player in `seat` calls the one in `other`. */
export const neighbourName = (seats, seat, other) => t(`other.${["you", ...OTHERS[seats]][(other - seat + seats) % seats]}`);

const counter = (unseen) => h(".tally", { role: "group", "aria-label": t("tally") }, h("small", {}, t("tally")), h("div", {}, unseen.map(([rank, count]) => h(`span${count ? "" : ".none"}`, { "data-rank": rank }, h("small", {}, rankName(rank)), count))));

/**
 * A card game from the player's seat. `last` has each seat's latest move, where that is known.
 * Without `ownHand`, the page draws the player's cards itself.
 */
export function cardSketch({ seats, seat, mover, beat, by, wild, unseen, level }, last = {}, ownHand = true) {
  function player(number) {
    const { left, hand, role } = seats[number];
    const move = number === by ? (last[number] ?? beat) : number !== mover && last[number];
    return h(
      `.player${number === mover ? ".moving" : ""}`,
      { "data-seat": number },
      h("div", {}, h("b", {}, neighbourName(seats.length, seat, number)), role && h("em", {}, t(role)), h("small", {}, left === 0 ? t("no_cards") : t("holds", { n: left ?? "?" }))),
      move && h(`.latest${number === by ? ".top" : ""}`, {}, number === by && mover !== null && h("small", {}, t("must_beat")), cardMove(move)),
      hand?.length > 0 && (ownHand || number !== seat) && fan(hand.toReversed(), wild),
    );
  }
  // As at the table, the next player sits to the right.
  const others = seats.slice(1).map((_, i) => (seat + seats.length - 1 - i) % seats.length);
  const facts = [level && h("b", {}, t("at_level", { level: rankName(level) })), beat && by === null && h(".latest.top", {}, h("small", {}, t("must_beat")), cardMove(beat))].filter(Boolean);
  return h(".sketch.cloth", {}, unseen && counter(unseen), h(`.players${others.some((other) => seats[other].hand) ? ".open" : ""}`, {}, others.map(player)), facts.length > 0 && h(".row", {}, facts), player(seat));
}

/** The sketch of a game with open hands after more moves. `movers` has their seats, and then the seat that is next. */
export function sketchAfter(sketch, moves, movers) {
  const after = { ...structuredClone(sketch), mover: movers[moves.length] ?? null, unseen: null };
  moves.forEach((move, i) => {
    const own = after.seats[movers[i]];
    for (const name of cardsOf(move)) own.hand.splice(own.hand.indexOf(name.replace("*", "")), 1);
    own.left = own.hand.length;
    if (cardsOf(move).length) [after.beat, after.by] = [move, movers[i]];
  });
  // The trick is over when all who still hold cards have passed.
  const passed = movers.slice(moves.findLastIndex((move) => cardsOf(move).length) + 1, moves.length);
  const over = after.mover === after.by || passed.includes(after.mover) || after.seats.every(({ left }, seat) => !left || seat === after.by || passed.includes(seat));
  return over && after.mover !== null ? { ...after, beat: null, by: null } : after;
}

/** Any game's position, with some of its moves marked on the board. */
export function drawSketch(game, { sketch, understood }, moves = []) {
  if (sketch?.seats) return cardSketch(sketch);
  if (!sketch) return h("dl.sketch", {}, Object.entries(understood).map(([key, value]) => [h("dt", {}, keyLabel(key)), h("dd", {}, typeof value === "string" ? value : JSON.stringify(value))]));
  const board = boardOf(game);
  board.show({ game, scene: sketch, ply: 0, seat: 0, watching: true, running: true });
  board.hint(moves);
  return h(".sketch", { "data-game": game }, board.element);
}

/** The chance of the player's side while it is another's turn. */
export const waitingChance = ({ win_chance: chance }) => chance != null && h("p.chance", {}, t("side_chance"), h("b", {}, percent(chance)));

export const assumptions = (messages = []) => messages.length > 0 && h("ul.assumed", {}, messages.map((message) => h("li", {}, say(message))));
