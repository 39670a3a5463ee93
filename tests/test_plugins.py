"""Ideas as plugins: in each game, in commands, in runs and in studies."""

import hashlib
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import released
import torch
from helpers import SET_TINY, TINY, cli_here, refusal, running_states, train_tiny

import movewise
from movewise import extend
from movewise.api import plugins, userfiles
from movewise.api.studies import patches, runner
from movewise.core import registry
from movewise.core.recipe import Setup
from movewise.games.doudizhu.codes import PASS
from movewise.games.doudizhu.recipes import task
from movewise.learn.run import Run

EXAMPLES = Path(__file__).parents[1] / "examples"
SMALL = {"ppo": TINY, "dqn": {"games": 8, "minibatch": 16, "width": 8, "warm_up": 16, "replay": 500}}


@pytest.fixture(autouse=True)
def _in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(runner, "training_speed", lambda *_, **__: 1e6)


def forget_plugins():
    userfiles.history.clear()
    registry._registered.clear()


def plugin(body, base="ppo", name="mine.py"):
    """A file whose class starts on line 4."""
    head = "import numpy as np\nfrom movewise import extend\n\nclass Mine(extend.Idea):\n"
    tail = f"\nextend.add_recipe('doudizhu', 'mine', Mine, base={base!r})\n"
    Path(name).write_text(head + "".join(f"    {line}\n" for line in body.splitlines()) + tail, "utf-8")
    return name


def worker_of(game, recipe, **settings):
    chosen = registry.find_game(game).recipes[recipe]
    played = movewise.make_game(game, {"bidding": False} if game == "doudizhu" else chosen.rules)
    return chosen.build(Setup(played, chosen.settings(**settings), 0, 1, 1, "cpu")).workers[0]


class Small(extend.Network):
    def __init__(self, decision_size, move_size):
        super().__init__()
        self.decision, self.move = torch.nn.Linear(decision_size, 4), torch.nn.Linear(move_size, 4)
        self.register_buffer("count", torch.tensor(0))

    def decision_summary(self, inputs):
        return self.decision(inputs.decisions)

    def scores(self, inputs):
        return (self.decision_summary(inputs)[inputs.owners] * self.move(inputs.moves)).sum(dim=1)


class Everything(extend.Idea):
    pay: float = 0.0

    def reward(self, step):
        return step.rewards + self.pay * step.mover * (step.moves % 2)[:, None]

    def features(self, turn, usual):
        return {"choices": turn.counts / 10}

    def move_features(self, turn, usual):
        return {"odd": turn.moves % 2 == 1}

    def network(self, decision_size, move_size):
        return Small(decision_size, move_size)

    def targets(self, states, moves):
        return moves % 2


class EverythingAgainst(Everything):
    def opponents(self):
        return {"random": 0.5}


@pytest.mark.parametrize("base", ["ppo", "dqn"])
@pytest.mark.parametrize("game", ["doudizhu", "guandan", "tetris", "modern-tetris", "2048"])
def test_every_part_of_an_idea_trains_in_every_game(game, base):
    alone = registry.find_game(game).game.seats == 1
    extend.add_recipe(game, "all", Everything if alone else EverythingAgainst, base=base, **SMALL[base])
    chosen = registry.find_game(game).recipes["all"]
    played, weights = movewise.make_game(game, chosen.rules), []
    for settings in ({}, {}, {"pay": 1}, {"aux_weight": 0}, {"drop_features": "odd"}):
        learner = chosen.build(Setup(played, chosen.settings(**settings), 0, 1, 1, "cpu"))
        learner.warm_up()
        works = [learner.advance(0.5, 64) for _ in range(2)]
        weights.append(b"".join(tensor.tobytes() for tensor in learner.model().tensors.values()))
        learner.close()
    assert weights[0] == weights[1] and len(set(weights)) == 4
    assert works[-1].metrics["aux_loss"] > 0
    turn = played.turn(running_states(played, games=2, plies=3))
    loader = registry.find_game(game).check_model(learner.model(), "it")
    stored = loader.load(played, learner.model(), loader.options())
    assert np.array_equal(stored.score(turn), learner.agent().score(turn))


