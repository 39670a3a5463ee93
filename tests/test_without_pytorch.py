"""On a system that PyTorch has no build for, playing works, and all else says why it does not."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from movewise.core.extras import may_need_pytorch

TESTS = Path(__file__).parent
WORKING = [
    "list doudizhu",
    "advise doudizhu --hand 3455",
    "eval guandan net --vs random --games 1",
    "eval tetris best --games 1 --rule max_pieces=3",
    "train 2048 --steps 50 --no-eval --out ntuple",
    "train 2048 --recipe survival --set tuples=5x4 --steps 50 --no-eval --out risks",
    "bench doudizhu --seconds 0.01",
]
REFUSED = {
    "train doudizhu --out network": "Training a network",
    "train doudizhu --device mps --out network": "Training a network",
    "export net --game doudizhu": "Exporting",
    "eval doudizhu attention-1.safetensors": "This agent",
    "eval guandan two-stage-1.safetensors": "This agent",
    "eval tetris placer-1.safetensors": "This agent",
    "eval 2048 transformer-1.safetensors": "This agent",
}
SCRIPT = """
import json, sys
sys.modules["torch"] = None  # now importing it fails as if it were not installed
sys.path.append(sys.argv[1])
from helpers import cli_here
import movewise.app.server, movewise.gym, movewise.zoo
done = [cli_here(*words) for words in json.load(sys.stdin)]
print(json.dumps([[each.returncode, each.stderr] for each in done]))
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("without-pytorch")


@pytest.fixture(scope="module")
def outcomes(folder):
    """The exit code and the messages of each command. One new process runs them all."""
    commands = [*WORKING, *REFUSED]
    words = [
        [str(TESTS / "data" / word) if word.endswith(".safetensors") else word for word in command.split()]
        for command in commands
    ]
    done = subprocess.run(
        [sys.executable, "-c", SCRIPT, TESTS],
        input=json.dumps(words).encode(),
        capture_output=True,
        cwd=folder,
    )
    assert done.returncode == 0, done.stderr.decode()
    return dict(zip(commands, json.loads(done.stdout), strict=True))


@pytest.mark.parametrize("command", WORKING)
def test_playing_needs_no_pytorch(outcomes, command):
    code, messages = outcomes[command]
    assert code == 0, messages


@pytest.mark.parametrize(("command", "task"), REFUSED.items())
def test_what_needs_pytorch_says_so_and_writes_nothing(outcomes, folder, command, task):
    code, messages = outcomes[command]
    assert (code, f"Error: {task} needs PyTorch" in messages, "Intel Macs" in messages) == (2, True, True)
    assert sorted(path.name for path in folder.iterdir()) == ["ntuple", "risks"]


def test_another_missing_module_is_not_blamed_on_pytorch():
    with pytest.raises(ModuleNotFoundError), may_need_pytorch("This"):
        import movewise.nothing  # noqa: F401
