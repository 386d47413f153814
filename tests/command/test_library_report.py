"""The library gives the crash report that the command prints, whatever the locale of the program."""
import json
import os
import shutil
import subprocess
import tarfile
from pathlib import Path

import pytest

from command.test_host_core import capture_both
from command.test_library import build  # noqa: F401
from support.command import FIXTURES, STAGED, text


@pytest.fixture(scope="module")
def inspect(build):  # noqa: F811
    program = build("tests/driver/inspector.c", "cc")

    def inspect(*words, **locale):
        plain = {name: value for name, value in os.environ.items() if not name.startswith(("LC_", "LANG"))}
        return subprocess.check_output([program, *words], env=plain | locale, encoding="utf-8").splitlines()
    return inspect


def printed(core, *options, **how):
    return text("inspect", core, "--json", *options, **how).rstrip("\n")


@pytest.mark.parametrize("core", sorted(STAGED.glob("*.core")), ids=lambda core: core.stem)
def test_each_sample(inspect, core):
    assert inspect(core)[1] == printed(core)


def test_symbols(inspect):
    core, cubin = STAGED / "bad_address-bare.core", FIXTURES / "bad_address-lineinfo.cubin"
    assert inspect(core, "symbols", cubin)[1] == printed(core, "--symbols", cubin) != printed(core)


def test_a_host_core(inspect, tmp_path):
    core, host = capture_both(tmp_path)
    report = inspect(core, "host-core", host)[1]
    assert report == printed(core, "--host-core", host) and json.loads(report)["host_threads"][0]["frames"]


def test_an_entry_of_an_archive(inspect, tmp_path):
    with tarfile.open(tmp_path / "two.tar", "w") as archive:
        for name in ("hang-bare.core", "trap-bare.core"):
            archive.add(STAGED / name, name)
    assert inspect(tmp_path / "two.tar")[0].startswith("error 5")
    assert inspect(tmp_path / "two.tar", "entry", "trap-bare.core")[1] == printed(STAGED / "trap-bare.core")


def test_a_damaged_core_is_not_complete(inspect, tmp_path):
    whole = (STAGED / "hang-bare.core").read_bytes()
    (tmp_path / "cut").write_bytes(whole[:-200])
    report = inspect(tmp_path / "cut")[1]
    assert report == printed(tmp_path / "cut", status=3) and not json.loads(report)["complete"]


@pytest.mark.parametrize("locale", ["C", "C.UTF-8"])
def test_letters_do_not_depend_on_the_locale(inspect, locale):
    report = inspect(STAGED / "hang-bare.core", "source-dir", "José.core", LC_ALL=locale)[1]
    assert json.loads(report)["warnings"] == ["--source-dir José.core is not a folder"]


def test_numbers_do_not_depend_on_the_locale(inspect, tmp_path):
    numbers = Path(shutil.copytree("/usr/lib/locale/C.utf8", tmp_path / "comma")) / "LC_NUMERIC"
    numbers.write_bytes(numbers.read_bytes().replace(b".\0", b",\0"))
    core = STAGED / "misaligned-debug.core"
    assert inspect(core, LOCPATH=str(tmp_path), LC_NUMERIC="comma") == ["0,5", printed(core), "0.5"]
