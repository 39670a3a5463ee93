// Following a real card game: each play is entered as it happens. Every control is within a thumb's reach.

import { agentsOf, api, busy } from "./api.js";
import { gameNames, sceneOf } from "./boards/index.js";
import { button, choice, field, h, put } from "./dom.js";
import { draft } from "./draft.js";
import { when } from "./home.js";
import { handPicker, keypad } from "./picker.js";
import { coachOf, positionForm, presetChoice } from "./position-form.js";
import { moveName, ranking } from "./ranking.js";
import { assumptions, cardSketch, neighbourName, waitingChance } from "./sketch.js";
import words from "./words/follow.js";
import { addWords, t } from "./words.js";

addWords(words);

const ADVISED = 3;

export async function newFollowPage(_signal, game) {
  const [names, chosen] = [gameNames().filter((name) => sceneOf(name).coach?.follow), draft("follow")];
  game = chosen.game = [game, chosen.game, ...names].find((name) => names.includes(name));
  const [coach, agents, { follows }] = await Promise.all([coachOf(game), agentsOf(game), api("follows")]);
  const { rules, element: presets } = presetChoice(game, draft(`advice/${game}`));
  const [form, fault] = [positionForm({ game, rules, coach }, coach.follow, `follow/${game}`), h("p.error", { role: "alert" })];
  const start = busy(async ({ target }) => {
    const { leader, ...position } = form.position();
    try {
      const { id } = await api("follows", { game, rules, position, leader, agent: target.agent.value });
      draft(`follow/${game}`).hand = "";
      location.hash = `#/followed/${id}`;
    } catch (error) {
      put(fault, error.message).scrollIntoView({ block: "center" });
    }
  });
  const entry = ({ id, game: name, ply, started }) => h("a", { href: `#/followed/${id}` }, h("b", {}, t(name)), h("small", {}, t("followed_so_far", { n: ply, when: when(started) })));
  return h(
    "form.panel.narrow.new-follow",
    { onsubmit: start },
    h("h1", {}, t("follow_title")),
    h(".tabs", {}, names.map((name) => h("a", { href: `#/follow/${encodeURIComponent(name)}`, "aria-current": name === game && "page" }, t(name)))),
    h("p.note", {}, t(`follow_how.${game}`, {}, "")),
    form.element,
    presets,
    field(t("role.judge"), choice("agent", agents, agents.some(([name]) => name === chosen.agent) ? chosen.agent : "best", (name) => (chosen.agent = name))),
    fault,
    h("button.primary", { id: "start" }, t("start")),
    follows.length > 0 && [h("h2", {}, t("followed_before")), h(".runs", {}, follows.map(entry))],
  );
}

export async function followPage(signal, id) {
  let state = await api(`follows/${id}`);
  const { game } = state;
  const { packs } = (await coachOf(game)).follow;
  const [table, advice, fault, entry, buttons] = [h("div"), h(".ranking", { "aria-live": "polite" }), h(".fault", { role: "alert" }), h(".entry"), h(".thumb")];
  const page = h(".follow", {}, table, advice, h(".dock", {}, fault, entry, buttons));
  let [picker, sending] = [null, false];

  /** While one change is on its way, further taps do nothing, so a double tap enters one move. */
  async function change(what, body) {
    if (sending) return;
    sending = true;
    try {
      state = await api(`follows/${id}/${what}`, { revision: state.revision, ...body });
      draw();
      if (state.stale) put(fault, h("p.error", {}, t("entered_before")));
    } catch (error) {
      const readings = error.told?.values.readings;
      const reading = (move) => button(moveName(game, move), () => change("move", { move }));
      put(fault, Array.isArray(readings) ? [h("p.note", {}, t("which_reading")), h(".readings", {}, readings.map(reading))] : h("p.error", {}, error.message));
    }
    sending = false;
  }

  async function advise() {
    const asked = state;
    put(advice, h("p.note", { "aria-busy": "true" }, t("thinking")));
    const answer = await api(`follows/${id}/advice`).catch((error) => ({ error }));
    if (asked !== state || signal.aborted) return;
    if (answer.error) return put(advice, h("p.error", {}, answer.error.message));
    const best = () => [ranking(game, { ...answer, moves: answer.moves.slice(0, ADVISED) }, ({ move }) => change("move", { move })), h("p.note", {}, t("tap_played"))];
    put(advice, answer.moves.length ? best() : waitingChance(answer), assumptions(answer.assumptions));
  }

  function drawEntry(pack = 0) {
    const { sketch } = state;
    const [own, choices] = [sketch.mover === sketch.seat, packs(sketch)];
    const other = (pack + 1) % choices.length;
    picker = own ? handPicker(sketch.seats[sketch.seat].hand.toReversed(), sketch.wild) : keypad(choices[pack]);
    const prompt = own ? t("your_play") : t("their_play", { player: neighbourName(sketch.seats.length, sketch.seat, sketch.mover) });
    put(entry, h(".prompt", {}, h("b", {}, prompt), !own && other !== pack && button(choices[other].label, () => drawEntry(other), "quiet", { id: "other-keys" })), picker.element);
  }

  function draw() {
    const { sketch, history, won } = state;
    const undo = button(t("undo_entry"), () => change("undo"), "", { id: "undo", disabled: !history.length });
    page.dataset.ply = history.length;
    put(table, cardSketch(sketch, Object.fromEntries(history), sketch.mover !== sketch.seat));
    put(fault);
    if (won !== null) {
      const review = busy(async () => (location.hash = `#/review/${(await api("reviews", { follow: id })).id}`));
      put(advice);
      put(entry, h("p.ending", {}, t(won ? "side_won" : "side_lost")));
      return put(buttons, undo, h("a.button", { href: "#/follow" }, t("next_game")), button(t("review"), review, "primary", { id: "review" }));
    }
    const play = () => (picker.chosen().length ? change("move", { move: picker.chosen().join(" ") }) : put(fault, h("p.error", {}, t("cards_first"))));
    drawEntry();
    put(buttons, undo, button(t("passed"), () => change("move", { move: "pass" }), "", { id: "pass", disabled: !sketch.beat }), button(t("played"), play, "primary", { id: "play" }));
    advise();
  }

  draw();
  return page;
}
