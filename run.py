"""Run Movewise from a clone, with only Python installed.

    python run.py train doudizhu    any `movewise` command
    python run.py test              the tests; further words go to pytest

The first call makes `.venv` and installs the project into it with the tested versions.
docs/installing.md lists the systems, and explains the variable MOVEWISE_TORCH_INDEX.
"""

# An old Python must be able to read this file and say that it is too old, so it avoids newer syntax.

import hashlib
import os
import platform
import shutil
import signal
import subprocess
import sys
import sysconfig
import threading
import urllib.request
import venv
from http.client import HTTPException
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")

CPU_INDEX = "https://download.pytorch.org/whl/cpu"
INDEX_SECONDS = 5.0  # how long an index may take to answer before it counts as unreachable
WINDOWS_PATH_LIMIT = 259
LONGEST_PYTORCH_PATH = len("\\.venv\\Lib\\site-packages\\") + 167
#: The oldest and newest Python that have wheels (ready-built packages) of all that constraints.txt names.
PYTHONS = {
    ("Linux", "x86_64"): ((3, 11), (3, 14)),
    ("Linux", "aarch64"): ((3, 11), (3, 14)),
    ("macOS", "arm64"): ((3, 11), (3, 14)),
    ("macOS", "x86_64"): ((3, 11), (3, 13)),
    ("Windows", "amd64"): ((3, 11), (3, 14)),
    ("Windows", "arm64"): ((3, 12), (3, 14)),
}
#: Prints what must be equal for two Pythons to share their installed packages.
PRINT_BUILD = "import sys, sysconfig as c; print(sys.version_info[:2], c.get_config_var('EXT_SUFFIX'))"


class System(NamedTuple):
    """What decides which wheels exist."""

    name: str
    processor: str  # the one that this Python was built for
    python: "tuple[int, ...]"
    release: "tuple[int, ...]" = ()  # of macOS, or of glibc on Linux
    standard: bool = True  # 64-bit CPython, and not its free-threaded build


def this_system() -> System:
    standard = sys.implementation.name == "cpython" and sys.maxsize > 2**32
    standard = standard and not sysconfig.get_config_var("Py_GIL_DISABLED")
    name, processor = platform.system(), platform.machine()
    release: tuple[int, ...] = ()
    if name == "Windows":  # an x64 Python also runs on ARM, and takes x64 wheels there
        processor = sysconfig.get_platform().replace("win-", "")
    elif name == "Darwin":  # some Pythons call every macOS 10.16, but Darwin 21 is always macOS 12
        name, release = "macOS", (int(platform.release().split(".")[0]) - 9,)
    elif platform.libc_ver()[0] == "glibc":
        release = tuple(int(number) for number in platform.libc_ver()[1].split(".")[:2])
    return System(name, processor, tuple(sys.version_info[:2]), release, standard)


def check_system(system: System) -> None:
    """Refuse a system that lacks wheels, before anything is made or downloaded."""
    where = f"{system.name} ({system.processor})"
    if not system.standard:
        sys.exit(
            "Error: Movewise needs the usual 64-bit Python, not a 32-bit one, a free-threaded one or PyPy."
        )
    if (system.name, system.processor) not in PYTHONS:
        sys.exit(f"Error: The libraries that Movewise needs have no build for {where}.")
    oldest, newest = PYTHONS[system.name, system.processor]
    if not oldest <= system.python <= newest:
        launcher = "py -" if system.name == "Windows" else "python"
        sys.exit(
            f"Error: On {where} Movewise needs Python {dotted(oldest)} to {dotted(newest)}, and this is "
            f"{dotted(system.python)}. Install one of those, and run: {launcher}{dotted(newest)} run.py"
        )
    if system.name == "Linux" and system.release < (2, 28):
        sys.exit("Error: Movewise needs a Linux with glibc 2.28 or later, such as Ubuntu 20.04 or Debian 10.")
    if system.name == "macOS" and system.release < (12,):
        sys.exit("Error: Movewise needs macOS 12 or later.")


def without_pytorch(system: System) -> str:
    """The name of this kind of system if PyTorch has no wheel for it. pyproject.toml has the same rule."""
    if (system.name, system.processor) == ("macOS", "x86_64"):
        return "Intel Macs"
    if system.name == "macOS" and system.release < (14,):
        return "macOS before 14"
    return "Windows on ARM" if (system.name, system.processor) == ("Windows", "arm64") else ""


def dotted(version: "tuple[int, ...]") -> str:
    return ".".join(map(str, version))


def say(text: str) -> None:
    """Print to stderr, so that stdout holds only what the command prints."""
    print(text, file=sys.stderr, flush=True)


def output_of(*command: "str | Path") -> "bytes | None":
    """What a program prints, or None if it fails or cannot start."""
    try:
        return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError):
        return None


def make_venv() -> None:
    """Make `.venv`, or mend it. Packages that another Python installed there are useless, so they go."""
    exists = (VENV / "pyvenv.cfg").exists()
    foreign = exists and output_of(PYTHON, "-c", PRINT_BUILD) != output_of(sys.executable, "-c", PRINT_BUILD)
    if foreign:
        say(f"Another Python made {VENV}, so it is made again.")
    elif output_of(PYTHON, "-m", "pip", "-V"):
        return
    try:
        venv.create(VENV.resolve(), clear=foreign, with_pip=True, symlinks=os.name != "nt")
    except (OSError, ValueError) as error:
        sys.exit(f"Error: Cannot make {VENV}: {error}")
    except (subprocess.CalledProcessError, SystemExit):
        sys.exit(f"Error: Cannot put pip into {VENV}. On Debian and Ubuntu, install python3-venv first.")


