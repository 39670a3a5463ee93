import json
import shutil
import subprocess

import pytest
from app_client import client_of
from helpers import COMMAND
from playwright.sync_api import expect, sync_playwright

from movewise.learn.run import Run

expect.set_options(timeout=120_000)  # the first table of a game compiles it


@pytest.fixture
def client(tmp_path):
    with client_of(tmp_path / "runs") as client:
        yield client


@pytest.fixture(scope="session")
def runs(tmp_path_factory):
    return tmp_path_factory.mktemp("runs")


@pytest.fixture(scope="session")
def url(runs):
    """The real command, serving on a free port."""
    command = [*COMMAND, "ui", "--port", "0", "--no-browser", "--json", "--runs", runs]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        try:
            yield json.loads(server.stdout.readline())["url"]
        finally:
            server.terminate()
            for file in runs.glob("*/run.json"):
                Run(file.parent).ask_to_stop()


@pytest.fixture(scope="module")
def browser():
    found = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not found:
        pytest.skip("needs chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=found, args=["--no-proxy-server"])


@pytest.fixture
def page(browser, url):
    """A page that must raise no error, and load nothing from anywhere else."""
    context, faults = browser.new_context(base_url=url, locale="en-US"), []
    page = context.new_page()
    page.set_default_timeout(120_000)
    page.on("pageerror", faults.append)
    page.on("request", lambda request: request.url.startswith(url) or faults.append(request.url))
    page.on("response", lambda response: response.status < 500 or faults.append(response.url))
    yield page
    context.close()
    assert not faults


@pytest.fixture(params=[(1280, 720), (390, 740)], ids=["laptop", "phone"])
def sized(page, request):
    """The page, once at each size."""
    page.set_viewport_size(dict(zip(("width", "height"), request.param, strict=True)))
    return page
