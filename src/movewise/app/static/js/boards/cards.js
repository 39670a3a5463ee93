// The table of both card games. The user sits at the bottom, and play passes to the right.

import { agentLabel } from "../api.js";
import { button, h, put } from "../dom.js";
import { t } from "../words.js";
import { bidName, card, cardsOf, rankName } from "./card.js";
import { hand } from "./hand.js";

const PLACES = { 3: ["south", "east", "west"], 4: ["south", "east", "north", "west"] };

const spread = (kind, names, wild) => h(`.spread.${kind}`, {}, names.map((name) => card(name, { wild: name === wild })));

function lastMove(last, wild) {
  if (!last) return null;
  if (!last.cards?.length) return h(".said", {}, last.cards ? t("pass") : bidName(last.bid));
  return [spread("", last.cards, wild), last.type && h("small", {}, t(`type.${last.type}`))];
}

function seatName({ scene, seat, watching }, number) {
  const place = PLACES[scene.seats.length][(number - seat + scene.seats.length) % scene.seats.length];
  return t(`place.${place === "south" && watching ? "watched" : place}`);
}

function facts(state) {
  const { scene, seat, rules } = state;
  if (scene.level) {
    const [ours, theirs] = [scene.levels[seat % 2], scene.levels[1 - (seat % 2)]].map(rankName);
    return [h("b", {}, t("level", { level: rankName(scene.level) })), rules.match && h("span", {}, t("levels", { ours, theirs }))];
  }
  return [h("b", {}, t("stake", { stake: scene.stake })), scene.bottom && spread("tiny", scene.bottom)];
}

function news(state) {
  const { scene, seat } = state;
  const order = (seats) => seats.map((number) => seatName(state, number)).join(" › ");
  if (scene.result?.points) {
    const points = scene.result.points[seat];
    return h(".result", {}, h("b", {}, t(points > 0 ? "won" : "lost")), t("points", { points: `${points > 0 ? "+" : ""}${points}` }));
  }
  if (scene.result) return h(".result", {}, h("b", {}, t(scene.result.team === seat % 2 ? "won" : "lost")), order(scene.result.order));
  if (!scene.last_deal) return null;
  return h("small", {}, t("last_deal", { order: order(scene.last_deal.order) }), scene.last_deal.resisted && ` · ${t("resisted")}`);
}

export function cardTable(actions) {
  const own = hand(Boolean(actions));
  const [top, middle, controls, counter] = [h(".facts"), h(".seats"), h(".controls"), h(".counter")];
  const play = (cards) => actions.move({ cards });
  let current;

  function seatOf(state, number, wild) {
    const { scene, seat, players } = state;
    const [{ hand: cards, left, last, landlord, place }, count] = [scene.seats[number], scene.seats.length];
    const badge = scene.level ? place && t(`out.${place}`) : scene.stage === "play" && t(landlord ? "landlord" : "peasant");
    const friend = count === 4 ? number % 2 === seat % 2 : scene.stage === "play" && landlord === scene.seats[seat].landlord;
    const human = number === seat && !state.watching;
    return h(
      `.seat.${PLACES[count][(number - seat + count) % count]}${scene.mover === number ? ".moving" : ""}${friend ? ".friend" : ""}`,
      {},
      h(
        ".who",
        {},
        h(".back", { title: t("cards_left") }, left),
        h("div", {}, h("b", {}, seatName(state, number)), badge && h("em", {}, badge), !human && h("small", {}, agentLabel(players[number]))),
      ),
      number !== seat && cards?.length > 0 && spread("tiny", cards.toReversed(), wild),
      h(".played", {}, scene.mover !== number && lastMove(last, wild)),
    );
  }

  function buttons({ scene }) {
    if (scene.stage === "bid") return scene.bids.map((bid) => button(bidName(bid), () => actions.move({ move: `bid ${bid}` }), bid ? "gold" : ""));
    const passing = scene.stage === "play" && !scene.leading && button(t("pass"), () => play([]), "", { id: "pass" });
    return [passing, button(t(`do.${scene.stage}`), submit, "gold", { id: "play" })];
  }

  function submit() {
    if (own.chosen().length) play(own.chosen());
    else actions.complain(t("choose_cards"));
  }

  function show(state) {
    const { scene, seat } = (current = state);
    const wild = scene.level && `H${scene.level}`;
    own.show(scene.seats[seat].hand, wild);
    put(top, facts(state));
    put(middle, scene.seats.map((_, number) => seatOf(state, number, wild)), h(".news", { "aria-live": "polite" }, news(state)));
    put(controls, actions && state.yours && buttons(state));
    const ranks = scene.unseen.map(([rank, count]) => h(`span${count ? "" : ".none"}`, {}, h("small", {}, rankName(rank)), count));
    put(counter, ranks).title = t("unseen");
  }

  function key(name) {
    const turn = current.yours && current.scene.stage;
    if (name === "ArrowLeft" || name === "ArrowRight") own.step(name === "ArrowLeft" ? -1 : 1);
    else if (name === "Escape") own.choose([]);
    else if (turn === "bid" && "0123".includes(name)) actions.move({ move: `bid ${name}` });
    else if (turn && name === "Enter") submit();
    else if (turn && name === "0") play([]);
    else return false;
    return true;
  }

  return {
    element: h(".felt", {}, h(".rim", {}, top, counter), middle, actions && controls, own.element),
    show,
    key,
    hint: (moves) => moves.length > 0 && own.choose(cardsOf(moves[0].move)),
  };
}
