// 2048 on the Advice page: a board on which tiles are set.

import { h } from "../../js/dom.js";
import { boardField } from "../../js/fields.js";
import { addWords } from "../../js/words.js";

addWords({
  "recipe.2048.ntuple": ["Temporal-difference learning of tables", "n 元组时序差分学习"],
  "recipe.2048.survival": ["Tables that learn the risk of losing", "学习失败风险的 n 元组网络"],
  "metric.lost_with_4_large": ["Stages lost with four large tiles", "有四个大数字时的阶段失败率"],
  "metric.lost_with_5_large": ["Stages lost with five large tiles", "有五个大数字时的阶段失败率"],
  "metric.lost_with_6_large": ["Stages lost with six large tiles", "有六个大数字时的阶段失败率"],
  "recipe.2048.transformer": ["PPO on a small Transformer", "PPO 训练的小型 Transformer"],
  "recipe.2048.imitate": ["A Transformer taught by another agent", "模仿更强智能体的 Transformer"],
});

const editor = {
  kind: "square",
  brushes: [0, ...Array.from({ length: 15 }, (_, rank) => 2 << rank)],
  cells: (board) => (board.length ? board : Array.from({ length: 4 }, () => [0, 0, 0, 0])),
  text: (rows) => rows.map((row) => row.join(" ")).join("\n"),
  draw: (value) => value > 0 && h("span.tile", { "data-rank": Math.min(Math.log2(value), 12), "--digits": String(value).length }, value),
};

export default {
  fields: { board: boardField(editor) },
  modes: { board: { keys: ["board"], example: { board: "128 64 16 4\n8 8 2 0\n2 0 0 0\n0 0 2 0" } } },
};
