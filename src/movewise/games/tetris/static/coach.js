// Tetris on the Advice page: a board to draw on, and the pieces to choose.

import { pieceChoices, wellEditor } from "../../js/boards/well.js";
import { boardField, choiceField } from "../../js/fields.js";
import { addWords, t } from "../../js/words.js";

addWords({
  "position.falling": ["Cells of the falling piece, if the board shows it", "下落中方块的格子（棋盘里画了才填）"],
  "example.tetris.falling": ["0,4 1,3 1,4 1,5", "0,4 1,3 1,4 1,5"],
  "recipe.tetris.evolve": ["CMA-ES over nine features", "CMA-ES 进化九个特征的权重"],
  "recipe.tetris.survival": ["A network that learns the chance of losing", "学习失败概率的网络"],
  "recipe.tetris.dqn": ["Deep Q-learning from the cells", "直接看棋盘的深度 Q 学习"],
  "recipe.tetris.imitate": ["A network taught by the planner", "模仿规划器的网络"],
  "recipe.tetris.afterstate": ["A network that values each board", "评估落子后局面的网络"],
});

export default {
  fields: { board: boardField(wellEditor), piece: choiceField(pieceChoices), next: choiceField(() => [["", t("not_known")], ...pieceChoices()]) },
  modes: { board: { keys: ["piece", "next", "board"], rare: ["falling"], example: { board: "##.....##.\n###..####.\n####.####.", piece: "T", next: "I" } } },
  tidy: (position) => ({ board: "", ...position }),
};