def test_a_reward_and_a_loss_each_teach_what_they_ask_for():
    class Passing(extend.Idea):
        pay: float = 0.0

        def reward(self, step):
            return self.pay * step.mover * (step.moves == PASS)[:, None]

    class Firsts(extend.Idea):
        def loss(self, lesson):  # a pass is the first of its decision's moves
            return -lesson.scores[lesson.owners.diff(prepend=torch.tensor([-1])) > 0].mean()

    extend.add_recipe("doudizhu", "passing", Passing, discount=0.1)
    extend.add_recipe("doudizhu", "firsts", Firsts, prune=0)
    game = movewise.make_game("doudizhu", {"bidding": False})
    turn = game.turn(running_states(game, games=8, plies=30))
    free = turn.select(np.flatnonzero((turn.counts > 1) & (turn.moves[turn.offsets[:-1]] == PASS)))

    def passes(recipe, **settings):
        worker = worker_of("doudizhu", recipe, **{**TINY, "games": 64, "learning_rate": 0.01, **settings})
        for _ in range(10):
            worker.iterate(0.0, 1 << 30)
        return (movewise.choose(worker.snapshot(), free) == PASS).mean()

    assert passes("passing", pay=-1) < 0.1 < 0.9 < min(passes("passing", pay=1), passes("firsts"))


@pytest.mark.parametrize("base", ["ppo", "dqn"])
def test_opponents_play_their_share_of_the_games(base):
    asked = []

    class Counted(extend.Agent):
        def score(self, turn):
            asked.append(len(turn))
            return -turn.moves

    class Against(extend.Idea):
        def opponents(self):
            return {Counted(self.game): 0.25, "rule": 0.5}

    extend.add_recipe("doudizhu", "against", Against, base=base, **{**SMALL[base], "games": 16})
    worker = worker_of("doudizhu", "against")
    worker.warm_up()
    rows = [np.flatnonzero(opponent.rows).tolist() for opponent in worker.opponents.all]
    assert rows == [[0, 1, 2, 3], list(range(4, 12))] and 0 < max(asked) <= 4


@pytest.mark.parametrize("base", ["ppo", "dqn"])
@pytest.mark.parametrize("game", ["doudizhu", "guandan"])
def test_features_cannot_reach_hidden_cards(game, base):
    given = []

    class Prying(extend.Idea):
        def reward(self, step):
            self.stashed = step.after
            return step.rewards

        def features(self, turn, usual):
            given.append((dict(vars(self)), turn, usual))
            arrays = [turn.views.view(np.uint8), turn.keys.view(np.uint8), *usual.values()]
            everything = np.hstack([array.reshape(len(turn), -1) for array in arrays])
            return {"everything": everything}

        def network(self, decision_size, move_size):
            return Small(decision_size, move_size)

    extend.add_recipe(game, "prying", Prying, base=base, **SMALL[base])
    worker = worker_of(game, "prying")
    worker.warm_up()
    states = worker.states if base == "dqn" else worker.rollout.states
    for own, turn, usual in given:
        assert own.keys() == {"game", "settings"} and not turn.keys.any()
        assert "hands" not in turn.views.dtype.names and not np.shares_memory(turn.views, states)
        assert usual.keys() == set(worker.encoder.usual.tables.decision.names)
    played = worker.task.game
    real = running_states(played, games=4, plies=12)
    other = played.sample(played.turn(real).views, movewise.game_keys(1, "train", 0, len(real)))
    assert (real["hands"] != other["hands"]).any()
    seen = [worker.encoder.observe(played.turn(each, keys=each["key"])).decisions for each in (real, other)]
    assert np.array_equal(*seen)


