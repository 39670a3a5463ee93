"""Your own network: movewise train doudizhu --plugin examples/my_policy.py --recipe my-policy"""

from torch import nn

from movewise import extend


class TwoTowers(extend.Network):
    def __init__(self, decision_size, move_size, units):
        super().__init__()
        self.decision = nn.Sequential(nn.Linear(decision_size, units), nn.ReLU(), nn.Linear(units, units))
        self.move = nn.Sequential(nn.Linear(move_size, units), nn.ReLU(), nn.Linear(units, units))

    def scores(self, inputs):
        # One number for each move. `inputs.owners` names the decision that each move belongs to.
        return (self.decision(inputs.decisions)[inputs.owners] * self.move(inputs.moves)).mean(dim=1)


class DotProduct(extend.Idea):
    """Score a move by the dot product of two towers."""

    units: int = extend.setting(64, "Units in each layer of the towers", ge=1, le=2048)

    def network(self, decision_size, move_size):
        return TwoTowers(decision_size, move_size, self.units)


extend.add_recipe("doudizhu", "my-policy", DotProduct)
