"""Write docs/features.md from the feature tables.

python scripts/list_features.py
"""

from pathlib import Path

from movewise.games.doudizhu.recipes import features as doudizhu
from movewise.games.doudizhu.recipes.attention import inputs as attention
from movewise.games.g2048.recipes.transformer.task import BoardEncoder
from movewise.games.guandan.recipes import features as guandan
from movewise.games.modern_tetris.recipes import inputs as modern
from movewise.games.modern_tetris.recipes import standard as modern_standard
from movewise.games.tetris.recipes import encoders as tetris
from movewise.games.tetris.recipes.survival import inputs as survival
from movewise.learn.features import FeatureTable

PAGE = Path(__file__).parents[1] / "docs" / "features.md"
INTRODUCTION = """# Features

A network reads rows of numbers. A *feature* is a named run of columns in such a row. This page lists them.
`scripts/list_features.py` writes it from the tables in the code, so change a table and run that script.

In the card games, a network reads one row for the decision and one for each legal move. In training, the
critic also reads a hidden row, which shows the other hands. To train `ppo` or `two-stage` without some
features, give their names to the setting `drop_features`, with commas between them.
The model keeps that list. Guandan's `two-stage` has two more: `history` for a decision, and `type` for a
move, which cannot be dropped.

| Term | Meaning |
|---|---|
| Steps | An amount written as "at least 1, at least 2, ...". In four columns, 2 is `1 1 0 0` |
| Split | One way to divide a hand into plays |
| Loser | A play of a split that an opponent might beat without a bomb |
| Burden | How hard a split is to play out. Low plays add to it, and plays that win the lead take from it |
| Family | In DouDizhu, the plays of one kind and length, which can beat each other |

Guandan's ranks stand in the order of their power at the deal's level. A table tells a program where each
feature lies:

```python
from movewise.games.doudizhu.recipes.features import DECISION

print(DECISION.size, DECISION.span("hand"), DECISION.columns()[:6])
```
"""
SECTIONS = {
    "DouDizhu": {"A decision": doudizhu.DECISION, "A move": doudizhu.MOVE, "Hidden": doudizhu.HIDDEN},
    "DouDizhu's `attention`": {
        "A decision": attention.STATE,
        "A move": attention.MOVE,
        "Each group of the hand, in the ragged array `traits`": attention.TRAITS,
    },
    "Guandan": {"A decision": guandan.DECISION, "A move": guandan.MOVE, "Hidden": guandan.HIDDEN},
    "2048's `transformer`": {"A decision": BoardEncoder.tables.decision, "A move": BoardEncoder.tables.move},
    "Tetris": {
        "A decision as cells, on a board of 10 by 20": tetris.cell_features(10, 20),
        "The board that a move leaves": tetris.AFTERSTATE,
        "Then each of its columns": tetris.AFTERSTATE_COLUMN,
        "The board that a move leaves, for `survival`": survival.BOARD,
        "Then each of its columns, for `survival`": survival.COLUMN,
    },
    "Modern Tetris": {
        "The position that a move leaves, for `value`": modern.FEATURES,
        "A decision, for `ppo` and `dqn`": modern_standard.BoardEncoder.tables.decision,
        "A move, for `ppo` and `dqn`": modern_standard.BoardEncoder.tables.move,
    },
}


def listing(title: str, features: FeatureTable) -> str:
    lines = [
        f"### {title} ({features.size} columns)\n",
        "| Feature | Start | Width | Meaning |",
        "|---|---|---|---|",
    ]
    for name, width, meaning in features.features:
        lines.append(f"| `{name}` | {features.span(name).start} | {width} | {meaning} |")
    return "\n".join(lines) + "\n"


def page() -> str:
    parts = [INTRODUCTION]
    for game, tables in SECTIONS.items():
        parts += [f"## {game}\n", *(listing(title, features) for title, features in tables.items())]
    return "\n".join(parts)


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8", newline="\n")
