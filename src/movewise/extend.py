"""For your own networks and games. See docs/extending.md."""

from movewise.api.custom import add_imitation
from movewise.api.userfiles import load_game
from movewise.core.plain import PlainGame
from movewise.learn.networks import Inputs, Network
from movewise.learn.observation import Encoder, Observation

__all__ = ["Encoder", "Inputs", "Network", "Observation", "PlainGame", "add_imitation", "load_game"]
