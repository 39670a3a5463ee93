"""A table in a real Chromium, on a laptop and on a phone: what it shows, and how it takes input."""

import itertools
import json
import re
import subprocess
from pathlib import Path

import pytest
from helpers import COMMAND
from playwright.sync_api import expect
from table_page import after, at, seeded, start, state

EDGE = {"x": 8, "y": 40}  # of a card, where the next one does not cover it
PLAIN = {"rules": {"bidding": False}, "players": ["smallest"]}
NIM = Path(__file__).parents[2] / "examples" / "my_game.py"


def on_screen(locator):
    expect(locator).to_be_in_viewport(ratio=0.95)


def elsewhere(page, action, **body):
    """What another tab does at the same table."""
    return page.request.post(f"/api/tables/{page.url.split('/')[-1]}/{action}", data=body).json()


def test_a_deal_of_guandan_shows_its_wilds_its_ending_and_the_tribute(sized):
    page = sized
    seeded(page, "guandan", 36, seed=4, rules={"match": True}, players=["rule"], paused=True)
    expect(page.locator(".played .wild[data-as]")).to_have_count(1)
    expect(page.locator(".seat.top")).to_contain_text("To beat")
    while not elsewhere(page, "step")["scene"]["deals"]:
        pass
    expect(page.locator(".result")).to_contain_text("We gain three levels. The next deal is at level 5.")
    expect(page.locator(".north .played .card").first).to_be_visible()  # the last play
    expect(page.locator(".south .played .card")).to_have_count(0)  # who went out first
    expect(page.locator(".east > .spread .card").first).to_be_visible()
    on_screen(page.locator("#proceed"))
    page.click("#proceed")
    for _ in range(12):
        ply = elsewhere(page, "step")["ply"]
    at(page, ply)
    expect(page.locator(".log")).to_have_text(re.compile(r"Tribute.*(Left|Right) → You .*Return.*You → "))
    on_screen(page.locator(".log"))


def test_a_group_of_a_hand_stays_through_moves_and_a_reload(sized):
    page, cards = sized, sized.locator(".hand .card")
    seeded(page, "guandan", players=["smallest"], paused=True)
    for place in (3, 9):
        cards.nth(place).click(position=EDGE)
    names = [cards.nth(place).get_attribute("data-card") for place in (3, 9)]
    page.click("#group")
    elsewhere(page, "step", count=4)
    page.reload()
    expect(page.locator(".hand [data-group]")).to_have_count(2)
    assert [cards.nth(place).get_attribute("data-card") for place in (0, 1)] == names
    page.click("#ungroup")
    expect(page.locator(".hand [data-group]")).to_have_count(0)


def test_doudizhu_tells_of_a_redeal_the_winning_bid_and_the_whole_sum(sized):
    seeded(sized, "doudizhu", 500, seed=95, players=["rule"])
    expect(sized.locator(".log")).to_contain_text(re.compile("dealt again.*You No bid.*Right Bid 3"))
    expect(sized.locator(".result")).to_contain_text("Lost −6Bid 3 × spring 2 = Stake 6Each peasant pays 6")
    on_screen(sized.locator(".result"))


def test_the_card_that_is_clicked_is_played_once_and_can_be_taken_back(sized):
    page = sized
    hand = seeded(page, "doudizhu", **PLAIN)["scene"]["seats"][0]["hand"]
    card = next(card for before, card in itertools.pairwise(hand) if before[1] == card[1])
    page.fill("#speed", "0")
    expect(page.locator(".south .who")).not_to_contain_text("smallest")
    page.click(f".hand [data-card={card}]", position=EDGE)
    page.dblclick("#play")
    expect(page.locator(".south .played .card")).to_have_attribute("data-card", card)
    expect(page.locator(f".hand [data-card={card}], #toast.shown")).to_have_count(0)
    page.click("#undo")
    expect(page.locator(f".hand [data-card={card}]")).to_have_count(1)


