// The words of 2048, in English and Simplified Chinese.

export default {
  "2048": ["2048", "2048"],
  "about.2048": ["Slide and merge. The AI usually gets to 8192 and beyond.", "滑动合并。AI 通常能合到 8192 以上。"],
  "situation": ["Situational score", "局面分"],
  "way.up": ["Up", "上"],
  "way.down": ["Down", "下"],
  "way.left": ["Left", "左"],
  "way.right": ["Right", "右"],
  "why.gain": ["gain", "得分"],
  "why.empty_cells": ["empty", "空格"],
  "why.longest_chain": ["chain", "最长链"],
  "why.monotonicity_penalty": ["disorder", "单调性罚分"],
  "keys.2048": ["Arrows or WASD slide.", "方向键或 WASD 移动。"],
  "swipe": ["Swipe over the board to slide the tiles.", "在棋盘上滑动来移动方块。"],
  "situation_means": ["A rule of thumb for how tidy the board is. It is not part of the score.", "衡量棋盘是否整齐的经验分，不计入得分。"],
};
