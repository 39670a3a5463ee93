// Following, comparing, stopping and resuming runs. They train in their own processes, not in this page.

import { api, busy, games, toast } from "./api.js";
import { boardOf } from "./boards/index.js";
import { colourOf, curves } from "./chart.js";
import { button, choice, field, figures, h, number, put, sleep, whenChanged } from "./dom.js";
import { draft } from "./draft.js";
import { labelOf, minutesInput, newRun, runAddress, settingLabel, settingValue } from "./new-run.js";
import settings from "./words/settings.js";
import train from "./words/train.js";
import { addWords, say, t } from "./words.js";

addWords({ ...train, ...settings });

// What the x axis may count, with the words for its last number.
const AXES = { minutes: [(row) => row.seconds / 60, "min"], steps: [(row) => row.steps, "n_steps"], games: [(row) => row.games, "n_games"] };
const FIRST_SHOWN = ["situation", "entropy", "fitness", "loss"];

function status(run) {
  if (run.error) return "failed";
  if (run.live) return run.stopping ? "stopping" : run.latest ? "live" : "starting";
  return run.latest?.progress >= 1 ? "finished" : "stopped";
}

const badge = (run) => h(`span.status.${status(run)}`, {}, t(`status.${status(run)}`));
const metricLabel = (name) => t(`metric.${name}`, {}, name);
const strengthLabel = ({ against, headline }) => (against ? t("won_against", { against }) : t(`metric.${headline}`, {}, headline ?? ""));

function duration(seconds) {
  if (seconds == null) return "–";
  const whole = Math.round(seconds);
  const parts = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60, whole % 60];
  return parts.slice(parts[0] ? 0 : 1).map((part, i) => String(part).padStart(i ? 2 : 1, "0")).join(":");
}

async function repeat(signal, milliseconds, work) {
  while (!signal.aborted) {
    await work().catch((error) => signal.aborted || toast(error));
    await sleep(milliseconds);
  }
}

