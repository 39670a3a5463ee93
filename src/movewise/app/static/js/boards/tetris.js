import { button, figures, h, number, put, svg } from "../dom.js";
import { t } from "../words.js";

const KEYS = { ArrowLeft: "left", ArrowRight: "right", ArrowUp: "rotate", x: "rotate", ArrowDown: "down", " ": "drop" };
const PAD = { left: "←", rotate: "↻", right: "→", down: "↓", drop: "⇊" };

const block = ([y, x], piece, kind = "") =>
  svg("rect", { x: x + 0.05, y: y + 0.05, width: 0.9, height: 0.9, rx: 0.16, class: `block ${kind}`, "data-piece": piece });

/** The border of a piece's cells, a little inside for each later rank so that outlines do not hide each other. */
function outline(cells, rank) {
  const has = (y, x) => cells.some(([row, column]) => row === y && column === x);
  const edges = cells.map(([y, x]) =>
    [
      !has(y - 1, x) && `M${x} ${y}h1`,
      !has(y + 1, x) && `M${x} ${y + 1}h1`,
      !has(y, x - 1) && `M${x} ${y}v1`,
      !has(y, x + 1) && `M${x + 1} ${y}v1`,
    ].filter(Boolean),
  );
  const [y, x] = cells[rank % cells.length];
  return svg(
    "g",
    { class: "outline", "data-rank": rank },
    cells.map(([row, column]) => svg("rect", { x: column, y: row, width: 1, height: 1 })),
    svg("path", { d: edges.flat().join("") }),
    svg("text", { x: x + 0.5, y: y + 0.72 }, rank + 1),
  );
}

export function tetrisBoard(actions) {
  const [lines, stack, outlines, preview, scores] = [svg("path", { class: "lines" }), svg("g"), svg("g"), h(".preview"), h(".figures")];
  const well = svg("svg", { class: "well", role: "img", "aria-label": t("tetris") }, lines, stack, outlines);
  const press = (key) => button(PAD[key], () => actions.keys([key]), "", { "aria-label": t(`key.${key}`) });

  function show({ scene }) {
    const [width, height] = [scene.board[0].length, scene.board.length];
    well.setAttribute("viewBox", `0 0 ${width} ${height}`);
    well.style.setProperty("--ratio", width / height);
    lines.setAttribute("d", Array.from({ length: width - 1 }, (_, x) => `M${x + 1} 0V${height}`).join(""));
    put(
      stack,
      scene.board.map((row, y) => [...row].map((piece, x) => piece !== "." && block([y, x], piece))),
      scene.ghost?.map((cell) => block(cell, scene.piece, "ghost")),
      scene.falling?.map((cell) => block(cell, scene.piece, "falling")),
    );
    const shapes = [...scene.next].map((piece) => svg("svg", { viewBox: "0 0 4 2" }, scene.shapes[piece].map((cell) => block(cell, piece))));
    put(preview, shapes.length > 0 && [h("small", {}, t("next")), shapes]);
    put(scores, figures(["score", "lines", "pieces"].map((name) => [t(name), number(scene[name])])));
  }

  return {
    element: h(".tetris", {}, well, h(".beside", {}, preview, scores), actions && h(".pad", {}, Object.keys(PAD).map(press))),
    show,
    hint: (moves) => put(outlines, moves.slice(0, 3).map((move, rank) => outline(move.cells, rank)).reverse()),
    key: (name) => name in KEYS && (actions.keys([KEYS[name]]), true),
  };
}
