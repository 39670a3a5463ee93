"""Learners, which name no game, and the runs that they fill."""
