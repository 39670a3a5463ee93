"""The protocol's messages, and how they stand for our positions and moves. Unknown fields are ignored."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from movewise.core.arrays import Record
from movewise.core.tetrominoes.bag import PIECES, write_bag, write_pieces
from movewise.games.modern_tetris.pieces import HEIGHT, ORIENTATIONS, SPINS, WIDTH, parts_of, pose_of
from movewise.games.modern_tetris.spelling import lies_inside

Json = dict[str, Any]
Letter = Literal["I", "O", "T", "S", "Z", "J", "L"]
SEVEN_BAG = "seven_bag"


class Location(BaseModel):
    type: Letter
    orientation: Literal["north", "east", "south", "west"]
    x: int
    y: int


class Move(BaseModel):
    location: Location
    spin: Literal["none", "mini", "full"]

    def pose(self) -> int | None:
        """None if it is not on the board."""
        at = self.location
        where = PIECES.index(at.type), ORIENTATIONS.index(at.orientation), at.x, at.y
        return pose_of(*where, SPINS.index(self.spin)) if lies_inside(*where) else None


class Randomizer(BaseModel):
    type: str = "unknown"
    bag_state: list[Letter] | None = None


class Start(BaseModel):
    hold: Letter | None = None
    queue: list[Letter]
    combo: int = Field(0, ge=0)
    back_to_back: bool = False
    board: list[Annotated[list[str | None], Field(min_length=WIDTH, max_length=WIDTH)]] = Field(
        max_length=HEIGHT
    )
    randomizer: Randomizer | None = None


class Play(BaseModel):
    move: Move


class NewPiece(BaseModel):
    piece: Letter


def move_message(move: int) -> Json:
    piece, orientation, x, y, spin = parts_of(move)
    location = {"type": PIECES[piece], "orientation": ORIENTATIONS[orientation], "x": x, "y": y}
    return {"location": location, "spin": SPINS[spin]}


def start_message(view: Record) -> Json:
    """The rules keep no colours, so every full cell is sent as garbage."""
    columns = view["columns"].tolist()
    return {
        "type": "start",
        "hold": write_pieces([int(view["hold"])]) or None,
        "queue": list(write_pieces(view["queue"].tolist())),
        "combo": int(view["combo"]),
        "back_to_back": bool(view["back_to_back"]),
        "board": [["G" if column >> y & 1 else None for column in columns] for y in range(HEIGHT)],
        "randomizer": {"type": SEVEN_BAG, "bag_state": list(write_bag(int(view["bag"])))},
    }
