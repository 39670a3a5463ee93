// The board of 2048, played by keys or by swipes.

import { figures, h, number, put } from "../../js/dom.js";
import { t } from "../../js/words.js";
import coach from "./coach.js";
import words from "./words.js";

export const ARROWS = { up: "↑", down: "↓", left: "←", right: "→" };
const KEYS = { ArrowUp: "up", ArrowDown: "down", ArrowLeft: "left", ArrowRight: "right", w: "up", s: "down", a: "left", d: "right" };
const SHORTEST_SWIPE = 24; // pixels

const place = (cell) => ({ "--x": cell % 4, "--y": cell >> 2 });

function tile(value, cell, kind, from = cell) {
  const look = { "data-rank": Math.min(Math.log2(value), 12), "--digits": String(value).length };
  return h(`.tile.${kind}`, { ...look, ...place(cell), "--from-x": from % 4, "--from-y": from >> 2 }, value);
}

function board(actions) {
  const [scores, tiles, arrow] = [h(".figures"), h(".tiles"), h(".arrow")];
  const grid = h(".grid", { role: "img" }, Array.from({ length: 16 }, (_, cell) => h(".well", place(cell))), tiles, arrow);
  let last, touch;

  if (actions) {
    grid.classList.add("touchable");
    grid.onpointerdown = (event) => {
      touch = event;
      grid.setPointerCapture(event.pointerId);
    };
    grid.onpointerup = (event) => {
      const [x, y] = touch ? [event.clientX - touch.clientX, event.clientY - touch.clientY] : [0, 0];
      const move = Math.abs(x) > Math.abs(y) ? (x > 0 ? "right" : "left") : y > 0 ? "down" : "up";
      touch = null;
      if (Math.hypot(x, y) > SHORTEST_SWIPE) actions.move({ move });
    };
  }

  function show({ scene, ply, quick }) {
    if (last && last.ply === ply && `${last.scene.board}` === `${scene.board}`) return;
    const [cells, before] = [scene.board.flat(), last?.scene.board.flat()];
    const slides = last?.ply === ply - 1 && !quick ? scene.slides : null;
    const drawn = cells.map((value, cell) => {
      const sources = slides?.filter(([, to]) => to === cell).map(([from]) => from);
      if (!value || !sources) return value ? tile(value, cell, "") : null;
      const sliding = sources.map((from) => tile(before[from], cell, "sliding", from));
      return sources.length === 1 ? sliding : [sliding, tile(value, cell, sources.length ? "merged" : "new")];
    });
    put(tiles, drawn);
    put(scores, figures([[t("score"), number(scene.score)], [t("situation"), number(scene.situation)], [t("moves"), number(ply)]]));
    scores.children[1].title = t("situation_means");
    grid.setAttribute("aria-label", scene.board.map((row) => row.join(" ")).join("; "));
    last = { scene, ply };
  }

  return {
    element: h(".g2048", {}, scores, grid, actions && h("p.note.swipe", {}, t("swipe"))),
    show,
    hint: (moves) => put(arrow, moves.length > 0 && h("span", {}, ARROWS[moves[0].move])),
    pick: ({ move }) => actions.move({ move }),
    key: (name) => name in KEYS && (actions.move({ move: KEYS[name] }), true),
  };
}

export default {
  order: 4,
  words,
  coach,
  board,
  rapid: true,
  moveName: (move) => `${ARROWS[move]} ${t(`way.${move}`)}`,
  reasons: (move) => ["gain", "empty_cells", "longest_chain", "monotonicity_penalty"].map((name) => [name, move[name]]),
  rules: {},
  art: () => [2, 16, 512, 2048].map((value, cell) => tile(value, cell, "")),
};
