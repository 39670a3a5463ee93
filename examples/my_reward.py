"""Your own reward: movewise train doudizhu --plugin examples/my_reward.py --recipe my-reward"""

from movewise import extend


class Shedding(extend.Idea):
    """Pay a player a little for each card played."""

    card_pay: float = extend.setting(0.01, "The reward for one card, where a win is 1", ge=0)

    def reward(self, step):
        # Each array has a row for each move of many games, and a column for each seat.
        played = step.before["public"]["left"] - step.after["public"]["left"]
        return step.rewards + self.card_pay * played.clip(min=0)  # the landlord gains 3 after the bidding


extend.add_recipe("doudizhu", "my-reward", Shedding)
