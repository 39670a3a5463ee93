// The well of Tetris, played by keys or by the buttons under it.

import { button, figures, h, number, put, svg } from "../../js/dom.js";
import { t } from "../../js/words.js";
import coach from "./coach.js";
import words from "./words.js";

const KEYS = { ArrowLeft: "left", ArrowRight: "right", ArrowUp: "rotate", x: "rotate", ArrowDown: "down", " ": "drop" };
const PAD = { left: "←", rotate: "↻", right: "→", down: "↓", drop: "⇊" };
const REPEATING = ["left", "right", "down"];
const [REPEAT_AFTER, REPEAT_EVERY] = [200, 60]; // milliseconds, for a button that is held

const block = ([y, x], piece, kind = "") =>
  svg("rect", { x: x + 0.05, y: y + 0.05, width: 0.9, height: 0.9, rx: 0.16, class: `block ${kind}`, "data-piece": piece });

const covers = (cells, y, x) => cells.some(([row, column]) => row === y && column === x);

/** The border of a placement, with its rank in the cell that the fewest other outlines share. */
function outline({ cells }, rank, all, onclick) {
  const has = (y, x) => covers(cells, y, x);
  const crowd = ([y, x]) => all.reduce((sum, other, place) => sum + covers(other.cells, y, x) * (place < rank ? all.length : 1), 0);
  const edges = cells.map(([y, x]) =>
    [
      !has(y - 1, x) && `M${x} ${y}h1`,
      !has(y + 1, x) && `M${x} ${y + 1}h1`,
      !has(y, x - 1) && `M${x} ${y}v1`,
      !has(y, x + 1) && `M${x + 1} ${y}v1`,
    ].filter(Boolean),
  );
  const [y, x] = cells.toSorted((a, b) => crowd(a) - crowd(b))[0];
  return svg(
    "g",
    { class: `outline ${onclick ? "once" : ""}`, "data-rank": rank, onclick },
    cells.map(([row, column]) => svg("rect", { x: column, y: row, width: 1, height: 1 })),
    svg("path", { d: edges.flat().join("") }),
    svg("text", { x: x + 0.5, y: y + 0.72 }, rank + 1),
  );
}

/** A button that acts as it goes down, and again and again while it is held. */
function padButton(key, press) {
  const label = { "aria-label": t(`key.${key}`) };
  if (!REPEATING.includes(key)) return button(PAD[key], press, key === "drop" ? "once" : "", label);
  let timer;
  const again = (delay) => (press(), (timer = setTimeout(() => element.isConnected && again(REPEAT_EVERY), delay)));
  const stop = () => clearTimeout(timer);
  const holding = { onpointerdown: () => (stop(), again(REPEAT_AFTER)), onpointerup: stop, onpointerleave: stop, onpointercancel: stop, oncontextmenu: (event) => event.preventDefault() };
  const element = button(PAD[key], ({ detail }) => detail === 0 && press(), "", { ...label, ...holding }); // a click by the keyboard
  return element;
}

function board(actions) {
  const [lines, stack, outlines, preview, scores] = [svg("path", { class: "lines" }), svg("g"), svg("g"), h(".preview"), h(".figures")];
  const well = svg("svg", { class: "well", role: "img", "aria-label": t("tetris") }, lines, stack, outlines);
  const pick = ({ move }) => actions.move({ move });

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
    element: h(".tetris", {}, well, h(".beside", {}, preview, scores), actions && h(".pad", {}, Object.keys(PAD).map((key) => padButton(key, () => actions.keys([key]))))),
    show,
    hint: (moves) => put(outlines, moves.slice(0, 3).map((move, rank, all) => outline(move, rank, all, actions ? () => pick(move) : null)).reverse()),
    pick,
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
  art: () => [..."...TTT......T...J......IJJJ.SS.IOO.SSZZIOOLLL.ZZ"].map((piece) => h(".block", { "data-piece": piece })),
};
