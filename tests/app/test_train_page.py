"""The Train page in a real Chromium."""

import json
import re

from helpers import TINY, train_tiny
from playwright.sync_api import expect

from movewise.learn.run import Run


def new_run(page, name):
    page.goto("/#/train")
    page.select_option("[name=game]", "doudizhu")
    page.wait_for_selector("[data-setting=objective]")
    page.fill("[name=name]", name)


def test_a_run_starts_outlives_its_page_stops_and_resumes(page, runs):
    name = "我的 run & 'co' #1 %41"
    new_run(page, name)
    page.fill("[name=minutes]", "9")
    page.click("summary")
    for key, value in TINY.items():
        page.fill(f"[data-setting={key}]", str(value))
    page.click("#start")
    expect(page.locator(".chart .curve").first).to_be_attached()
    expect(page.locator(".exhibition .hand .card").first).to_be_visible()
    expect(page.locator(".figure:has-text('Budget') b")).to_have_text("9:00")
    expect(page.locator(".figure:has-text('Time left') b")).to_have_text(re.compile(r"^[0-8]:\d\d$"))
    expect(page.locator(".changed [title=width] b")).to_have_text("8")
    page.goto("about:blank")
    assert Run(runs / name).is_live()
    page.goto("/#/train")
    page.click(f".runs a:has-text({json.dumps(name, ensure_ascii=False)})")
    page.click("#stop")
    expect(page.locator(".heading .status")).to_have_text("Stopped")
    saved = Run(runs / name).pointer().latest.steps
    last = Run(runs / name).metrics()[-1]
    assert (last["steps"], "strength" in last) == (saved, True)
    page.fill("[name=minutes]", "0.01")
    page.click("#resume")
    expect(page.locator(".heading .status")).to_have_text("Finished")
    assert 0 < saved < Run(runs / name).pointer().latest.steps


def test_a_run_from_a_terminal_appears_and_its_name_stays_text(page, runs):
    name = "&lt;b&gt; <img src=x onerror=alert(1)>" if runs.anchor == "/" else "&lt;b&gt;"
    train_tiny(out=runs / name)
    page.goto("/#/train")
    page.locator(".runs a").first.click()
    expect(page.locator(".heading h1")).to_have_text(name)
    page.goto("/#/new/doudizhu/play")
    page.select_option("[name=opponents]", f"runs/{name}")
    page.click("#start")
    expect(page.locator(".east .who small")).to_have_text(f"runs/{name}")
    assert page.locator("main img").count() == 0


def test_a_finished_runs_curves_are_fetched_again_only_when_it_changes(page, runs):
    train_tiny(out=runs / "quiet")
    fetched = []
    page.on("request", lambda request: "runs/details" in request.url and fetched.append(request.url))
    page.goto("/#/train/quiet")
    expect(page.locator(".heading .status")).to_have_text("Finished")
    for _ in range(2):
        page.wait_for_event("request", lambda request: request.url.endswith("/api/runs"))
    assert len(fetched) == 1
    page.evaluate("document.querySelector('.charts').replaceChildren()")
    train_tiny(resume=runs / "quiet")
    expect(page.locator(".chart .curve").first).to_be_attached()


def test_runs_share_a_chart_of_any_metric(page, runs):
    for name in ("one", "two"):
        train_tiny(out=runs / name)
    page.goto("/#/train/one")
    page.click(".compared button:text-is('two')")
    page.select_option("[name=metric]", "approx_kl")
    expect(page.locator(".chart:has-text('(KL)') .curve")).to_have_count(2)


def test_a_bad_setting_is_named_by_its_label_and_a_run_stopped_at_once_stays(sized):
    new_run(sized, name := f"brief {sized.viewport_size['width']}")
    sized.fill("[data-setting=width]", "-3")
    sized.click("#language")
    expect(sized.locator("#start")).to_have_text("开始训练")
    sized.click("#start")
    expect(sized.locator(".error")).to_contain_text("“网络宽度”")
    expect(sized.locator(".error")).to_be_in_viewport(ratio=1)
    sized.fill("[data-setting=width]", "8")
    sized.click("#start")
    sized.click("#stop")
    expect(sized.locator(".heading .status")).to_have_text("已停止")
    expect(sized.locator(f".runs a:has-text('{name}')")).to_contain_text("已停止")
