// A finished game by what each move cost: a graph, the worst moves, and the played move beside the better one.

import { agentsOf, api, busy, playerName, toast } from "./api.js";
import { boardOf, sceneOf } from "./boards/index.js";
import { costGraph, FAULTS } from "./cost-graph.js";
import { button, choice, field, h, number, onKeys, percent, put } from "./dom.js";
import { draft } from "./draft.js";
import { moveName, ranking } from "./ranking.js";
import { assumptions, cardSketch, neighbourName } from "./sketch.js";
import words from "./words/review.js";
import { addWords, t } from "./words.js";

addWords(words);

const LISTED = 60; // moves at a time
const MARKS = { inaccuracy: "?!", mistake: "?", blunder: "??" };

const amount = (unit, loss) => t(`loss.${unit}`, { n: unit === "win_chance" ? (100 * loss).toFixed(1) : loss < 0.1 ? Number(loss.toPrecision(1)) : number(loss) });
const gradeMark = ({ grade }) => grade in MARKS && h("b.grade", { "data-grade": grade, title: t(`grade.${grade}`) }, MARKS[grade]);

/** The played move beside the better one, each with its worth. */
function comparison(game, row, unit) {
  const worth = (prefix) => (unit === "win_chance" ? t("chance_after", { chance: percent(row[`${prefix}win_chance`]) }) : unit !== "safety" && t(`worth.${unit}`, { n: number(row[`${prefix}score`]) }));
  const box = (kind, move, prefix) => h(`.${kind}`, {}, h("small", {}, t(`move.${kind}`)), h("b", {}, moveName(game, move)), row.grade && h("small", {}, worth(prefix)));
  return h(".comparison", {}, box("made", row.move, ""), row.loss > 0 && box("better", row.best, "best_"));
}

function totals({ decisions, mean_loss: mean, grades }, unit) {
  const counts = unit !== "score" && FAULTS.map((grade) => h("span", {}, h("b.grade", { "data-grade": grade }, grades[grade] ?? 0), t(`count.${grade}`)));
  return [h(".grades", {}, counts), decisions > 0 && h("p.note", {}, t("mean_of_choices", { cost: amount(unit, mean), n: number(decisions) }))];
}

