"""The commands of the docs that need nvcc or the debugger engine."""
import os
import shutil

from support import engine, manual, stand_in
from support.command import ROOT, STAGED, answer


def succeed(folder, beginning):
    result = manual.run_in(folder, manual.example(beginning).command, os.environ)
    assert result.returncode == 0, result.stderr
    return result.stdout


def put_sample(folder):
    shutil.copy(ROOT / "samples/bad_address.cu", folder / "kernel.cu")
    shutil.copy(ROOT / "samples/sample.h", folder)


def test_lines_afterwards(tmp_path):
    put_sample(tmp_path)
    shutil.copy(STAGED / "bad_address-bare.core", tmp_path / "app.core")
    succeed(tmp_path, "nvcc")
    assert "kernel.cu:12" in succeed(tmp_path, "cudbg-core inspect app.core --symbols")


def test_lines_from_the_environment(tmp_path):
    put_sample(tmp_path)
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/pip").write_text("#!/bin/sh\nexec nvcc -cubin -arch=sm_90 kernel.cu\n")
    (tmp_path / "bin/pip").chmod(0o755)
    succeed(tmp_path, "NVCC_APPEND_FLAGS")
    assert answer("symbolize", tmp_path / "kernel.cubin", "lookup")["results"][0]["frames"][0]["line"]


def test_the_collector(tmp_path):
    manual.run_in(tmp_path, manual.example("cudbg-core run --collector api").command,
                  engine.environment(tmp_path, stand_in.template("fault")))
    [core] = (tmp_path / "cores").iterdir()
    assert answer("inspect", core)["verdict"] == "fault"
