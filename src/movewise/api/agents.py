"""From what a user names (a built-in, a run, a model file or a Python class) to an agent."""

import logging
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, field_validator

from movewise.api import plugin_copies
from movewise.api.userfiles import load_class
from movewise.core.agent import Agent, RandomAgent
from movewise.core.chances import forecaster_of
from movewise.core.errors import UserError, quote, unknown
from movewise.core.extras import may_need_pytorch
from movewise.core.game import Game
from movewise.core.messages import Phrase
from movewise.core.model import Model, load_model
from movewise.core.registry import AgentSpec, Alias, GameSpec, find_game
from movewise.core.settings import Settings, read_pairs
from movewise.core.text import plain
from movewise.interop.llm import Chooser, ChooserOptions
from movewise.learn.ppo.agent import PolicyAgent
from movewise.learn.run import Run

AgentLike = Agent | str | Path

# Options start at the first colon that `KEY=` follows, so Windows paths and URLs keep their own colons.
_OPTIONS = re.compile(r"[:：](?=\s*[\w-]+\s*[=＝])")
_OPTION = re.compile(r'(?:"[^"]*"|[^,，])+')  # a comma between double quotes parts nothing
_USER_CLASS = re.compile(r"(?P<file>.+\.py)[:：](?P<name>\w+)", re.IGNORECASE)
# The built-in names of the first release. Users may have given any other name to a run.
_FIRST_NAMES = {
    "2048": {"random", "greedy", "expectimax", "ntuple", "best", "llm"},
    "tetris": {"random", "planner", "dellacherie", "bcts", "dt10", "dt20", "net", "best", "llm"},
    "doudizhu": {"random", "smallest", "rule", "net", "net-points", "best", "rlcard", "llm"},
    "guandan": {"random", "smallest", "rule", "net", "best", "llm"},
}

_NOT_A_CHECKPOINT = Phrase(
    "not_a_checkpoint",
    "it should be 'latest', 'best' or a checkpoint's number",
    "应为 latest、best 或检查点的编号",
)


def _chooser(game: Game[Any], options: ChooserOptions) -> Agent:
    return Chooser(load_agent(game, options.base or find_game(game.name).prompt.base), options)


def _rlcard(game: Game[Any], options: Settings) -> Agent:
    from movewise.interop.doudizhu.guests import rlcard_rule

    return rlcard_rule(game, options)


_RLCARD = AgentSpec("RLCard's rule agent, as in DouZero's tables; needs the extra `peers`", _rlcard)
_RANDOM = AgentSpec("Any legal move, each with equal chance", lambda game, _: RandomAgent(game))
_LLM = AgentSpec(
    "A language model picks among another agent's best moves", _chooser, ChooserOptions, outside=True
)


class _RunOptions(Settings):
    checkpoint: Literal["latest", "best"] | int = Field(
        "latest", description="Which plays: by name or number"
    )

    @field_validator("checkpoint", mode="before")
    @classmethod
    def _names_one(cls, value: object) -> object:
        if not re.fullmatch(r"latest|best|\d{1,9}", str(value)):
            raise UserError(_NOT_A_CHECKPOINT())
        return value


def built_in_agents(spec: GameSpec) -> Mapping[str, AgentSpec | Alias]:
    """The agents that a game offers by name."""
    return {
        "random": _RANDOM,
        **spec.agents,
        **({"rlcard": _RLCARD} if spec.name == "doudizhu" else {}),
        "llm": _LLM,
    }


def load_agent(game: Game[Any], agent: AgentLike) -> Agent:
    """An agent for `game`: a name, a run directory or a model file, with options, or `FILE.py:CLASS`."""
    if isinstance(agent, Agent):
        if agent.game.name != game.name:
            raise UserError(f"This agent plays {agent.game.name}, not {game.name}.")
        return agent
    if isinstance(agent, str) and (match := _USER_CLASS.fullmatch(agent.strip())):
        return load_class(Path(match["file"]).expanduser(), match["name"], game)
    built = build_agent(game, _own_run_first(find_game(game.name), agent), {})
    if built.caveat:
        logging.getLogger("movewise").warning("%s: %s", agent_name(agent), built.caveat)
    return built


@may_need_pytorch("This agent")
def build_agent(game: Game[Any], agent: str | Path, chosen: Mapping[str, Any]) -> Agent:
    """A built-in agent or a model's, with further options. It never runs a Python file."""
    spec = find_game(game.name)
    source, options = _resolve(spec, agent, game.rules)
    options |= chosen
    if isinstance(source, AgentSpec):
        return source.make(game, source.options.read(options, "agent option"))
    if spec.name == "doudizhu" and not (source / "run.json").exists() and any(source.glob("*.ckpt")):
        from movewise.interop.doudizhu.weights import DouZeroWeights

        Settings.read(options, "agent option")
        return DouZeroWeights(game, source)
    model = _read_model(source, options)
    loader = spec.check_model(model, source)
    if source.is_dir() and (strange := options.keys() - loader.options.model_fields.keys()):
        raise unknown("agent option", min(strange), [*_RunOptions.model_fields, *loader.options.model_fields])
    built = loader.load(game, model, loader.options.read(options, "agent option"))
    _lend_chances(spec, built.unsearched or built)
    return built


