// The server, and how its refusals reach the user.

import { say, t } from "./words.js";

/** The response to a request, if it is granted. An error without a `status` means that no answer came. */
async function request(path, options) {
  const response = await fetch(`api/${path}`, options).catch(noAnswer);
  if (response.ok) return response;
  const answer = await response.json().catch(() => ({ error: t("server_fault", { status: response.status }) }));
  // `told` is the server's own message, for a form that has its own labels to `say` it with.
  throw Object.assign(new Error(), answer, { message: answer.message ? say(answer.message) : answer.error, told: answer.message, status: response.status });
}

function noAnswer() {
  throw new Error(t("offline"));
}

export async function api(path, body, method = body ? "POST" : "GET", signal = null) {
  const response = await request(path, { method, signal, headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) });
  return response.json().catch(noAnswer);
}

/** Save what a route gives as a file. */
export async function download(path, name) {
  const href = URL.createObjectURL(await (await request(path)).blob());
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

let hiding;

export function toast(error) {
  const element = document.getElementById("toast");
  element.textContent = error.message;
  element.classList.add("shown");
  clearTimeout(hiding);
  hiding = setTimeout(() => element.classList.remove("shown"), 2500 + 40 * error.message.length);
}

/** A handler that shows its button as busy until the work is done, and shows any error. */
export function busy(work) {
  return async (event) => {
    event.preventDefault();
    const control = event.submitter ?? event.currentTarget;
    if (control.getAttribute("aria-busy")) return;
    control.setAttribute("aria-busy", "true");
    await work(event).catch(toast);
    control.removeAttribute("aria-busy");
  };
}

let catalog;

/** The games by name. */
export async function games() {
  catalog ??= Object.fromEntries((await api("games")).games.map((game) => [game.name, game]));
  return catalog;
}

const LEVELS = ["novice", "casual", "club", "net", "best"]; // in rising strength

export const agentLabel = (name) => t(`agent.${name}`, {}, name);

/** Who played a seat, such as "human + net", in few words. */
export const playerName = (names) => names.split(" + ").map((name) => t(`player.${name}`, {}, name)).join(" + ");

/** The agents that can play a game, as [value, label] pairs: the levels, the other built-in ones, and then each run's. */
export async function agentsOf(game) {
  const [all, { runs }] = await Promise.all([games(), api("runs")]);
  const offered = all[game].agents.map((agent) => agent.name);
  const names = new Set([...(offered.includes(LEVELS[0]) ? LEVELS : ["best"]).filter((name) => offered.includes(name)), ...offered]);
  const checkpoints = runs
    .filter((run) => run.game === game && run.latest)
    .flatMap(({ name }) => [
      [`runs/${name}`, `${name} · ${t("latest")}`],
      [`runs/${name}:checkpoint=best`, `${name} · ${t("best_checkpoint")}`],
    ]);
  return [...[...names].map((name) => [name, agentLabel(name)]), ...checkpoints];
}
