// Finished games: their results, the running score, and what the player's moves cost over time.

import { api, busy, download, playerName, toast } from "./api.js";
import { gameNames, sceneOf } from "./boards/index.js";
import { chart } from "./chart.js";
import { button, choice, field, figures, h, number, percent, put, signed, whenChanged } from "./dom.js";
import { gameChoice, when } from "./home.js";
import { t } from "./words.js";

const KINDS = ["played", "retried", "watched"];

/** A chance is shown in percentage points. */
const scaled = (cost, unit) => (unit === "win_chance" ? 100 * cost : cost);
const costText = (cost, unit) => (cost === null ? "–" : scaled(cost, unit).toLocaleString("en-US", { maximumSignificantDigits: 2 }) + (unit === "win_chance" ? "%" : ""));

export async function historyPage(signal, chosen = "", kind = "played") {
  let page = 0;
  const ask = (game) => api(`history?${new URLSearchParams({ ...(game && { game }), kind, page })}`);
  let history = await ask(chosen);
  const game = history.game ?? gameNames()[0];
  const [summary, list, measuring] = [h(".summary"), h(".finished"), h("p.note", { role: "status" })];
  const [versus, scoreName] = [(sceneOf(game)?.seats ?? 1) > 1, t(`scored.${game}`, {}, t("score"))];
  const scoreText = versus ? signed : number;
  const go = (name, other) => (location.hash = `#/history/${encodeURIComponent(name)}/${other}`);

  function drawSummary({ totals, curve, unit }) {
    const points = (name, scale = (value) => value) => curve.filter((point) => point[name] !== null).map((point) => ({ x: point.games, mean: scale(point[name]) }));
    const costs = points("cost", (cost) => scaled(cost, unit));
    const pairs = [
      [t("games_finished"), number(totals.games)],
      versus ? [t("games_won"), `${number(totals.won)} · ${percent(totals.won / totals.games)}`] : [t("best_of", { score: scoreName }), number(totals.best)],
      versus ? [t("total_of", { score: scoreName }), signed(totals.score)] : [t("mean_of", { score: scoreName }), number(totals.score / totals.games)],
      kind !== "watched" && [t("mean_cost"), costText(totals.cost, unit)],
    ];
    return [
      h(".figures", {}, figures(pairs.filter(Boolean))),
      h(".curves", {}, chart(t(versus ? "running_of" : "each_of", { score: scoreName }), points(versus ? "running" : "score"), "n_games"), costs.length > 0 && chart(t("mean_cost"), costs, "n_games")),
      h("p.note", {}, unit && [t(`cost_in.${unit}`), t("cost_method")], curve.length < totals.games && t("points_are_means", { n: Math.ceil(totals.games / curve.length) })),
    ];
  }

  function row({ id, ended, won, score, cost, unit, players, seat, undos, helped }) {
    const review = busy(async () => (location.hash = `#/review/${(await api("reviews", { table: id })).id}`));
    const save = busy(() => download(`history/${id}/record`, `${game}-${id}.jsonl`));
    const others = [...new Set(players.filter((_, other) => kind === "watched" || other !== seat))].map(playerName).join(", ");
    const notes = [when(ended), others, helped && t("helped"), undos > 0 && t("undone", { n: undos })];
    return h(
      "li",
      {},
      h(`b.${won === null ? "" : won ? "won" : "lost"}`, {}, won !== null && `${t(won ? "won" : "lost")} · `, `${scoreName} ${scoreText(score)}`),
      h("span", {}, cost !== null && `${t("mean_cost")} ${costText(cost, unit)}`),
      h("small", {}, notes.filter(Boolean).join(" · ")),
      h(".row", {}, button(t("review"), review), button(t("download"), save)),
    );
  }

  const turnTo = (other) => busy(async () => ((page = other), await refresh()));
  const refresh = async () => ((history = await ask(game)), show());

  function show() {
    const { totals, games, more, unmeasured } = history;
    put(summary, totals.games ? drawSummary(history) : h("p.waiting", {}, t("no_history")));
    const pager = h(".row", {}, page > 0 && button(t("newer"), turnTo(page - 1)), more && button(t("older"), turnTo(page + 1), "", { id: "older" }));
    whenChanged(list, games, () => games.length > 0 && [h("ul", {}, games.map(row)), pager]);
    measuring.textContent = unmeasured ? t("measuring", { n: number(unmeasured) }) : "";
  }

  /** Costs take seconds a game, so they are worked out while this page is open, and then kept. */
  async function measure() {
    while (!signal.aborted && history.unmeasured) {
      const { finished } = await api("history/costs", { game, kind });
      if (finished && !signal.aborted) await refresh();
    }
  }

  show();
  measure().catch(toast);
  const kinds = field(t("which_games"), choice("kind", KINDS.map((name) => [name, t(`kind.${name}`)]), kind, (other) => go(game, other)));
  return h("section.panel.history", {}, h(".heading", {}, h("h1", {}, t("tab.history")), h(".row", {}, gameChoice(game, (name) => go(name, kind)), kinds)), summary, measuring, list);
}
