"""Advice, Follow and Review in a real Chromium."""

import re

from playwright.sync_api import expect

CORNER = {"x": 8, "y": 20}  # of a card that the next one overlaps


def advice(page, address, agent):
    page.goto(f"/#/advice/{address}")
    page.wait_for_selector(f"[name=game] [value='{address.split('/')[0]}']:checked", state="attached")
    page.select_option("[name=agent]", agent)


def pick(page, field, cards):
    page.click(f"[data-pick={field}]")
    page.click(".sheet .thumb > :nth-child(2)")  # clear
    for card in cards:
        page.click(f"[data-key='{card}']")
    page.click("#picked")


def cards_of(locator):
    return "".join(locator.locator(".card").evaluate_all("cards => cards.map(card => card.dataset.card)"))


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_a_picked_position_is_drawn_as_understood_and_outlives_back_and_the_language(sized):
    advice(sized, "doudizhu", "net")
    pick(sized, "hand", "3TTR")
    pick(sized, "beat", "9")
    sized.select_option("[name=role]", "landlord")
    sized.select_option("[name=by]", "previous")
    sized.fill("[name=left-1]", "2")
    sized.click("#ask")
    expect(sized.locator(".ranked").first).to_be_in_viewport(ratio=1)
    expect(sized.locator(".player:has(.top)")).to_have_text("Previous playerPeasantCards: 2To beat9")
    assert cards_of(sized.locator(".player.moving")) == "RTT3"
    sized.click("nav a[href='#/review']")
    sized.go_back()
    sized.click("#language")
    expect(sized.locator(".player:has(.top)")).to_contain_text("上家农民剩 2 张")
    expect(sized.locator("[name=hand]")).to_have_value("3 10 10 R")
    assert not re.search("[a-z]{2}", sized.inner_text(".assumed"))
    sized.fill("[name=left-1]", "40")
    expect(sized.locator(".answer")).to_have_class(re.compile("stale"))
    sized.click("#ask")
    expect(sized.locator(".error")).to_contain_text("“你的身份”")
    expect(sized.locator(".error")).to_be_in_viewport(ratio=1)
    assert fits(sized)


def test_the_rules_decide_what_may_be_asked(page):
    advice(page, "doudizhu/bid", "net")
    page.select_option("[name=bids]", "1 2")
    page.select_option("[name=preset]", "rob")
    page.select_option("[name=bids]", "call")
    page.click("#ask")
    expect(page.locator(".ranked:has-text('Rob')")).to_be_visible()
    page.click(".tabs a:text('Doubling')")
    page.select_option("[name=doubles]", "stay")
    page.click("#ask")
    expect(page.locator(".ranked:has-text('No double')")).to_be_visible()


def test_a_puzzles_solution_is_stepped_through(sized):
    advice(sized, "doudizhu/puzzle", "net")
    sized.click("#ask")
    expect(sized.locator(".ranked > b")).to_contain_text(["Sure win", "Sure loss"])
    sized.click("#forward")
    assert cards_of(sized.locator(".player:has(.top)")) == "AT8855"
    sized.locator(".line button").last.click()
    expect(sized.locator(".player:has-text('You')")).to_contain_text("No cards")
    sized.locator(".ranked").nth(1).click()
    expect(sized.locator(".solution")).to_contain_text("This move loses")
    expect(sized.locator(".sketch")).to_be_in_viewport()


def test_boards_are_edited_and_the_move_is_drawn_on_them(sized):
    advice(sized, "tetris", "dt10")
    sized.click(".editor .quiet")
    for row in range(16, 20):
        for column in range(9):
            sized.dispatch_event(f"[data-at='{row},{column}']", "click")
    sized.click("[data-at='15,0']")
    sized.select_option("[name=piece]", "I")
    sized.click("#ask")
    expect(sized.locator(".outline[data-rank='0'] rect[x='9']")).to_have_count(4)
    expect(sized.locator(".sketch .well > g > .block")).to_have_count(37)
    advice(sized, "2048", "greedy")
    sized.click("[data-brush='1024']")
    sized.click("[data-at='3,0']")
    sized.click("#ask")
    expect(sized.locator(".grid")).to_have_attribute("aria-label", re.compile("; 1024 0 2 0$"))
    expect(sized.locator(".arrow")).to_be_in_viewport(ratio=1)
    assert fits(sized)


