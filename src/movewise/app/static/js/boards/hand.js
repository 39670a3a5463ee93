// The user's hand: click a card, drag over several, or move along it with the arrows and press space.

import { h, put } from "../dom.js";
import { card } from "./card.js";

export function hand(enabled) {
  const element = h(".hand", { role: "group" });
  const cards = () => [...element.children];
  const isUp = (each) => each.ariaPressed === "true";
  let shown, drag;

  function sweep(event) {
    const at = cards().indexOf(document.elementFromPoint(event.clientX, event.clientY)?.closest(".card"));
    if (at < 0) return;
    drag ??= { from: at, before: cards().map(isUp) };
    const within = (i) => Math.min(drag.from, at) <= i && i <= Math.max(drag.from, at);
    cards().forEach((each, i) => (each.ariaPressed = within(i) ? !drag.before[drag.from] : drag.before[i]));
  }

  if (enabled) {
    element.onpointerdown = (event) => {
      drag = null;
      element.setPointerCapture(event.pointerId);
      sweep(event);
    };
    element.onpointermove = (event) => element.hasPointerCapture(event.pointerId) && sweep(event);
    element.onclick = ({ detail, target }) => detail === 0 && (target.ariaPressed = !isUp(target)); // by the keyboard
  }

  return {
    element,
    chosen: () => cards().filter(isUp).map((each) => each.dataset.card),
    show(names, wild) {
      if (shown === `${names}${wild}`) return;
      shown = `${names}${wild}`;
      const properties = (i) => (enabled ? { type: "button", "aria-pressed": "false", tabindex: i ? -1 : 0 } : {});
      put(element, names.toReversed().map((name, i) => card(name, { wild: name === wild, tag: enabled ? "button" : "span", properties: properties(i) })));
      element.style.setProperty("--count", names.length);
      element.style.setProperty("--row", names.length > 14 ? Math.ceil(names.length / 2) : 14); // on a phone
    },
    /** Raise just these cards. One without a suit matches any of its rank. */
    choose(names) {
      const wanted = names.map((name) => name.replace("*", ""));
      for (const each of cards()) {
        const at = wanted.findIndex((name) => each.dataset.card.endsWith(name));
        if (at >= 0) wanted.splice(at, 1);
        if (enabled) each.ariaPressed = at >= 0;
      }
    },
    step(way) {
      const at = cards().indexOf(document.activeElement);
      cards().at(at < 0 ? Math.min(way, 0) : (at + way) % cards().length)?.focus();
    },
  };
}
