"""Take pictures of each screen of a running app, for the README and for checking the design.

python scripts/screenshots.py http://127.0.0.1:8765/ FOLDER
"""

import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

SIZES = {"laptop": {"width": 1280, "height": 720}, "phone": {"width": 390, "height": 800}}
MOVES = {"doudizhu": 3, "guandan": 8, "tetris": 70, "modern-tetris": 45, "2048": 300}
RULES = {"tetris": {"max_pieces": 120}, "modern-tetris": {"max_pieces": 120, "garbage": 0.3}}
WEAK = {
    "doudizhu": "novice",
    "guandan": "novice",
    "tetris": "random",
    "modern-tetris": "random",
    "2048": "greedy",
}  # they play on for you
FOLLOWED = {
    "doudizhu": {"hand": "33445566789TJQKAA22R", "role": "landlord"},
    "guandan": {
        "hand": "S3 H3 D3 C4 D4 S5 S6 H7 S8 S9 C9 D9 HT CT SJ CJ DJ SQ HQ CK DK SA HA CA C2 D7 SB",
        "level": "7",
    },
}


def screens(page: Page) -> Iterator[str]:
    """Bring up each screen, and give its name."""

    def post(path: str, **body: object) -> dict:
        return page.request.post(f"/api/{path}", data=body, timeout=0).json()

    for name, address, sign in (
        ("home", "", ".game"),
        ("setup", "new/guandan/play", "#start"),
        ("new-run", "train", "#start"),
    ):
        page.goto(f"/#/{address}")
        page.wait_for_selector(sign)
        yield name
    if page.wait_for_selector(".runs > *") and page.is_visible(".runs a"):
        page.locator(".runs a").first.click()
        page.wait_for_selector(".exhibition :is(.tile, .card, .block)")
        page.wait_for_timeout(6000)
        yield "train"
    for game, moves in MOVES.items():
        players, rules = ["planner" if game == "tetris" else "best"], RULES.get(game, {})
        table = post("tables", game=game, seed=8, players=players, rules=rules)
        path = f"tables/{table['id']}/step"
        while table["ply"] < moves or not table["yours"]:
            table |= post(path, count=max(1, min(100, moves - table["ply"])))
        page.goto(f"/#/table/{table['id']}")
        page.click("#hint")
        page.wait_for_selector(".ranked")
        yield game
        page.goto("/#/")
        while post(path, count=100, agent=WEAK[game])["running"]:
            pass
        page.goto(f"/#/table/{table['id']}")
        page.wait_for_selector("#review")
        yield f"{game}-result"
        page.click("#review")
        page.select_option(".review [name=agent]", "ntuple" if game == "2048" else "net")
        page.wait_for_selector("[data-judged=true]")
        yield f"{game}-review"
        page.goto(f"/#/advice/{game}")
        page.click("#ask")
        page.wait_for_selector(".ranked")
        yield f"{game}-advice"
    page.goto("/#/history")
    page.wait_for_selector(".finished li")
    yield "history"
    for game, position in FOLLOWED.items():
        page.goto(f"/#/followed/{post('follows', game=game, position=position)['id']}")
        page.locator(".ranked").first.click()
        page.wait_for_selector(".follow .chance")
        yield f"{game}-follow"


def main(url: str, folder: Path) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for size, viewport in SIZES.items():
            for language in ("en", "zh"):
                page = browser.new_context(
                    base_url=url, locale=language, viewport=viewport, reduced_motion="reduce"
                ).new_page()
                page.set_default_timeout(120_000)
                for name in screens(page):
                    page.wait_for_timeout(400)
                    page.screenshot(path=folder / f"{name}-{size}-{language}.png")
                page.close()


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
