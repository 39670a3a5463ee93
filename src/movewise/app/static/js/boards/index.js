// A board draws a game's scenes and turns the user's input into `actions`. It knows no rule.
// Each is { element, show(state), hint(moves), key(name) }. Without `actions`, it only shows.

import { cardTable } from "./cards.js";
import { board2048 } from "./g2048.js";
import { tetrisBoard } from "./tetris.js";

const BOARDS = { 2048: board2048, tetris: tetrisBoard, doudizhu: cardTable, guandan: cardTable };

export const boardOf = (game, actions = null) => BOARDS[game](actions);
