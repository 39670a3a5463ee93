"""Reaching a table in a browser."""

from playwright.sync_api import expect


def start(page, game, mode="play", **choices):
    page.goto("/")
    page.click(f"a[href='#/new/{game}/{mode}']")
    for name, value in choices.items():
        page.select_option(f"[name={name}]", value)
    page.click("#start")
    page.wait_for_selector(".stage")


def seeded(page, game, steps=0, **request):
    """Open a table at which agents have made the first `steps` moves."""
    table = page.request.post("/api/tables", data={"game": game, "seed": 1, **request}).json()
    while table["running"] and table["ply"] < steps:
        count = min(steps - table["ply"], 100)
        table |= page.request.post(f"/api/tables/{table['id']}/step", data={"count": count}).json()
    page.goto(f"/#/table/{table['id']}")
    page.wait_for_selector(".stage")
    return table


def state(page):
    return page.request.get(f"/api/tables/{page.url.split('/')[-1]}").json()


def ply(page):
    return int(page.get_attribute(".stage", "data-ply"))


def after(page, number):
    expect(page.locator(".stage")).not_to_have_attribute("data-ply", str(number))


def at(page, number):
    expect(page.locator(".stage")).to_have_attribute("data-ply", str(number))
