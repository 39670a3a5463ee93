"""Arguments and flags that several commands share."""

from typing import Annotated

from typer import Argument, Option

GameName = Annotated[str, Argument(metavar="GAME", help="A game; `movewise list` names them.")]
AnyGame = Annotated[str | None, Argument(metavar="[GAME]", help="One game; by default all.")]
Seed = Annotated[int, Option("--seed", help="The same seed gives the same games.")]
Threads = Annotated[int | None, Option("--threads", help="By default, the cores this process may use.")]
Rules = Annotated[list[str] | None, Option("--rule", metavar="KEY=VALUE", help="Change a rule. Repeatable.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object and nothing else.")]

AGENT_HELP = (
    "A built-in name, a run, a model file or FILE.py:CLASS. Options follow a colon: runs/a:checkpoint=best"
)


def pairs(texts: list[str] | None, kind: str = "rule") -> dict[str, str]:
    """The values of a repeated KEY=VALUE flag."""
    from movewise.core.settings import read_pairs

    return read_pairs(texts or [], kind)
