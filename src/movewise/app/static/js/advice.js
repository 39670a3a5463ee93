// Advice on a position typed in from a real game.

import { agentsOf, api, busy, games } from "./api.js";
import { choice, field, h, put } from "./dom.js";
import { gameChoice } from "./home.js";
import { ranking } from "./ranking.js";
import { t } from "./words.js";

export async function advicePage(_signal, game = "doudizhu") {
  const [{ position: keys, example }, agents] = [(await games())[game], await agentsOf(game)];
  const answer = h(".ranking", { "aria-live": "polite" }, h("p.note", {}, t("advice_how")));

  function input(key) {
    const value = example[key] ?? "";
    const control = key === "board" ? h("textarea", { name: key, rows: 5 }, value.replace(/ ?\/ ?/g, "\n")) : h("input", { name: key, value });
    control.placeholder = t(`example.${game}.${key}`, {}, "");
    return field(t(`position.${key}`, {}, key), control, keys[key]);
  }

  const ask = busy(async ({ target }) => {
    const { agent, game: _, ...typed } = Object.fromEntries(new FormData(target));
    const position = Object.fromEntries(Object.entries(typed).filter(([key, value]) => value.trim() || key === "board"));
    try {
      const advice = await api("advise", { game, agent, position });
      put(answer, ranking(game, { ...advice, moves: advice.moves.slice(0, 10) }));
    } catch (error) {
      put(answer, h("p.error", {}, error.message));
    }
  });
  return h(
    ".advice",
    {},
    h(
      "form.panel",
      { onsubmit: ask },
      h("h1", {}, t("advice_title")),
      h(".settings", {}, gameChoice(game, (name) => (location.hash = `#/advice/${name}`)), field(t("role.judge"), choice("agent", agents, "best"))),
      Object.keys(keys).map(input),
      h("button.primary", { id: "ask" }, t("ask")),
    ),
    h("section.panel", {}, h("h2", {}, t("best_moves")), answer),
  );
}
