// The language of the pages.

import cards from "./words/cards.js";
import frame from "./words/frame.js";
import history from "./words/history.js";
import table from "./words/table.js";

export const language = localStorage.getItem("language") ?? (navigator.language.startsWith("zh") ? "zh" : "en");

const FIELDS = ["field", "position", "rule", "setting"]; // how the keys of labels begin
const known = {};

/** Learn more words, each given as [English, Chinese]. */
export function addWords(pairs) {
  for (const [key, both] of Object.entries(pairs)) known[key] = both[language === "zh" ? 1 : 0];
}

[frame, table, cards, history].forEach(addWords);

/** The words for a key, with {name} filled in from `values`. */
export function t(key, values = {}, fallback = key) {
  const words = known[key] ?? fallback;
  return words === fallback ? words : words.replace(/\{(\w+)\}/g, (_, name) => values[name]);
}

/**
 * A message from the server, in the page's language. It names a field as `key` or as key=value, and
 * `labelOf(key)` may give the label that the page shows for it.
 */
export function say(message, labelOf = (key) => FIELDS.map((kind) => known[`${kind}.${key}`]).find(Boolean)) {
  const labelled = (whole, quoted, assigned) => {
    const label = labelOf(quoted ?? assigned);
    return label ? `“${label}”` : whole;
  };
  return message.text[language === "zh" ? "zh" : "en"].replace(/`(\w+)`|\b(\w+)(?==)/g, labelled);
}

export function switchLanguage() {
  localStorage.setItem("language", language === "zh" ? "en" : "zh");
  location.reload();
}