def test_a_hint_is_on_screen_and_can_be_clicked_and_played_by_enter(sized):
    page = sized
    seeded(page, "doudizhu", players=["smallest"])
    page.click("#hint")
    on_screen(page.locator(".ranked").first)
    page.click(".ranked:has-text('Bid 3')")
    at(page, 1)
    page.click("#hint")
    page.locator(".ranked").nth(1).click()
    page.keyboard.press("Enter")
    expect(page.locator(".hand .card")).to_have_count(19)


def test_a_lost_answer_a_stale_tab_and_a_table_that_is_gone(sized):
    page = sized
    table = seeded(page, "doudizhu", **PLAIN)
    page.fill("#speed", "6")
    page.route("**/move", lambda route: (route.fetch(), route.abort()), times=1)
    page.locator(".hand .card").last.click(position=EDGE)
    page.click("#play")
    at(page, 3)
    page.route("**/move", lambda route: (elsewhere(page, "step", count=3), route.continue_()), times=1)
    page.click("#pass")
    expect(page.locator("#toast")).to_contain_text("The game had moved on")
    on_screen(page.locator("#toast"))
    at(page, 6)
    page.request.delete(f"/api/tables/{table['id']}")
    expect(page.locator("main")).to_contain_text("no longer on the server")
    asked = []
    page.on("request", asked.append)
    page.wait_for_timeout(1300)
    assert asked == []


def test_tetris_takes_keys_after_a_slider_or_a_list_and_a_double_click_drops_one_piece(sized):
    page = sized
    seeded(page, "tetris", players=["dt10"], paused=True)
    page.click("#speed")
    page.keyboard.press("Space")
    at(page, 1)
    page.focus("[name=agent]")
    page.keyboard.press("p")
    expect(page.locator("#pause")).to_have_text("Resume")
    page.dblclick("#step")
    at(page, 2)
    page.click("#hint")
    page.dblclick(".outline[data-rank='0'] text")
    at(page, 3)
    page.click("#hint")
    expect(page.locator(".outline")).to_have_count(3)
    assert state(page)["ply"] == 3


def test_a_held_arrow_repeats_on_a_phone(page):
    page.set_viewport_size({"width": 390, "height": 740})
    seeded(page, "tetris", players=["dt10"], paused=True)
    page.hover("[aria-label=Left]")
    page.mouse.down()
    expect(page.locator(".falling[x='0.05']").first).to_be_attached()


def test_the_tiles_of_2048_sit_on_their_cells_and_nothing_hides_them(sized):
    page = sized
    seeded(page, "2048", 10_000, players=["random"])
    boxes = "all => all.map((each) => each.getBoundingClientRect()).map(({x, y, width}) => [x, y, width])"
    assert page.locator(".tile").evaluate_all(boxes) == page.locator(".well").evaluate_all(boxes)
    banner, grid = page.locator(".banner").bounding_box(), page.locator(".grid").bounding_box()
    assert banner["x"] >= grid["x"] + grid["width"] or banner["y"] >= grid["y"] + grid["height"]
    on_screen(page.locator(".banner"))
    assert page.is_visible(".swipe") == (page.viewport_size["width"] == 390)


@pytest.mark.parametrize("game", ["doudizhu", "guandan"])
def test_the_hand_is_on_a_screen_in_landscape(page, game):
    page.set_viewport_size({"width": 740, "height": 360})
    seeded(page, game, 6, players=["smallest"], paused=True)
    on_screen(page.locator(".hand"))
    on_screen(page.locator("#hint"))


def test_watching_shows_why_and_remembers_what_was_chosen(sized):
    page = sized
    start(page, "doudizhu", "watch", watched="smallest", opponents="smallest", bidding="false")
    expect(page.locator(".ranking h2")).to_contain_text("why smallest chose it")
    page.click("#pause")
    on_screen(page.locator(".ranked").first)
    expect(page.locator(".ranking .caption")).to_contain_text("The AI's own score for each move")
    page.select_option("[name=agent]", "rule")
    page.fill("#speed", "6")
    expect(page.locator(".south .who")).to_contain_text("rule")
    page.reload()
    expect(page.locator("#pause")).to_have_text("Resume")
    page.click("#pause")
    page.click("#again")
    page.wait_for_selector("#pause")
    assert (page.input_value("#speed"), page.input_value("[name=agent]")) == ("6", "rule")


