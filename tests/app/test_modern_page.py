"""Modern Tetris in a real Chromium, key by key."""

import json
import subprocess

from app_client import client_of, table_of
from helpers import COMMAND
from playwright.sync_api import expect
from table_page import at, seeded, state

NAME = "modern-tetris"


def test_both_turns_the_hold_and_a_held_key(page):
    first = seeded(page, NAME, players=["formula"], paused=True)["scene"]
    expect(page.locator(".block.ghost")).to_have_count(4)
    expect(page.locator(".preview:not(.held) svg")).to_have_count(5)
    page.keyboard.press("c")
    expect(page.locator(f".held.used [data-piece={first['piece']}]")).to_have_count(4)
    spawn = state(page)["scene"]["falling"]
    for key, is_back in (("z", False), ("x", True)):
        with page.expect_response("**/keys"):
            page.keyboard.press(key)
        assert (state(page)["scene"]["falling"] == spawn) == is_back
    page.keyboard.down("ArrowLeft")
    expect(page.locator(".block.falling[x='0.05']").first).to_be_visible()
    page.keyboard.up("ArrowLeft")
    page.keyboard.press("Space")
    at(page, 1)
    expect(page.locator(".held.used")).to_have_count(0)


def test_a_piece_that_has_landed_locks_by_itself_and_touch_works(page):
    page.set_viewport_size({"width": 390, "height": 740})
    seeded(page, NAME, players=["formula"])
    page.click("[data-key=hold]")
    expect(page.locator(".held.used")).to_be_visible()
    page.hover("[data-key=down]")
    page.mouse.down()
    at(page, 1)
    page.mouse.up()


def test_a_spin_is_named_and_a_hint_shows_its_keys(page):
    table = seeded(page, NAME, players=["net"], paused=True)
    while (table["scene"]["clear"] or {}).get("spin") != "full":
        table |= page.request.post(f"/api/tables/{table['id']}/step", data={}).json()
    expect(page.locator(".callout")).to_contain_text("T-spin")
    page.click("#hint")
    expect(page.locator(".presses kbd").last).to_have_text("⇊")


def test_an_attached_bot_spins_in_the_live_game(page, url):
    seeded(page, NAME, rules={"max_pieces": 25}, players=["formula"])
    printed = subprocess.check_output(
        [*COMMAND, "bot", NAME, "--url", url, "--agent", "net:nodes=1000", "--delay", "0", "--json"]
    )
    scene = state(page)["scene"]
    assert (json.loads(printed)["pieces"], scene["capped"], scene["attack"] > 4) == (25, True, True)


def test_the_colours_and_a_game_of_keys_survive_a_restart(tmp_path):
    table = table_of(first := client_of(tmp_path), NAME, players=["formula"], rules={"garbage": 1})
    first.post(f"{table}/keys", json={"keys": ["hold", "ccw", "left", "drop"]})
    played = first.post(f"{table}/step", json={"count": 15}).json()
    assert {"G", "T"} <= set("".join(played["scene"]["board"]))
    assert client_of(tmp_path).get(table).json() == played