def _lend_chances(spec: GameSpec, agent: Agent) -> None:
    """A card game's policy that has no chance network of its own shows the chances of the shipped `net`."""
    if (
        isinstance(agent, PolicyAgent)
        and not agent.forecaster
        and "net" in spec.agents
        and agent.game.seats > 1
    ):
        model = find_model(spec, "net", agent.game.rules)
        loader = spec.models[model.kind]
        shipped = forecaster_of(loader.load(agent.game, model, loader.options()))
        agent.forecaster = shipped and shipped.lent()


def is_outside(agent: AgentSpec | Alias | None) -> bool:
    """Whether it runs a program or calls a server."""
    return isinstance(agent, AgentSpec) and agent.outside


def reaches_outside(spec: GameSpec, agent: str) -> bool:
    """Whether loading an agent would run a Python file or a program, or call a server."""
    return bool(_USER_CLASS.fullmatch(agent.strip())) or names_outside(spec, agent)


def names_outside(spec: GameSpec, agent: str) -> bool:
    """Whether it is one of the built-in agents that run a program or call a server."""
    return is_outside(named_agent(spec, agent))


def named_agent(spec: GameSpec, agent: str) -> AgentSpec | Alias | None:
    """The built-in agent that is meant, if one is."""
    return built_in_agents(spec).get(plain(_split_options(agent)[0]).lower())


def find_model(spec: GameSpec, agent: str | Path, rules: Settings | None = None) -> Model:
    """The model behind a shipped agent, a run or a file. A shipped agent's may depend on the rules."""
    source, options = _resolve(spec, _own_run_first(spec, agent), rules)
    if isinstance(source, AgentSpec):
        raise UserError(
            f"{quote(str(agent))} has no learned model of its own. Name a shipped model, a run or a file."
        )
    model = _read_model(source, options)
    spec.check_model(model, source).options.read(options, "agent option")
    return model


def model_of(agent: str | Path, game: str | None) -> Model:
    """Like `find_model`. A run or a file names its own game."""
    if game is not None:
        return find_model(find_game(game), agent)
    name, options = _split_options(str(agent))
    if not _exists(Path(name)) and not re.search(r"[/\\.]", name):
        raise UserError(f"Say which game's {quote(name)} is meant, as in --game doudizhu.")
    return _read_model(_existing(Path(name)), options)


def agent_name(agent: AgentLike) -> str:
    """What to call an agent in results."""
    return type(agent).__name__ if isinstance(agent, Agent) else str(agent)


def _own_run_first(spec: GameSpec, agent: str | Path) -> str | Path:
    """A run in the current folder keeps its name, even if a newer built-in agent has that name too."""
    if isinstance(agent, Path) or spec.name not in _FIRST_NAMES or not named_agent(spec, agent):
        return agent
    name = _split_options(agent)[0]
    if plain(name).lower() in _FIRST_NAMES[spec.name] or not _exists(Path(name, "run.json")):
        return agent
    logging.getLogger("movewise").warning(
        f"{quote(name)} means your run in this folder, not the built-in agent of that name. "
        "To use the built-in agent, rename the run."
    )
    return f"./{agent.strip()}"


def _resolve(
    spec: GameSpec, agent: str | Path, rules: Settings | None
) -> tuple[AgentSpec | Path, dict[str, Any]]:
    """What a name or path stands for, and its options. A built-in name wins over a file of that name."""
    if isinstance(agent, Path):
        return _existing(agent), {}
    known = built_in_agents(spec)
    name, options = _split_options(agent)
    source: AgentSpec | Alias | Path | None = known.get(plain(name).lower())
    while isinstance(source, Alias):
        options = {**source.options, **options}
        target = source.target_under(rules)
        source = known[target] if isinstance(target, str) else target
    if source:
        return source, options
    if name.lower().endswith(".py"):
        raise UserError(f"Name the agent's class after the file, as in {name}:MyAgent.")
    if plain(re.split("[:：]", name)[0]).lower() in known and not _exists(Path(name)):
        raise UserError(f"Write an agent's options as NAME:KEY=VALUE,KEY=VALUE, not {quote(name)}.")
    if re.search(r"[/\\.]", name) or (name and _exists(Path(name))):
        return _existing(Path(name)), options
    raise unknown(f"{spec.name} agent", name, known)


def _split_options(agent: str) -> tuple[str, dict[str, Any]]:
    name, *rest = [agent] if _exists(Path(agent)) else _OPTIONS.split(agent.strip(), maxsplit=1)
    return name, read_pairs(filter(str.strip, _OPTION.findall("".join(rest))), "agent option")


def _exists(path: Path) -> bool:
    try:
        return path.exists()
    except OSError:  # such as a name too long to be a path
        return False


def _existing(path: Path) -> Path:
    if str(path).startswith(("~/", "~\\")):  # Windows shells leave this to the program
        path = path.expanduser()
    if not _exists(path):
        raise UserError(f"There is no run or model at {path}. Check the path.")
    return path


def _read_model(path: Path, options: dict[str, Any]) -> Model:
    """The model at a path. Takes the options that choose a run's checkpoint out of `options`."""
    if path.is_dir():
        chosen = {key: options.pop(key) for key in _RunOptions.model_fields if key in options}
        model = Run(path).model(_RunOptions.read(chosen, "agent option").checkpoint)
    else:
        model = load_model(path)
    plugin_copies.require(path, model.game, model.card)
    return model
