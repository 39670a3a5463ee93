// Entering cards by tapping. Each picker is { element, chosen() }.

import { card } from "./boards/card.js";
import { button, h, put } from "./dom.js";
import { t } from "./words.js";

/** Cards side by side. `properties(place)` makes them buttons. */
export function fan(names, wild, properties) {
  const one = (name, place) => card(name, { wild: name === wild, ...(properties && { tag: "button", properties: { type: "button", ...properties(place) } }) });
  return h(".fanned", {}, names.map(one));
}

/** A hand in which a tap raises a card, or lowers it again. */
export function handPicker(names, wild) {
  const onclick = ({ currentTarget }) => (currentTarget.ariaPressed = currentTarget.ariaPressed !== "true");
  const element = fan(names, wild, () => ({ "aria-pressed": "false", onclick }));
  return { element, chosen: () => names.filter((_, place) => element.children[place].ariaPressed === "true") };
}

/**
 * A key for each card of a pack: `rows` of names, with or without suits, of which `copies(name)` may be chosen.
 * A tap takes one more, and one past the most takes none. A tap on a chosen card puts it back.
 */
export function keypad({ rows, copies, wild }, cards = [], onchange = null) {
  const [tray, order] = [h(".tray"), rows.flat()];
  let chosen;
  const count = (name) => chosen.filter((other) => other === name).length;

  function set(names) {
    chosen = names.toSorted((a, b) => order.indexOf(a) - order.indexOf(b));
    for (const key of keys.flat()) key.dataset.count = count(key.dataset.key);
    put(tray, chosen.length ? fan(chosen, wild, (place) => ({ onclick: () => set(chosen.toSpliced(place, 1)) })) : h("span.note", {}, t("tap_cards")));
    onchange?.(chosen);
  }

  function keyOf(name) {
    const face = card(name);
    const tap = () => set(count(name) < copies(name) ? [...chosen, name] : chosen.filter((other) => other !== name));
    const kind = `key${face.classList.contains("red") ? ".red" : ""}${name === wild ? ".wild" : ""}`;
    return button(face.ariaLabel, tap, kind, { "data-key": name, disabled: !copies(name) });
  }

  const keys = rows.map((row) => row.map(keyOf));
  set(cards);
  return { element: h(".picker", {}, tray, h(".keypad", {}, keys.map((row) => h("div", {}, row)))), chosen: () => chosen };
}

/** Ask for cards in a sheet at the foot of the screen. Resolves to them, or to null if it is dismissed. */
export function pickCards(title, pack, cards) {
  return new Promise((resolve) => {
    const [counted, place] = [h("output"), h("div")];
    let picker;
    const start = (names) => put(place, (picker = keypad(pack, names, (chosen) => (counted.value = t("cards_chosen", { n: chosen.length })))).element);
    const buttons = [button(t("cancel"), () => dialog.close()), button(t("clear"), () => start([])), button(t("done"), () => (resolve(picker.chosen()), dialog.close()), "primary", { id: "picked" })];
    const dialog = h("dialog.sheet", { onclose: () => (resolve(null), dialog.remove()) }, h("h2", {}, title, counted), place, h(".thumb", {}, buttons));
    start(cards);
    document.querySelector("main").append(dialog);
    dialog.showModal();
  });
}
