"""Networks for other runtimes."""

from pathlib import Path
from typing import Any

import numpy as np

from movewise.api.agents import load_agent, model_of
from movewise.core.agent import Agent, RandomAgent, choose
from movewise.core.arrays import Array
from movewise.core.errors import UserError
from movewise.core.extras import may_need_pytorch, require
from movewise.core.files import new_file
from movewise.core.game import Game
from movewise.core.randomness import KeyStream
from movewise.core.registry import find_game
from movewise.core.turn import Turn
from movewise.learn.agents import NetworkAgent


@may_need_pytorch("Exporting")
def export(agent: str | Path, out: str | Path | None = None, *, game: str | None = None) -> dict[str, Any]:
    """Write an agent's network as ONNX, checked in onnxruntime. A built-in name needs its `game`."""
    import torch  # noqa: F401 - first, since without it the advice to install the extra would not help

    require("onnx", "onnx", "onnxscript", "onnxruntime")
    from movewise.interop import onnx

    model = model_of(agent, game)
    player = _network_agent(load_agent(find_game(model.game).make(model.card.get("rules")), agent))
    example, other = (
        player.network.inputs(player.encoder.observe(_some_turn(player.game, n))) for n in (3, 40)
    )
    path = Path(f"{model.game}-{model.kind}.onnx" if out is None else out)
    with new_file(path) as file:
        graph = onnx.to_onnx(player.network, example)
        largest = onnx.difference(graph, player.network, other)
        file.write(graph)
    inputs = {
        name: {"type": str(rows.numpy().dtype), "shape": [None, *rows.shape[1:]]}
        for name, rows in other._asdict().items()
    }
    return {
        "file": path.as_posix(),
        "game": model.game,
        "inputs": inputs,
        "outputs": ["scores"],
        "difference": largest,
    }


@may_need_pytorch("Exporting")
def network_inputs(agent: Agent, turn: Turn) -> dict[str, Array]:
    """What an agent's exported network takes for a turn, by name."""
    player = _network_agent(agent)
    inputs = player.network.inputs(player.encoder.observe(turn))
    return {name: rows.numpy() for name, rows in inputs._asdict().items()}


def _network_agent(agent: Agent) -> NetworkAgent:
    agent = agent.unsearched or agent
    if not isinstance(agent, NetworkAgent):
        raise UserError("Only a neural network that scores moves can be exported, and that agent is not one.")
    return agent


def _some_turn(game: Game[Any], count: int) -> Turn:
    """Positions a few random moves into some games."""
    keys = KeyStream(np.uint64(count))
    states = game.reset(keys.take(count))
    for _ in range(count // 2):
        after = states.copy()
        game.step(after, choose(RandomAgent(game), game.turn(states, keys=keys.take(count))))
        states[after["status"] == 0] = after[after["status"] == 0]
    return game.turn(states)
