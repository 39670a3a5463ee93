// A curve over the minutes of training, with a band for its interval.

import { h, number, svg } from "./dom.js";
import { t } from "./words.js";

const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [420, 170, 52, 12, 10, 24];

/** Round numbers, three to six of them, that cover a range. */
function ticks(low, high) {
  const rough = (high - low || Math.abs(high) || 1) / 4;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const first = Math.floor(low / step);
  return Array.from({ length: Math.max(2, Math.ceil(high / step) - first + 1) }, (_, i) => (first + i) * step);
}

/** Each point is { x, mean, low, high }; the last two may be missing. */
export function chart(title, points) {
  const caption = h("figcaption", {}, title, h("b", {}, number(points.at(-1)?.mean)));
  if (!points.length) return h("figure.chart", {}, caption, h("p.waiting", {}, t("no_points")));
  const values = points.flatMap(({ mean, low, high }) => [low ?? mean, high ?? mean]);
  const [xs, ys] = [ticks(0, points.at(-1).x), ticks(Math.min(...values), Math.max(...values))];
  const x = (value) => LEFT + ((WIDTH - LEFT - RIGHT) * value) / xs.at(-1);
  const y = (value) => HEIGHT - BOTTOM - ((HEIGHT - BOTTOM - TOP) * (value - ys[0])) / (ys.at(-1) - ys[0]);
  const along = (name) => points.map((point) => `${x(point.x)},${y(point[name] ?? point.mean)}`);
  const label = (value) => value.toLocaleString("en-US", { maximumSignificantDigits: 4, notation: "compact" });
  const drawing = svg(
    "svg",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": title },
    ys.map((value) => [
      svg("path", { class: "rule", d: `M${LEFT} ${y(value)}H${WIDTH - RIGHT}` }),
      svg("text", { x: LEFT - 8, y: y(value) + 4, "text-anchor": "end" }, label(value)),
    ]),
    xs.map((value, i) => svg("text", { x: x(value), y: HEIGHT - 6, "text-anchor": i === xs.length - 1 ? "end" : "middle" }, i === xs.length - 1 ? t("min", { n: label(value) }) : label(value))),
    svg("polygon", { class: "band", points: [...along("high"), ...along("low").reverse()].join(" ") }),
    svg("polyline", { class: "curve", points: along("mean").join(" ") }),
    svg("circle", { cx: x(points.at(-1).x), cy: y(points.at(-1).mean), r: 3.5 }),
  );
  return h("figure.chart", {}, caption, drawing);
}
