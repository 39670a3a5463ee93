"""Self-play PPO. A game supplies a `Task`; read `rollout`, then `worker`, then `learner`."""
