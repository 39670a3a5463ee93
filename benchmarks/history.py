"""How soon the History page opens with 10,000 games. It needs chromium, and takes under a minute."""

import contextlib
import json
import shutil
import sqlite3
import statistics
import subprocess
import time
from pathlib import Path

from harness import COMMAND, Report, run_parts
from playwright.sync_api import sync_playwright

GAMES = 10_000
# In the page: from a click on the tab until the results have been drawn.
OPEN = """async () => {
  const start = performance.now();
  location.hash = "#/history";
  do await new Promise(requestAnimationFrame); while (!document.querySelector(".finished li"));
  return (performance.now() - start) / 1000;
}"""


def multiply(file: Path) -> None:
    """Copy the one game of a database, with its moves, and give each copy a made-up result and cost."""
    with contextlib.closing(sqlite3.connect(file)) as sql, sql:
        sql.execute("UPDATE games SET cost = 0.02, unit = 'win_chance', decisions = 10")
        sql.executemany(
            "INSERT INTO games SELECT :n, :n, game, kind, setup, revision, ply, used, ended - 600 * :n, "
            ":n % 2, :n % 7 - 3, names, cost + :n * 1e-6, unit, decisions FROM games WHERE number = 1",
            ({"n": n} for n in range(2, GAMES + 1)),
        )
        sql.execute(
            "INSERT INTO moves SELECT number, moves.ply, move, detail, player FROM games, moves "
            "WHERE moves.game = 1 AND number > 1"
        )


def opening(report: Report) -> None:
    command = [*COMMAND, "ui", "--port", "0", "--no-browser", "--json", "--runs", report.folder]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server, sync_playwright() as playwright:
        try:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(base_url=json.loads(server.stdout.readline())["url"])
            page.set_default_timeout(0)
            table = page.request.post("/api/tables", data={"game": "doudizhu", "players": ["rule"]}).json()
            while page.request.post(f"/api/tables/{table['id']}/step", data={"count": 99}).json()["running"]:
                pass
            multiply(report.folder / "games.sqlite")
            answers, openings = [], []
            for _ in range(9):
                page.goto("/#/")
                page.wait_for_selector(".game")
                openings.append(page.evaluate(OPEN))
                start = time.perf_counter()
                assert page.request.get("/api/history").json()["totals"]["games"] == GAMES
                answers.append(time.perf_counter() - start)
        finally:
            server.terminate()
    report.note("seconds for the server's answer, median of 9", statistics.median(answers))
    report.note("seconds for the page, slowest of 9", max(openings))
    report.at_most("seconds for the page, median of 9", statistics.median(openings), 0.3)


if __name__ == "__main__":
    run_parts(__doc__, opening)
