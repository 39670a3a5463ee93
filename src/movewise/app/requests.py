"""The bodies that the HTTP API takes. They also make its OpenAPI description."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

AgentName = Annotated[
    str,
    Field(
        max_length=300, description="A built-in name or runs/NAME; may end in :checkpoint=best or :depth=2"
    ),
]
Values = dict[str, bool | int | float | str]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class PositionQuery(Body):
    game: str
    position: dict[str, Any] = Field(description="As for `advise --stdin`")
    rules: Values = {}


class AdviceQuery(PositionQuery):
    agent: AgentName = "best"


class NewRun(Body):
    game: str
    recipe: str | None = None
    settings: Values = {}
    minutes: float = 2.0
    name: str = ""


class RunChange(Body):
    name: str
    minutes: float | None = Field(None, description="For resuming; by default what was left")