def enter(page, move):
    """Enter a move. Nothing that it takes may be out of sight."""
    ply = page.get_attribute(".follow", "data-ply")
    expect(page.locator(".dock")).to_be_in_viewport(ratio=1)
    for card in move:
        own = f".entry > .fanned [data-card='{card}'][aria-pressed=false]"
        page.locator(f"{own}, [data-key='{card}']").first.click(position=CORNER)
    page.click("#play" if move else "#pass")
    expect(page.locator(".follow")).to_have_attribute("data-ply", str(int(ply) + 1))


def test_a_game_is_followed_to_its_review(sized):
    sized.goto("/#/follow/doudizhu")
    sized.fill("[name=hand]", "334456789TJQKA2222BR")
    sized.select_option("[name=agent]", "net")
    sized.click("#start")
    expect(sized.locator(".ranked")).to_have_count(3)
    enter(sized, "3")
    expect(sized.locator(".chance b")).to_have_text(re.compile(r"\d%"))
    enter(sized, "K")
    expect(sized.locator(".tally [data-rank=K]")).to_have_text("K2")
    sized.click("#undo")
    expect(sized.locator(".tally [data-rank=K]")).to_have_text("K3")
    sized.click("[data-key='3']")
    sized.click("#play")
    expect(sized.locator(".error")).to_contain_text("does not beat")
    sized.reload()
    for move in ["5", "", "2222", "", "", "3456789TJQKA", "", "", "BR", "", "", "4"]:
        enter(sized, move)
    expect(sized.locator(".ending")).to_have_text("Your side won")
    sized.click("#review")
    sized.wait_for_selector("[data-judged=true]")
    expect(sized.locator(".worst h2")).to_have_text("My worst moves")
    expect(sized.locator(".costs .curve")).to_be_attached()
    expect(sized.locator("#retry")).to_be_hidden()
    assert fits(sized)


def test_a_review_turns_to_the_worst_move_which_can_be_tried_again(sized):
    asked = {"game": "doudizhu", "seed": 3, "players": ["random", "rule", "rule"], "watching": True}
    table = sized.request.post("/api/tables", data=asked).json()["id"]
    while sized.request.post(f"/api/tables/{table}/step", data={"count": 100}).json()["running"]:
        pass
    sized.request.post("/api/reviews", data={"table": table})
    sized.add_init_script(f"""sessionStorage["review/{table}"] ??= '{{"agent": "net"}}'""")
    sized.goto(f"/#/review/{table}")
    sized.wait_for_selector("[data-judged=true]")
    worst = sized.request.get(f"/api/reviews/{table}/costs?agent=net").json()["worst"]
    expect(sized.locator(".verdict")).to_contain_text(f"Move {worst[0]['number']} ")
    expect(sized.locator(".verdict")).to_contain_text(f"chance to win −{100 * worst[0]['loss']:.1f}%")
    expect(sized.locator(".costs circle").first).to_be_visible()
    sized.locator(".worst button").nth(1).click()
    expect(sized.locator(".verdict")).to_contain_text(f"Move {worst[1]['number']} ")
    for part in (".made", ".better", ".hand .card >> nth=0"):
        expect(sized.locator(part)).to_be_in_viewport(ratio=1)
    hand = cards_of(sized.locator(".hand"))
    sized.click("#retry")
    expect(sized.locator(".stage")).to_have_attribute("data-ply", str(worst[1]["number"] - 1))
    assert cards_of(sized.locator(".hand")) == hand