/** A board on which the run's latest checkpoint plays game after game. */
function exhibition(signal, run, alone) {
  const board = boardOf(run.game);
  const request = { game: run.game, rules: run.rules, players: [`runs/${run.name}`], watching: true, keep: false };
  let [id, state] = [];
  const leave = () => id && api(`tables/${id}`, undefined, "DELETE").catch(() => {});
  signal.addEventListener("abort", leave);
  repeat(signal, alone ? 130 : 700, async () => {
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

function numbersOf({ metrics, budget, seconds_left: left }) {
  const [before, last] = [metrics.at(-4) ?? { games: 0, seconds: 0 }, metrics.at(-1)];
  const rate = last && (last.games - before.games) / (last.seconds - before.seconds || 1);
  const allowed = budget && (budget.unit === "seconds" ? duration(budget.amount) : t("n_steps", { n: number(budget.amount) }));
  const pairs = { budget: allowed ?? "–", time_left: duration(left), time_trained: duration(last?.seconds), games: number(last?.games), games_per_second: number(rate), steps_per_second: number(last?.steps_per_second) };
  return figures(Object.entries(pairs).map(([name, value]) => [t(name), value]));
}

function changes({ changed }) {
  const one = ({ name, value, default: usual }) => h("span", { title: name }, settingLabel(name), " ", h("b", {}, settingValue(value)), h("small", {}, t("default_was", { value: settingValue(usual) })));
  return changed && (changed.length ? changed.map(one) : h("span", {}, t("all_defaults")));
}

/** What tells, from the list of runs alone, that a run which is not training has changed. */
const stamp = (run) => `${status(run)} ${run.latest?.number}`;

async function runView(signal, name, listed) {
  const [head, changed, numbers, choices, others, charts, show] = [".heading", ".changed", ".figures", ".settings", ".compared", ".charts", ".show"].map((kind) => h(kind));
  const [view, loaded, all] = [draft("curves", { axis: "minutes", compared: [] }), new Map(), await games()];
  const load = async (run) => loaded.set(run, await api(`runs/details?name=${encodeURIComponent(run)}`));
  const isStale = (run) => !loaded.has(run) || loaded.get(run).live || (listed.has(run) && stamp(listed.get(run)) !== stamp(loaded.get(run)));
  const siblings = () => [...listed.values()].filter((run) => run.name !== name && run.latest && run.game === loaded.get(name).game).map((run) => run.name);
  const compared = () => view.compared.filter((run) => siblings().includes(run));
  const act = (what, body) => api(`runs/${what}`, { name, ...body }).then(() => load(name)).then(draw);

  async function refresh() {
    const stale = [name, ...compared()].filter(isStale);
    await Promise.all(stale.map(load));
    if (stale.length) draw();
    else drawOthers();
  }

  function drawOthers() {
    const toggle = (run) => ((view.compared = view.compared.includes(run) ? view.compared.filter((other) => other !== run) : [...view.compared, run]), refresh().then(draw).catch(toast));
    const entry = (run) => {
      const place = compared().indexOf(run);
      const measure = place >= 0 && loaded.has(run) && strengthLabel(loaded.get(run));
      const differs = measure && measure !== strengthLabel(loaded.get(name));
      return button([run, differs && h("small", {}, ` (${measure})`)], () => toggle(run), "", { "aria-pressed": String(place >= 0), "--colour": place >= 0 ? colourOf(place + 1) : "transparent" });
    };
    whenChanged(others, [siblings(), compared(), loaded.size], () => siblings().length > 0 && [h("span.note", {}, t("compare_with")), siblings().map(entry)]);
  }

  function drawCharts() {
    const runs = [name, ...compared()].map((run) => loaded.get(run) ?? { metrics: [] });
    const logged = [...new Set(runs.flatMap((run) => run.metrics.flatMap(Object.keys)))].filter((key) => !["strength", "seconds", ...Object.keys(AXES)].includes(key));
    const metric = [view.metric, ...FIRST_SHOWN, ...logged].find((key) => logged.includes(key));
    const [x, unit] = AXES[view.axis];
    const along = (read) => runs.map((run) => run.metrics.map((row) => ({ x: x(row), ...read(row) })).filter((point) => point.mean != null));
    const chooser = (key, options, value) => field(t(`choose_${key}`), choice(key, options, value, (chosen) => ((view[key] = chosen), drawCharts())));
    whenChanged(choices, logged, () => logged.length > 0 && [chooser("metric", logged.map((key) => [key, metricLabel(key)]), metric), chooser("axis", Object.keys(AXES).map((key) => [key, t(`axis.${key}`)]), view.axis)]);
    put(charts, (logged.length > 0 || runs[0].live) && curves(strengthLabel(runs[0]), along((row) => row.strength), unit), metric && curves(metricLabel(metric), along((row) => ({ mean: row[metric] })), unit));
  }

  function draw() {
    const run = loaded.get(name);
    const resume = () => h("form.row", { onsubmit: busy(({ target }) => act("resume", { minutes: target.minutes.value })) }, minutesInput(run.seconds_left ? Math.max(0.01, Math.round(run.seconds_left / 0.6) / 100) : 2), t("minutes"), h("button.primary", { id: "resume" }, t("resume")));
    whenChanged(head, [status(run), run.recipe], () => [
      h("div", {}, h("h1", {}, name), h("p.note", {}, badge(run), [run.game && t(run.game), run.recipe].filter(Boolean).join(" · "))),
      run.live ? button(t("stop"), busy(() => act("stop")), "", { id: "stop", disabled: run.stopping }) : run.recipe && resume(),
      run.failure && h("p.error", {}, say(run.failure, labelOf)),
      status(run) === "stopped" && !run.latest && h("p.note.wide", {}, t("stopped_early")),
    ]);
    put(changed, changes(run));
    put(numbers, run.budget !== undefined && numbersOf(run));
    drawOthers();
    drawCharts();
    if (run.latest && !show.firstChild) put(show, exhibition(signal, run, all[run.game].seats === 1)).dataset.game = run.game;
  }

  await load(name);
  draw();
  sleep(500).then(() => repeat(signal, 1000, refresh));
  return h("section.panel", {}, head, changed, numbers, others, h(".progress", {}, h(".plots", {}, charts, choices), show));
}

export async function trainPage(signal, name) {
  const [list, listed] = [h(".runs"), new Map()];
  const entry = (run) => h("a", { href: runAddress(run.name), "aria-current": run.name === name && "page" }, h("b", {}, run.name), h("small", {}, badge(run), run.game && t(run.game)));
  repeat(signal, 2000, async () => {
    const { runs } = await api("runs");
    listed.clear();
    for (const run of runs) listed.set(run.name, run);
    whenChanged(list, runs.map((run) => [run.name, status(run)]), () => (runs.length ? runs.map(entry) : h("p.note", {}, t("no_runs"))));
  });
  return h(".training", {}, h("aside", {}, h("a.button", { href: "#/train" }, `+ ${t("new_run")}`), list), name ? await runView(signal, name, listed) : await newRun());
}
