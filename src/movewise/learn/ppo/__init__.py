"""PPO for any game. Read `parts.py`, and then `learner.py`, `rollout.py` and `loss.py`."""
