// The words that card games share, in English and Simplified Chinese.

export default {
  "small_joker": ["jk", "小王"],
  "big_joker": ["JK", "大王"],
  "bid": ["Bid {bid}", "{bid} 分"],
  "no_bid": ["No bid", "不叫"],
  "pass": ["Pass", "不出"],
  "do.play": ["Play", "出牌"],
  "choose_cards": ["Choose some cards first.", "请先选牌。"],
  "place.south": ["You", "你"],
  "place.watched": ["Here", "本家"],
  "place.east": ["Right", "下家"],
  "place.north": ["Partner", "对家"],
  "place.west": ["Left", "上家"],
  "cards_left": ["Cards left", "剩余张数"],
  "unseen": ["Cards not yet seen", "记牌器"],
  "why.plays_left": ["plays left", "剩余手数"],
  "to_beat": ["To beat", "要管的牌"],
  "next_deal": ["Next deal", "下一副"],
  "group": ["Group", "理牌"],
  "ungroup": ["Sort", "恢复"],
};
