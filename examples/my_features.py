"""Your own features: movewise train doudizhu --plugin examples/my_features.py --recipe my-features"""

import numpy as np

from movewise import extend


class Race(extend.Idea):
    """Tell the network who is ahead, and which moves keep the most high cards."""

    high_ranks: int = extend.setting(4, "How many ranks count as high, from the big joker down", ge=1, le=15)

    def features(self, turn, usual):
        # A row for each decision. `turn.views` holds only what its player may know.
        left = turn.views["public"]["left"]
        own = left[np.arange(len(turn)), turn.views["seat"]]
        return {"fewest_cards": own == left.min(axis=1)}

    def move_features(self, turn, usual):
        # A row for each move. `usual` holds the recipe's own features, which docs/features.md lists.
        kept = usual["rest"][:, -self.high_ranks :].sum(axis=1)
        most = np.maximum.reduceat(kept, turn.offsets[:-1])
        return {"keeps_most_high_cards": kept == most[turn.owners]}


extend.add_recipe("doudizhu", "my-features", Race, drop_features="bombs_played")
