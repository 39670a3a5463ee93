"""A card game at a real table, entered play by play. All that is known of it is one position's history."""

from typing import Any

from pydantic import BaseModel

from movewise.api.positions import Adviser
from movewise.app.scenes import scene_of
from movewise.arena.moments import played_game
from movewise.arena.records import AnyRecord, record_of
from movewise.core.agent import Agent
from movewise.core.errors import UserError
from movewise.core.game import Game
from movewise.core.messages import Phrase
from movewise.core.refusals import OVER, RefusedError
from movewise.core.registry import find_game
from movewise.core.scene import Json

_NOT_FOLLOWED = Phrase(
    "game_not_followed",
    "A game of {game} cannot be followed play by play. Ask about each position in Advice.",
    "{game} 不能逐手跟牌。请到“支招”里询问单个局面。",
)


class Follow(BaseModel):
    """It is stored as it is. `position` has the keys of the deal's start, and no history."""

    game: str
    rules: dict[str, Any] = {}
    position: dict[str, Any]
    leader: int = 0  # how many seats on from the player the first play is made, if the position does not say
    agent: str
    started: float
    history: list[tuple[int, str]] = []  # each seat and its move
    revision: int = 0  # rises with each change

    @classmethod
    def start(cls, game: str, rules: Json, position: Json, **more: Any) -> "Follow":
        if not (spec := find_game(game)).read_game:
            raise UserError(_NOT_FOLLOWED(game=spec.name))
        understood = Adviser(game, "random", rules=rules).moves({**position, "history": []})["understood"]
        return cls(game=spec.name, rules=rules, position=understood, **more)

    def make_game(self) -> Game[Any]:
        return find_game(self.game).make(self.rules)

    def record(self) -> AnyRecord:
        """The game as a person would type it for `movewise review`."""
        return record_of({"game": self.game, "rules": self.rules, **self._asked()})

    def describe(self) -> Json:
        """The table now. `won` is null until the game is over. A history that cannot be raises."""
        scene = scene_of(self.make_game())
        steps = scene.notation.follow(self._asked()) if self.history else []
        sketch = scene.sketch(steps[-1].after if steps else scene.notation.read_position(self._asked()))
        assert sketch
        someone_out = any(seat["left"] == 0 for seat in sketch["seats"])
        winners = played_game(self.record()).winners() if someone_out else None
        if self._awaits_leader():
            sketch["mover"] = (sketch["seat"] + self.leader) % scene.game.seats
        return {
            **self.model_dump(include={"game", "agent", "revision"}),
            "history": [[step.seat, step.text] for step in steps],
            "sketch": sketch | ({} if winners is None else {"mover": None}),
            "won": None if winners is None else sketch["seat"] in winners,
        }

    def advice(self, agent: Agent) -> Json:
        """The answer of `advise`. Before another player's first lead there is none."""
        if self._awaits_leader():
            return {"moves": []}
        return Adviser(self.game, agent, rules=self.rules).advise(self._asked())

    def play(self, move: str) -> None:
        if (mover := self.describe()["sketch"]["mover"]) is None:
            raise RefusedError(OVER())
        self.history.append((mover, move))

    def _awaits_leader(self) -> bool:
        return bool(self.leader) and not self.history

    def _asked(self) -> Json:
        # The space keeps seat 2's single 2 from being read as a pair.
        return {**self.position, "history": [[seat, f" {move}"] for seat, move in self.history]}
