"""All that a report says, in English and in Simplified Chinese."""

from collections.abc import Mapping
from typing import Any

from movewise.core.display import cell
from movewise.core.errors import unknown
from movewise.core.messages import Language, Message, Phrase
from movewise.core.registry import find_game
from movewise.core.text import plain

Text = str | Message  # a user's own words, or ours

_WORDS = {
    # Headers and axes.
    "name": ("name", "名称"),
    "agent": ("agent", "智能体"),
    "seeds": ("seeds", "种子数"),
    "opponent": ("opponent", "对手"),
    "difference": ("difference", "差值"),
    "verdict": ("verdict", "结论"),
    "seeds_needed": ("seeds needed", "所需种子数"),
    "strength": ("strength", "目标水平"),
    "reached": ("seeds that reached it", "达到的种子数"),
    "steps": ("steps", "决策数"),
    "games": ("games", "对局数"),
    "minutes": ("minutes", "分钟"),
    "along_steps": ("decisions played", "训练决策数"),
    "along_games": ("games played", "训练对局数"),
    "along_minutes": ("minutes of training", "训练时间（分钟）"),
    "against": ("{what} against {opponent}", "{what}（对 {opponent}）"),
    "low": ("{what} low", "{what}下限"),
    "high": ("{what} high", "{what}上限"),
    # Cells.
    "reference": ("reference", "对照"),
    "better": ("better", "更好"),
    "worse": ("worse", "更差"),
    "cannot tell": ("cannot tell", "无法区分"),
    "same": ("same", "同第一列"),
    "baseline": ("{name} (baseline)", "{name}（基准）"),
    "recipe": ("recipe", "训练方案"),
    "seed_list": ("seeds", "种子"),
    "workers": ("workers", "并行数"),
    "rule": ("rule {name}", "规则 {name}"),
    "set": ("set {name}", "设置 {name}"),
    # Titles and notes.
    "of_study": ("{game}: the study {name}", "{game}：对比实验 {name}"),
    "of_runs": ("{game}: {name}", "{game}：{name}"),
    "of_ranking": ("{game}: a ranking", "{game}：排名"),
    "on_games": ("{count:,} games, seed {seed}{rules}", "{count:,} 局，种子 {seed}{rules}"),
    "on_deals": ("{count:,} deals, seed {seed}{rules}", "{count:,} 副牌，种子 {seed}{rules}"),
    "method": (
        "Each run's latest checkpoint played the same {conditions}. Figures are means with 95% intervals. "
        "With several seeds an interval is over the seeds, and with one it is over the games.",
        "每次训练的最新检查点都在相同的对局上测试（{conditions}）。表中为均值及其 95% 置信区间："
        "有多个种子时，区间按种子计算；只有一个种子时，按对局计算。",
    ),
    "differences": ("Differences from {name}", "与 {name} 的差值"),
    "differences_note": (
        "A difference needs two seeds on each side, and has Welch's interval. The seeds needed are those "
        "with which a new study would tell a difference of this size four times in five.",
        "计算差值要求双方各有至少两个种子，区间采用 Welch 方法。"
        "所需种子数是指：若真实差值就是这么大，新的实验要有八成把握将其区分出来，每个方案所需的种子数。",
    ),
    "results": ("Final results", "最终结果"),
    "results_note": (
        "A large dot is a mean, and its line is the 95% interval. Each small dot is one seed.",
        "大点为均值，横线为 95% 置信区间，每个小点是一个种子。",
    ),
    "beside_baselines": ("Results beside the baselines", "与基准智能体的比较"),
    "against_baselines": ("Results against the baselines", "对基准智能体的成绩"),
    "curves": ("Strength during training", "训练过程中的水平"),
    "curves_note": (
        "These checks use other games than the tables. A band spans the lowest to the highest seed; "
        "for a single seed it is the check's 95% interval.",
        "训练中的检验与表格所用的对局不同。色带为各种子的最小值到最大值；"
        "只有一个种子时，为该次检验的 95% 置信区间。",
    ),
    "reach": ("Training needed to reach a strength", "达到给定水平所需的训练量"),
    "reach_note": (
        "Counted at each seed's first check at or above that strength. Shown only if all seeds got there.",
        "按每个种子首次达到该水平的那次检验计算；只有所有种子都达到时才给出数值。",
    ),
    "logged": ("Figures from the log", "训练日志中的指标"),
    "settings": ("Training, versions and machine", "训练设置、版本与机器"),
    "renamed": (
        "No font on this machine draws some names. In the plots: {names}.",
        "本机没有能显示某些名称的字体，图中以编号代替：{names}。",
    ),
    "ratings": ("Ratings", "评分"),
    "ratings_note": (
        "Every agent played the same {conditions}. Figures are means with 95% intervals.",
        "所有智能体都在相同的对局上测试（{conditions}）。表中为均值及其 95% 置信区间。",
    ),
    "cross": ("Cross table", "交叉表"),
    "cross_shares": (
        "The share of games that the row's agent won against the column's. A draw counts as half.",
        "各行智能体对各列智能体的胜率，平局计半。",
    ),
    "cross_differences": (
        "The row's agent less the column's, game by game.",
        "各行智能体减去各列智能体，逐局配对计算。",
    ),
}
# In English a figure goes by the name that `eval` or the log gives it.
_FIGURES = {
    "win": "胜率",
    "draw": "平局率",
    "win_landlord": "地主胜率",
    "win_peasants": "农民胜率",
    "points": "得分",
    "levels": "升级数",
    "score": "得分",
    "lines": "消行数",
    "pieces": "方块数",
    "moves": "步数",
    "attack_per_piece": "每块攻击数",
    "attack": "训练中的每块攻击数",
    "survived": "存活率",
    "final_height": "最终高度",
    "final_holes": "最终空洞数",
    "singles": "消一行占比",
    "doubles": "消两行占比",
    "triples": "消三行占比",
    "tetrises": "消四行占比",
    "largest_tile": "最大方块",
    **{f"reach_{1 << rank}": f"{1 << rank} 达成率" for rank in range(11, 17)},
    "Elo": "Elo 等级分",
    "reward": "奖励",
    "episode_reward": "每局奖励",
    "mean_return": "平均回报",
    "return_landlord": "地主回报",
    "return_peasants": "农民回报",
    "return_leaders": "先手方回报",
    "return_followers": "后手方回报",
    "wins_landlord": "训练中的地主胜率",
    "wins_peasants": "训练中的农民胜率",
    "wins_leaders": "训练中的先手方胜率",
    "wins_followers": "训练中的后手方胜率",
    "loss": "损失",
    "policy_loss": "策略损失",
    "value_loss": "价值损失",
    "entropy": "策略熵",
    "approx_kl": "近似 KL 散度",
    "clip_fraction": "裁剪比例",
    "explained_variance": "解释方差",
    "learning_rate": "学习率",
    "epsilon": "探索率",
    "situation": "局面评分",
    "steps_per_second": "每秒决策数",
}
_AS_IT_IS = Phrase("name", "{en}", "{zh}")


