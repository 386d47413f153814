"""Runs what the docs show, in a folder that has the files and programs that they speak of."""
import os
import re
import shlex
import shutil
import subprocess

import pytest

from support import manual, stand_in
from support.clock import Clock
from support.command import BUILD, FIXTURES, ROOT, STAGED, answer

# These need tools that `make check` does without. Each is named with the file that runs it.
ELSEWHERE = {
    "./setup demo": "tests/install/test_install.py", "autoreconf": "tests/install/test_install.py",
    "cc program.c": "tests/install/test_install.py", "./setup test": ".ci/run", "make fuzz": ".ci/run",
    "../configure CC=clang": ".ci/run", "micromamba create": ".ci/run", "HANG_AFTER=30m sbatch": "tests/slurm",
    "pip install": "tests/install/test_packages.py", "tar -xf": "tests/install/test_packages.py",
    "sudo apt-get install ./": "tests/install/test_packages.py", "make -C build packages": ".ci/run",
    "pytest --cudbg-core": "tests/command/test_pytest_option.py",
    "nvcc": "tests/peers/test_docs.py", "NVCC_APPEND_FLAGS": "tests/peers/test_docs.py",
    "cudbg-core inspect app.core --symbols": "tests/peers/test_docs.py", "samples/record.sh": "tests/peers",
    "build-kit/record.sh": "tests/peers/test_record.py",
    "cudbg-core symbolize libapp.so": "tests/peers/test_symbols.py",
    "cudbg-core run --collector api": "tests/peers/test_docs.py"}
HERE = [example for example in manual.examples() if not example.command.startswith(tuple(ELSEWHERE))]


def shell(command, folder, **more):
    return manual.run_in(folder, command, stand_in.environment(**more))


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "dumps").mkdir()
    for rank in range(8):
        shutil.copy(STAGED / ("hang-bare.core" if rank else "trap-bare.core"), tmp_path / f"dumps/rank{rank}.core")
    for name in ("app.core", "YOUR.core"):
        shutil.copy(STAGED / "bad_address-debug.core", tmp_path / name)
    (tmp_path / "build").symlink_to(BUILD)
    (tmp_path / "samples").symlink_to(ROOT / "samples")
    return tmp_path


def is_capture(example):
    return re.search(r"\brun\b|COREDUMP|trigger", example.command)


@pytest.mark.parametrize("example", [one for one in HERE if not is_capture(one)], ids=lambda one: one.command)
def test_reading(folder, example):
    if " unpack " in example.command:
        assert shell(manual.example("cudbg-core pack").command + " && rm app.core", folder).returncode == 0
    if ".cupy" in example.command:
        (folder / ".cupy/kernel_cache").mkdir(parents=True)
        shutil.copy(FIXTURES / "bad_address-lineinfo.cubin", folder / ".cupy/kernel_cache")
        shutil.copy(STAGED / "bad_address-bare.core", folder / "app.core")
    result = shell(example.command, folder)
    assert result.returncode == 0 and (result.stdout or " shell " in example.command), result.stderr
    manual.assert_shown(example, result.stdout)


@pytest.mark.parametrize("example", [one for one in HERE if is_capture(one)], ids=lambda one: one.command)
def test_capturing(tmp_path, example):
    (tmp_path / "build").symlink_to(BUILD)
    command = example.command.replace("/cores/", f"{tmp_path}/")
    clock = Clock()
    if "--timeout" in command:
        command = f"env {shlex.join(map('='.join, clock.settings.items()))} {command} | {{ read; >{clock.file}; cat; }}"
    if "trigger" in command:
        command = f"cudbg-core run -o cores -- python | {{ read -r _ PID; {command.replace('PID...', '$PID')}; }}"
    is_hang = re.search("trigger|--timeout", command)
    result = shell(command, tmp_path, kernel="hang" if is_hang else "fault")
    [core] = [*tmp_path.glob("cores/*.core"), *tmp_path.glob("*.lz4")] or pytest.fail(result.stderr)
    assert answer("inspect", core)["verdict"] == ("no_fault" if is_hang else "fault")


def test_the_list_of_exceptions_is_current():
    assert all(manual.example(beginning) and (ROOT / place).exists() for beginning, place in ELSEWHERE.items())


@pytest.mark.parametrize("page", [*manual.PAGES, ROOT / "docs/json.md", *(ROOT / "format").glob("*.md")],
                         ids=lambda page: os.path.relpath(page, ROOT))
def test_links(page):
    html = subprocess.check_output(["cmark-gfm", "-e", "table", page], text=True)
    for path, anchor in re.findall(r'(?:href|src)="(?!http)([^"#]*)#?([^"]*)"', html):
        target = page.parent / path if path else page
        headings = re.findall(r"(?m)^#+ (.*)", re.sub("[,:.`']", "", target.read_text())) if anchor else []
        assert target.exists() and (not anchor or anchor in [h.lower().replace(" ", "-") for h in headings]), target
