// A game from its first move to its last: the chance to win, or in a board game what each move cost.

import { h, number, svg } from "./dom.js";
import { t } from "./words.js";

const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [360, 120, 38, 8, 8, 18];
const MOST_BARS = 150;
export const FAULTS = ["inaccuracy", "mistake", "blunder"];

function chanceLine(rows, seat, ending, x, y) {
  const chances = [...rows.map((row) => row.chances[seat]), ending];
  // A move of the seat's own falls at once to the chance that it left.
  const after = (row) => (row?.seat === seat && row.loss ? [[row.number - 0.5, row.win_chance]] : []);
  const points = chances.flatMap((chance, ply) => (chance == null ? [] : [[ply, chance], ...after(rows[ply])]));
  if (!points.length) return null;
  const path = points.map(([ply, chance]) => `${x(ply)},${y(chance)}`).join(" ");
  return [
    svg("polygon", { class: "band", points: `${x(points[0][0])},${y(0)} ${path} ${x(points.at(-1)[0])},${y(0)}` }),
    svg("polyline", { class: "curve", points: path }),
    rows.filter((row) => FAULTS.includes(row.grade)).map((row) => svg("circle", { "data-grade": row.grade, cx: x(row.number - 0.5), cy: y(row.win_chance), r: 4 })),
  ];
}

/** In a long game one bar stands for several moves, and shows the dearest of them. */
function dearest(rows, length) {
  const bars = new Map();
  for (const row of rows) {
    const place = Math.floor((MOST_BARS * row.number) / length);
    if (row.loss > (bars.get(place)?.loss ?? 0)) bars.set(place, row);
  }
  return [...bars.values()];
}

/** `rows` are the first of a game's `length` moves. `ending` is the last chance, 1 or 0, once all are judged. */
export function costGraph({ rows, unit, seat, length, ending }, ply, go) {
  const bars = unit !== "win_chance" && dearest(rows, length);
  const top = bars ? Math.max(0, ...bars.map((row) => row.loss)) || 1 : 1;
  const x = (at) => LEFT + ((WIDTH - LEFT - RIGHT) * at) / (length || 1);
  const y = (value) => HEIGHT - BOTTOM - ((HEIGHT - BOTTOM - TOP) * value) / top;
  const label = (value) => (bars ? value.toLocaleString("en-US", { maximumSignificantDigits: 2, notation: "compact" }) : `${100 * value}%`);

  /** A tap near a marked move means that move. */
  function onclick({ clientX, currentTarget }) {
    const box = currentTarget.getBoundingClientRect();
    const at = ((clientX - box.left) * WIDTH) / box.width;
    const distance = (row) => Math.abs(x(row.number - 0.5) - at);
    const [near] = (bars || rows.filter((row) => FAULTS.includes(row.grade))).toSorted((a, b) => distance(a) - distance(b));
    go(near && distance(near) < 8 ? near.number - 1 : Math.round(((at - LEFT) * length) / (WIDTH - LEFT - RIGHT)));
  }

  const drawing = svg(
    "svg",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": t(`graph.${unit}`), onclick },
    [0, top / 2, top].map((value) => [svg("path", { class: "rule", d: `M${LEFT} ${y(value)}H${WIDTH - RIGHT}` }), svg("text", { x: LEFT - 5, y: y(value) + 4, "text-anchor": "end" }, label(value))]),
    svg("text", { x: LEFT, y: HEIGHT - 3 }, t("move_number", { n: 1 })),
    svg("text", { x: WIDTH - RIGHT, y: HEIGHT - 3, "text-anchor": "end" }, number(length)),
    svg("path", { class: "cursor", d: `M${x(ply)} ${TOP}V${y(0)}` }),
    bars ? bars.map((row) => svg("path", { class: "bar", "data-grade": row.grade, d: `M${x(row.number - 1)} ${y(0)}V${y(row.loss)}` })) : chanceLine(rows, seat, ending, x, y),
  );
  return h("figure.chart.costs", {}, h("figcaption", {}, t(`graph.${unit}`)), drawing);
}
