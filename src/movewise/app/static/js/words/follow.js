// The words of the Follow page, each in English and Chinese.

export default {
  "tab.follow": ["Follow", "跟牌"],
  "follow_title": ["Follow a real game", "跟一局实战"],
  "followed_before": ["Followed before", "之前跟过的牌局"],
  "followed_so_far": ["{when} · moves entered: {n}", "{when} · 已记 {n} 手"],
  "your_play": ["Your turn", "轮到你"],
  "their_play": ["{player}: what was played?", "{player}出了什么？"],
  "tap_played": ["Tap the move that you played, or choose its cards.", "点你实际出的那手牌，或在下面选牌。"],
  "thinking": ["Thinking…", "思考中…"],
  "entered_before": ["The game had moved on, so nothing was entered. This is how it stands now.", "牌局已经往前走了，所以这次没有记下。这是现在的局面。"],
  "cards_first": ["Choose the cards first.", "请先选牌。"],
  "undo_entry": ["Undo", "撤销"],
  "passed": ["Pass", "不出"],
  "played": ["Enter", "记下"],
  "side_won": ["Your side won", "我方获胜"],
  "side_lost": ["Your side lost", "我方输了"],
  "next_game": ["New game", "新一局"],
};
