// A card game's table. The user sits at the bottom, and play passes to the right.

import { playerName } from "../api.js";
import { button, h, put, whenChanged } from "../dom.js";
import { t } from "../words.js";
import { card, cardsOf, rankName } from "./card.js";
import { hand } from "./hand.js";

const PLACES = { 3: ["south", "east", "west"], 4: ["south", "east", "north", "west"] };

const placeOf = ({ players, seat }, number) => PLACES[players.length][(number - seat + players.length) % players.length];

export function seatName(state, number) {
  const place = placeOf(state, number);
  return t(`place.${place === "south" && state.watching ? "watched" : place}`);
}

/** Cards side by side. `standsFor` has, for each wild among them, the rank that it takes. */
export function spread(kind, names, wild, standsFor = []) {
  const face = (name, i) => card(name, { wild: name === wild, properties: { "data-as": standsFor[i] && rankName(standsFor[i]) } });
  return h(`.spread.${kind}`, {}, names.map(face));
}

export const fanned = (names, wild) => names.map((name, i) => h(".fan", { "--turn": i - (names.length - 1) / 2 }, card(name, { wild: name === wild })));

/**
 * `game` gives what is particular to it. Each of its functions takes the table's state:
 * `facts`, `log` and `result` draw; `badge` and `isAlly` describe a seat; `calls` are the moves without cards that
 * are on offer, as { move, label, key }; `said` words such a move. It may have `wild`, and allow `grouping`.
 */
export function cardTable(actions, game) {
  const own = hand(Boolean(actions));
  const [top, log, middle, controls, counter] = [h(".facts"), h(".log"), h(".seats"), h(".controls"), h(".counter")];
  let current, advised;

  function lastMove(last, wild, toBeat) {
    if (!last.cards?.length) return h(".said", {}, last.cards ? t("pass") : game.said(last));
    return [spread("", last.cards, wild, last.stands_for), h("small", {}, toBeat && h("b", {}, t("to_beat")), last.type && h("span", {}, t(`type.${last.type}`)))];
  }

  function seatOf(state, number, wild) {
    const { scene, seat } = state;
    const [{ hand: cards, left, last }, badge, name] = [scene.seats[number], game.badge(state, number), (state.names ?? state.players)[number]];
    const toBeat = scene.top_seat === number && !scene.result;
    const marks = [placeOf(state, number), scene.mover === number && "moving", game.isAlly(state, number) && "friend", toBeat && "top"];
    return h(
      `.seat.${marks.filter(Boolean).join(".")}`,
      {},
      h(
        ".who",
        {},
        h(".back", { title: t("cards_left") }, left),
        h("div", {}, h("b", {}, seatName(state, number)), badge && h("em", {}, badge), !(name === "human" && number === seat && !state.watching) && h("small", {}, playerName(name))),
      ),
      number !== seat && cards?.length > 0 && spread("tiny", cards.toReversed(), wild),
      h(".played", {}, scene.mover !== number && last && lastMove(last, wild, toBeat)),
    );
  }

  function buttons(state) {
    const { scene } = state;
    if (state.proceed) return button(t("next_deal"), state.proceed, "gold.once", { id: "proceed" });
    if (!actions || !state.yours) return null;
    const call = ({ move, label, quiet }) => button(label, () => actions.move({ move }), quiet ? "once" : "gold.once", { "data-move": move });
    if (game.calls?.(state).length) return game.calls(state).map(call);
    const passing = scene.stage === "play" && !scene.leading && button(t("pass"), pass, "once", { id: "pass", "data-move": "pass" });
    return [passing, button(t(`do.${scene.stage}`), submit, "gold.once", { id: "play" })];
  }

  const pass = () => actions.move({ cards: [] });

  /** Play the raised cards; or with none, the advised move if that has none. */
  function submit() {
    const cards = own.chosen();
    const asAdvised = advised && `${cardsOf(advised).map((name) => name.replace("*", "")).sort()}` === `${cards.toSorted()}`;
    if (cards.length || asAdvised) actions.move(asAdvised ? { move: advised } : { cards });
    else actions.complain(t("choose_cards"));
  }

  function advise(move) {
    advised = move;
    if (move) own.choose(cardsOf(move));
    for (const each of controls.children) each.classList.toggle("advised", Boolean(move) && each.dataset.move === move);
  }

  const rememberGroups = () => game.grouping && actions && (actions.memory.groups = { deal: current.scene.deals, cards: own.groups() });

  function group() {
    if (own.chosen().length) own.group();
    else actions.complain(t("choose_cards"));
    rememberGroups();
  }

  const ungroup = () => (own.arrange([]), rememberGroups());
  const tools = game.grouping && actions && h(".tools", {}, button(t("group"), group, "once", { id: "group" }), button(t("ungroup"), ungroup, "", { id: "ungroup" }));
  const element = h(".felt", {}, h(".rim", {}, top, counter), log, middle, h(".front", {}, controls, tools), own.element);

  function show(state) {
    const [{ scene, seat }, newDeal] = [state, !current || current.scene.deals !== state.scene.deals];
    const [wild, kept] = [game.wild?.(state), actions?.memory.groups];
    current = state;
    own.show(scene.seats[seat].hand ?? [], wild);
    if (newDeal) own.arrange(kept && kept.deal === scene.deals ? kept.cards : []);
    rememberGroups();
    element.classList.toggle("ended", Boolean(scene.result));
    element.classList.toggle("leading", scene.leading && scene.stage === "play" && !scene.result);
    put(top, game.facts(state));
    put(log, game.log(state));
    put(middle, scene.seats.map((_, number) => seatOf(state, number, wild)), scene.result && h(".result", { role: "status" }, game.result(state)));
    whenChanged(controls, [state.yours, state.revision, Boolean(state.proceed)], () => buttons(state));
    const ranks = (scene.unseen ?? []).map(([rank, count]) => h(`span${count ? "" : ".none"}`, {}, h("small", {}, rankName(rank)), count));
    put(counter, h("span.caption", {}, t("unseen")), ranks);
  }

  function key(name) {
    const calls = current.yours ? (game.calls?.(current) ?? []) : [];
    const call = calls.find((each) => each.key === name);
    if (name === "ArrowLeft" || name === "ArrowRight") own.step(name === "ArrowLeft" ? -1 : 1);
    else if (name === "Escape") own.choose([]);
    else if (name === "g" && tools) group();
    else if (call) actions.move({ move: call.move });
    else if (current.yours && name === "Enter") submit();
    else if (current.yours && name === "0") pass();
    else return false;
    return true;
  }

  return {
    element,
    show,
    key,
    hint: (moves) => advise(moves[0]?.move),
    pick: ({ move }) => (cardsOf(move).length ? advise(move) : actions.move({ move })),
  };
}
