// An agent's best moves, with their scores and reasons.

import { cardMove } from "./boards/card.js";
import { ARROWS } from "./boards/g2048.js";
import { h, number, percent } from "./dom.js";
import { t } from "./words.js";

const REASONS = ["gain", "lines", "lookahead", "plays_left", "empty_cells", "longest_chain", "monotonicity_penalty"];

export function moveName(game, move) {
  if (game === "2048") return `${ARROWS[move]} ${t(`way.${move}`)}`;
  if (game !== "tetris") return cardMove(move);
  const [piece, turns, column] = move.split(" ");
  return t("placement", { piece, turns: turns.slice(1), column: Number(column.slice(1)) + 1 });
}

function reasons(move) {
  const own = move.features ? REASONS.filter((name) => name !== "lines") : REASONS;
  const pairs = [...Object.entries(move.features ?? {}), ...own.map((name) => [name, move[name]])];
  const shown = pairs.filter(([, value]) => value).map(([name, value]) => [name, number(value)]);
  if ("wins_in_search" in move) shown.push(["wins_in_search", percent(move.wins_in_search)]);
  return shown.map(([name, text]) => h("span", {}, `${t(`why.${name}`, {}, name)} `, h("b", {}, text)));
}

/** `pick(move)`, if given, makes each row a button. */
export function ranking(game, advice, pick) {
  const scores = advice.moves.map((move) => move.score);
  const [low, high] = [Math.min(...scores), Math.max(...scores)];
  const row = (move, place) =>
    h(
      `${pick ? "button" : "div"}.ranked`,
      { "data-rank": place, "--share": move.probability ?? 0.08 + (0.92 * (move.score - low)) / (high - low || 1), ...(pick && { type: "button", onclick: () => pick(move) }) },
      h("i", {}, place + 1),
      h("span.name", {}, moveName(game, move.move)),
      h("b", {}, "probability" in move ? percent(move.probability) : number(move.score)),
      place === 0 && "rank" in move && h("em", {}, t("model_chose", { rank: move.rank + 1 })),
      h("span.reasons", {}, place < 3 && reasons(move)),
    );
  return [
    "win_chance" in advice && h("p.chance", {}, t("win_chance"), h("b", {}, percent(advice.win_chance))),
    advice.moves.length ? advice.moves.map(row) : h("p.note", {}, t("game_over")),
    advice.assumed && h("p.note", {}, game === "tetris" ? advice.assumed : t("assumed", { text: advice.assumed })),
  ];
}
