// The form that starts a run.

import { api, busy, games } from "./api.js";
import { choice, field, h, put } from "./dom.js";
import { draft } from "./draft.js";
import { gameChoice } from "./home.js";
import { language, say, t } from "./words.js";

// The settings that are in sight. The others are folded away.
const COMMON = ["learning_rate", "width", "network", "tuples", "entropy", "objective", "sparring", "population", "teacher", "reward"];

export const runAddress = (name) => `#/train/${encodeURIComponent(name)}`;
export const settingLabel = (name) => t(`setting.${name}`, {}, name);
export const settingValue = (value) => (typeof value === "boolean" ? t(value ? "yes" : "no") : value == null || value === "" ? "–" : t(`value.${value}`, {}, String(value)));
export const minutesInput = (value = 2) => h("input", { name: "minutes", type: "number", value, min: 0.01, step: "any", required: true, "aria-label": t("minutes") });
export const labelOf = (key) => ({ minutes: t("minutes"), name: t("run_name") })[key] ?? t(`setting.${key}`, {}, "");

/** A setting's field. One that is left empty keeps its default, which may depend on the budget. */
function settingField({ name, help, choices, default: usual, follows_budget: follows }, value = "") {
  const blank = follows ? t("by_budget") : settingValue(usual);
  const options = typeof usual === "boolean" ? [true, false] : choices;
  const control = options
    ? choice(null, [["", blank], ...options.filter((option) => follows || option !== usual).map((option) => [String(option), settingValue(option)])], value)
    : h("input", { value, placeholder: blank, autocapitalize: "off" });
  control.dataset.setting = name;
  return field(settingLabel(name), control, language === "en" ? `${name}: ${help}` : name);
}

export async function newRun() {
  const all = await games();
  const names = Object.keys(all);
  const typed = draft("new-run", { game: names[0], settings: {}, minutes: 2, name: "" });
  const [recipeField, common, rare, fault] = [h("div"), h(".settings"), h(".settings"), h("p.error", { role: "alert" })];
  const folded = h("details", {}, h("summary", {}, t("more_settings")), rare);

  function showSettings(recipe) {
    const fields = (inSight) => recipe.settings.filter(({ name }) => COMMON.includes(name) === inSight).map((setting) => settingField(setting, typed.settings[setting.name]));
    put(common, fields(true));
    put(rare, fields(false));
    folded.open ||= Object.keys(typed.settings).some((name) => !COMMON.includes(name));
  }

  async function showRecipes() {
    const { game } = typed;
    const { recipes } = await api(`runs/recipes?game=${encodeURIComponent(game)}`);
    if (game !== typed.game) return;
    const chosen = () => recipes.find(({ name }) => name === typed.recipe) ?? recipes[0] ?? { settings: [] };
    const options = recipes.map(({ name, summary }) => [name, `${name} · ${t(`recipe.${game}.${name}`, {}, t(`recipe.${name}`, {}, summary))}`]);
    const choose = (recipe) => (Object.assign(typed, { recipe, settings: {} }), showSettings(chosen()));
    put(recipeField, field(t("recipe"), choice("recipe", options, chosen().name, choose)));
    showSettings(chosen());
  }

  function keep({ target }) {
    if (target.dataset.setting) typed.settings = Object.fromEntries(Object.entries({ ...typed.settings, [target.dataset.setting]: target.value }).filter(([, value]) => value.trim()));
    else if (["minutes", "name"].includes(target.name)) typed[target.name] = target.value;
  }

  const start = busy(async ({ target }) => {
    try {
      const { name } = await api("runs", { ...Object.fromEntries(new FormData(target)), settings: typed.settings });
      typed.name = "";
      location.hash = runAddress(name);
    } catch (error) {
      put(fault, error.told ? say(error.told, labelOf) : error.message).scrollIntoView({ block: "center" });
    }
  });
  if (!(typed.game in all)) typed.game = names[0];
  await showRecipes();
  return h(
    "form.panel",
    { onsubmit: start, oninput: keep },
    h("h1", {}, t("new_run")),
    h("p.note", {}, t("train_how")),
    gameChoice(typed.game, (game) => (Object.assign(typed, { game, recipe: null, settings: {} }), showRecipes())),
    recipeField,
    h(".settings", {}, field(t("minutes"), minutesInput(typed.minutes)), field(t("run_name"), h("input", { name: "name", value: typed.name, placeholder: t("optional") }))),
    common,
    folded,
    fault,
    h("button.primary", { id: "start" }, t("start_training")),
  );
}
