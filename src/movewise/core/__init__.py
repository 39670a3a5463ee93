"""What every game, agent and learner has in common."""
