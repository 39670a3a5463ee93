"""A user's idea: a class whose methods replace parts of a PPO or DQN recipe. Read `idea`, then `parts`."""
