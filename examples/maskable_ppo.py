"""Train Stable-Baselines3's MaskablePPO on 2048, and measure it as any other agent. Needs the extra `sb3`.

python examples/maskable_ppo.py [STEPS]
movewise eval 2048 examples/maskable_ppo.py:Trained
"""

import sys

from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import VecNormalize

from movewise.gym import ActionAgent
from movewise.sb3 import make_vec_env

FILE = "maskable_ppo_2048.zip"


class Trained(ActionAgent):
    def __init__(self, game):
        super().__init__(game)
        self.model = MaskablePPO.load(FILE, device="cpu")

    def act(self, observations, masks):
        return self.model.predict(observations, action_masks=masks, deterministic=True)[0]


if __name__ == "__main__":
    env = VecNormalize(make_vec_env("2048", 16, seed=0), norm_obs=False)  # scales the points down
    model = MaskablePPO("MlpPolicy", env, n_steps=128, batch_size=256, seed=0)
    model.learn(int(sys.argv[1]) if sys.argv[1:] else 200_000).save(FILE)