def test_dqn_learns_from_the_features_that_it_plays_with():
    extend.add_recipe("2048", "all", Everything, base="dqn", **SMALL["dqn"])
    worker = worker_of("2048", "all")
    turn = worker.task.game.turn(worker.states)
    played = movewise.Turn(turn.views, turn.moves[turn.offsets[:-1]], np.arange(len(turn) + 1), turn.keys)
    whole, alone = worker.encoder.observe(turn), worker.encoder.observe(played)
    assert np.array_equal(whole.decisions, alone.decisions)
    assert np.array_equal(whole.moves[turn.offsets[:-1]], alone.moves)


@pytest.mark.parametrize("name", ["reward", "features", "policy"])
def test_an_example_trains_and_its_run_says_which_plugin_it_needs(name):
    file = EXAMPLES / f"my_{name}.py"
    flag = "--plugin", file
    assert len(file.read_text("utf-8").splitlines()) <= 30
    train = "train", "doudizhu", "--steps", 256, "--no-eval", "--threads", 1
    done = cli_here(*train, *flag, "--recipe", f"my-{name}", "--out", "run", *SET_TINY)
    assert re.search(rf"eval doudizhu ./run --plugin \S*my_{name}.py", done.stdout), done.stderr
    digest = hashlib.sha256(file.read_bytes()).hexdigest()
    assert [each.model_dump() for each in Run(Path("run")).info().plugins] == [
        {"name": file.name, "sha256": digest, "needed": True}
    ]
    (copy,) = Path("run", "plugins").rglob("*.py")
    assert copy.read_bytes() == file.read_bytes()

    forget_plugins()
    copy.write_text("open('ran', 'w')", "utf-8")
    model = next(Path("run").rglob("model-*"))
    for command in (
        ["eval", "doudizhu", "run"],
        ["report", "run"],
        [*train, "--resume", "run"],
        ["export", model],
    ):
        assert f"--plugin {file.name}" in refusal(*command)
    assert not Path("ran").exists()
    assert cli_here(*train, *flag, "--resume", "run").returncode == 0
    advice = cli_here("advise", "doudizhu", "--hand", "3455", *flag, "--agent", "run", "--json")
    assert len(json.loads(advice.stdout)["moves"]) == 4


def test_an_idea_can_start_from_the_shipped_network_and_search():
    class Guessing(extend.Idea):
        def targets(self, states, moves):
            return states["public"]["left"]

    extend.add_recipe("doudizhu", "guessing", Guessing)
    settings = {"games": 8, "horizon": 4}
    run = movewise.train(
        "doudizhu", recipe="guessing", init="net", steps=32, settings=settings, threads=1
    ).run
    assert Run(run).model().tensors["aux_head.weight"].shape[0] == 3
    assert movewise.load_agent(movewise.make_game("doudizhu"), f"{run}:nodes=64").unsearched


def test_a_changed_plugin_is_noticed(caplog):
    movewise.load_plugin(plugin("def reward(self, step): return step.rewards"))
    run = train_tiny(recipe="mine").run
    movewise.load_plugin(plugin("def reward(self, step): return -step.rewards"))
    train_tiny(resume=run)
    assert "another version of mine.py" in caplog.text and len(list(run.glob("plugins/*/mine.py"))) == 2


def test_every_command_takes_the_flag():
    assert [name for name, each in released.commands().items() if "--plugin VALUE" not in each["flags"]] == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16"])
def test_plugins_add_agents_and_settings_however_they_are_saved(encoding):
    text = (
        'from movewise import extend\r\nprint("noise")\r\nclass Low(extend.Agent):\r\n  """出最小的牌"""\r\n'
    )
    text += "  def score(self, turn): return -turn.moves\r\nextend.add_agent('doudizhu', 'low', Low)"
    Path("我的 agent.py").write_bytes(text.encode(encoding))
    flags = "--plugin", "我的 agent.py", "--plugin", EXAMPLES / "my_reward.py"
    (game,) = json.loads(cli_here("list", "doudizhu", *flags, "--json").stdout)["games"]
    assert {"name": "low", "summary": "出最小的牌", "options": []} in game["agents"]
    assert "card_pay" in [setting["name"] for setting in game["recipes"][-1]["settings"]]
    assert "card_pay=" in refusal("train", "doudizhu", "--recipe", "my-reward", "--set", "card_pay=-1")


