// What both Tetris games draw alike: the well, its blocks and hints, the buttons for touch, and a board to edit.

import { button, h, put, svg } from "../dom.js";
import { addWords, t } from "../words.js";
import words from "../words/well.js";

addWords(words);

export const REPEATING = ["left", "right", "down"];
const SIGNS = { left: "←", right: "→", down: "↓", drop: "⇊", rotate: "↻", cw: "↻", ccw: "↺", hold: "⇄" };
const [WIDTH, HEIGHT] = [10, 20];

export const keySign = (key) => SIGNS[key];
export const pieceChoices = () => [..."IOTSZJL"].map((piece) => [piece, piece]);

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

/** Calls `act` at once, and from `after` milliseconds on again and `every` so often, until it is stopped. */
export function repeater(act, { after, every }) {
  let timer;
  const stop = () => clearTimeout(timer);
  const again = (delay, repeated) => ((timer = setTimeout(() => again(every, true), delay)), act(repeated));
  return { start: () => (stop(), again(after, false)), stop };
}

/** A button that acts as it goes down, and again and again while it is held. */
export function padButton(key, press, pace) {
  const label = { "aria-label": t(`key.${key}`), "data-key": key };
  if (!REPEATING.includes(key)) return button(SIGNS[key], () => press(false), key === "drop" ? "once" : "", label);
  const { start, stop } = repeater((repeated) => (element.isConnected ? press(repeated) : stop()), pace);
  const holding = { onpointerdown: start, onpointerup: stop, onpointerleave: stop, onpointercancel: stop, oncontextmenu: (event) => event.preventDefault() };
  const element = button(SIGNS[key], ({ detail }) => detail === 0 && press(false), "", { ...label, ...holding }); // a click by the keyboard
  return element;
}

/** A piece outside the well. `shapes` has each one's cells. */
export const shapeOf = (piece, shapes) => svg("svg", { viewBox: "0 0 4 2" }, piece && shapes[piece].map((cell) => block(cell, piece)));

/** The stack, the falling piece and its ghost. A scene's `sky` is the rows at the top that lie over the walls. */
export function well(label, actions) {
  const [ground, lines, stack, outlines] = [svg("rect", { class: "ground", rx: 0.2 }), svg("path", { class: "lines" }), svg("g"), svg("g")];
  const element = svg("svg", { class: "well", role: "img", "aria-label": label }, ground, lines, stack, outlines);
  const pick = ({ move }) => actions.move({ move });

  function show(scene) {
    const [width, height, sky] = [scene.board[0].length, scene.board.length, scene.sky ?? 0];
    element.setAttribute("viewBox", `0 0 ${width} ${height}`);
    element.style.setProperty("--ratio", width / height);
    for (const [name, value] of Object.entries({ y: sky, width, height: height - sky })) ground.setAttribute(name, value);
    lines.setAttribute("d", Array.from({ length: width - 1 }, (_, x) => `M${x + 1} ${sky}V${height}`).join(""));
    put(
      stack,
      scene.board.map((row, y) => [...row].map((piece, x) => piece !== "." && block([y, x], piece))),
      scene.ghost?.map((cell) => block(cell, scene.piece, "ghost")),
      scene.falling?.map((cell) => block(cell, scene.piece, "falling")),
    );
  }

  const hint = (moves) => put(outlines, moves.slice(0, 3).map((move, rank, all) => outline(move, rank, all, actions ? () => pick(move) : null)).reverse());
  return { element, show, hint, pick };
}

/** The picture on the first page, from the letters of its cells, eight to a row. */
export const wellArt = (cells) => [...cells].map((piece) => h(".block", { "data-piece": piece }));

/** For `boardField`. */
export const wellEditor = {
  kind: "tall",
  cells: (board) => [...Array(Math.max(0, HEIGHT - board.length)).fill(".".repeat(WIDTH)), ...board].map((row) => [...row].map((cell) => Number(cell !== "."))),
  // Without the empty rows at the top; an empty board keeps its last.
  text: (rows) => rows.slice(rows.findIndex((row) => row.includes(1))).map((row) => row.map((cell) => ".#"[cell]).join("")).join("\n"),
  spare: (rows) => (rows.slice(0, 10).flat().includes(1) ? 0 : 9), // until the stack reaches them
  draw: (cell) => cell === 1 && h("i.filled"),
};