export async function reviewPage(signal, id) {
  const review = await api(`reviews/${id}`);
  const { game, moves, movers, players, seen, winners } = review;
  const [view, agents] = [draft(`review/${id}`, { seat: review.seat, ply: null }), await agentsOf(game)];
  if (!agents.some(([name]) => name === view.agent)) view.agent = "best";
  const [board, table, graph, summary, worst, list, verdict, others, count] = [boardOf(game), h(".board"), h("div"), h(".summary"), h(".moves.worst"), h(".moves.all"), h(".verdict", { "aria-live": "polite" }), h(".ranking"), h("output")];
  const whose = h("small");
  let [costs, drawn, untouched] = [null, 0, view.ply === null];
  view.ply ??= 0;
  const ask = (what, query) => api(`reviews/${id}/${what}?${new URLSearchParams({ agent: view.agent, seat: view.seat, ...query })}`);
  const rowAt = (ply) => costs.rows[ply] ?? { number: ply + 1, seat: movers[ply], move: moves[ply] };
  const isOwn = () => view.seat === review.seat && players[view.seat].includes("human");
  // The names are those on the picture: a game that was dealt here has its table, and a typed one a sketch.
  const seatName = (seat) => (review.retryable ? sceneOf(game).seatName({ players, seat: view.seat, watching: !isOwn() }, seat) : neighbourName(players.length, view.seat, seat));

  /** On a phone the board is below the graph and the worst moves. */
  const turnTo = (ply) => go(ply).then(() => table.scrollIntoView({ block: "nearest" }));

  function entry(row, withSeat) {
    const cost = row.loss > 0 && h("small.cost", {}, `−${amount(costs.unit, row.loss)}`);
    const parts = [h("small", {}, row.number), withSeat && h("small", {}, seatName(row.seat)), h("span", {}, moveName(game, row.move)), gradeMark(row), cost];
    return button(parts, () => turnTo(row.number - 1), "", { "data-grade": row.grade, "aria-current": row.number === view.ply + 1 && "step" });
  }

  function drawCosts() {
    const { ply, seat } = view;
    const [row, first, done] = [ply < moves.length && rowAt(ply), LISTED * Math.floor(Math.min(ply, moves.length - 1) / LISTED), costs.rows.length === moves.length];
    page.dataset.judged = done;
    put(whose, !isOwn() && playerName(players[seat]));
    put(graph, costs.unit && costGraph({ ...costs, seat, length: moves.length, ending: done && winners ? Number(winners.includes(seat)) : null }, ply, go));
    put(summary, costs.error ? h("p.error", {}, costs.error) : !done && h("p.note", { "aria-busy": "true" }, t("judging", { done: number(costs.rows.length), all: number(moves.length) })), costs.unit && totals(costs.seats[0], costs.unit));
    put(worst, h("h2", {}, t(isOwn() ? "my_worst" : "its_worst")), costs.worst?.map((each) => entry(each, false)), done && !costs.worst?.length && h("p.note", {}, t("no_worst")));
    put(list, moves.slice(first, first + LISTED).map((_, i) => entry(rowAt(first + i), players.length > 1)));
    list.scrollTop = (list.querySelector("[aria-current]")?.offsetTop ?? list.scrollHeight) - list.clientHeight / 2;
    if (!row) return put(verdict, h("p", {}, h("b", {}, t(!winners ? "last_position" : winners.includes(seat) ? "seat_won" : "seat_lost"))));
    const graded = row.grade && h("span", { "data-grade": row.grade }, h("b.graded", {}, t(`grade.${row.grade}`)), row.loss > 0 && t(`cost.${costs.unit}`, { cost: amount(costs.unit, row.loss) }));
    put(verdict, h("p", {}, h("span.note", {}, t("move_number", { n: row.number }), players.length > 1 && ` · ${seatName(row.seat)}`), graded), comparison(game, row, costs.unit));
  }

  /** The better move is marked on the board first, and then the one played. */
  async function drawBoard() {
    const [mine, { ply, seat }] = [++drawn, view];
    const row = ply < moves.length && rowAt(ply);
    const moment = await ask("position", { ply, ...(row.loss > 0 && { better: row.best }) });
    if (mine !== drawn) return;
    if (moment.sketch) put(table, cardSketch(moment.sketch, Object.fromEntries(movers.slice(0, ply).map((mover, i) => [mover, moves[i]]))));
    else {
      board.show({ ...review, ...moment, names: players, seat, watching: !isOwn(), running: ply < moves.length, reviewing: true });
      board.hint(row.seat === seat ? moment.moves : []);
      if (!table.firstChild) put(table, board.element);
    }
    if (!others.parentNode.open) return;
    put(others, h("p.note", { "aria-busy": "true" }, t("loading")));
    const { advice } = await ask("moment", { ply });
    if (mine === drawn) put(others, advice ? ranking(game, advice) : h("p.note", {}, t("no_ranking")));
  }

  function go(to) {
    [view.ply, untouched] = [Math.max(0, Math.min(to, moves.length)), false];
    return draw();
  }

  function draw() {
    [slider.value, count.value, retry.disabled] = [view.ply, `${Math.min(view.ply + 1, moves.length)} / ${moves.length}`, view.ply === moves.length];
    drawCosts();
    return drawBoard().catch(toast);
  }

  /** A searching agent takes a while, so the costs come in parts. At the end the page turns to the worst move. */
  async function judge() {
    const mine = (costs = { rows: [] });
    while (!signal.aborted && mine.rows.length < moves.length && !mine.error) {
      const [first, { rows = [], ...rest }] = [mine.rows.length, await ask("costs", { first: mine.rows.length }).catch(({ message }) => ({ error: message }))];
      if (mine !== costs) return;
      Object.assign(mine, rest).rows.push(...rows);
      drawCosts();
      if (first <= view.ply && view.ply < mine.rows.length) drawBoard().catch(toast);
    }
    if (untouched && mine.worst?.length && !signal.aborted) go(mine.worst[0].number - 1);
  }

  function nextFault() {
    const faults = costs.rows.filter((row) => FAULTS.includes(row.grade));
    const among = faults.length ? faults : costs.rows.filter((row) => row.loss > 0);
    if (among.length) turnTo((among.find((row) => row.number > view.ply + 1) ?? among[0]).number - 1);
    else toast({ message: t("none_so_far") });
  }

  const again = busy(async () => (location.hash = `#/table/${(await api(`reviews/${id}/retry`, { ply: view.ply, seat: view.seat })).id}`));
  const retry = button(t("retry_here"), again, "primary", { id: "retry", hidden: !review.retryable });
  const slider = h("input", { type: "range", min: 0, max: moves.length, "aria-label": t("all_moves"), oninput: () => go(Number(slider.value)) });
  const steps = { ArrowLeft: () => view.ply - 1, ArrowRight: () => view.ply + 1, Home: () => 0, End: () => moves.length };
  onKeys(signal, (name) => name in steps && (go(steps[name]()), true));
  const stepper = h(".row.stepper", {}, button("←", () => go(view.ply - 1), "", { "aria-label": t("back") }), slider, button("→", () => go(view.ply + 1), "", { "aria-label": t("forward"), id: "forward" }), count);
  const rejudge = (key) => (value) => ((view[key] = key === "seat" ? Number(value) : value), judge(), draw());
  const seats = seen.map((seat) => [String(seat), `${t("seat_number", { n: seat })} · ${playerName(players[seat])}`]);
  const page = h(
    ".review",
    { "data-game": game },
    h("section.panel.overview", {}, h("h1", {}, `${t(game)} · ${t("review")}`, whose), graph, summary, worst),
    table,
    h("section.panel.judgement", {}, verdict, stepper, h(".thumb", {}, button(t("next_fault"), nextFault, "", { id: "next-mark" }), retry)),
    h(
      "section.panel.rest",
      {},
      h(".settings", {}, field(t("judged_by"), choice("agent", agents, view.agent, rejudge("agent"))), seen.length > 1 && field(t("whose_moves"), choice("seat", seats, String(view.seat), rejudge("seat")))),
      h("details", { ontoggle: () => drawBoard().catch(toast) }, h("summary", {}, t("all_candidates")), others),
      h("details", { ontoggle: drawCosts }, h("summary", {}, t("all_moves")), list),
      assumptions(review.assumptions),
    ),
  );
  judge();
  await draw();
  return page;
}
