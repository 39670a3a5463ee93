"""Whatever the app can show exists in English and in Chinese."""

import ast
import json
import re
import string
from collections import Counter
from pathlib import Path

import movewise
from movewise.api.agents import is_outside
from movewise.core.registry import find_game

GAMES = ("2048", "tetris", "modern-tetris", "doudizhu", "guandan")
SOURCE = Path(movewise.__file__).parent
SCRIPTS = {file: file.read_text("utf-8") for file in SOURCE.rglob("*.js")}
MODULES = {file: ast.parse(file.read_text("utf-8")) for file in SOURCE.rglob("*.py")}
STRING = r'"(?:[^"\\\n]|\\.)*"'
# The errors of these modules are met at a terminal or in a program. No request to the app leads to them.
NOT_IN_THE_APP = re.compile(
    r"cli/|interop/(?!llm)|gym|zoo|sb3|peers|extend|api/(?!advice|positions|reviews)|app/server|arena/verify"
    r"|core/(files|game|machine|registry)\.py|games/modern_tetris/tbp/"
)
CHINESE = re.compile("[\u4e00-\u9fff]")


def definitions():
    """Each `"key": [English, Chinese]` of the scripts."""
    pair = rf'(?:^|[{{,]) *"([\w. -]+)": \[({STRING}), ({STRING})\]'
    return [found for text in SCRIPTS.values() for found in re.findall(pair, text, re.M)]


def page_words():
    return {key: (json.loads(english), json.loads(chinese)) for key, english, chinese in definitions()}


def calls(name):
    """Each call in the source whose function's name matches, with its file."""
    for file, module in MODULES.items():
        for node in ast.walk(module):
            if isinstance(node, ast.Call) and re.fullmatch(name, getattr(node.func, "id", "")):
                yield file.relative_to(SOURCE).as_posix(), node


def gaps(text):
    return {name for _, name, _, _ in string.Formatter().parse(text) if name}


def is_translated(english, chinese):
    """Only a text of one word, such as a name, may do without Chinese characters."""
    return bool(CHINESE.search(chinese)) or not re.search(
        "[A-Za-z]{2} [a-z]{2}", re.sub("{.*?}", "", english)
    )


def test_each_word_of_the_pages_has_both_languages():
    words = page_words()
    used = {key for text in SCRIPTS.values() for key in re.findall(r'\bt\("([\w.]+)"', text)}
    assert len(used) > 50
    assert used - words.keys() == set()
    assert [key for key, (en, zh) in words.items() if gaps(en) != gaps(zh) or not is_translated(en, zh)] == []


def test_no_key_has_two_meanings():
    """All pages and games share one dictionary, in which a later entry would replace an earlier one."""
    assert [key for key, count in Counter(key for key, *_ in set(definitions())).items() if count > 1] == []


def test_each_recipe_setting_and_field_has_a_label():
    words, wanted = page_words(), []
    for spec in map(find_game, GAMES):
        wanted += [[f"position.{key}"] for key in spec.notation.keys]
        for name, recipe in spec.recipes.items():
            wanted += [[f"recipe.{spec.name}.{name}", f"recipe.{name}"]]
            wanted += [[f"setting.{setting['name']}"] for setting in recipe.settings.describe()]
    assert [keys[0] for keys in wanted if not words.keys() & keys] == []


def test_each_phrase_has_both_languages():
    phrases = [
        [argument.value for argument in call.args]
        for _, call in calls("Phrase")
        if all(isinstance(argument, ast.Constant) for argument in call.args)
    ]
    assert len(phrases) > 50
    assert [code for code, en, zh in phrases if not is_translated(en, zh)] == []


def is_plain_text(node):
    if isinstance(node, ast.BinOp):
        return is_plain_text(node.left) or is_plain_text(node.right)
    if isinstance(node, ast.IfExp):
        return is_plain_text(node.body) or is_plain_text(node.orelse)
    return isinstance(node, ast.JoinedStr) or isinstance(getattr(node, "value", None), str)


def test_each_error_that_the_app_can_show_is_a_phrase():
    raised = [
        (file, call)
        for file, call in calls(
            "(Movewise|User|Notation|Illegal|Refused|Storage|Training)Error|HTTPException"
        )
        if not NOT_IN_THE_APP.match(file)
    ]
    assert len(raised) > 100
    assert [f"{file}:{call.lineno}" for file, call in raised if any(map(is_plain_text, call.args))] == []


def test_no_script_shows_a_sentence_of_its_own():
    """Outside the dictionaries and the comments, no text has three words in a row."""
    sentences = []
    for text in SCRIPTS.values():
        code = re.sub(rf"\[{STRING}, {STRING}\]|/\*.*?\*/|(?:^| )// [^\n]*", "", text, flags=re.S | re.M)
        sentences += [s for s in re.findall(STRING, code) if re.search("[A-Za-z]+( [a-z]{2,}){2}", s)]
    assert sentences == []


def test_each_built_in_agent_has_a_label():
    names = {
        name for game in GAMES for name, agent in find_game(game).agents.items() if not is_outside(agent)
    }
    assert {name for name in names if f"agent.{name}" not in page_words()} == set()
