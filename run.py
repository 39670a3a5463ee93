"""Run Movewise from a clone, with only Python installed.

    python run.py train doudizhu    any `movewise` command
    python run.py test              the tests; further words go to pytest

The first call makes `.venv` and installs the project into it with the tested versions.
"""

import hashlib
import os
import signal
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")


def install(extra: str) -> None:
    """Install the project, unless this copy of it was installed with the same requirements before."""
    wanted = hashlib.sha256(os.fsencode(ROOT))
    for name in ("pyproject.toml", "constraints.txt"):
        wanted.update((ROOT / name).read_bytes())
    stamp = VENV / f"installed{'-' * bool(extra)}{extra}.txt"
    if PYTHON.exists() and stamp.exists() and stamp.read_text("utf-8") == wanted.hexdigest():
        return
    print(f"Installing Movewise into {VENV}. This happens once, and takes a few minutes.", file=sys.stderr)
    try:
        if not PYTHON.exists() or subprocess.run([PYTHON, "-m", "pip", "-V"], capture_output=True).returncode:
            venv.create(VENV, with_pip=True, symlinks=sys.platform != "win32")
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"Error: Cannot make {VENV}: {error}. On Debian and Ubuntu, install python3-venv first.")
    project = f".[{extra}]" if extra else "."
    pip = [
        str(PYTHON),
        "-m",
        "pip",
        "install",
        "--disable-pip-version-check",
        "--no-compile",
        "-c",
        "constraints.txt",
    ]
    # pip writes to stderr here, so that stdout holds only what the command prints.
    if subprocess.run(
        [*pip, "-e", project], cwd=ROOT, stdin=subprocess.DEVNULL, stdout=sys.stderr
    ).returncode:
        sys.exit("Error: pip could not install Movewise; its message is above. Fix that, and run this again.")
    for done in {stamp, VENV / "installed.txt"}:
        done.write_text(wanted.hexdigest(), "utf-8")


def main(words: "list[str]") -> None:
    if sys.version_info < (3, 11):  # noqa: UP036 - the launcher is what an older Python would run
        sys.exit(f"Error: Movewise needs Python 3.11 or later, and this is {sys.version.split()[0]}.")
    testing = words[:1] == ["test"]
    install("test" if testing else "")
    if testing:
        os.chdir(ROOT)
    command = [str(PYTHON), "-m", *(["pytest", *words[1:]] if testing else ["movewise", *words])]
    launcher = sys.argv[0]
    os.environ["MOVEWISE_COMMAND"] = f'python "{launcher}"' if " " in launcher else f"python {launcher}"
    if sys.platform != "win32":
        os.execv(PYTHON, command)  # become the command, so that signals reach it directly
    signal.signal(signal.SIGINT, lambda *_: None)  # the command gets Ctrl-C too; wait while it saves
    sys.exit(subprocess.run(command).returncode)


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
