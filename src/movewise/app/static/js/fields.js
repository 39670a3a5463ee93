// The controls of a position's form. A game's `coach.fields` chooses one for each key of its positions.
// Each takes the key and the form: `form.typed` has the values, and `form.read()` asks the server what they mean.

import { button, choice, field, h, put } from "./dom.js";
import { pickCards } from "./picker.js";
import { t } from "./words.js";

const SUITS = { S: "♠", H: "♥", C: "♣", D: "♦" };

export const keyLabel = (key) => t(`position.${key}`, {}, key);
const group = (label, ...controls) => h(".field", { role: "group", "aria-label": label }, h("span", {}, label), controls);

function input(tag, name, value, keep, properties) {
  const element = h(tag, { name, autocomplete: "off", autocapitalize: "off", spellcheck: "false", oninput: () => keep(element.value), ...properties });
  element.value = value ?? "";
  return element;
}

const inputOf = (tag, key, { typed, game }, properties) => input(tag, key, typed[key], (text) => (typed[key] = text), { placeholder: t(`example.${game}.${key}`, {}, ""), ...properties });
const keepAt = (typed, key, size, place) => (text) => (typed[key] = Array.from({ length: size }, (_, i) => (i === place ? text : (typed[key]?.[i] ?? ""))));

export const textField = (key, form) => field(keyLabel(key), inputOf("input", key, form));
export const linesField = (key, form) => field(keyLabel(key), inputOf("textarea", key, form, { rows: 3 }));

/** `options(rules)` gives [value, label] pairs. The first is the default. A "short" field takes half a row. */
export function choiceField(options, width = "short") {
  return (key, { typed, rules }) => {
    const offered = options(rules);
    if (!offered.some(([value]) => value === typed[key])) typed[key] = offered[0][0];
    return h(`.${width}`, {}, field(keyLabel(key), choice(key, offered, typed[key], (value) => (typed[key] = value))));
  };
}

/** How many cards each of the other players holds. `others` are their names, from the next player. */
export function countsField(others) {
  return (key, { typed }) => {
    const count = (name, i) => field(t(`other.${name}`), input("input", `${key}-${i}`, typed[key]?.[i], keepAt(typed, key, others.length, i), { inputmode: "numeric", placeholder: "?" }));
    return group(keyLabel(key), h(".counts", {}, others.map(count)));
  };
}

/** A card as a picker writes it into a field. */
function spell(name) {
  const [rank, suit] = [...name].reverse();
  return "BR".includes(rank) ? t(`spelled.${rank}`) : (SUITS[suit] ?? "") + rank.replace("T", "10");
}

/** Cards can be typed in any way that the server reads, or picked. The picker starts from what a picker wrote. */
function withPicker(title, control, packOf) {
  async function pick() {
    const pack = packOf();
    const cards = control.value.split(" ").map((word) => pack.rows.flat().find((name) => spell(name) === word));
    const picked = await pickCards(title, pack, cards.every(Boolean) ? cards : []);
    if (!picked) return;
    control.value = picked.map(spell).join(" ");
    control.dispatchEvent(new Event("input", { bubbles: true }));
  }
  return field(title, h(".with-picker", {}, control, button(t("pick"), pick, "", { "data-pick": control.name })));
}

/** `packOf(typed)` gives the keys of the picker. */
export const cardsField = (packOf) => (key, form) => withPicker(keyLabel(key), inputOf("input", key, form), () => packOf(form.typed));

/** A hand for each of the other players. */
export function handsField(others, packOf) {
  return (key, { typed }) => {
    const hand = (name, i) => withPicker(t("hand_of", { player: t(`other.${name}`) }), input("input", `${key}-${i}`, typed[key]?.[i], keepAt(typed, key, others.length, i)), () => packOf(typed));
    return h(".fields", {}, others.map(hand));
  };
}

/**
 * A board that is edited by tapping or dragging, or typed as text. The game's `editor` has:
 * `cells(board)`, the rows of values of a board as the server writes it; `text(rows)`, the way back;
 * `draw(value)`; and `brushes`, the values to paint with. Without brushes a cell is switched between 0 and 1.
 * With `spare(rows)`, so many rows at the top stay out of sight.
 */
export function boardField(editor) {
  return (key, form) => {
    const [text, grid] = [inputOf("textarea", key, form, { rows: 4, onchange: reread }), h(`.cells.${editor.kind}`)];
    let [rows, brush, stroke, spare] = [editor.cells([]), editor.brushes?.[1], null, 0];
    const cell = (value, y, x) => button(editor.draw(value), ({ detail }) => detail === 0 && paint(y, x, brush ?? 1 - rows[y][x]), "", { "data-at": `${y},${x}`, "aria-label": t("cell", { row: y + 1, column: x + 1 }) });
    const keep = () => (form.typed[key] = text.value = editor.text(rows));

    function draw() {
      spare = editor.spare?.(rows) ?? 0;
      put(grid, rows.map((row, y) => y >= spare && row.map((value, x) => cell(value, y, x)))).style.setProperty("--columns", rows[0].length);
    }

    function paint(y, x, value) {
      rows[y][x] = value;
      put(grid.querySelector(`[data-at="${y},${x}"]`), editor.draw(value));
      keep();
    }

    function drag(event) {
      const at = document.elementFromPoint(event.clientX, event.clientY)?.closest("[data-at]")?.dataset.at.split(",").map(Number);
      if (at) paint(...at, (stroke ??= brush ?? 1 - rows[at[0]][at[1]]));
    }

    /** Text that cannot be read stays in sight. Asking for advice then says what is wrong with it. */
    async function reread() {
      const asked = text.value;
      const understood = await form.read().catch(() => null);
      if (asked !== text.value) return;
      if (understood) rows = editor.cells(understood[key]);
      else typing.open = true;
      draw();
    }

    grid.onpointerdown = (event) => ((stroke = null), grid.setPointerCapture(event.pointerId), drag(event));
    grid.onpointerup = grid.onkeyup = () => (editor.spare?.(rows) ?? 0) < spare && draw();
    grid.onpointermove = (event) => grid.hasPointerCapture(event.pointerId) && drag(event);
    const choose = (value) => ({ currentTarget }) => {
      brush = value;
      for (const each of brushes.children) each.ariaPressed = each === currentTarget;
    };
    const brushes = h(".brushes", {}, editor.brushes?.map((value) => button(editor.draw(value), choose(value), "", { "aria-pressed": String(value === brush), "data-brush": value, "aria-label": value || t("clear") })));
    const typing = h("details", {}, h("summary", {}, t("type_or_paste")), text);
    const clear = button(t("clear"), () => ((rows = editor.cells([])), draw(), keep()), "quiet");
    draw();
    queueMicrotask(reread); // once the other fields have set their defaults
    return group(t(editor.brushes ? "board_by_brush" : "board_by_tap"), h(".editor", {}, grid, h("div", {}, brushes, clear)), typing);
  };
}
