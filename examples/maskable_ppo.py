"""Train Stable-Baselines3's MaskablePPO on 2048, and measure it as any other agent. Needs `sb3-contrib`.

python examples/maskable_ppo.py [STEPS]
movewise eval 2048 examples/maskable_ppo.py:Trained
"""

import sys

import gymnasium
from gymnasium.wrappers import TransformReward
from sb3_contrib import MaskablePPO
from stable_baselines3.common.env_util import make_vec_env

from movewise.gym import ActionAgent

FILE = "maskable_ppo_2048.zip"


def make_env():
    return TransformReward(gymnasium.make("movewise.gym:movewise/2048-v0"), lambda points: points / 100)


class Trained(ActionAgent):
    def __init__(self, game):
        super().__init__(game)
        self.model = MaskablePPO.load(FILE, device="cpu")

    def act(self, observations, masks):
        return self.model.predict(observations, action_masks=masks, deterministic=True)[0]


if __name__ == "__main__":
    model = MaskablePPO("MlpPolicy", make_vec_env(make_env, 16, seed=0), n_steps=128, batch_size=256, seed=0)
    model.learn(int(sys.argv[1]) if sys.argv[1:] else 200_000).save(FILE)
