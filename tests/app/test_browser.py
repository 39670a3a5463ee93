"""The app in a real Chromium."""

import json
import re
import subprocess

import pytest
from helpers import COMMAND
from playwright.sync_api import expect
from table_page import after, ply, seeded, start, state

import movewise


def test_a_whole_game_of_2048_by_keyboard_survives_a_reload_and_is_reviewed(page):
    start(page, "2048", helper="greedy")
    for key in ("ArrowLeft", "ArrowDown", "ArrowRight"):
        page.keyboard.press(key)
    expect(page.locator(".sliding").first).to_be_attached()
    page.reload()
    now = state(page)
    expect(page.locator(".figure b").nth(2)).to_have_text(str(now["ply"]))
    expect(page.locator(".figure b").nth(1)).to_have_text(f"{now['scene']['situation']:g}")
    while state(page)["running"]:
        for key in "asdw" * 5:
            page.keyboard.press(key)
    expect(page.locator(".banner")).to_have_text("Game over")
    page.click("#review")
    page.click("#next-mark")
    expect(page.locator(".comparison .better")).to_contain_text("Points to come")


def test_a_whole_game_of_tetris_with_gravity_and_a_hint(page):
    start(page, "tetris")
    top = page.locator(".falling").first.get_attribute("y")
    expect(page.locator(".falling").first).not_to_have_attribute("y", top)
    page.keyboard.press("h")
    expect(page.locator(".outline")).to_have_count(3)
    expect(page.locator(".ranked").first).to_contain_text("row changes")
    page.locator(".ranked").first.click()
    after(page, 0)
    while state(page)["running"]:
        page.keyboard.press("Space")
    expect(page.locator(".banner")).to_have_text("Game over")


@pytest.mark.parametrize(
    ("game", "choices"), [("doudizhu", {}), ("guandan", {"match": "false", "partner": "rule"})]
)
def test_a_whole_deal_by_hints(page, game, choices):
    start(page, game, helper="rule", opponents="rule", **choices)
    page.fill("#speed", "6")
    while page.wait_for_selector(".controls button, .result") and page.is_visible(".controls button"):
        before = ply(page)
        if page.is_visible("#play"):
            page.click("#hint")
            page.wait_for_selector(".ranked")
            page.click("#play" if page.locator(".hand [aria-pressed=true]").count() else "#pass")
        else:
            page.locator(".controls button").last.click()
        after(page, before)
    expect(page.locator(".result")).to_contain_text(re.compile("Won|Lost"))
    assert all(seat["hand"] is not None for seat in state(page)["scene"]["seats"])


def test_dragging_selects_and_a_refusal_is_explained_in_chinese(page):
    seeded(page, "doudizhu", rules={"bidding": False})
    page.click("#language")
    cards, edge = page.locator(".hand .card"), {"x": 8, "y": 40}
    expect(page.locator("#play")).to_have_text("出牌")
    cards.nth(2).drag_to(cards.nth(17), source_position=edge, target_position=edge)
    expect(page.locator(".hand [aria-pressed=true]")).to_have_count(16)
    page.click("#play")
    expect(page.locator("#toast")).to_have_text("这些牌不成牌型。")
    page.click(".facts")
    for key in ("Escape", "ArrowLeft", "Space", "Enter"):
        page.keyboard.press(key)
    expect(cards).to_have_count(19)


def test_wilds_with_several_readings_offer_a_choice(page):
    for seed in range(100):
        table = page.request.post("/api/tables", data={"game": "guandan", "seed": seed}).json()
        position = {"hand": table["scene"]["seats"][0]["hand"], "level": table["scene"]["level"]}
        sets = [tuple(sorted(move["action"][2])) for move in movewise.moves("guandan", position)["moves"]]
        if table["yours"] and len(set(sets)) < len(sets):
            break
    page.goto(f"/#/table/{table['id']}")
    for card in next(cards for cards in sets if sets.count(cards) > 1):
        page.locator(f".hand [data-card={card}][aria-pressed=false]").first.click(position={"x": 8, "y": 40})
    page.click("#play")
    page.locator("dialog button").nth(1).click()
    expect(page.locator(".south .played .card").first).to_be_visible()


def test_takeover_and_back(page):
    start(page, "2048", helper="ntuple")
    page.click("#takeover")
    expect(page.locator(".stage")).to_have_attribute("data-ply", re.compile(r"\d\d"))
    page.click("#takeover")
    page.wait_for_timeout(400)
    stopped = ply(page)
    page.wait_for_timeout(600)
    assert state(page)["ply"] == stopped


def test_watching_pauses_and_steps(page):
    start(page, "doudizhu", "watch", watched="rule")
    after(page, 0)
    page.click("#pause")
    page.wait_for_timeout(400)
    stopped = ply(page)
    page.click("#step")
    expect(page.locator(".stage")).to_have_attribute("data-ply", str(stopped + 1))


def test_an_attached_bot_plays_the_live_game(page):
    seeded(page, "tetris", rules={"max_pieces": 10}, players=["dt10"], paused=True)
    page.request.post("/api/tables", data={"game": "tetris", "players": ["dt10"], "watching": True})
    page.click("summary")
    arguments = page.inner_text("code").partition("/api/")[0].split()[1:]  # it passes over the watched game
    command = [*COMMAND, *arguments, "--agent", "planner", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as bot:
        expect(page.locator("aside")).to_contain_text("The outside bot waits until you resume.")
        assert state(page)["ply"] == 0
        page.click("#pause")
        printed, said = bot.communicate()
    assert (page.url.split("/")[-1] in said, "The game is paused." in said) == (True, True)
    expect(page.locator(".banner")).to_contain_text("limit")
    assert (json.loads(printed)["pieces"], state(page)["names"]) == (10, ["bot"])


def test_a_recorded_game_is_reviewed_and_a_typed_position_gets_advice(page, tmp_path):
    movewise.evaluate("guandan", "rule", vs="smallest", games=1, record=(file := tmp_path / "a.jsonl"))
    length = movewise.replay(file, 2)["length"]
    file.write_bytes(file.read_text("utf-8").replace("\n", "\r\n\r\n").encode("utf-16"))
    page.goto("/#/review")
    page.set_input_files("[name=file]", file)
    page.fill("[name=number]", "2")
    page.click("#open")
    page.click("#forward")
    expect(page.locator("output")).to_have_text(re.compile(f" / {length}$"))
    page.goto("/#/advice")
    page.fill("[name=hand]", "小王，大王")
    page.click("#ask")
    expect(page.locator(".ranked")).to_have_count(2)
    page.fill("[name=hand]", "KKKKK")
    page.click("#ask")
    expect(page.locator(".error")).to_contain_text("5 of K")


@pytest.mark.parametrize("game", ["2048", "tetris", "modern-tetris", "doudizhu", "guandan"])
def test_a_table_fits_a_laptop_and_a_phone(page, game):
    seeded(page, game, players=["random"])
    page.set_viewport_size({"width": 1280, "height": 650})
    assert page.evaluate("document.documentElement.scrollHeight") <= 650
    page.set_viewport_size({"width": 360, "height": 740})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
