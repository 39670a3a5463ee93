// The language of the pages.

import en from "./en.js";
import zh from "./zh.js";

export const language = localStorage.getItem("language") ?? (navigator.language.startsWith("zh") ? "zh" : "en");

/** The words for a key, with {name} filled in from `values`. */
export function t(key, values = {}, fallback = key) {
  const words = (language === "zh" ? zh : en)[key] ?? fallback;
  return words === fallback ? words : words.replace(/\{(\w+)\}/g, (_, name) => values[name]);
}

export function switchLanguage() {
  localStorage.setItem("language", language === "zh" ? "en" : "zh");
  location.reload();
}
