// Giving a seat to a friend, who plays it by a link.

import { busy, toast } from "./api.js";
import { button, h, whenChanged } from "./dom.js";
import { t } from "./words.js";

const ONLY_HERE = /^(localhost|127\..*|\[::1\])$/.test(location.hostname);

export function invitations(line, scene) {
  const seats = h(".invitations");
  const element = h("details", { id: "friends", open: line.state.invitations.length > 0 }, h("summary", {}, t("invite")), seats, h("p.note", {}, t(ONLY_HERE ? "invite_here" : "invite_how")));

  function seatRow(seat, secret) {
    const [name, link] = [scene.seatName(line.state, seat), `${location.origin}/seat/${secret}/`];
    const change = (label, method) => button(label, () => line.set(`/friends/${seat}`, undefined, method), "once", { "data-seat": seat });
    if (!secret) return change(t("invite_to", { seat: name }), "PUT");
    const copy = busy(async () => (await navigator.clipboard.writeText(link), toast({ message: t("copied") })));
    return h("div", {}, h("b", {}, name), h("code", {}, link), h(".row", {}, navigator.clipboard && button(t("copy"), copy), change(t("withdraw"), "DELETE")));
  }

  function show() {
    const { players, seat: own, invitations: given } = line.state;
    whenChanged(seats, given, () => players.map((_, seat) => seat !== own && seatRow(seat, new Map(given).get(seat))));
  }

  return { element, show };
}