@pytest.mark.parametrize(
    ("body", "line", "words"),
    [
        ("def reward(self, step):\n  return step.rewards[:, 0]", 5, r"shape \(16, 3\), not \(16,\)"),
        ("def reward(self, step):\n  return step.rewards + np.nan", 5, "NaN"),
        ("def reward(self, step):\n  pass", 5, "numbers, not NoneType"),
        ("def reward(self, step):\n  x = 1\n  return np.ones(3).reshape(2)", 7, "ValueError: cannot reshape"),
        ("def reward(self, step):\n  step.before['public']['left'] -= 1", 6, "read-only"),
        ("def features(self, turn, usual):\n  return turn.counts", 5, '{"name": array}'),
        ("def features(self, turn, usual):\n  return {'x': turn.moves}", 5, r"shape \(5, N\)"),
        ("def features(self, turn, usual):\n  return {'hand': turn.counts}", 5, "already taken"),
        (
            "def features(self, turn, usual):\n  return {'x': turn.views['hands']}",
            6,
            "no field of name hands",
        ),
        ("def network(self, a, b):\n  return 3", 5, "extend.Network"),
        ("def targets(self, states, moves):\n  return moves * np.inf", 5, "infinity"),
        ("def loss(self, lesson):\n  return lesson.scores", 5, r"shape \(\)"),
        ("def loss(self, lesson):\n  return lesson.scores.sum().detach()", 5, "no gradient"),
        ("def opponents(self):\n  return {'rule': 2}", 5, "add up to 1"),
        ("def opponents(self):\n  return {'other.py:Agent': 1}", 5, "would run a Python file"),
        ("def rewards(self, step): pass", 7, "one or more of these methods"),
        ("width: int = 3\ndef reward(self, step): pass", 8, "self.settings.width"),
        ("cost: float\ndef reward(self, step): pass", 8, "a type and a default"),
        ("cost: float = 'much'\ndef reward(self, step): pass", 8, "cost='much'"),
        ("def reward(self, step)", 5, "SyntaxError"),
    ],
)
def test_a_fault_is_reported_with_its_file_and_line(body, line, words):
    message = refusal("train", "doudizhu", "--plugin", plugin(body), "--recipe", "mine", *SET_TINY)
    assert re.search(rf"mine\.py, line {line}, .*{words}", message)


def test_a_run_keeps_its_checkpoint_when_its_plugin_fails():
    body = "calls = []\ndef reward(self, step):\n  self.calls.append(0)\n"
    file = plugin(body + "  return step.rewards + 0 // (len(self.calls) < 60)")
    train = "train", "doudizhu", "--plugin", file, "--threads", 1, "--no-eval"
    done = cli_here(*train, "--recipe", "mine", "--out", "run", *SET_TINY, "--set", "check_every=128")
    assert re.search(r"line 8, in reward: ZeroDivisionError.* run keeps its last checkpoint", done.stderr)
    steps = Run(Path("run")).pointer().latest.steps
    plugin("def reward(self, step): return step.rewards")
    assert (done.returncode, cli_here(*train, "--resume", "run", "--steps", 128).returncode) == (2, 0)
    assert Run(Path("run")).pointer().latest.steps == steps + 128 > 128


def test_a_recipe_that_has_no_place_for_an_idea_names_those_that_have():
    with pytest.raises(movewise.UserError, match=r"ntuple has no place .* transformer, ppo, dqn"):
        extend.add_recipe("2048", "all", Everything, base="ntuple")
    with pytest.raises(movewise.UserError, match="has the recipe 'ppo' already"):
        extend.add_recipe("2048", "ppo", Everything)


