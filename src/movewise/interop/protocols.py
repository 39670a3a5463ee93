"""The ways in which each game can be played with another program."""

CONTEST = "contest"  # interop/contest
BOTZONE = "botzone"  # interop/botzone

_GAMES = {CONTEST: ("guandan",), BOTZONE: ("doudizhu", "guandan")}


def speakers(protocol: str) -> tuple[str, ...]:
    return _GAMES[protocol]


def speaks(game: str, protocol: str) -> bool:
    return game in _GAMES[protocol]
