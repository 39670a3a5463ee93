// The frame round every page, and which page an address means.

import { advicePage } from "./advice.js";
import { loadScenes } from "./boards/index.js";
import { button, h, put } from "./dom.js";
import { followPage, newFollowPage } from "./follow.js";
import { historyPage } from "./history.js";
import { homePage } from "./home.js";
import { openReviewPage } from "./open-review.js";
import { reviewPage } from "./review.js";
import { setupPage } from "./setup.js";
import { isGuest, tablePage } from "./table.js";
import { trainPage } from "./train.js";
import { language, switchLanguage, t } from "./words.js";

// Each page with the tab that it belongs to.
const PAGES = {
  "": [homePage, ""],
  new: [setupPage, ""],
  table: [tablePage, ""],
  history: [historyPage, "history"],
  train: [trainPage, "train"],
  review: [(signal, id) => (id ? reviewPage(signal, id) : openReviewPage()), "review"],
  advice: [advicePage, "advice"],
  follow: [newFollowPage, "follow"],
  followed: [followPage, "follow"],
};
let life = new AbortController();

function header(current) {
  const link = (tab) => h("a", { href: `#/${tab}`, "aria-current": tab === current && "page" }, t(`tab.${tab}`));
  return [
    h("a.brand", { href: "#/", "aria-label": "Movewise" }, h("img", { src: "icon.svg", alt: "" }), h("span", {}, "Movewise")),
    h("nav", {}, !isGuest && ["", "history", "train", "review", "advice", "follow"].map(link)),
    button(language === "zh" ? "EN" : "中文", switchLanguage, "quiet", { id: "language" }),
  ];
}

async function route() {
  life.abort();
  const { signal } = (life = new AbortController());
  const [name = "", ...rest] = isGuest ? ["table", "mine"] : location.hash.split("/").slice(1);
  const [page, tab] = PAGES[name] ?? PAGES[""];
  const main = document.querySelector("main");
  put(document.querySelector("header"), header(tab));
  document.getElementById("toast").classList.remove("shown");
  put(main, h("p.waiting", {}, t("loading")));
  let content;
  try {
    await loadScenes();
    content = await page(signal, ...rest.map(decodeURIComponent));
  } catch (error) {
    content = h("section.panel.narrow", {}, h("p", {}, error.message), !isGuest && h("a", { href: "#/" }, t("home")));
  }
  if (!signal.aborted) put(main, content).focus({ preventScroll: true });
}

document.documentElement.lang = language === "zh" ? "zh-CN" : "en";
addEventListener("hashchange", route);
route();
