"""Take pictures of each screen of a running app, for the README and for checking the design.

python scripts/screenshots.py http://127.0.0.1:8765/ FOLDER
"""

import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

SIZES = {"laptop": {"width": 1280, "height": 720}, "phone": {"width": 390, "height": 800}}
MOVES = {"doudizhu": 3, "guandan": 8, "tetris": 70, "2048": 900}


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
        table = post("tables", game=game, seed=8, players=["planner" if game == "tetris" else "best"])
        path = f"tables/{table['id']}/step"
        while table["ply"] < moves or not table["yours"]:
            table |= post(path, count=max(1, min(100, moves - table["ply"])))
        page.goto(f"/#/table/{table['id']}")
        page.click("#hint")
        page.wait_for_selector(".ranked")
        yield game
        if game == "doudizhu":
            while post(path, count=100)["running"]:
                pass
            page.reload()
            page.wait_for_selector(".result")
            yield "result"
            page.click("#review")
            page.select_option("[name=agent]", "rule")
            page.click("#next-mark")
            yield "review"
    page.goto("/#/advice")
    page.click("#ask")
    page.wait_for_selector(".ranked")
    yield "advice"


def main(url: str, folder: Path) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for size, viewport in SIZES.items():
            for language in ("en", "zh"):
                page = browser.new_context(
                    base_url=url, locale=language, viewport=viewport, reduced_motion="reduce"
                ).new_page()
                for name in screens(page):
                    page.wait_for_timeout(400)
                    page.screenshot(path=folder / f"{name}-{size}-{language}.png")
                page.close()


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
