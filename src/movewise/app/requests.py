"""The bodies that the HTTP API takes. They also make its OpenAPI description."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

AgentName = Annotated[
    str,
    Field(
        max_length=300, description="A built-in name or runs/NAME; may end in :checkpoint=best or :depth=2"
    ),
]
Values = dict[str, bool | int | float | str]
Ply = Annotated[int | None, Field(description="If the table is at another `ply`, nothing is played")]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class PositionQuery(Body):
    game: str
    position: dict[str, Any] = Field(description="As for `advise --stdin`")
    rules: Values = {}


class AdviceQuery(PositionQuery):
    agent: AgentName = "best"


class NewTable(Body):
    game: str
    rules: Values = {}
    players: list[AgentName] = Field(
        ["best"], min_length=1, max_length=4, description="For each seat, or one for all. Yours gives hints"
    )
    seat: int = Field(0, ge=0, le=3, description="The seat whose cards you see")
    watching: bool = False
    seed: int | None = Field(None, description="By default a secret one")


class Move(Body):
    move: str | None = Field(None, description="As `moves` writes it")
    cards: list[str] | None = Field(None, max_length=28, description="Or the cards chosen; none is a pass")
    ply: Ply = None


class Step(Body):
    agent: AgentName | None = Field(None, description="For your own seat; by default its player")
    count: int = Field(
        1, ge=1, le=100, description="Moves to play, as far as they fit in a tenth of a second"
    )
    ply: Ply = None


class Hint(Body):
    agent: AgentName | None = None
    top: int = Field(6, ge=1, le=100)


class Presses(Body):
    keys: list[Literal["rotate", "left", "right", "down", "drop", "gravity"]] = Field(max_length=200)
    pieces: int | None = Field(None, description="If another number of pieces has locked, nothing is pressed")
    client: Literal["page", "bot"] = "page"


class NewReview(Body):
    table: str | None = Field(None, description="A finished table")
    record: str | None = Field(None, description="Or the lines of one game from `eval --record`")


class NewRun(Body):
    game: str
    recipe: str | None = None
    settings: Values = {}
    minutes: float = 2.0
    name: str = ""


class RunChange(Body):
    name: str
    minutes: float | None = Field(None, description="For resuming; by default what was left")
