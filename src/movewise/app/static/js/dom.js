// Building pages. Children become text nodes, so a user's text is never read as markup.

function fill(element, properties, children) {
  for (const [name, value] of Object.entries(properties ?? {})) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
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

export const percent = (share) => `${(100 * share).toFixed(share > 0.0995 ? 0 : 1)}%`;
export const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** Listen to keys while a page lives, but not to those meant for a control. */
export function onKeys(signal, handle) {
  const listener = (event) => {
    const typing = event.target.closest("input, select, textarea, dialog");
    const pressing = event.target.closest("button:not(.card), a, summary") && [" ", "Enter"].includes(event.key);
    if (typing || pressing || event.ctrlKey || event.metaKey || event.altKey) return;
    if (handle(event.key.length === 1 ? event.key.toLowerCase() : event.key)) event.preventDefault();
  };
  document.addEventListener("keydown", listener, { signal });
}
