// The browser's half of each game's scene. It draws, and turns input into `actions`, but knows no rule.
// docs/scenes.md lists what a scene may have. Whatever it leaves out comes from the scene of text and buttons.

import { api } from "../api.js";
import { h } from "../dom.js";
import { addWords } from "../words.js";
import text from "./text.js";

const scenes = new Map();

async function load(game) {
  if (!game.drawn) return { ...text, ...game };
  const folder = new URL(`games/${encodeURIComponent(game.name)}/`, document.baseURI);
  const styled = new Promise((done) => document.head.append(h("link", { rel: "stylesheet", href: `${folder}scene.css`, onload: done, onerror: done })));
  const [{ default: own }] = await Promise.all([import(`${folder}scene.js`), styled]);
  addWords(own.words ?? {});
  return { ...text, ...game, ...own };
}

/** Call it once before any page is made. */
export async function loadScenes() {
  if (scenes.size) return;
  const loaded = await Promise.all((await api("scenes")).games.map(load));
  for (const scene of loaded.sort((a, b) => a.order - b.order)) scenes.set(scene.name, scene);
}

export const gameNames = () => [...scenes.keys()];
export const sceneOf = (game) => scenes.get(game);

/** A board is { element, show(state), hint(moves), pick(move), key(name) }. Without `actions`, it only shows. */
export const boardOf = (game, actions = null) => sceneOf(game).board(actions);
