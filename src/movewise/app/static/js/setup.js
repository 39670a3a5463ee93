// Setting a table: who plays, and by which rules.

import { agentsOf, api, busy, games } from "./api.js";
import { sceneOf } from "./boards/index.js";
import { choice, field, h } from "./dom.js";
import { draft } from "./draft.js";
import { t } from "./words.js";

/** What the user last chose for a game, in this browser. */
export const preferences = (game, defaults) => draft(`likes ${game}`, defaults, localStorage);

export async function openTable(request) {
  location.hash = `#/table/${(await api("tables", request)).id}`;
}

export async function setupPage(_signal, game, mode) {
  const [described, scene, watching] = [(await games())[game], sceneOf(game), mode === "watch"];
  if (!scene) throw new Error(t("no_such_game", { game }));
  const [agents, liked, seats] = [await agentsOf(game), preferences(game), [...Array(scene.seats).keys()]];
  const roles = [watching ? "watched" : "helper", seats.length > 1 && "opponents", scene.partnerOf && "partner"].filter(Boolean);
  const select = (name, options, usual) => choice(name, options, options.some(([value]) => value === liked[name]) ? liked[name] : usual);

  // A scene lists the values that its rules may take, the usual one first. Without that they are typed.
  const listed = ([rule, values]) => field(t(`rule.${rule}`), select(rule, values.map((value) => [String(value), t(`rule.${rule}.${value}`, {}, String(value))])));
  const typed = ({ name, default: usual, help }) => field(name, h("input", { name, placeholder: usual, value: liked[name] }), help);
  const rules = scene.rules ? Object.keys(scene.rules) : described.rules.map((rule) => rule.name);
  const chosen = () => Object.fromEntries(new FormData(form));

  /** A preset fills in the rules that the form lists. Its other rules are sent as they are. */
  const presetRules = () => scene.presets?.[form.elements.preset.value] ?? {};
  const unlisted = () => Object.entries(presetRules()).filter(([rule]) => !rules.includes(rule));
  const isRare = ([rule]) => scene.rareRules?.includes(rule);

  function onChange(event) {
    if (event ? event.target.name === "preset" : scene.presets && !liked.preset) {
      for (const rule of rules) form.elements[rule].value = presetRules()[rule] ?? scene.rules?.[rule][0] ?? "";
    }
    for (const rule of rules) form.elements[rule].disabled = Boolean(scene.isRuleUnused?.(rule, chosen()));
  }

  const start = busy(async () => {
    const { friend, ...values } = chosen();
    const seat = Number(values.seat ?? 0);
    const role = (other) => (other === seat ? roles[0] : other === scene.partnerOf?.(seat) ? "partner" : "opponents");
    Object.assign(liked, values);
    await openTable({
      game,
      seat,
      watching,
      rules: Object.fromEntries([...unlisted(), ...rules.filter((rule) => values[rule]).map((rule) => [rule, values[rule]])]),
      players: seats.map((other) => values[role(other)]),
      friends: friend ? [(seat + Number(friend)) % seats.length] : [],
    });
  });
  const friendAt = (after) => [String(after), scene.drawn ? scene.seatName({ seat: 0, players: seats }, after) : t("seats_after", { n: after })];
  const form = h(
    "form.panel.narrow",
    { onsubmit: start, onchange: onChange },
    h("h1", {}, `${t(game)} · ${t(watching ? "watch" : "play")}`),
    (watching ? roles : [...roles.slice(1), roles[0]]).map((role) => field(t(`role.${role}`), select(role, agents, "best"))),
    seats.length > 1 && !scene.partnerOf && field(t("your_seat"), select("seat", seats.map((n) => [String(n), t(`seat.${game}.${n}`, {}, t("seat_number", { n }))]))),
    scene.presets && field(t("preset"), select("preset", Object.keys(scene.presets).map((name) => [name, t(`preset.${game}.${name}`, {}, name)]))),
    scene.rules ? Object.entries(scene.rules).filter((rule) => !isRare(rule)).map(listed) : described.rules.map(typed),
    scene.rareRules && h("details", {}, h("summary", {}, t("each_rule")), Object.entries(scene.rules).filter(isRare).map(listed)),
    seats.length > 1 && !watching && field(t("friend_seat"), choice("friend", [["", t("no_friend")], ...seats.slice(1).map(friendAt)])),
    h("button.primary", { id: "start" }, t("start")),
    h("p.note", {}, t("compiling")),
  );
  onChange();
  return form;
}
