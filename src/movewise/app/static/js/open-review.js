// Opening a recorded or typed game for review.

import { api, busy } from "./api.js";
import { field, h, put } from "./dom.js";
import { say, t } from "./words.js";

/** The games of a record file, each as its lines. A long game goes on in lines that have only moves. */
async function gamesIn(file) {
  const bytes = new Uint8Array(await file.arrayBuffer());
  const wide = bytes[0] === 0xff || bytes[1] === 0 ? "utf-16le" : bytes[0] === 0xfe || bytes[0] === 0 ? "utf-16be" : null;
  let text;
  try {
    text = new TextDecoder(wide ?? "utf-8", { fatal: true }).decode(bytes);
  } catch {
    text = new TextDecoder("gb18030").decode(bytes);
  }
  return text.trim().split(/(?<=\})\s*[\r\n]\s*(?=\{)(?!\{\s*"moves")/);
}

export function openReviewPage() {
  const fault = h("p.error", { role: "alert" });
  const open = busy(async ({ target }) => {
    const games = await gamesIn(target.file.files[0]);
    const record = games[target.number.value - 1];
    try {
      if (record === undefined) throw new Error(t("only_games", { count: games.length }));
      location.hash = `#/review/${(await api("reviews", { record })).id}`;
    } catch (error) {
      // The keys in this message are the file's own, so they get no labels.
      put(fault, error.told ? say(error.told, () => null) : error.message).scrollIntoView({ block: "center" });
    }
  });
  return h(
    "form.panel.narrow",
    { onsubmit: open },
    h("h1", {}, t("review_title")),
    h("p.note", {}, t("review_how")),
    h("code", {}, "movewise eval GAME best --games 5 --record games.jsonl"),
    field(t("record_file"), h("input", { name: "file", type: "file", required: true })),
    field(t("which_game"), h("input", { name: "number", type: "number", value: 1, min: 1, required: true })),
    fault,
    h("button.primary", { id: "open" }, t("review")),
  );
}
