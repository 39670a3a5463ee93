// Starting, following, stopping and resuming runs. They train in their own processes, not in this page.

import { api, busy, games, toast } from "./api.js";
import { boardOf } from "./boards/index.js";
import { chart } from "./chart.js";
import { button, choice, field, figures, h, number, put, sleep } from "./dom.js";
import { gameChoice } from "./home.js";
import { t } from "./words.js";

const address = (name) => `#/train/${encodeURIComponent(name)}`;
const status = (run) => (run.error ? "failed" : run.live ? "live" : run.latest?.progress >= 1 ? "finished" : "stopped");
const badge = (run) => h(`span.status.${status(run)}`, {}, t(`status.${status(run)}`));

async function repeat(signal, milliseconds, work) {
  while (!signal.aborted) {
    await work().catch((error) => signal.aborted || toast(error));
    await sleep(milliseconds);
  }
}

/** Redraw only after a change, so that the keyboard's focus stays where it is. */
function whenChanged(element, facts, draw) {
  if (element.dataset.facts !== JSON.stringify(facts)) put(element, draw());
  element.dataset.facts = JSON.stringify(facts);
}

async function newRun() {
  const all = await games();
  const [recipeField, settingFields] = [h("div"), h(".settings")];
  let defaults;

  function showSettings(game, name) {
    const recipe = all[game].recipes.find((each) => each.name === name);
    // A default that follows the budget is not known yet, so its field starts empty.
    const shown = (setting) => (setting.follows_budget ? "" : String(setting.default ?? ""));
    defaults = Object.fromEntries(recipe.settings.map((setting) => [setting.name, shown(setting)]));
    put(settingFields, recipe.settings.map(({ name, help, follows_budget: follows }) => field(name, h("input", { "data-setting": name, value: defaults[name], placeholder: follows ? t("by_budget") : "" }), help)));
  }

  function showRecipes(game) {
    const options = all[game].recipes.map(({ name, summary }) => [name, `${name} · ${t(`recipe.${game}.${name}`, {}, summary)}`]);
    put(recipeField, field(t("recipe"), choice("recipe", options, null, (name) => showSettings(game, name))));
    showSettings(game, options[0][0]);
  }

  const start = busy(async ({ target }) => {
    const inputs = [...settingFields.querySelectorAll("input")].map((input) => [input.dataset.setting, input.value]);
    const settings = Object.fromEntries(inputs.filter(([name, value]) => value !== defaults[name]));
    location.hash = address((await api("runs", { ...Object.fromEntries(new FormData(target)), settings })).name);
  });
  showRecipes("doudizhu");
  return h(
    "form.panel",
    { onsubmit: start },
    h("h1", {}, t("new_run")),
    h("p.note", {}, t("train_how")),
    gameChoice("doudizhu", showRecipes),
    recipeField,
    h(".settings", {}, field(t("minutes"), minutesInput()), field(t("run_name"), h("input", { name: "name", placeholder: t("optional") }))),
    h("details", {}, h("summary", {}, t("settings")), settingFields),
    h("button.primary", { id: "start" }, t("start_training")),
  );
}

const minutesInput = () => h("input", { name: "minutes", type: "number", value: 2, min: 0.01, step: "any", required: true, "aria-label": t("minutes") });

/** A board on which the run's latest checkpoint plays game after game. */
function exhibition(signal, run) {
  const board = boardOf(run.game);
  const request = { game: run.game, rules: run.rules, players: [`runs/${run.name}`], watching: true };
  let [id, state] = [];
  const leave = () => id && api(`tables/${id}`, undefined, "DELETE").catch(() => {});
  signal.addEventListener("abort", leave);
  repeat(signal, ["2048", "tetris"].includes(run.game) ? 130 : 700, async () => {
    if (document.hidden) return;
    if (state?.running) {
      state = await api(`tables/${id}/step`, {}).catch(() => null);
    } else {
      await Promise.all([leave(), sleep(id ? 2000 : 0)]);
      ({ id } = state = await api("tables", request));
    }
    if (state) board.show(state);
  });
  return h("figure.exhibition", {}, h("figcaption", {}, t("exhibition")), board.element);
}

function curves({ game, metrics }) {
  const along = (read) => metrics.map((row) => ({ x: row.seconds / 60, ...read(row) })).filter((point) => point.mean != null);
  const other = ["situation", "entropy", "fitness", "loss"].find((name) => metrics.some((row) => name in row));
  return [chart(t(`strength.${game}`), along((row) => row.strength)), other && chart(t(other), along((row) => ({ mean: row[other] })))];
}

function speeds({ metrics }) {
  const [before, last] = [metrics.at(-4) ?? { games: 0, seconds: 0 }, metrics.at(-1)];
  const rate = last && (last.games - before.games) / (last.seconds - before.seconds || 1);
  const pairs = { games_per_second: rate, steps_per_second: last?.steps_per_second, games: last?.games, minutes: last && last.seconds / 60 };
  return figures(Object.entries(pairs).map(([name, value]) => [t(name), number(value)]));
}

/** What tells, from the list of runs alone, that a run which is not training has changed. */
const stamp = (run) => `${status(run)} ${run.latest?.number}`;

async function runView(signal, name, listed) {
  let shown;
  const [head, numbers, charts, show] = [h(".heading"), h(".figures"), h(".charts"), h(".show")];
  const stop = busy(async () => {
    await api("runs/stop", { name });
    await sleep(1500);
  });
  const resume = busy(({ target }) => api("runs/resume", { name, minutes: target.minutes.value }).then(refresh));

  async function refresh() {
    const run = await api(`runs/details?name=${encodeURIComponent(name)}`);
    shown = run;
    whenChanged(head, [status(run), run.recipe], () => [
      h("div", {}, h("h1", {}, name), h("p.note", {}, badge(run), [run.game && t(run.game), run.recipe].filter(Boolean).join(" · "))),
      run.live
        ? button(t("stop"), stop, "", { id: "stop" })
        : run.recipe && h("form.row", { onsubmit: resume }, minutesInput(), t("minutes"), h("button.primary", { id: "resume" }, t("resume"))),
      run.error && h("p.error", {}, run.error),
    ]);
    put(numbers, speeds(run));
    put(charts, run.game && curves(run));
    if (run.latest && !show.firstChild) put(show, exhibition(signal, run)).dataset.game = run.game;
  }

  await refresh();
  repeat(signal, 1000, async () => {
    if (shown.live || (listed.has(name) && listed.get(name) !== stamp(shown))) await refresh();
  });
  return h("section.panel", {}, head, numbers, h(".progress", {}, charts, show));
}

export async function trainPage(signal, name) {
  const [list, listed] = [h(".runs"), new Map()];
  const entry = (run) => h("a", { href: address(run.name), "aria-current": run.name === name && "page" }, h("b", {}, run.name), h("small", {}, badge(run), run.game && t(run.game)));
  repeat(signal, 2000, async () => {
    const { runs } = await api("runs");
    for (const run of runs) listed.set(run.name, stamp(run));
    whenChanged(list, runs.map((run) => [run.name, status(run)]), () => (runs.length ? runs.map(entry) : h("p.note", {}, t("no_runs"))));
  });
  return h(".training", {}, h("aside", {}, h("a.button", { href: "#/train" }, `+ ${t("new_run")}`), list), name ? await runView(signal, name, listed) : await newRun());
}
