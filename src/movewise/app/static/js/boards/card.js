// Playing cards, and the moves that are made of them.

import { h } from "../dom.js";
import { t } from "../words.js";

const SUITS = { S: "♠\uFE0E", H: "♥\uFE0E", C: "♣\uFE0E", D: "♦\uFE0E" };

export const rankName = (rank) => ({ T: "10", B: t("small_joker"), R: t("big_joker") })[rank] ?? rank;

/** A card such as "SA". In a move's text it may lack its suit, or have the mark of a wild. */
export function card(name, { wild = name.endsWith("*"), tag = "span", properties = {} } = {}) {
  const [rank, suit] = [...name.replace("*", "")].reverse();
  const joker = "BR".includes(rank);
  const red = rank === "R" || (!joker && "HD".includes(suit));
  const face = joker
    ? [h("b.letters", {}, "JOKER"), h("i.pip", {}, "★")]
    : [h("b", {}, rankName(rank)), h("i", {}, SUITS[suit]), h("i.pip", {}, "JQK".includes(rank) ? { J: "♞", Q: "♛", K: "♚" }[rank] : SUITS[suit])];
  const label = joker ? rankName(rank) : `${SUITS[suit] ?? ""}${rankName(rank)}`;
  const classes = [tag, "card", red && "red", wild && "wild"].filter(Boolean).join(".");
  return h(classes, { "data-card": name, "aria-label": label, ...properties }, face);
}

/** The cards in a move's text: "33344" in DouDizhu, "Pair 9: S9 H2*" in Guandan. */
export function cardsOf(move) {
  if (move.includes(":")) return move.split(": ")[1].split(" ");
  return /^[2-9TJQKABR]+$/.test(move) ? [...move] : [];
}

export const bidName = (bid) => (bid ? t("bid", { bid }) : t("no_bid"));

/** A card move in little: its type if it declares one, and its cards. */
export function cardMove(move) {
  if (move.startsWith("bid")) return bidName(Number(move.at(-1)));
  if (move === "pass") return t("pass");
  if (!cardsOf(move).length) return t(`call.${move}`, {}, move);
  const [type, key] = move.includes(":") ? move.split(":")[0].split(" ") : [];
  const chips = cardsOf(move).map((name) => {
    const face = card(name);
    return h(`span.chip${face.classList.contains("red") ? ".red" : ""}${name.endsWith("*") ? ".wild" : ""}`, {}, face.ariaLabel);
  });
  return h("span.chips", {}, chips, type && h("small", {}, `${t(`type.${type}`)} ${key ? rankName(key) : ""}`));
}
