// The server, and how its refusals reach the user.

import { say, t } from "./words.js";

export async function api(path, body, method = body ? "POST" : "GET") {
  const options = { method, headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(`api/${path}`, options).catch(() => {
    throw new Error(t("offline"));
  });
  const answer = await response.json().catch(() => ({ error: response.statusText }));
  if (response.ok) return answer;
  const message = answer.code ? t(`refused.${answer.code}`) : answer.message ? say(answer.message) : answer.error;
  // `told` is the server's own message, for a form that has its own labels to `say` it with.
  throw Object.assign(new Error(), answer, { message, told: answer.message, status: response.status });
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

export const agentLabel = (name) => t(`agent.${name}`, {}, name);

/** The agents that can play a game, as [value, label] pairs: the built-in ones, and then each run's. */
export async function agentsOf(game) {
  const [all, { runs }] = await Promise.all([games(), api("runs")]);
  const names = all[game].agents.map((agent) => agent.name).sort((a, b) => (b === "best") - (a === "best"));
  const checkpoints = runs
    .filter((run) => run.game === game && run.latest)
    .flatMap(({ name }) => [
      [`runs/${name}`, `${name} · ${t("latest")}`],
      [`runs/${name}:checkpoint=best`, `${name} · ${t("best_checkpoint")}`],
    ]);
  return [...names.map((name) => [name, agentLabel(name)]), ...checkpoints];
}
