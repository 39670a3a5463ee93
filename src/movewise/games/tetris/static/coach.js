// Tetris on the Advice page: a board to draw on, and the pieces to choose.

import { h } from "../../js/dom.js";
import { boardField, choiceField } from "../../js/fields.js";
import { addWords, t } from "../../js/words.js";

addWords({
  "position.piece": ["Piece", "当前方块"],
  "position.next": ["Next piece", "下一个方块"],
  "position.falling": ["Cells of the falling piece, if the board shows it", "下落中方块的格子（棋盘里画了才填）"],
  "example.tetris.falling": ["0,4 1,3 1,4 1,5", "0,4 1,3 1,4 1,5"],
  "recipe.tetris.evolve": ["CMA-ES over nine features", "CMA-ES 进化九个特征的权重"],
  "recipe.tetris.survival": ["A network that learns the chance of losing", "学习失败概率的网络"],
  "recipe.tetris.dqn": ["Deep Q-learning from the cells", "直接看棋盘的深度 Q 学习"],
  "recipe.tetris.imitate": ["A network taught by the planner", "模仿规划器的网络"],
  "recipe.tetris.afterstate": ["A network that values each board", "评估落子后局面的网络"],
});

const [WIDTH, HEIGHT] = [10, 20];
const pieces = () => [..."IOTSZJL"].map((piece) => [piece, piece]);

const editor = {
  kind: "tall",
  cells: (board) => [...Array(HEIGHT - board.length).fill(".".repeat(WIDTH)), ...board].map((row) => [...row].map((cell) => Number(cell !== "."))),
  // Without the empty rows at the top; an empty board keeps its last.
  text: (rows) => rows.slice(rows.findIndex((row) => row.includes(1))).map((row) => row.map((cell) => ".#"[cell]).join("")).join("\n"),
  spare: (rows) => (rows.slice(0, 10).flat().includes(1) ? 0 : 9), // until the stack reaches them
  draw: (cell) => cell === 1 && h("i.filled"),
};

export default {
  fields: { board: boardField(editor), piece: choiceField(pieces), next: choiceField(() => [["", t("not_known")], ...pieces()]) },
  modes: { board: { keys: ["piece", "next", "board"], rare: ["falling"], example: { board: "##.....##.\n###..####.\n####.####.", piece: "T", next: "I" } } },
  tidy: (position) => ({ board: "", ...position }),
};
