// Building pages. Children become text nodes, so a user's text is never read as markup.

function fill(element, properties, children) {
  for (const [name, value] of Object.entries(properties ?? {})) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value ?? null);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return put(element, children);
}

/** An element from "tag.class.class". */
export function h(selector, properties, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = fill(document.createElement(tag || "div"), properties, children);
  element.classList.add(...classes.filter(Boolean));
  return element;
}

export function svg(tag, properties, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), properties, children);
}

/** Replace an element's children. */
export function put(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child != null && child !== false));
  return element;
}

/** Redraw only after a change, so that the keyboard's focus stays where it is. */
export function whenChanged(element, facts, draw) {
  if (element.dataset.facts !== JSON.stringify(facts)) put(element, draw());
  element.dataset.facts = JSON.stringify(facts);
}

export function button(label, onclick, kind = "", properties = {}) {
  return h(`button.${kind}`, { type: "button", onclick, ...properties }, label);
}

export function field(label, control, help) {
  return h("label.field", { title: help }, h("span", {}, label), control);
}

/** A select of [value, label] pairs. */
export function choice(name, options, value, onchange) {
  const items = options.map(([key, label]) => h("option", { value: key, selected: key === value }, label));
  return h("select", { name, onchange: (event) => onchange?.(event.target.value) }, items);
}

/** Figures under small captions, from [caption, value] pairs. */
export function figures(pairs) {
  return pairs.map(([caption, value]) => h(".figure", {}, h("small", {}, caption), h("b", {}, value)));
}

export function number(value) {
  if (typeof value !== "number") return value ?? "–";
  const digits = Math.abs(value) >= 100 ? 0 : Math.abs(value) >= 10 ? 1 : 2;
  return value.toLocaleString("en-US", { maximumFractionDigits: digits });
}

/** Only a share of exactly 0 or 1 reads as 0% or 100%. */
export function percent(share) {
  if (0 < share && share < 0.001) return "<0.1%";
  if (0.999 < share && share < 1) return ">99.9%";
  return `${(100 * share).toFixed(share === 0 || share === 1 || (0.0995 < share && share < 0.99) ? 0 : 1)}%`;
}

export const signed = (value) => `${value > 0 ? "+" : value < 0 ? "−" : ""}${number(Math.abs(value))}`;
export const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

let tabbed = false; // whether the focus was last moved by the Tab key
addEventListener("keydown", ({ key }) => (tabbed ||= key === "Tab"), true);
addEventListener("pointerdown", () => (tabbed = false), true);

/** Whether a key is the focused control's own. A control that was only clicked keeps no key but a text's. */
function belongsTo(control, key) {
  if (control.closest("dialog, textarea, input:not([type=range])")) return true;
  if (!tabbed || key === "Escape") return false;
  if (control.matches("select")) return true;
  if (control.matches("input")) return /^(Arrow|Home|End|Page)/.test(key);
  return control.matches("button:not(.card), a, summary") && [" ", "Enter"].includes(key);
}

/**
 * Listen to keys while a page lives. `handle(key, held)` says whether it has used the key.
 * `release(key)` is told when one comes up, and without a key when the page can no longer hear that.
 */
export function onKeys(signal, handle, release = () => {}) {
  const named = (key) => (key.length === 1 ? key.toLowerCase() : key);
  const listener = (event) => {
    const { target, key } = event;
    if (belongsTo(target, key) || event.ctrlKey || event.metaKey || event.altKey) return;
    const used = handle(named(key), event.repeat);
    if (used) event.preventDefault();
    const letsGo = key === "Escape" || (used && !tabbed);
    if (letsGo && document.activeElement === target && !target.matches(".card")) document.querySelector("main").focus({ preventScroll: true });
  };
  document.addEventListener("keydown", listener, { signal });
  document.addEventListener("keyup", ({ key }) => key && release(named(key)), { signal });
  addEventListener("blur", () => release(), { signal });
  signal.addEventListener("abort", () => release());
}

const DOUBLE_CLICK = 400; // milliseconds
let clickedAt = -Infinity;

/** What has the class `once` ignores the second click of a double click, even if the first was on something else. */
addEventListener(
  "click",
  (event) => {
    if (event.detail > 1 && event.timeStamp - clickedAt < DOUBLE_CLICK && event.target.closest(".once")) event.stopPropagation();
    else clickedAt = event.timeStamp;
  },
  true,
);