def pip_install(*arguments: str, quiet: bool = False) -> bool:
    """Whether pip could install this at the tested versions. It may compile nothing."""
    command = [str(PYTHON), "-m", "pip", "install", "--disable-pip-version-check", "--no-compile"]
    command += ["--only-binary=:all:", "--no-binary=douzero,rlcard"]  # pure Python, but published as source
    command += ["-c", "constraints.txt", *arguments]
    output = subprocess.DEVNULL if quiet else sys.stderr
    done = subprocess.run(command, cwd=ROOT, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
    return done.returncode == 0


def offers_pytorch(index: str) -> bool:
    """Whether an index answers in time. pip would try a blocked address again and again for minutes."""
    answered = threading.Event()

    def ask() -> None:
        try:
            urllib.request.urlopen(f"{index}/torch/", timeout=INDEX_SECONDS).close()
        except (OSError, HTTPException):
            return
        answered.set()

    asking = threading.Thread(target=ask, daemon=True)  # `timeout` does not cover looking up the name
    asking.start()
    asking.join(INDEX_SECONDS)
    return answered.is_set()


def choose_pytorch(system: System) -> None:
    """Install PyTorch first where pip's own choice is the wrong one: on Linux that is the CUDA build."""
    alone = ("--no-deps", "torch")
    named = os.environ.get("MOVEWISE_TORCH_INDEX", "").strip()
    if named:
        if not pip_install("--index-url", named, *alone):
            sys.exit("Error: pip could not get PyTorch from MOVEWISE_TORCH_INDEX. Correct or unset that.")
        return
    # With --no-index, pip takes a PyTorch that is installed already, or one in its `find-links` folder.
    if system.name != "Linux" or pip_install("--no-index", *alone, quiet=True):
        return
    if not (offers_pytorch(CPU_INDEX) and pip_install("--retries=1", "--index-url", CPU_INDEX, *alone)):
        say(
            f"Warning: PyTorch's CPU build cannot be fetched from {CPU_INDEX}.\n"
            "pip will take the usual build instead. It works too, but downloads about 2.7 GB of CUDA.\n"
            "To avoid that, press Ctrl-C, set MOVEWISE_TORCH_INDEX to a mirror of that address, and retry."
        )


def long_paths_enabled() -> bool:
    if sys.platform != "win32":
        return False
    else:  # noqa: RET505 - mypy skips this branch on other systems
        import winreg

        try:
            key = r"SYSTEM\CurrentControlSet\Control\FileSystem"
            with winreg.OpenKey(winreg.HKEY_LOCAL_MACHINE, key) as settings:
                return bool(winreg.QueryValueEx(settings, "LongPathsEnabled")[0])
        except OSError:
            return False


def warn_of_long_path() -> None:
    room = WINDOWS_PATH_LIMIT - LONGEST_PYTORCH_PATH
    if len(str(ROOT)) > room and not long_paths_enabled():
        say(
            f"Warning: This folder's path has {len(str(ROOT))} characters. Above {room}, some files of "
            "PyTorch pass Windows' limit on paths, and pip fails.\n"
            "Move the folder to a short path such as C:\\movewise, or turn on long paths in Windows."
        )


def install(extra: str) -> None:
    """Install the project, unless this Python installed this copy with the same requirements before."""
    wanted = hashlib.sha256(os.fsencode(f"{ROOT} {sys.base_prefix} {sys.version}"))
    for name in ("pyproject.toml", "constraints.txt"):
        wanted.update((ROOT / name).read_bytes())
    stamp = VENV / f"installed{'-' * bool(extra)}{extra}.txt"
    if PYTHON.exists() and stamp.exists() and stamp.read_text("utf-8") == wanted.hexdigest():
        return
    system = this_system()
    check_system(system)
    lacking = without_pytorch(system)
    if lacking and extra:
        sys.exit(f"Error: The tests need PyTorch, which has no build for {lacking}.")
    say(f"Installing Movewise into {VENV}. This happens once, and takes a few minutes.")
    make_venv()
    if lacking:
        say(f"PyTorch has no build for {lacking}. You can play without it, but cannot train a network.")
    else:
        if system.name == "Windows":
            warn_of_long_path()
        choose_pytorch(system)
    # PyTorch is named because pyproject.toml cannot tell an x64 Python on Windows on ARM from a native one.
    if not pip_install("-e", f".[{extra}]" if extra else ".", *([] if lacking else ["torch"])):
        sys.exit("Error: pip could not install Movewise; its message is above. Fix that, and run this again.")
    for done in {stamp, VENV / "installed.txt"}:
        done.write_text(wanted.hexdigest(), "utf-8")


def python_command() -> str:
    """The shortest name of this Python, for the commands that we suggest. Another would rebuild `.venv`."""
    version = dotted(sys.version_info[:2])
    for name in ("python", "python3", f"python{version}"):
        found = shutil.which(name)
        if found and Path(found).resolve() == Path(sys.executable).resolve():
            return name
    return f"py -{version}" if os.name == "nt" and shutil.which("py") else quoted(sys.executable)


def quoted(path: str) -> str:
    return f'"{path}"' if " " in path else path


def main(words: "list[str]") -> None:
    testing = words[:1] == ["test"]
    install("test" if testing else "")
    if testing:
        os.chdir(ROOT)
    command = [str(PYTHON), "-m", *(["pytest", *words[1:]] if testing else ["movewise", *words])]
    os.environ["MOVEWISE_COMMAND"] = f"{python_command()} {quoted(sys.argv[0])}"
    if sys.platform != "win32":
        os.execv(PYTHON, command)  # become the command, so that signals reach it directly
    signal.signal(signal.SIGINT, lambda *_: None)  # the command gets Ctrl-C too; wait while it saves
    sys.exit(subprocess.run(command).returncode)


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
