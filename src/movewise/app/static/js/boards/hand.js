// The user's hand: click a card, drag over several, or move along it with the arrows and press space.

import { h, put } from "../dom.js";
import { card } from "./card.js";

const GAP = 0.7; // after a group, in the widths by which one card is set off from the next

export function hand(enabled) {
  const element = h(".hand", { role: "group" });
  const cards = () => [...element.children];
  const isUp = (each) => each.ariaPressed === "true";
  const nameOf = (each) => each.dataset.card;
  const groupOf = (each) => Number(each.dataset.group ?? -1);
  const groups = () => Object.values(Object.groupBy(cards().filter((each) => groupOf(each) >= 0), groupOf));
  let [held, wild, drag] = [[]];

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

  /** Lay out the groups, as far as their cards are still held, and then the other cards from high to low. */
  function arrange(wanted) {
    const loose = held.toReversed();
    const kept = wanted.map((names) => names.filter((name) => loose.includes(name) && loose.splice(loose.indexOf(name), 1))).filter((names) => names.length);
    const face = (name, more) => card(name, { wild: name === wild, tag: enabled ? "button" : "span", properties: { ...(enabled && { type: "button", "aria-pressed": "false", tabindex: -1 }), ...more } });
    const grouped = kept.map((names, group) => names.map((name, i) => face(name, { "data-group": group, "--hue": 205 + 115 * group, "--gap": i === names.length - 1 ? GAP : 0 })));
    put(element, grouped, loose.map((name) => face(name)));
    if (enabled) element.firstChild?.setAttribute("tabindex", 0);
    const width = held.length + GAP * kept.length;
    element.style.setProperty("--count", width);
    element.style.setProperty("--row", width > 14 ? Math.ceil(width / 2 + (kept.length ? GAP : 0)) : 14); // on a phone
  }

  /** The groups, by their cards' names, without the raised cards. */
  const groupsLeft = () => groups().map((group) => group.filter((each) => !isUp(each)).map(nameOf));

  return {
    element,
    chosen: () => cards().filter(isUp).map(nameOf),
    groups: () => groups().map((group) => group.map(nameOf)),
    arrange,
    show(names, newWild) {
      if (`${held}${wild}` === `${names}${newWild}`) return;
      // Of two equal cards, the one that was raised is the one that has been played.
      const played = `${cards().filter((each) => !isUp(each)).map(nameOf).sort()}` === `${names.toSorted()}`;
      [held, wild] = [names, newWild];
      arrange(played ? groupsLeft() : this.groups());
    },
    /** Make the raised cards a group. If they are a whole group already, they go back among the others. */
    group() {
      const chosen = this.chosen();
      const whole = groups().some((group) => group.length === chosen.length && group.every(isUp));
      arrange([...groupsLeft(), whole ? [] : chosen]);
    },
    /** Raise just these cards, from one group if it has them all. One without a suit matches any of its rank. */
    choose(names) {
      const match = (pile) => {
        const wanted = names.map((name) => name.replace("*", ""));
        return pile.filter((each) => {
          const at = wanted.findIndex((name) => nameOf(each).endsWith(name));
          return at >= 0 && wanted.splice(at, 1);
        });
      };
      const piles = [...groups().filter((group) => group.length === names.length), cards().reverse()];
      const found = piles.map(match).find((some) => some.length === names.length) ?? [];
      if (enabled) for (const each of cards()) each.ariaPressed = found.includes(each);
    },
    step(way) {
      const at = cards().indexOf(document.activeElement);
      cards().at(at < 0 ? Math.min(way, 0) : (at + way) % cards().length)?.focus();
    },
  };
}
