"""The settings of DouDizhu's recipes."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field

from movewise.learn.ppo.settings import ScorerSettings, SidesSettings

NoBiddingShare = Annotated[float, Field(ge=0, le=1, description="The share of deals without bidding")]


class TaskSettings(SidesSettings):
    objective: Literal["wins", "points"] = Field("wins", description="What play is for")
    no_bidding_share: NoBiddingShare = 0.5


class DouDizhuSettings(ScorerSettings, TaskSettings):
    unstored: ClassVar[Mapping[str, Any]] = {**ScorerSettings.unstored, "rule_bids": 0.0}

    rule_bids: float = Field(
        0.5, ge=0, le=1, description="The share of auctions where rule bids for two seats"
    )
