// A game in progress: the user's moves, the agents' turns, hints, takeover and watching.

import { agentsOf, api, busy, toast } from "./api.js";
import { cardMove } from "./boards/card.js";
import { boardOf } from "./boards/index.js";
import { button, choice, field, h, onKeys, put, sleep } from "./dom.js";
import { openTable } from "./home.js";
import { ranking } from "./ranking.js";
import { t } from "./words.js";

const PAUSES = [2000, 1200, 700, 300, 120, 30, 0]; // between agents' moves, in milliseconds, by speed

export async function tablePage(signal, id) {
  let state = await api(`tables/${id}`);
  const { game, watching, seat } = state;
  const agents = await agentsOf(game);
  const alone = state.players.length === 1;
  const mode = { agent: state.players[seat], auto: watching, speed: alone ? 4 : 2, paused: game === "tetris" && state.ply > 0 };
  const [buttons, hints, notice, banner] = [h(".row"), h(".ranking", { "aria-live": "polite" }), h("p.note"), h(".banner")];
  let [queue, hinted, movedAt, fellAt, lookedAt] = [Promise.resolve(), null, performance.now(), performance.now(), 0];

  /** Requests go one at a time, so that answers come in the order of play. */
  function send(path, body, receive = show) {
    return (queue = queue.then(async () => {
      try {
        if (state.running && !signal.aborted) receive(await api(`tables/${id}${path}`, body));
      } catch (error) {
        if (error.readings?.length) return askWhichReading(error.readings);
        if (!error.code) change({ paused: true });
        if (!(alone && error.code)) toast(error);
      }
    }));
  }

  function askWhichReading(readings) {
    const option = (move) => button(cardMove(move), () => (dialog.close(), send("/move", { move })));
    const dialog = h("dialog", { onclose: () => dialog.remove() }, h("h2", {}, t("refused.ambiguous")), readings.map(option), button(t("cancel"), () => dialog.close(), "quiet"));
    document.querySelector("main").append(dialog);
    dialog.showModal();
  }

  function byHand(path, body) {
    if (mode.paused || mode.auto) change({ paused: false, auto: false });
    send(path, body);
  }

  const actions = {
    move: (move) => byHand("/move", move),
    keys: (keys) => byHand("/keys", { keys }),
    complain: (message) => toast({ message }),
  };
  const board = boardOf(game, watching ? null : actions);
  const hint = () => send("/hint", { agent: mode.agent }, showHint);
  const step = (count = 1) => send("/step", { agent: mode.agent, count });

  function showHint(advice) {
    const pick = (move) => (alone ? actions.move({ move: move.move }) : board.hint([move]));
    hinted = advice.ply;
    board.hint(advice.moves);
    put(hints, ranking(game, advice, !watching && pick));
    if (game === "tetris" && !mode.paused) change({ paused: true });
  }

  function show(next) {
    const ended = state.running && !next.running;
    if (next.ply !== state.ply) movedAt = performance.now();
    state = next;
    board.show({ ...state, quick: mode.auto && PAUSES[mode.speed] < 100 });
    if (hinted !== null && hinted !== state.ply) {
      hinted = null;
      board.hint([]);
      put(hints);
    }
    notice.textContent = state.attached ? t("attached") : "";
    page.dataset.ply = state.ply;
    if (ended) change({});
  }

  function change(changes) {
    Object.assign(mode, changes);
    const focused = document.activeElement.id;
    const control = (name, label, onclick, pressed) =>
      button(t(label), (event) => (onclick(), event.detail && document.querySelector("main").focus()), "", { id: name, "aria-pressed": pressed?.toString() });
    const review = busy(async () => (location.hash = `#/review/${(await api("reviews", { table: id })).id}`));
    const again = busy(() => openTable({ game, seat, watching, rules: state.rules, players: state.players }));
    put(
      buttons,
      state.running
        ? [
            control("hint", "hint", commands.h),
            !watching && control("takeover", mode.auto ? "take_back" : "takeover", commands.t, mode.auto),
            control("pause", mode.paused ? "resume" : "pause", commands.p, mode.paused),
            control("step", "step", commands.n),
          ]
        : [button(t("again"), again, "primary", { id: "again" }), button(t("review"), review, "", { id: "review" })],
    );
    put(banner, alone && !state.running && h("b", {}, t(state.scene.capped ? "capped" : "game_over")));
    if (focused) document.getElementById(focused)?.focus();
  }

  const commands = {
    h: () => (mode.auto && change({ paused: true }), hint()),
    t: () => !watching && change({ auto: !mode.auto, paused: false }),
    p: () => change({ paused: !mode.paused }),
    n: () => (mode.auto && change({ paused: true }), step()),
  };

  /** The clock: agents' turns, Tetris's gravity, and a look now and then for what an attached bot did. */
  async function run() {
    while (!signal.aborted && state.running) {
      const [now, pause] = [performance.now(), PAUSES[mode.speed]];
      if (!mode.paused && (mode.auto || !state.yours)) {
        if (now - movedAt >= pause) await send("/step", { agent: mode.agent, ply: state.ply, count: alone && !pause ? 25 : 1 });
      } else if (game === "tetris" && !mode.paused && !document.hidden && now - fellAt > Math.max(150, 800 - 6 * state.scene.lines)) {
        fellAt = now;
        await send("/keys", { keys: ["gravity"] });
      } else if (game === "tetris" && now - lookedAt > (state.attached ? 50 : 1000)) {
        lookedAt = now;
        await send("");
      }
      await sleep(pause ? 15 : 0);
    }
  }

  const speed = h("input", { type: "range", id: "speed", min: 0, max: PAUSES.length - 1, value: mode.speed, oninput: () => (mode.speed = Number(speed.value)) });
  const attach = game === "tetris" && !watching && h("details", {}, h("summary", {}, t("attach")), h("p.note", {}, t("attach_how")), h("code", {}, `movewise bot tetris --url ${location.origin}/api/tables/${id}`));
  const page = h(
    ".stage",
    { "data-game": game },
    h(".board", {}, board.element, banner),
    h(
      "aside.panel",
      {},
      h("h1", {}, t(game)),
      field(t(watching ? "role.watched" : "role.helper"), choice("agent", agents, mode.agent, (agent) => (mode.agent = agent))),
      field(t("speed"), speed),
      buttons,
      notice,
      hints,
      attach,
      h("p.note.keys", {}, !watching && `${t(`keys.${game}`)} `, t("keys.table")),
    ),
  );
  onKeys(signal, (name) => (name in commands ? (commands[name](), true) : !watching && state.running && board.key(name)));
  show(state);
  change({});
  run();
  return page;
}
