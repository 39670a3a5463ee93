"""DouDizhu's calling, robbing and doubling at the app's table."""

import math

from app_client import played_out, table_of
from playwright.sync_api import expect

RULES = {"auction": "rob", "doubling": True}


def test_the_preset_sets_the_rules_and_its_buttons_call_and_double(sized):
    page = sized
    page.goto("/#/new/doudizhu/play")
    page.select_option("[name=preset]", "rob")
    page.select_option("[name=opponents]", "smallest")
    page.click("#start")
    expect(page.locator(".controls button")).to_have_text(["No call", "Call"])
    page.click("[data-move=call]")
    expect(page.locator(".controls button")).to_have_text(["No double", "Double"])
    expect(page.locator(".stage")).to_contain_text("No rob")
    page.keyboard.press("1")
    expect(page.locator("#play")).to_be_visible()
    expect(page.locator(".facts")).to_contain_text("Stake 2")


def test_the_factors_shown_multiply_to_each_peasants_points(client):
    named = set()
    for seed in range(12):
        table = table_of(client, "doudizhu", seed=seed, rules=RULES, players=["random"], keep=False)
        scene = played_out(client, table)["scene"]
        result, doubled = scene["result"], {each["seat"] for each in scene["said"] if each["bid"] == "double"}
        assert math.prod(factor for _, factor in result["factors"]) == result["stake"]
        for seat, shown in enumerate(scene["seats"]):
            assert shown["landlord"] or abs(result["points"][seat]) == result["stake"] << (seat in doubled)
        named |= {name for name, _ in result["factors"]}
    assert named >= {"base", "robs", "landlord_double"}
