// Advice on a position from a real game, or on a puzzle with open hands.

import { agentsOf, api, busy } from "./api.js";
import { gameNames, sceneOf } from "./boards/index.js";
import { button, choice, field, h, put } from "./dom.js";
import { draft } from "./draft.js";
import { gameChoice } from "./home.js";
import { coachOf, positionForm, presetChoice } from "./position-form.js";
import { moveName, ranking } from "./ranking.js";
import { assumptions, cardSketch, drawSketch, neighbourName, sketchAfter, waitingChance } from "./sketch.js";
import { t } from "./words.js";

const MOST_MOVES = 8;

/** A proved move's play to the end, to step through. `draw` puts a picture in place of the position's. */
function solution(game, sketch, { line, line_seats: movers, proved }, draw) {
  const steps = h(".line");
  let played = 0;
  function go(to) {
    played = Math.max(0, Math.min(to, line.length));
    const last = Object.fromEntries(line.slice(0, played).map((move, i) => [movers[i], move]));
    draw(cardSketch(played ? sketchAfter(sketch, line.slice(0, played), movers) : sketch, last));
    [...steps.children].forEach((step, i) => (step.ariaCurrent = i === played - 1 ? "step" : null));
  }
  put(steps, line.map((move, i) => button([h("small", {}, neighbourName(sketch.seats.length, sketch.seat, movers[i])), moveName(game, move)], () => go(i + 1))));
  // The buttons come before the picture, whose height changes, so that they stay under the finger.
  const stepper = h(".thumb.first", {}, button(`← ${t("back")}`, () => go(played - 1)), button(`${t("forward")} →`, () => go(played + 1), "primary", { id: "forward" }));
  return [stepper, h("p.note", {}, t(`line.${proved}`)), steps];
}

function answerTo(game, advice) {
  const [picture, line] = [h("div"), h(".solution")];
  const moves = advice.moves.slice(0, MOST_MOVES);
  function show(move, marked = [move]) {
    put(picture, drawSketch(game, advice, marked));
    put(line, move?.line?.length > 0 && solution(game, advice.sketch, move, (drawn) => put(picture, drawn)));
  }
  show(moves[0], moves);
  const pickable = advice.sketch && (!advice.sketch.seats || moves.some((move) => move.line?.length));
  const pick = (move) => (show(move), picture.parentNode.scrollIntoView({ block: "nearest" }));
  const waiting = "mover" in advice && [h("p.note", {}, t("not_your_turn")), waitingChance(advice)];
  const unproved = advice.not_proved && h("p.note", {}, t("not_proved"));
  return [h("h2", {}, t("as_understood")), h(".drawn", {}, picture, line), h("h2", {}, t("best_moves")), unproved, h(".ranking", {}, waiting || ranking(game, { ...advice, moves }, pickable && pick)), assumptions(advice.assumptions)];
}

export async function advicePage(signal, game, mode) {
  const last = draft("advice");
  game = last.game = [game, last.game, ...gameNames()].find(sceneOf);
  const [coach, agents, chosen] = [await coachOf(game), await agentsOf(game), draft(`advice/${game}`)];
  const { rules, element: presets } = presetChoice(game, chosen);
  const modes = Object.keys(coach.modes).filter((name) => coach.modes[name].offered?.(rules) ?? true);
  mode = chosen.mode = [mode, chosen.mode, ...modes].find((name) => modes.includes(name));
  if (!agents.some(([name]) => name === chosen.agent)) chosen.agent = "best";
  const form = positionForm({ game, rules, coach }, coach.modes[mode], `advice/${game}/${mode}`);
  const [fault, answer] = [h("p.error", { role: "alert" }), h("section.panel.answer", { "aria-live": "polite" }, h("p.note", {}, t(`how.${mode}`, {}, t("how.position"))))];
  const question = () => ({ game, rules, agent: chosen.agent, position: form.position() });
  const markStale = () => answer.classList.toggle("stale", Boolean(answer.dataset.asked) && answer.dataset.asked !== JSON.stringify(question()));

  async function ask() {
    const asked = question();
    put(fault);
    try {
      put(answer, answerTo(game, await api("positions", asked)));
      chosen.asked = answer.dataset.asked = JSON.stringify(asked);
      markStale();
      return answer;
    } catch (error) {
      return put(fault, error.message);
    }
  }

  if (chosen.asked === JSON.stringify(question())) ask();
  const submit = busy(async () => {
    const shown = await ask();
    if (!signal.aborted) shown.scrollIntoView({ block: shown === fault ? "center" : "start" });
  });
  const tab = (name) => h("a", { href: `#/advice/${encodeURIComponent(game)}/${name}`, "aria-current": name === mode && "page" }, t(`mode.${name}`, {}, name));
  return h(
    ".advice",
    {},
    h(
      "form.panel",
      { onsubmit: submit, oninput: markStale, onchange: markStale, onclick: markStale },
      h("h1", {}, t("advice_title")),
      h(".settings", {}, gameChoice(game, (name) => (location.hash = `#/advice/${encodeURIComponent(name)}`)), field(t("role.judge"), choice("agent", agents, chosen.agent, (name) => (chosen.agent = name)))),
      presets,
      modes.length > 1 && h(".tabs", {}, modes.map(tab)),
      form.element,
      fault,
      h("button.primary", { id: "ask" }, t("ask")),
    ),
    answer,
  );
}
