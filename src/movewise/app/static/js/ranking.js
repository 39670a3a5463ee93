// An agent's best moves, with their numbers, and a caption that says what those are.

import { sceneOf } from "./boards/index.js";
import { h, number, percent } from "./dom.js";
import { say, t } from "./words.js";

const REASONED = 3; // moves
const SHARES = ["probability", "wins_in_search", "solved"];

export const moveName = (game, move) => sceneOf(game).moveName(move);

/** The small figures under a move. `lead` names the one that is already shown large. */
function reasons(game, move, lead) {
  const shares = SHARES.filter((name) => name !== lead && name in move).map((name) => [name, percent(Number(move[name]))]);
  const counts = sceneOf(game).reasons(move).filter(([name, value]) => value && !SHARES.includes(name));
  return [...shares, ...counts.map(([name, value]) => [name, number(value)])].map(([name, text]) => h("span", {}, `${t(`why.${name}`, {}, name)} `, h("b", {}, text)));
}

function caption({ unit = "score", chance_among: among, moves }, lead) {
  if (lead !== "win_chance") return t(`caption.${lead === "score" ? unit : lead}`);
  const unsorted = moves.some((move, place) => place > 0 && move.win_chance > moves[place - 1].win_chance + 0.005);
  return [t(among === "net" ? "caption.chance_of_net" : "caption.win_chance"), unsorted && t("caption.own_order")];
}

/** `pick(move)`, if given, makes each row a button. */
export function ranking(game, advice, pick) {
  const { moves } = advice;
  if (!moves.length) return "win_chance" in advice ? h("p.chance", {}, t("win_chance"), h("b", {}, percent(advice.win_chance))) : h("p.note", {}, t("no_moves"));
  const lead = ["win_chance", "probability", "score"].find((name) => name in moves[0]);
  const [low, high] = [Math.min(...moves.map((move) => move.score)), Math.max(...moves.map((move) => move.score))];
  const row = (move, place) =>
    h(
      pick ? "button.ranked.once" : "div.ranked",
      { "data-rank": place, "--share": lead === "score" ? 0.08 + (0.92 * (move.score - low)) / (high - low || 1) : move[lead], ...(pick && { type: "button", onclick: () => pick(move) }) },
      h("i", {}, place + 1),
      h("span.name", {}, moveName(game, move.move)),
      h("b", {}, move.proved ? t(`proved.${move.proved}`) : lead === "score" ? number(move.score) : percent(move[lead])),
      place === 0 && "rank" in move && h("em", {}, t("model_chose", { rank: move.rank + 1 })),
      h("span.reasons", {}, place < REASONED && reasons(game, move, lead)),
    );
  return [h(".rows", {}, moves.map(row)), h("p.note.caption", {}, caption(advice, lead)), advice.caveat && h("p.note.caveat", {}, say(advice.caveat)), sceneOf(game).workings?.(advice)];
}
