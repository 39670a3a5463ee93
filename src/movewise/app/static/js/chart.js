// Curves, each with a band for its interval.

import { h, svg } from "./dom.js";
import { t } from "./words.js";

const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [420, 170, 52, 12, 10, 24];
const COLOURS = ["#17594a", "#d9822b", "#4a6fd1", "#b0408f", "#7a8a1e", "#1d9bb0", "#c62f36", "#555f66"];

export const colourOf = (place) => COLOURS[place % COLOURS.length];
const label = (value) => value.toLocaleString("en-US", { maximumSignificantDigits: 4, notation: "compact" });

/** Round numbers, three to six of them, that cover a range. */
function ticks(low, high) {
  const rough = (high - low || Math.abs(high) || 1) / 4;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const first = Math.floor(low / step);
  return Array.from({ length: Math.max(2, Math.ceil(high / step) - first + 1) }, (_, i) => (first + i) * step);
}

/**
 * Several curves on the same axes. A curve is a list of { x, mean, low, high }; the last two may be missing.
 * `unit` is the key of the words for the last number of the x axis.
 */
export function curves(title, all, unit = "min") {
  const last = (points, place) => points.length > 0 && h("b", { "--colour": colourOf(place) }, points.at(-1).mean.toLocaleString("en-US", Math.abs(points.at(-1).mean) < 1 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 2 }));
  const caption = h("figcaption", {}, h("span", {}, title), all.map(last));
  if (!all.flat().length) return h("figure.chart", {}, caption, h("p.waiting", {}, t("no_points")));
  const values = all.flat().flatMap(({ mean, low, high }) => [low ?? mean, high ?? mean]);
  const [xs, ys] = [ticks(0, Math.max(...all.flat().map((point) => point.x))), ticks(Math.min(...values), Math.max(...values))];
  const x = (value) => LEFT + ((WIDTH - LEFT - RIGHT) * value) / xs.at(-1);
  const y = (value) => HEIGHT - BOTTOM - ((HEIGHT - BOTTOM - TOP) * (value - ys[0])) / (ys.at(-1) - ys[0]);

  function curve(points, place) {
    const along = (name) => points.map((point) => `${x(point.x)},${y(point[name] ?? point.mean)}`);
    return svg(
      "g",
      { "--colour": colourOf(place) },
      svg("polygon", { class: "band", points: [...along("high"), ...along("low").reverse()].join(" ") }),
      svg("polyline", { class: "curve", points: along("mean").join(" ") }),
      svg("circle", { cx: x(points.at(-1).x), cy: y(points.at(-1).mean), r: 3.5 }),
    );
  }

  const drawing = svg(
    "svg",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": title },
    ys.map((value) => [
      svg("path", { class: "rule", d: `M${LEFT} ${y(value)}H${WIDTH - RIGHT}` }),
      svg("text", { x: LEFT - 8, y: y(value) + 4, "text-anchor": "end" }, label(value)),
    ]),
    xs.map((value, i) => svg("text", { x: x(value), y: HEIGHT - 6, "text-anchor": i === xs.length - 1 ? "end" : "middle" }, i === xs.length - 1 ? t(unit, { n: label(value) }) : label(value))),
    all.map((points, place) => points.length > 0 && curve(points, place)),
  );
  return h("figure.chart", {}, caption, drawing);
}

export const chart = (title, points, unit) => curves(title, [points], unit);
