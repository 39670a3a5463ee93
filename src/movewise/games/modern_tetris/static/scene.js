// The well of modern Tetris, with its hold, preview and waiting garbage.

import { keySign, shapeOf, well, wellArt } from "../../js/boards/well.js";
import { figures, h, number, put, whenChanged } from "../../js/dom.js";
import { t } from "../../js/words.js";
import coach from "./coach.js";
import { controls } from "./controls.js";
import words from "./words.js";

const LOCK_AFTER = 500; // milliseconds
const FRAME = 16; // milliseconds. Faster gravity takes several rows at once
const FASTEST_LEVEL = 20;

/** What players call a clear, a line for each part. */
function clearNames({ lines, spin, combo, back_to_back, perfect, attack }) {
  const named = spin === "none" ? lines > 0 && t(`clear.${lines}`) : `${t(`spin.${spin}`)} ${lines ? t(`clear.${lines}`) : ""}`;
  return [back_to_back && t("back_to_back"), named, combo > 1 && t("combo", { n: combo - 1 }), perfect && t("perfect_clear"), attack > 0 && t("attack_sent", { n: attack })].filter(Boolean);
}

function board(actions) {
  const [field, held, preview, scores, chains] = [well(t("modern-tetris"), actions), h(".preview.held"), h(".preview"), h(".figures"), h(".chains")];
  const [meter, callout] = [h(".incoming", { role: "img" }), h(".callout", { role: "status" })];
  const input = actions && controls(actions);

  function show({ scene, ply }) {
    field.show(scene);
    put(held, h("small", {}, t("hold")), shapeOf(scene.hold, scene.shapes)).classList.toggle("used", Boolean(scene.hold_used));
    put(preview, h("small", {}, t("next")), [...scene.next].map((piece) => shapeOf(piece, scene.shapes)));
    put(scores, figures(["score", "level", "lines", "attack"].map((name) => [t(name === "level" ? "speed_level" : name), number(scene[name])])));
    put(chains, scene.back_to_back && h("small", {}, t("back_to_back_ready")), scene.combo > 1 && h("small", {}, t("combo", { n: scene.combo - 1 })));
    meter.style.setProperty("--share", Math.min(scene.incoming / scene.board.length, 1));
    meter.ariaLabel = meter.title = t("incoming_lines", { n: scene.incoming });
    // In play a name stays until it has faded. In a review it belongs to one move.
    const names = scene.clear ? clearNames(scene.clear) : [];
    if (names.length || !scene.falling) whenChanged(callout, [ply, names], () => h(scene.falling ? ".fading" : "div", {}, names.map((name) => h("b", {}, name))));
  }

  return {
    ...field,
    element: h(".tetris.modern", {}, h(".beside", {}, held, scores), field.element, h(".over", {}, meter, callout), h(".beside", {}, preview, chains), input?.pad),
    show,
    key: input?.key,
    release: input?.release,
  };
}

/** Gravity quickens with the level. A piece that has landed locks when its timer runs out. */
function tick({ scene }) {
  if (scene.lock_timer !== null) return { keys: ["drop"], after: LOCK_AFTER, timer: `lock ${scene.hold_used} ${scene.lock_timer}` };
  const steps = Math.min(scene.level, FASTEST_LEVEL) - 1;
  const eachRow = 1000 * (0.8 - 0.007 * steps) ** steps;
  const rows = Math.min(Math.ceil(FRAME / eachRow), scene.board.length);
  return { keys: Array(rows).fill("down"), after: rows * eachRow, timer: `fall ${scene.hold_used}` };
}

function moveName(move) {
  const [piece, way, x, , spin] = move.split(" ");
  const place = t("modern_placement", { piece, way: t(`way.${way}`), column: Number(x.slice(1)) + 1 });
  return ["spin", "mini"].includes(spin) ? `${place} · ${t(spin === "spin" ? "spin.full" : "spin.mini")}` : place;
}

/** The keys of the best move, with a key that repeats written once. */
function workings({ moves: [{ keys }] }) {
  const runs = keys?.join(" ").match(/\b(\w+)( \1\b)*/g).map((run) => run.split(" "));
  return runs && h("p.note.presses", {}, t("best_keys"), runs.map((run) => h("kbd", { title: t(`key.${run[0]}`) }, keySign(run[0]), run.length > 1 && `×${run.length}`)));
}

export default {
  order: 3.5,
  words,
  coach,
  board,
  rapid: true,
  tick,
  ending: ({ scene }) => t(scene.capped ? "capped" : "game_over"),
  moveName,
  reasons: ({ hold, attack, lines, features = {} }) => [["hold", hold && "✓"], ["attack", attack], ["lines", lines], ...["holes", "max_height", "ready_rows"].map((name) => [name, features[name]])],
  workings,
  rules: { garbage: [0, 0.1, 0.2, 0.3, 0.5], preview: [5, 1, 2, 3, 4, 6] },
  art: () => wellArt("I.......IL......IL....OOILL...OOZZTTTSSJJZZTSSJJ"),
};
