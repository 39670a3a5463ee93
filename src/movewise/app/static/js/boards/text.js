// The scene of a game that brings none: what the player sees as text, and a button for each legal move.

import { playerName } from "../api.js";
import { button, figures, h, number, put, whenChanged } from "../dom.js";
import { t } from "../words.js";

const asText = (value) => (Array.isArray(value) && value.every((row) => typeof row === "string") ? value.join("\n") : typeof value === "string" ? value : JSON.stringify(value));
const seatName = ({ seat, watching }, other) => (other === seat && !watching ? t("place.south") : t("seat_number", { n: other }));

function board(actions) {
  const [seats, view, recent, moves, ending] = [h(".row"), h(".figures"), h("ol"), h(".row.legal"), h(".banner")];

  function show(state) {
    const { scene } = state;
    const player = (name, seat) => h(`span.seated${scene.mover === seat ? ".moving" : ""}`, {}, h("b", {}, seatName(state, seat)), name !== "human" && ` · ${playerName(name)}`);
    put(seats, (state.names ?? state.players).map(player));
    put(view, scene.position ? figures(Object.entries(scene.position).map(([key, value]) => [key, asText(value)])) : h("pre", {}, scene.text));
    put(recent, scene.recent.map(([seat, move]) => h("li", {}, `${seatName(state, seat)}: `, h("b", {}, move))));
    const legal = actions && state.yours ? scene.legal : [];
    whenChanged(moves, legal, () => legal.map((move) => button(move, () => actions.move({ move }), "once")));
    const { won, score } = scene.result ?? {};
    put(ending, state.players.length > 1 && scene.result && h("b", {}, `${t(won ? "won" : "not_won")} · ${t("score")} ${number(score)}`));
  }

  return {
    element: h(".panel.plain", {}, seats, view, ending, moves, h("small.note", {}, t("recent_moves")), recent),
    show,
    hint: (ranked) => [...moves.children].forEach((each) => each.classList.toggle("primary", each.textContent === ranked[0]?.move)),
    pick: ({ move }) => actions.move({ move }),
    key: () => false,
  };
}

export default {
  order: Infinity,
  board,
  seatName,
  moveName: (move) => move,
  reasons: (move) => Object.entries(move).filter(([name, value]) => typeof value === "number" && !["score", "probability", "win_chance"].includes(name)),
  art() {
    return h("b.initial", {}, [...this.name][0].toUpperCase());
  },
};