def test_a_friend_plays_by_a_link_and_follows_to_the_next_game(sized):
    page, friend = sized, sized.context.new_page()
    seeded(page, "doudizhu", **PLAIN)
    page.click("#friends summary")
    page.click("[data-seat='1']")
    friend.goto(page.inner_text("#friends code"))
    expect(friend.locator(".hand .card")).to_have_count(17)
    expect(friend.locator("nav a, .seat .card, #undo")).to_have_count(0)
    page.click("#step")
    friend.click("#pass")
    after(page, 1)
    for seat in (page, friend):
        seat.fill("#speed", "6")
    while state(page)["running"]:
        elsewhere(page, "step", count=3)
        page.request.post(f"{friend.url}api/tables/mine/step", data={"count": 3})
    expect(friend.locator(".result")).to_be_visible()
    page.click("#again")
    expect(friend.locator(".result")).to_have_count(0)
    expect(friend.locator(".hand .card")).to_have_count(17)


def test_the_first_page_lists_a_game_and_the_history_keeps_it(sized):
    page = sized
    table = seeded(page, "2048", players=["random"])
    page.keyboard.press("ArrowLeft")
    page.keyboard.press("ArrowDown")
    after(page, 0)
    page.goto("/")
    page.click(f".unfinished a[href$='{table['id']}']")
    while elsewhere(page, "step", count=100)["running"]:
        pass
    page.goto("/#/history")
    expect(page.locator(".finished li").first).to_contain_text("Cost of a move")
    with page.expect_download() as saved:
        page.locator(".finished li").first.get_by_text("Download").click()
    assert json.loads(saved.value.path().read_text("utf-8"))["players"] == ["human + random"]
    assert page.evaluate("document.documentElement.scrollWidth") == page.viewport_size["width"]


def test_a_preset_fills_in_the_rules(page):
    def with_presets(route):
        presets = "presets: { usual: {}, short: { height: 10, max_pieces: 7 } },"
        script = route.fetch().text().replace("export default {", "export default { " + presets)
        route.fulfill(body=script, content_type="text/javascript")

    page.route("**/tetris/scene.js", with_presets)
    start(page, "tetris", preset="short", helper="dt10")
    assert state(page)["rules"].items() >= {"height": 10, "max_pieces": 7}.items()


def test_guandans_presets_set_house_rules_and_the_agent_says_so(sized):
    start(
        sized,
        "guandan",
        "watch",
        preset="loose",
        match="false",
        watched="net",
        opponents="rule",
        partner="rule",
    )
    wanted = {"rocket": True, "long_sequences": True, "return_card": "any", "pass_ace": "partner-not-last"}
    assert state(sized)["rules"].items() >= wanted.items()
    expect(sized.locator(".caveat")).to_contain_text("now plays under")


def test_a_users_own_game_goes_on_after_the_server_is_killed(browser, tmp_path):
    command = [*COMMAND, "ui", "--no-browser", "--json", "--runs", tmp_path, "--plugin", NIM, "--port"]

    def serve(port):
        servers.append(server := subprocess.Popen([*command, port], stdout=subprocess.PIPE))
        return json.loads(server.stdout.readline())["url"]

    servers = []
    try:
        page = browser.new_page(base_url=(url := serve("0")), locale="en-US")
        start(page, "nim", opponents="perfect", helper="perfect")
        page.click(".legal button:text-is('2')")
        at(page, 2)
        servers[0].kill()
        expect(page.locator(".alert")).to_contain_text("does not answer")
        serve(url.strip("/").rpartition(":")[2])
        expect(page.locator(".alert")).to_be_hidden()
        page.click(".legal button:text-is('1')")
        expect(page.locator(".plain li")).to_have_text(
            ["You: 2", re.compile("Seat 1"), "You: 1", re.compile("Seat 1")]
        )
    finally:
        for server in servers:
            server.kill()
            server.communicate()
