"""All that the first release offered still exists and accepts the same arguments. More may be added."""

import inspect

import pytest
import released
from released import stored

NAMES = stored("names.json")


def assert_accepts(function, before):
    """Each call that fitted the parameters `before` still fits, and means the same."""
    now = released.parameters(function)
    by_name = {name: (place, kind, default) for place, (name, kind, default) in enumerate(now)}
    for place, (name, kind, default) in enumerate(before):
        if kind.startswith("VAR_"):
            assert kind in [new_kind for _, new_kind, _ in now], name
            continue
        new_place, new_kind, new_default = by_name[name]
        assert new_kind in (kind, "POSITIONAL_OR_KEYWORD"), name
        assert kind == "KEYWORD_ONLY" or new_place == place, name
        assert default in (None, new_default), name
    required = {name for name, kind, default in now if default is None and not kind.startswith("VAR_")}
    assert required <= {name for name, _, _ in before}


@pytest.mark.parametrize("name", NAMES)
def test_a_public_name_keeps_its_arguments_and_members(name):
    assert name in released.public_names()
    found, before = released.find(name), NAMES[name]
    if "parameters" in before:
        assert_accepts(found, before["parameters"])
    if "members" in before:
        assert inspect.isclass(found)
        assert all(issubclass(found, released.find(base)) for base in before["bases"])
        assert set(before["members"]) <= {*dir(found), *released.members(found)}
        for member, parameters in before["members"].items():
            if parameters is not None:
                assert_accepts(getattr(found, member), parameters)


def test_each_command_keeps_its_arguments_and_flags():
    commands = released.commands()
    for name, before in stored("commands.json").items():
        assert len(before["arguments"]) <= len(commands[name]["arguments"]), name
        assert set(before["flags"]) <= set(commands[name]["flags"]), name
        assert set(commands[name]["required"]) <= set(before["required"]), name


@pytest.mark.parametrize("game", stored("offers.json"))
def test_a_game_keeps_its_rules_agents_recipes_and_their_options(game):
    assert set(stored("offers.json")[game]) <= set(released.offers(game))


def test_the_app_keeps_its_routes_and_their_fields(tmp_path):
    routes = released.routes(tmp_path)
    for name, before in stored("routes.json").items():
        assert set(before["fields"]) <= set(routes[name]["fields"]), name
        assert set(routes[name]["required"]) <= set(before["required"]), name
