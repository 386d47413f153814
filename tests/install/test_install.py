"""A new user's install from a clone of the last commit, with the source then removed."""
import os
import re
import shutil
import subprocess

import pytest

from support import manual, stand_in
from support.command import BUILD, ROOT

CLEAN = {name: value for name, value in os.environ.items() if not name.startswith(("MAKE", "MFLAGS", "CUDBG"))}


def shell(command, folder, status=0, **more):
    result = subprocess.run(["bash", "-c", command], cwd=folder, capture_output=True, text=True,
                            env={**CLEAN, "MAKEFLAGS": f"-j{os.cpu_count()}", **more})
    assert result.returncode == status, result.stdout[-4000:] + result.stderr[-4000:]
    return result.stdout


def test_the_source_tarball():
    """Every test is loaded from it, but most have just run from the tree. libtool is faster in sh than in bash."""
    shell("make -s distcheck", BUILD, CONFIG_SHELL="/bin/sh",
          DISTCHECK_CONFIGURE_FLAGS="CFLAGS=-O0 --disable-dependency-tracking",
          PYTEST_FLAGS="-k 'docs or samples or unit or version_1 or round_trip'")


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clone")
    source, install = folder / "source", manual.example("autoreconf").command
    shell(f"git clone -q {ROOT} source", folder)
    (folder / "site").write_text(f"prefix={folder}/prefix\nCFLAGS=-O0\n")
    shell('sudo() { "$@"; }; ' + install, source, CONFIG_SITE=str(folder / "site"))
    (folder / "prefix/demo.txt").write_text(shell(manual.example("./setup demo").command, source))
    shutil.copy(source / "samples/staged/bad_address-debug.core", folder / "prefix/app.core")
    shutil.rmtree(source)
    return folder / "prefix"


def test_the_demo_prints_what_the_readme_shows(prefix):
    manual.assert_shown(manual.example("./setup demo"), (prefix / "demo.txt").read_text())


def test_the_command(prefix):
    assert "cell_at" in shell("bin/cudbg-core inspect app.core", prefix)
    assert "showPage" in shell("bin/cudbg-core report app.core -o page.html && cat page.html", prefix)


def test_run_finds_its_recorder(prefix):
    shell(f"bin/cudbg-core run -o cores -- {stand_in.program()} train", prefix, status=134, **stand_in.environment())
    assert "make_model" in shell("bin/cudbg-core maps --full cores/*.core", prefix)


def test_the_help_files(prefix):
    assert "--source-dir" in shell("man -M share/man cudbg-core", prefix)
    assert "_cudbg_core" in shell("source /usr/share/bash-completion/bash_completion; _completion_loader cudbg-core; "
                                  "complete -p cudbg-core", prefix, XDG_DATA_DIRS=str(prefix / "share"))
    docs = prefix / "share/doc/cudbg-core"
    assert all((docs / link).exists() for link in re.findall(r"\]\((docs/[^#)]*)", (docs / "README").read_text()))


def test_the_library(prefix):
    shutil.copy(ROOT / "samples/write_core.c", prefix / "program.c")
    shell(manual.example("cc program.c").command + " && ./a.out idle.core", prefix,
          PKG_CONFIG_PATH=str(prefix / "lib/pkgconfig"), LD_LIBRARY_PATH=str(prefix / "lib"))
    assert "Example GPU" in shell("bin/cudbg-core devices idle.core", prefix)
    exported = re.findall(r" T (\w+)", shell("nm -D --defined-only lib/libcudbg-core.so", prefix))
    assert set(exported) == set(re.findall(r"(cudbgcore_\w+)\(", (prefix / "include/cudbg-core.h").read_text()))