def say(key: str, /, **values: Any) -> Message:
    return Phrase(key, *_WORDS[key])(**values)


def figure_name(name: str, opponent: str | None = None) -> Message:
    """A metric or a logged figure, perhaps with whom it was measured against."""
    named = _AS_IT_IS(en=name, zh=_FIGURES.get(name, name))
    return say("against", what=named, opponent=opponent) if opponent else named


def game_name(name: str) -> Message:
    titles = find_game(name).titles
    return _AS_IT_IS(en=name, zh=titles[1] if titles else name)


def conditions(measured: Mapping[str, Any], alone: bool) -> Message:
    """The `games`, `seed` and `rules` of an evaluation's or a ranking's JSON."""
    rules = [f"{key}={cell(value)}" for key, value in measured["rules"].items()]
    listed = _AS_IT_IS(en=", ".join(["", *rules]), zh="，".join(["", *rules]))
    return say(
        "on_games" if alone else "on_deals", count=measured["games"], seed=measured["seed"], rules=listed
    )


def spoken(text: Text, language: Language) -> str:
    return text.text(language) if isinstance(text, Message) else text


def read_language(name: str) -> Language:
    """The language of a name such as "zh" or "zh-CN"."""
    code = plain(name).lower().replace("_", "-").partition("-")[0]
    if code not in ("en", "zh"):
        raise unknown("language", name, ("en", "zh"))
    return "zh" if code == "zh" else "en"
