"""Self-play PPO. A game supplies a `Task` and a `Policy`; read `rollout`, and then `learner`."""
