// A form for a position, made of the fields that its game brings.

import { api, games } from "./api.js";
import { sceneOf } from "./boards/index.js";
import { h } from "./dom.js";
import { draft } from "./draft.js";
import { textField } from "./fields.js";
import words from "./words/advice.js";
import { addWords } from "./words.js";

addWords(words);

/** What a game brings to the pages that coach; docs/scenes.md describes it. By default each key is typed. */
export async function coachOf(game) {
  const { position, example } = (await games())[game];
  return { modes: { position: { keys: Object.keys(position), example } }, fields: {}, tidy: (given) => given, ...sceneOf(game).coach };
}

/** A field that is left empty is no part of the position. In a list it is null. */
function filledIn(typed) {
  const value = (given) => (Array.isArray(given) ? given.map(value) : given.trim() || null);
  return Object.fromEntries(Object.entries(typed).map(([key, given]) => [key, value(given)]).filter(([, given]) => [given].flat().some(Boolean)));
}

/** The `keys` of a mode are in sight, and the `rare` ones are folded away. What is typed is kept under `name`. */
export function positionForm(game, coach, { keys, rare = [], example = {}, fields = {} }, name, foldLabel) {
  const typed = draft(name, example);
  const position = () => coach.tidy(filledIn(typed));
  const read = async () => (await api("moves", { game, position: position() })).understood;
  const control = (key) => (fields[key] ?? coach.fields[key] ?? textField)(key, { typed, game, read });
  const folded = rare.length > 0 && h("details", { open: rare.some((key) => key in filledIn(typed)) }, h("summary", {}, foldLabel), h(".fields", {}, rare.map(control)));
  return { element: [h(".fields", {}, keys.map(control)), folded], position };
}
