"""The `console` and `python` blocks of each page run, in order, with their budgets cut to a moment."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from helpers import cli_here

import movewise
from movewise.api import bots, datasets, evaluation, plans, tables
from movewise.learn.run import Budget

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("README*.md"), *ROOT.glob("docs/**/*.md")]
BLOCK = re.compile(r"^```(console|python|\w+ title=\S+)\n(.*?)^```", re.MULTILINE | re.DOTALL)
every_page = pytest.mark.parametrize("page", sorted(PAGES), ids=lambda page: page.name)


@every_page
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(plans, "read_budget", lambda *_: Budget(unit="steps", amount=600))
    # A module that was first imported under a patch would keep it for good.
    for module in (bots, datasets, evaluation, tables):
        monkeypatch.setattr(module, "checked_count", lambda games: min(games, 2))
    shutil.copytree(ROOT / "examples", "examples")
    names = {}
    for kind, text in BLOCK.findall(page.read_text("utf-8")):
        if kind == "python":
            exec(text, names)
        elif "title=" in kind:
            Path(kind.partition("=")[2]).write_text(text, "utf-8")
        for line in re.findall(r"^\$ (?:movewise|python run\.py) (.*)", text, re.MULTILINE):
            words = shlex.split(line, comments=True)
            done = cli_here(*words, *["--seeds", 1] * (words[0] == "ablate"))
            assert done.returncode == 0, f"{line}\n{done.stderr}"


@every_page
def test_links_lead_somewhere(page):
    prose = re.sub(r"`[^`\n]+`", "code", page.read_text("utf-8"))
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_api_page_names_the_whole_public_api():
    text = (ROOT / "docs" / "api.md").read_text("utf-8")
    assert [name for name in movewise.__all__ if f"`{name}" not in text or not getattr(movewise, name)] == []