STUDY = "steps = 1024\nseeds = 1\ngames = 2\n[settings]\n" + "".join(f"{k} = {v}\n" for k, v in TINY.items())


def test_a_study_checks_every_variant_before_it_trains_any():
    fails_at_an_end = "return step.rewards + 0 / (self.cost or not step.ended.any())"
    plugin(f"cost: float = 1.0\ndef reward(self, step):\n  {fails_at_an_end}")
    variants = "[variants.a]\n[variants.b]\ncost = 0\n"
    Path("s.toml").write_text(f"plugins = ['mine.py']\nrecipe = 'mine'\n{STUDY}{variants}", "utf-8")
    message = refusal("ablate", "doudizhu", "--study", "s.toml", "--out", "out")
    assert re.search(r"variant 'b' fails.*mine\.py, line 7", message) and "checkpoint" not in message
    assert not Path("out").exists()


def test_a_study_trains_the_recipe_of_this_session_and_warns_of_identical_weights(caplog):
    scope = {"extend": extend, "__name__": "__main__"}
    exec(  # as in a notebook, where the class has no file
        "class Paid(extend.Idea):\n  pay: float = 0.0\n"
        "  def reward(self, step): return step.rewards + self.pay * step.mover\n"
        "extend.add_recipe('doudizhu', 'paid', Paid)",
        scope,
    )
    variants = "[variants.unpaid]\n[variants.unused]\npatience = 1000000\n[variants.paid]\npay = 1\n"
    Path("s.toml").write_text(f"recipe = 'paid'\n{STUDY}{variants}", "utf-8")
    done = movewise.ablate("doudizhu", "s.toml", out="out", threads=1)
    assert (done["failures"], done["identical"]) == ([], [["unpaid", "unused"]])
    assert "'unpaid' and 'unused' ended with identical weights" in caplog.text
    forget_plugins()
    assert [variant["seeds"] for variant in movewise.report("out")["variants"]] == [1, 1, 1]


def test_a_study_refuses_a_patch_that_its_runs_would_not_see(monkeypatch):
    monkeypatch.setattr(task.DouDizhuTask, "reward", lambda self, step: np.zeros((len(step.moves), 2, 3)))
    Path("s.toml").write_text(f"{STUDY}[variants.a]\n[variants.b]\n", "utf-8")
    with pytest.raises(movewise.UserError, match=r"DouDizhuTask\.reward was changed .*load_plugin"):
        movewise.ablate("doudizhu", "s.toml", out="out", threads=1)
    assert not list(Path("out").rglob("run.json"))


def test_constants_and_recipes_count_as_patches(monkeypatch):
    spec = registry.find_game("doudizhu")
    before = patches.fingerprint(spec, {"ppo"})
    patches.check_unpatched(before, spec, {"ppo"})
    for name, value in (("POINTS_SCALE", 1.0), ("_ESTIMATE_WEIGHTS", np.zeros(3))):
        with monkeypatch.context() as patch, pytest.raises(movewise.UserError, match=name):
            patch.setattr(task, name, value)
            patches.check_unpatched(before, spec, {"ppo"})
    registry.add_recipe("doudizhu", "ppo", spec.recipes["dqn"], {})
    with pytest.raises(movewise.UserError, match="The recipe ppo"):
        patches.check_unpatched(before, registry.find_game("doudizhu"), {"ppo"})


def test_another_process_gets_a_plugin_as_it_was_loaded():
    shutil.copy(EXAMPLES / "my_game.py", "game.py")
    movewise.load_plugin("game.py")
    Path("game.py").unlink()
    script = (
        "import sys, movewise.api.plugins as p; p.unpack(eval(sys.stdin.read())); print(p.userfiles.history)"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], input=repr(plugins.packed()).encode(), capture_output=True
    )
    assert b"game='nim'" in done.stdout, done.stderr
