// Modern Tetris on the Advice page: a board to draw on, and the pieces to name.

import { pieceChoices, wellEditor } from "../../js/boards/well.js";
import { boardField, choiceField } from "../../js/fields.js";
import { addWords, t } from "../../js/words.js";

addWords({
  "position.hold": ["Held piece", "暂存的方块"],
  "position.combo": ["Clears in a row so far", "已连续消行的次数"],
  "position.back_to_back": ["The last clear was four lines or a spin", "上一次消行是消四或 T 旋"],
  "position.incoming": ["Lines of garbage that wait", "等待升起的垃圾行数"],
  "position.bag": ["Pieces left in the bag after those shown", "预览之后这一包还剩的方块"],
  "position.hold_used": ["Hold has been used for this piece", "这一块已经用过暂存"],
  "example.modern-tetris.next": ["IOSZJ", "IOSZJ"],
  "no_piece": ["None", "无"],
  "recipe.modern-tetris.value": ["A network that learns each position's attack", "学习每个局面能带来多少攻击的网络"],
});

const yesOrNo = choiceField(() => [["", t("no")], ["yes", t("yes")]], "wide");

export default {
  fields: { board: boardField(wellEditor), piece: choiceField(pieceChoices), hold: choiceField(() => [["", t("no_piece")], ...pieceChoices()]), back_to_back: yesOrNo, hold_used: yesOrNo },
  modes: {
    board: {
      keys: ["piece", "hold", "next", "board"],
      rare: ["back_to_back", "combo", "incoming", "bag", "hold_used"],
      example: { board: "####......\n###...####\n####.#####", piece: "T", next: "IOSZJ" },
    },
  },
  tidy: (position) => ({ board: "", ...position }),
};
