// A form for a position, made of the fields that its game brings.

import { api, games } from "./api.js";
import { sceneOf } from "./boards/index.js";
import { choice, field, h } from "./dom.js";
import { draft } from "./draft.js";
import { textField } from "./fields.js";
import words from "./words/advice.js";
import { addWords, t } from "./words.js";

addWords(words);

/** What a game brings to the pages that coach; docs/coaching.md describes it. By default each key is typed. */
export async function coachOf(game) {
  const { position, example } = (await games())[game];
  return { modes: { position: { keys: Object.keys(position), example } }, fields: {}, tidy: (given) => given, ...sceneOf(game).coach };
}

/** The rules of the preset that is in `chosen.preset`, and a list to choose another, where the game has some. */
export function presetChoice(game, chosen) {
  const { presets = { usual: {} }, isRuleUnused } = sceneOf(game);
  const [names, name] = [Object.keys(presets), chosen.preset in presets ? chosen.preset : Object.keys(presets)[0]];
  const choose = (other) => ((chosen.preset = other), dispatchEvent(new Event("hashchange"))); // the page is made anew
  const options = names.map((each) => [each, t(`preset.${game}.${each}`, {}, each)]);
  const rules = Object.fromEntries(Object.entries(presets[name]).filter(([rule]) => !isRuleUnused?.(rule, presets[name])));
  return { rules, element: names.length > 1 && field(t("preset"), choice("preset", options, name, choose)) };
}

/** A field that is left empty is no part of the position. In a list it is null. */
function filledIn(typed) {
  const value = (given) => (Array.isArray(given) ? given.map(value) : given.trim() || null);
  return Object.fromEntries(Object.entries(typed).map(([key, given]) => [key, value(given)]).filter(([, given]) => [given].flat().some(Boolean)));
}

/** The `keys` of a mode are in sight, and the `rare` ones are folded away. What is typed is kept under `name`. */
export function positionForm({ game, rules, coach }, { keys, rare = [], example = {}, fields = {} }, name) {
  const typed = draft(name, example);
  const position = () => coach.tidy(filledIn(typed));
  const read = async () => (await api("moves", { game, rules, position: position() })).understood;
  const control = (key) => (fields[key] ?? coach.fields[key] ?? textField)(key, { typed, game, rules, read });
  const folded = rare.length > 0 && h("details", { open: rare.some((key) => key in filledIn(typed)) }, h("summary", {}, t("more_known")), h(".fields", {}, rare.map(control)));
  return { element: [h(".fields", {}, keys.map(control)), folded], position };
}
