// The words that both Tetris games use, in English and Simplified Chinese.

export default {
  "position.piece": ["Piece", "当前方块"],
  "position.next": ["What comes next", "后续方块"],
  "rule.preview": ["Pieces shown ahead", "预览方块数"],
  "capped": ["Reached the limit of pieces", "已达方块数上限"],
  "lines": ["Lines", "消行"],
  "pieces": ["Pieces", "方块数"],
  "next": ["Next", "下一个"],
  "key.left": ["Left", "左移"],
  "key.right": ["Right", "右移"],
  "key.down": ["Soft drop", "下移"],
  "key.drop": ["Hard drop", "直落"],
  "why.lines": ["lines", "消行"],
  "why.row_transitions": ["row changes", "行变换"],
  "why.holes": ["holes", "空洞"],
  "why.cells_above_holes": ["over holes", "压洞格数"],
  "why.max_height": ["height", "最大高度"],
  "why.bumpiness": ["bumpiness", "起伏"],
};
