// Stepping through a finished or recorded game, with the moves marked where an agent would differ.

import { agentsOf, api, busy, toast } from "./api.js";
import { boardOf } from "./boards/index.js";
import { button, choice, field, h, onKeys, put } from "./dom.js";
import { moveName, ranking } from "./ranking.js";
import { t } from "./words.js";

const WINDOW = 60; // moves listed, and judged, at a time

/** The games of a record file, each as its lines. A long game goes on in lines that have only moves. */
async function gamesIn(file) {
  const bytes = new Uint8Array(await file.arrayBuffer());
  const wide = bytes[0] === 0xff || bytes[1] === 0 ? "utf-16le" : bytes[0] === 0xfe || bytes[0] === 0 ? "utf-16be" : null;
  let text;
  try {
    text = new TextDecoder(wide ?? "utf-8", { fatal: true }).decode(bytes);
  } catch {
    text = new TextDecoder("gb18030").decode(bytes);
  }
  return text.trim().split(/[\r\n]\s*(?=\{)(?!\{\s*"moves")/);
}

export function openReviewPage() {
  const open = busy(async ({ target }) => {
    const games = await gamesIn(target.file.files[0]);
    const record = games[target.number.value - 1];
    if (record === undefined) throw new Error(t("only_games", { count: games.length }));
    location.hash = `#/review/${(await api("reviews", { record })).id}`;
  });
  return h(
    "form.panel.narrow",
    { onsubmit: open },
    h("h1", {}, t("review_title")),
    h("p.note", {}, t("review_how")),
    h("code", {}, "movewise eval doudizhu net --games 5 --record games.jsonl"),
    field(t("record_file"), h("input", { name: "file", type: "file", required: true })),
    field(t("which_game"), h("input", { name: "number", type: "number", value: 1, min: 1, required: true })),
    h("button.primary", { id: "open" }, t("review")),
  );
}

export async function reviewPage(signal, id) {
  const review = await api(`reviews/${id}`);
  const { game, moves, movers, players } = review;
  const [board, list, advice, count] = [boardOf(game), h(".moves"), h(".ranking"), h("output")];
  let [agent, ply, marks, asked] = ["best", 0, new Map(), 0];
  const ask = (what, query) => api(`reviews/${id}/${what}?${new URLSearchParams({ agent, ...query })}`);
  const windowOf = (at) => WINDOW * Math.floor(Math.min(at, moves.length - 1) / WINDOW);

  async function marksFrom(first) {
    if (!marks.has(first)) marks.set(first, ask("marks", { first, count: WINDOW }));
    return (await marks.get(first)).marks;
  }

  function entry(at, mark) {
    const who = players.length > 1 && h("small", {}, t(`place.${(players.length === 3 ? ["watched", "east", "west"] : ["watched", "east", "north", "west"])[(movers[at] - review.seat + players.length) % players.length]}`));
    const parts = [h("small", {}, at + 1), who, h("span", {}, moveName(game, moves[at])), mark && h("span.instead", {}, t("instead"), moveName(game, mark))];
    return button(parts, () => go(at), mark ? "marked" : "", { "aria-current": at === ply && "step", tabindex: -1 });
  }

  async function go(to) {
    [ply, asked] = [Math.max(0, Math.min(to, moves.length)), asked + 1];
    const [mine, first] = [asked, windowOf(ply)];
    slider.value = ply;
    count.value = `${ply} / ${moves.length}`;
    try {
      const moment = await ask("moment", { ply });
      if (mine !== asked) return;
      board.show({ ...review, ...moment, watching: true });
      board.hint(moment.advice?.moves ?? []);
      put(advice, moment.advice && ranking(game, moment.advice));
    } catch (error) {
      return toast(error);
    }
    listMoves(first, []);
    // A searching agent takes seconds over a window, so the page does not wait for the marks.
    marksFrom(first).then(
      (marked) => mine === asked && listMoves(first, marked),
      (error) => (marks.delete(first), toast(error)),
    );
  }

  function listMoves(first, marked) {
    put(list, moves.slice(first, first + WINDOW).map((_, i) => entry(first + i, marked[i])));
    list.scrollTop = (list.querySelector("[aria-current]") ?? list.lastChild).offsetTop - list.clientHeight / 2;
  }

  async function nextMark() {
    for (let first = windowOf(ply); first < moves.length && !signal.aborted; first += WINDOW) {
      const found = (await marksFrom(first)).findIndex((mark, i) => mark && first + i > ply);
      if (found >= 0) return go(first + found);
    }
    toast({ message: t("no_more_marks") });
  }

  const slider = h("input", { type: "range", min: 0, max: moves.length, value: 0, "aria-label": t("moves"), oninput: () => go(Number(slider.value)) });
  const steps = { ArrowLeft: () => ply - 1, ArrowRight: () => ply + 1, Home: () => 0, End: () => moves.length };
  onKeys(signal, (name) => name in steps && (go(steps[name]()), true));
  const controls = h(
    ".row.stepper",
    {},
    button("←", () => go(ply - 1), "", { "aria-label": t("back") }),
    slider,
    button("→", () => go(ply + 1), "", { "aria-label": t("forward"), id: "forward" }),
    count,
  );
  const chooser = choice("agent", await agentsOf(game), agent, (name) => (([agent, marks] = [name, new Map()]), go(ply)));
  await go(0);
  return h(
    ".stage",
    { "data-game": game },
    h(".board", {}, board.element, controls),
    h("aside.panel", {}, h("h1", {}, `${t(game)} · ${t("review")}`), field(t("role.judge"), chooser), list, button(t("next_mark"), busy(nextMark), "", { id: "next-mark" }), advice),
  );
}
