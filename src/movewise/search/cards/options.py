"""What a user may set of the card search."""

from pydantic import Field

from movewise.core.settings import Settings


class SearchOptions(Settings):
    nodes: int = Field(
        0, ge=0, le=100_000, description="Positions that the network may judge for each move; 0: no search"
    )
    endgame: int = Field(
        27, ge=1, le=27, description="Search only once a player holds no more cards than this"
    )
    horizon: int = Field(8, ge=0, le=200, description="Decisions played out before the critic judges")
    solve: int = Field(
        24, ge=0, le=108, description="Solve the imagined deals once all hands together have so few cards"
    )
