// Choosing a game, and setting its table.

import { agentsOf, api, busy, games } from "./api.js";
import { card } from "./boards/card.js";
import { choice, field, h } from "./dom.js";
import { t } from "./words.js";

const GAMES = ["doudizhu", "guandan", "tetris", "2048"];
const pairs = (values, label = String) => values.map((value) => [String(value), label(value)]);
const named = (rule, values) => pairs(values, (value) => t(`rule.${rule}.${value}`));

// The rules that a table offers; the first value is the default.
const RULES = {
  2048: () => ({}),
  tetris: () => ({
    height: pairs([20, 10, 14]),
    preview: pairs([1, 0, 2, 3]),
    randomizer: named("randomizer", ["uniform", "bag"]),
  }),
  doudizhu: () => ({ bidding: named("bidding", [true, false]) }),
  guandan: () => ({
    match: named("match", [true, false]),
    level: pairs(["random", ...Array(9).keys()].map((n) => (n === "random" ? n : n + 2)).concat([..."JQKA"]), (level) =>
      level === "random" ? t("random") : level,
    ),
  }),
};

function art(game) {
  if (game === "2048") {
    return [2, 16, 512, 2048].map((tile) => h(".tile", { "data-rank": Math.log2(tile), "--digits": String(tile).length }, tile));
  }
  if (game === "tetris") {
    return [..."...TTT......T...J......IJJJ.SS.IOO.SSZZIOOLLL.ZZ"].map((piece) => h(".block", { "data-piece": piece }));
  }
  const cards = game === "doudizhu" ? ["HR", "SB", "S2", "H2", "DA"] : ["S5", "S6", "H2", "S8", "S9"];
  return cards.map((name, i) => h(".fan", { "--turn": i - 2 }, card(name, { wild: game === "guandan" && i === 2 })));
}

export function homePage() {
  const tile = (game) =>
    h(
      "article.game",
      { "data-game": game },
      h(".art", { "aria-hidden": "true" }, h("div", {}, art(game))),
      h("h2", {}, t(game)),
      h("p", {}, t(`about.${game}`)),
      h(".row", {}, h("a.button.primary", { href: `#/new/${game}/play` }, t("play")), h("a.button", { href: `#/new/${game}/watch` }, t("watch"))),
    );
  return [h("section.hero", {}, h("h1", {}, t("headline")), h("p", {}, t("subline"))), h("section.games", {}, GAMES.map(tile))];
}

export function gameChoice(value, onchange) {
  return field(t("game"), choice("game", pairs(GAMES, t), value, onchange));
}

export async function openTable(request) {
  location.hash = `#/table/${(await api("tables", request)).id}`;
}

export async function setupPage(_signal, game, mode) {
  const [{ seats }, agents] = [(await games())[game], await agentsOf(game)];
  const watching = mode === "watch";
  const rules = RULES[game]();
  const roles = [watching ? "watched" : "helper", seats > 1 && "opponents", seats === 4 && "partner"].filter(Boolean);
  const start = busy(async ({ target }) => {
    const form = Object.fromEntries(new FormData(target));
    const seat = Number(form.seat ?? 0);
    const role = (other) => (other === seat ? roles[0] : seats === 4 && other % 2 === seat % 2 ? "partner" : "opponents");
    const chosen = Object.keys(rules).filter((rule) => rule !== "level" || form.match === "false");
    await openTable({
      game,
      seat,
      watching,
      rules: Object.fromEntries(chosen.map((rule) => [rule, form[rule]])),
      players: Array.from({ length: seats }, (_, other) => form[role(other)]),
    });
  });
  return h(
    "form.panel.narrow",
    { onsubmit: start },
    h("h1", {}, `${t(game)} · ${t(mode)}`),
    roles.map((role) => field(t(`role.${role}`), choice(role, agents, "best"))),
    seats === 3 && field(t("your_seat"), choice("seat", pairs([0, 1, 2], (n) => t(`seat.${n}`)))),
    Object.entries(rules).map(([rule, options]) => field(t(`rule.${rule}`), choice(rule, options))),
    h("button.primary", { id: "start" }, t("start")),
    h("p.note", {}, t("compiling")),
  );
}
