// A game in progress: the user's moves, the agents' turns, hints, takeover and watching.

import { agentsOf, api, busy, playerName, toast } from "./api.js";
import { sceneOf } from "./boards/index.js";
import { connection } from "./connection.js";
import { button, choice, field, h, onKeys, put, sleep, whenChanged } from "./dom.js";
import { draft } from "./draft.js";
import { invitations } from "./invitations.js";
import { ranking } from "./ranking.js";
import { openTable, preferences } from "./setup.js";
import { say, t } from "./words.js";

const PAUSES = [2000, 1200, 700, 300, 120, 30, 0]; // between agents' moves, in milliseconds, by speed
const LOOK_EVERY = { bot: 50, idle: 1000, lost: 2000 }; // milliseconds, to see what others did

/** Whether the page was opened by the link to a friend's seat. */
export const isGuest = location.pathname.startsWith("/seat/");

export async function tablePage(signal, id) {
  const line = connection(signal, id, await api(`tables/${id}`), show);
  const { game, watching, seat, players } = line.state;
  const [scene, agents, alone] = [sceneOf(game), !isGuest && (await agentsOf(game)), players.length === 1];
  const liked = preferences(game, { speed: alone ? 4 : 2 });
  const memoryName = `table ${location.pathname}${id}`;
  const memory = draft(memoryName, { auto: watching });
  const [buttons, hints, notice, banner, alert] = [h(".row.commands"), h(".ranking"), h("p.note"), h(".banner", { role: "status" }), h(".alert", { role: "alert" })];
  const friends = invitations(line, scene);
  const timers = new Map(); // when each of the scene's timers started, for the present move
  let [shown, hinted, acting, movedAt] = [line.state, null, 0, performance.now()];

  // ---- What the user does

  const setPaused = (paused) => !isGuest && paused !== line.state.paused && line.set("/choices", { paused });

  /** In a `rapid` game input waits its turn, and a move that is not possible is no news. */
  async function act(path, body) {
    if (acting && !scene.rapid) return;
    acting += 1;
    const refusal = await line.change(path, body).finally(() => (acting -= 1));
    if (refusal?.readings?.length) askWhichReading(refusal.readings);
    else if (refusal?.stale || refusal?.lost) line.state.attached || toast({ message: t(refusal.stale ? "stale" : "not_sent") });
    else if (refusal && !(scene.rapid && ["illegal", "over"].includes(refusal.code))) toast(refusal);
  }

  function byHand(path, body) {
    if (!line.state.running) return;
    if (memory.auto) setAuto(false);
    setPaused(false);
    return act(path, body);
  }

  function askWhichReading(readings) {
    const { revision } = line.state;
    const option = (move) => button(scene.moveName(move), () => (dialog.close(), revision === line.state.revision && act("/move", { move })), "once");
    const dialog = h("dialog", { onclose: () => dialog.remove() }, h("h2", {}, t("which_reading")), readings.map(option), button(t("cancel"), () => dialog.close(), "quiet.once"));
    document.querySelector("main").append(dialog);
    dialog.showModal();
  }

  async function hint() {
    if (memory.auto || scene.tick) setPaused(true);
    try {
      const advice = await line.ask("/hint", {});
      if (advice?.revision !== line.state.revision) return line.look();
      hinted = advice;
      board.hint(advice.moves);
      show();
      hints.scrollIntoView({ block: "nearest" });
    } catch (error) {
      toast(error);
      line.look();
    }
  }

  function setAuto(auto) {
    memory.auto = auto;
    show();
  }

  /** The end of a deal stays on show until the user goes on. */
  const interlude = () => line.state.scene.interlude?.number !== memory.seen && line.state.scene.interlude;

  function proceed() {
    [memory.seen, movedAt] = [line.state.scene.interlude.number, performance.now()];
    show();
  }

  const commands = {
    h: () => interlude() || (controls.hint && hint()),
    u: () => line.state.can_undo && (setAuto(false), act("/undo", {})),
    t: () => !watching && (setAuto(!memory.auto), setPaused(false)),
    p: () => setPaused(!line.state.paused),
    n: () => (memory.auto && setPaused(true), interlude() ? proceed() : act("/step", { explain: true })),
  };

  function press(name, held) {
    if (!line.state.running) return false;
    if (name === "Enter" && interlude()) held || proceed();
    else if (name in commands) (held && name !== "n") || commands[name]();
    else if (held && !scene.rapid && !name.startsWith("Arrow")) return name === "Enter";
    else return !watching && board.key(name, held);
    return true;
  }

  // ---- What the page shows

  // These buttons are changed in place: one that was drawn anew between a press and its release would lose the click.
  const control = (id, key) => button(t(id), commands[key], "once", { id });
  const controls = {
    hint: (alone || !watching) && control("hint", "h"),
    undo: !watching && !isGuest && control("undo", "u"),
    takeover: !watching && control("takeover", "t"),
    pause: !isGuest && control("pause", "p"),
    step: control("step", "n"),
  };

  function showControls({ running, paused, can_undo, yours }) {
    const set = (id, properties) => controls[id] && Object.assign(controls[id], properties);
    const toggle = (id, on, label) => controls[id].ariaPressed !== String(on) && set(id, { ariaPressed: on, textContent: t(on ? label : id) });
    whenChanged(buttons, running, () => (running ? Object.values(controls) : afterwards()));
    set("hint", { disabled: !yours });
    set("undo", { disabled: !can_undo });
    toggle("takeover", memory.auto, "take_back");
    toggle("pause", paused, "resume");
  }

  function afterwards() {
    const { rules, paused, players: now } = line.state;
    const review = busy(async () => (location.hash = `#/review/${(await api("reviews", { table: id })).id}`));
    const again = busy(() => openTable({ game, seat, watching, rules, paused: paused && watching, players: now, friends_from: id }));
    if (isGuest) return h("p.note", {}, t("host_may_go_on"));
    return [button(t("again"), again, "primary.once", { id: "again" }), button(t("review"), review, "once", { id: "review" })];
  }

  /** A hint for the move to come, or else the ranking behind the last move that an agent made for this seat. */
  function reasons({ why, caveat }) {
    if (hinted) return ranking(game, hinted, !watching && board.pick);
    if (!why) return caveat && h("p.note.caveat", {}, say(caveat));
    return [h("h2", {}, t("why_played", { n: why.ply + 1, agent: playerName(why.agent) })), ranking(game, why)];
  }

  function show() {
    const { state, trouble } = line;
    if (trouble?.gone) return put(page, h("section.panel.narrow", {}, h("p", {}, trouble.message), !isGuest && h("a", { href: "#/" }, t("home"))));
    if (state.running && !shown.running) return sessionStorage.removeItem(memoryName), location.reload(); // a guest's next game
    if (state.revision !== shown.revision) movedAt = performance.now();
    if (state.revision !== shown.revision || state.paused) timers.clear();
    shown = state;
    const pause = interlude() && { scene: interlude().scene, yours: false, proceed };
    board.show({ ...state, quick: memory.auto && PAUSES[liked.speed] < 100, ...pause });
    if (hinted && hinted.revision !== state.revision) board.hint([]), (hinted = null);
    whenChanged(hints, [hinted, state.why, state.caveat], () => reasons(state));
    showControls(state);
    whenChanged(alert, trouble, () => trouble && [trouble.message, !trouble.lost && button(t("try_again"), line.look, "", { id: "try-again" })]);
    whenChanged(banner, state.running, () => alone && !state.running && h("b", {}, scene.ending?.(state) ?? t("game_over")));
    notice.textContent = !state.running ? "" : state.attached ? t(state.paused ? "attached_waits" : "attached") : isGuest && state.paused ? t("host_paused") : "";
    friends.show();
    page.dataset.ply = state.ply;
  }

  // ---- The clock: agents' turns, a game's own ticks, and a look now and then for what others did

  function due(now) {
    const [{ state, trouble }, pause] = [line, PAUSES[liked.speed]];
    const look = (every) => !document.hidden && now - line.heardAt > every && line.look();
    if (trouble) return trouble.lost && look(LOOK_EVERY.lost);
    if (state.running && !state.paused) {
      if (interlude() && memory.auto && now - movedAt > 1000 + 5 * pause) return proceed();
      if (!interlude() && (state.agent_to_move || (memory.auto && state.yours))) {
        return now - movedAt >= pause && line.change("/step", { explain: true, count: alone && !pause ? 25 : 1 }, false);
      }
      const tick = !document.hidden && scene.tick?.(state);
      if (tick && !timers.has(tick.timer)) timers.set(tick.timer, now);
      if (tick && now - timers.get(tick.timer) > tick.after) return timers.set(tick.timer, now), line.change("/keys", { keys: tick.keys }, false);
    }
    return look(state.attached ? LOOK_EVERY.bot : LOOK_EVERY.idle);
  }

  async function run() {
    while (!signal.aborted && !line.trouble?.gone && (line.state.running || isGuest)) {
      const worked = !line.isBusy() && due(performance.now());
      await (worked || sleep(15));
    }
  }

  const actions = { move: (move) => byHand("/move", move), keys: (keys) => byHand("/keys", { keys }), complain: (message) => toast({ message }), memory };
  const board = scene.board(watching ? null : actions);
  const role = watching ? "watched" : "helper";
  const chooseAgent = (agent) => ((liked[role] = agent), line.set("/choices", { agent }));
  const speed = h("input", { type: "range", id: "speed", min: 0, max: PAUSES.length - 1, value: liked.speed, oninput: () => (liked.speed = Number(speed.value)) });
  const attach = scene.tick && !watching && h("details", {}, h("summary", {}, t("attach")), h("p.note", {}, t("attach_how")), h("code", {}, `movewise bot ${game} --url ${location.origin}/api/tables/${id}`));
  const offered = agents && (agents.some(([name]) => name === players[seat]) ? agents : [...agents, [players[seat], players[seat]]]);
  const page = h(
    ".stage.live",
    { "data-game": game },
    alert,
    h(".board", {}, board.element),
    h(
      "aside.panel",
      {},
      h("h1", {}, t(game)),
      banner,
      buttons,
      notice,
      hints,
      !isGuest && !watching && !alone && friends.element,
      offered && field(t(`role.${role}`), choice("agent", offered, players[seat], chooseAgent)),
      field(t("speed"), speed),
      attach,
      h("p.note.keys", {}, !watching && `${t(`keys.${game}`, {}, "")} `, t(watching ? "keys.watch" : isGuest ? "keys.guest" : "keys.table")),
    ),
  );
  onKeys(signal, press, board.release);
  show();
  // A piece must not fall while its player is still finding the keys again.
  if (scene.tick && !watching && line.state.running && line.state.ply > 0 && !line.state.attached) setPaused(true);
  run();
  return page;
}
