// The keyboard and the buttons for touch. A held key repeats at the game's own pace, and not at the system's.

import { REPEATING, padButton, repeater } from "../../js/boards/well.js";
import { h } from "../../js/dom.js";

const KEYS = { ArrowLeft: "left", ArrowRight: "right", ArrowDown: "down", " ": "drop", ArrowUp: "cw", x: "cw", z: "ccw", c: "hold", Shift: "hold" };
const PAD = ["hold", "ccw", "cw", "drop", "left", "down", "right"];
const OPPOSITE = { left: "right", right: "left" };
const paceOf = (key) => (key === "down" ? { after: 50, every: 25 } : { after: 160, every: 33 }); // milliseconds

export function controls(actions) {
  const down = new Set();
  let unanswered = 0;

  /** A repeat is skipped while the server is behind, or the piece would slide on after the key is up. */
  async function press(key, repeated) {
    if (repeated && unanswered > 1) return;
    unanswered += 1;
    await Promise.allSettled([actions.keys([key])]);
    unanswered -= 1;
  }

  const repeaters = Object.fromEntries(REPEATING.map((key) => [key, repeater((repeated) => press(key, repeated), paceOf(key))]));

  /** Of left and right, the one that was pressed last counts. */
  function key(name, held) {
    const meant = KEYS[name];
    if (!meant || held) return Boolean(meant);
    if (meant in repeaters) down.add(meant), repeaters[OPPOSITE[meant]]?.stop(), repeaters[meant].start();
    else press(meant, false);
    return true;
  }

  function release(name) {
    for (const meant of name ? [KEYS[name]] : [...down]) {
      if (!down.delete(meant)) continue;
      repeaters[meant].stop();
      if (name && down.has(OPPOSITE[meant])) repeaters[OPPOSITE[meant]].start();
    }
  }

  return { key, release, pad: h(".pad", {}, PAD.map((each) => padButton(each, (repeated) => press(each, repeated), paceOf(each)))) };
}
