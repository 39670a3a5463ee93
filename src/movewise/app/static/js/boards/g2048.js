import { figures, h, number, put } from "../dom.js";
import { t } from "../words.js";

export const ARROWS = { up: "↑", down: "↓", left: "←", right: "→" };
const KEYS = { ArrowUp: "up", ArrowDown: "down", ArrowLeft: "left", ArrowRight: "right", w: "up", s: "down", a: "left", d: "right" };

function tile(value, cell, kind, from = cell) {
  const place = { "--x": cell % 4, "--y": cell >> 2, "--from-x": from % 4, "--from-y": from >> 2 };
  return h(`.tile.${kind}`, { "data-rank": Math.min(Math.log2(value), 12), "--digits": String(value).length, ...place }, value);
}

export function board2048(actions) {
  const [scores, tiles, arrow] = [h(".figures"), h(".tiles"), h(".arrow")];
  const grid = h(".grid", { role: "img" }, Array.from({ length: 16 }, () => h(".well")), tiles, arrow);
  let last, touch;

  if (actions) {
    grid.classList.add("touchable");
    grid.onpointerdown = (event) => {
      touch = event;
      grid.setPointerCapture(event.pointerId);
    };
    grid.onpointerup = (event) => {
      const [x, y] = [event.clientX - touch.clientX, event.clientY - touch.clientY];
      const move = Math.abs(x) > Math.abs(y) ? (x > 0 ? "right" : "left") : y > 0 ? "down" : "up";
      if (Math.hypot(x, y) > 24) actions.move({ move });
    };
  }

  function show({ scene, ply, quick }) {
    if (last?.ply === ply && last.scene.score === scene.score) return;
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
    grid.setAttribute("aria-label", scene.board.map((row) => row.join(" ")).join("; "));
    last = { scene, ply };
  }

  return {
    element: h(".g2048", {}, scores, grid),
    show,
    hint: (moves) => put(arrow, moves.length > 0 && h("span", {}, ARROWS[moves[0].move])),
    key: (name) => name in KEYS && (actions.move({ move: KEYS[name] }), true),
  };
}
