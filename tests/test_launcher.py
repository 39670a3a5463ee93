"""`run.py` and the requirements. pip is a stand-in here, and PyTorch's index is a server on loopback."""

import http.server
import importlib.util
import os
import shutil
import socket
import sys
import threading
import tomllib
import venv
from pathlib import Path

import pytest
from packaging.requirements import Requirement

ROOT = Path(__file__).parents[1]
LINUX = ("Linux", "x86_64", (3, 12), (2, 36))
WINDOWS = ("Windows", "amd64", (3, 12))


@pytest.fixture
def launcher(tmp_path, monkeypatch):
    """`run.py` in a new clone. `calls` lists what it asked of pip, which fails on the words in `refused`."""
    for name in ("run.py", "pyproject.toml", "constraints.txt"):
        shutil.copy(ROOT / name, tmp_path)
    spec = importlib.util.spec_from_file_location("launcher", tmp_path / "run.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.calls, module.refused, module.CPU_INDEX = [], {"--no-index"}, None
    run, create = module.subprocess.run, venv.create

    def run_without_pip(command, **options):
        if list(command[1:3]) != ["-m", "pip"]:
            return run(command, **options)
        if command[3] == "install":
            module.calls.append(command)
        return module.subprocess.CompletedProcess(command, len(module.refused & set(command)), b"pip")

    def create_without_pip(folder, **options):
        create(folder, **{**options, "with_pip": False})

    create_without_pip(module.VENV, symlinks=os.name != "nt")
    monkeypatch.setattr(module.subprocess, "run", run_without_pip)
    monkeypatch.setattr(venv, "create", create_without_pip)
    monkeypatch.delenv("MOVEWISE_TORCH_INDEX", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    return module


@pytest.fixture
def index():
    """The address of an index that has a page for PyTorch."""

    class Page(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200 if self.path == "/cpu/torch/" else 404)
            self.end_headers()

    with http.server.HTTPServer(("127.0.0.1", 0), Page) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/cpu"
        server.shutdown()


def install(launcher, system, extra=""):
    launcher.this_system = lambda: launcher.System(*system)
    launcher.install(extra)


def indexes(launcher):
    return [call[call.index("--index-url") + 1] for call in launcher.calls if "--index-url" in call]


def test_linux_takes_the_cpu_build_and_only_wheels_and_installs_once(launcher, index, capsys):
    launcher.CPU_INDEX = index
    install(launcher, LINUX)
    assert indexes(launcher) == [index]
    assert launcher.calls[-1][-3:] == ["-e", ".", "torch"]
    assert all("--only-binary=:all:" in call and "constraints.txt" in call for call in launcher.calls)
    assert "Warning" not in capsys.readouterr().err
    launcher.calls.clear()
    install(launcher, LINUX)
    assert launcher.calls == []


@pytest.mark.parametrize("fault", ["refuses", "is silent", "has no page", "breaks off"])
def test_without_the_index_it_says_so_and_takes_the_usual_build(launcher, index, capsys, fault):
    with socket.socket() as other:
        other.bind(("127.0.0.1", 0))
        launcher.CPU_INDEX = f"http://127.0.0.1:{other.getsockname()[1]}"
        if fault == "is silent":
            other.listen()
            launcher.INDEX_SECONDS = 0.1
        elif fault == "has no page":
            launcher.CPU_INDEX = f"{index}/nothing"
        elif fault == "breaks off":
            launcher.CPU_INDEX = index
            launcher.refused.add(index)
        install(launcher, LINUX)
    assert indexes(launcher) == ([index] if fault == "breaks off" else [])
    assert launcher.calls[-1][-3:] == ["-e", ".", "torch"]
    said = capsys.readouterr()
    assert (said.out, "CUDA" in said.err, "MOVEWISE_TORCH_INDEX" in said.err) == ("", True, True)


def test_a_pytorch_that_is_at_hand_needs_no_index(launcher, capsys):
    launcher.refused.clear()
    install(launcher, LINUX)
    assert (indexes(launcher), "Warning" in capsys.readouterr().err) == ([], False)


@pytest.mark.parametrize("system", [LINUX, WINDOWS])
def test_an_index_that_the_user_names_is_used_and_never_replaced(launcher, index, monkeypatch, system):
    monkeypatch.setenv("MOVEWISE_TORCH_INDEX", index)
    launcher.refused.add(index)
    with pytest.raises(SystemExit, match="MOVEWISE_TORCH_INDEX"):
        install(launcher, system)
    assert (len(launcher.calls), indexes(launcher)) == (1, [index])


@pytest.mark.parametrize(
    ("system", "cause"),
    [
        (("Linux", "x86_64", (3, 15), (2, 36)), "3.11 to 3.14, and this is 3.15"),
        (("Linux", "x86_64", (3, 10), (2, 36)), "3.11 to 3.14, and this is 3.10"),
        (("macOS", "x86_64", (3, 14), (15,)), "3.11 to 3.13"),
        (("Windows", "arm64", (3, 11)), "3.12 to 3.14.*py -3.14 run.py"),
        (("macOS", "arm64", (3, 12), (11,)), "macOS 12"),
        (("Linux", "x86_64", (3, 12), (2, 17)), "glibc 2.28"),
        (("Linux", "x86_64", (3, 12), ()), "glibc 2.28"),
        (("Linux", "riscv64", (3, 12), (2, 36)), "no build for Linux .riscv64"),
        (("Windows", "win32", (3, 12), (), False), "64-bit"),
    ],
)
def test_a_system_without_wheels_is_refused_before_anything_is_made(launcher, system, cause):
    shutil.rmtree(launcher.VENV)
    with pytest.raises(SystemExit, match=cause):
        install(launcher, system)
    assert (launcher.calls, launcher.VENV.exists()) == ([], False)


def test_a_mac_is_known_by_its_darwin_release(launcher, monkeypatch):
    for name, value in {"system": "Darwin", "machine": "arm64", "release": "22.6.0"}.items():
        monkeypatch.setattr(launcher.platform, name, lambda value=value: value)
    assert launcher.this_system()[:4] == ("macOS", "arm64", sys.version_info[:2], (13,))


@pytest.mark.skipif(os.name == "nt", reason="the other Python is a shell script")
@pytest.mark.parametrize("script", ["echo '(3, 15) .cpython-315.so'", "exit 103"])
def test_a_venv_of_another_python_is_made_again_and_our_own_is_kept(launcher, capsys, script):
    package = launcher.VENV / "package"
    package.touch()
    launcher.refused.add("-e")
    with pytest.raises(SystemExit, match="pip could not install"):
        install(launcher, WINDOWS)
    assert package.exists()
    launcher.refused.clear()
    launcher.PYTHON.unlink()
    launcher.PYTHON.write_text(f"#!/bin/sh\n{script}\n", "utf-8")
    launcher.PYTHON.chmod(0o755)
    install(launcher, WINDOWS)
    assert (package.exists(), launcher.PYTHON.resolve()) == (False, Path(sys.executable).resolve())
    assert "Another Python" in capsys.readouterr().err


@pytest.mark.parametrize(("length", "enabled", "warned"), [(67, 0, False), (68, 0, True), (68, 1, False)])
def test_windows_warns_of_a_path_that_pytorch_would_push_past_the_limit(
    launcher, capsys, length, enabled, warned
):
    launcher.ROOT, launcher.long_paths_enabled = "C:\\" + "x" * (length - 3), lambda: enabled
    launcher.warn_of_long_path()
    assert ("short path" in capsys.readouterr().err) == warned


def test_suggested_commands_name_the_python_that_is_running(launcher, monkeypatch):
    found = {"python": "another", "python3": sys.executable}
    monkeypatch.setattr(shutil, "which", found.get)
    assert launcher.python_command() == "python3"


def required(lines, system):
    """The versions that these lines of requirements allow on a system, by name."""
    name, processor, python, *release = system
    markers = {
        "sys_platform": {"Linux": "linux", "macOS": "darwin", "Windows": "win32"}[name],
        "platform_machine": processor.upper() if name == "Windows" else processor,
        "platform_version": f"Darwin Kernel Version {release[0][0] + 9}.6.0" if name == "macOS" else "#1 SMP",
        "python_version": f"3.{python[1]}",
    }
    found = {}
    for each in (Requirement(line) for line in lines if line and not line.startswith("#")):
        if not each.marker or each.marker.evaluate(markers):
            found[each.name] = each.specifier & found.get(each.name, "")
    return found


@pytest.mark.parametrize(
    ("system", "pytorch", "numba"),
    [
        (LINUX, True, "0.68.1"),
        (("Linux", "aarch64", (3, 14), (2, 36)), True, "0.68.1"),
        (WINDOWS, True, "0.68.1"),
        (("macOS", "arm64", (3, 12), (14,)), True, "0.68.1"),
        (("macOS", "arm64", (3, 12), (13,)), False, "0.68.1"),
        (("macOS", "arm64", (3, 12), (12,)), False, "0.68.1"),
        (("macOS", "x86_64", (3, 13), (15,)), False, "0.62.1"),
        (("Windows", "arm64", (3, 12)), False, "0.68.1"),
    ],
)
def test_the_launcher_and_pip_agree_on_what_each_system_gets(launcher, capsys, system, pytorch, numba):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    needs = required(project["dependencies"], system)
    pins = required((ROOT / "constraints.txt").read_text("utf-8").splitlines(), system)
    assert ("torch" in needs, str(pins["numba"])) == (pytorch, f"=={numba}")
    assert [name for name in needs if str(pins[name]).removeprefix("==") not in needs[name]] == []
    launcher.refused.clear()
    install(launcher, system)
    assert ("torch" in launcher.calls[-1], "no build" not in capsys.readouterr().err) == (pytorch, pytorch)
    if not pytorch:
        with pytest.raises(SystemExit, match="The tests need PyTorch"):
            install(launcher, system, "test")
