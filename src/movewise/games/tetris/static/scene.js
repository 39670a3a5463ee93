// The well of Tetris, played by keys or by the buttons under it.

import { REPEATING, padButton, shapeOf, well, wellArt } from "../../js/boards/well.js";
import { figures, h, number, put } from "../../js/dom.js";
import { t } from "../../js/words.js";
import coach from "./coach.js";
import words from "./words.js";

const KEYS = { ArrowLeft: "left", ArrowRight: "right", ArrowUp: "rotate", x: "rotate", ArrowDown: "down", " ": "drop" };
const PAD = ["left", "rotate", "right", "down", "drop"];
const PACE = { after: 200, every: 60 }; // milliseconds, for a button that is held

function board(actions) {
  const [field, preview, scores] = [well(t("tetris"), actions), h(".preview"), h(".figures")];

  function show({ scene }) {
    field.show(scene);
    put(preview, scene.next.length > 0 && [h("small", {}, t("next")), [...scene.next].map((piece) => shapeOf(piece, scene.shapes))]);
    put(scores, figures(["score", "lines", "pieces"].map((name) => [t(name), number(scene[name])])));
  }

  return {
    ...field,
    element: h(".tetris", {}, field.element, h(".beside", {}, preview, scores), actions && h(".pad", {}, PAD.map((key) => padButton(key, () => actions.keys([key]), PACE)))),
    show,
    key(name, held) {
      if (name in KEYS && (!held || REPEATING.includes(KEYS[name]))) actions.keys([KEYS[name]]);
      return name in KEYS;
    },
  };
}

function moveName(move) {
  const [piece, turns, column] = move.split(" ");
  return t("placement", { piece, turns: turns.slice(1), column: Number(column.slice(1)) + 1 });
}

export default {
  order: 3,
  words,
  coach,
  board,
  rapid: true,
  tick: ({ scene }) => ({ keys: ["gravity"], after: Math.max(150, 800 - 6 * scene.lines) }),
  ending: ({ scene }) => t(scene.capped ? "capped" : "game_over"),
  moveName,
  reasons: (move) => [...Object.entries(move.features ?? { lines: move.lines }), ["lookahead", move.lookahead]],
  rules: { height: [20, 10, 14], preview: [1, 0, 2, 3], randomizer: ["uniform", "bag"] },
  art: () => wellArt("...TTT......T...J......IJJJ.SS.IOO.SSZZIOOLLL.ZZ"),
};
