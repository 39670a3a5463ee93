// The first page: the games in progress, and the games on offer.

import { api, busy } from "./api.js";
import { gameNames, sceneOf } from "./boards/index.js";
import { button, choice, field, h, number } from "./dom.js";
import { t } from "./words.js";

export const when = (seconds) => new Date(1000 * seconds).toLocaleString(document.documentElement.lang, { dateStyle: "short", timeStyle: "short" });

export function gameChoice(value, onchange) {
  return field(t("game"), choice("game", gameNames().map((game) => [game, t(game)]), value, onchange));
}

function tile(game) {
  const scene = sceneOf(game);
  const link = (mode, kind) => h(`a.button.${kind}`, { href: `#/new/${encodeURIComponent(game)}/${mode}` }, t(mode));
  return h(
    "article.game",
    { "data-game": game },
    h(".art", { "aria-hidden": "true" }, h("div", {}, scene.art())),
    h("h2", {}, t(game)),
    h("p", {}, t(`about.${game}`, {}, scene.summary)),
    h(".row", {}, link("play", "primary"), link("watch", "")),
  );
}

function unfinished({ id, game, kind, ply, used }) {
  const discard = busy(async () => {
    if (!confirm(t("discard_sure"))) return;
    await api(`tables/${id}`, undefined, "DELETE");
    row.remove();
  });
  const facts = h("small", {}, `${t(`kind.${kind}`)} · ${t("moves_so_far", { n: number(ply) })} · ${when(used)}`);
  const row = h("li", {}, h("a", { href: `#/table/${id}` }, h("b", {}, t(game)), facts), button("✕", discard, "quiet", { title: t("discard"), "aria-label": t("discard") }));
  return row;
}

export async function homePage() {
  const listed = ({ tables }) => h("section.unfinished", {}, h("h2", {}, t("in_progress")), h("ul", {}, tables.filter((table) => table.running && table.used).reverse().map(unfinished)));
  const inProgress = await api("tables").then(listed, (error) => h("p.error", {}, error.message));
  return [h("section.hero", {}, h("h1", {}, t("headline")), h("p", {}, t("subline"))), inProgress, h("section.games", {}, gameNames().map(tile))];
}
