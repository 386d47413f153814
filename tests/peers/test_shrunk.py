"""cuda-gdb opens what shrink writes, and tells the same story from it."""
import shutil

import pytest

from bench.cores import h100
from support import model, toolkit
from support.command import FIXTURES, ROOT, STAGED, answer, run
from support.library import write_core


def story(core, *commands):
    return toolkit.cuda_gdb(core, commands).replace(str(core), "CORE").splitlines()


def compare(core, small, *options):
    kept = answer("shrink", core, "-o", small, *options)["kept"]
    focus = answer("bt", core)["thread"]
    commands = ["echo START\\n", "cuda device {device} sm {sm} warp {warp} lane {lane}".format(**focus), "echo AT\\n",
                "info registers", "p $errorpc", "bt full" if "--more-memory" in options else "bt -frame-arguments none"]
    before, after = story(core, *commands), story(small, *commands)
    assert after[after.index("AT"):] == before[before.index("AT"):] and len(after) > after.index("AT") + 10
    assert [line for line in after if "CUDA Exception" in line] == [line for line in before if "CUDA Exception" in line]
    return kept


@pytest.mark.parametrize("options", [[], ["--no-memory"], ["--more-memory"]], ids=str)
@pytest.mark.parametrize("core", [*sorted(STAGED.glob("*.core")), FIXTURES / "planted.core"], ids=lambda p: p.stem)
def test_the_samples(tmp_path, core, options):
    compare(shutil.copyfile(core, tmp_path / "whole"), tmp_path / "small", *options)


@pytest.mark.parametrize("arch, flag", [(80, "-O3"), (90, "-G"), (100, "-lineinfo"), (120, "-G")])
def test_an_image_with_functions_left_out(tmp_path, arch, flag):
    image = toolkit.load(toolkit.compile_cubin(ROOT / "tests/kernels/calls.cu", arch, flag))
    kernel = image.function("plain_c")
    warp = model.warp_at(kernel.value + 0x40, exception=14)
    warp.error_pc = kernel.value + 0x30
    grid = model.Grid(image, kernel.value, [model.Block((0, 0, 0), [warp])], parameters=bytes(12))
    core, small = write_core(model.Core([model.Device([grid])]), tmp_path / "whole"), tmp_path / "small"
    assert compare(core, small)["functions_left_out"] > 0
    shown = story(small, "x/3i $pc")[-3:]
    assert shown == story(core, "x/3i $pc")[-3:] and "Cannot" not in "".join(shown)
    assert "Cannot disassemble" in story(small, f"x/i {image.function('_Z4walk').value}")[-1]


def test_a_full_h100(tmp_path):
    core, small = write_core(h100(), tmp_path / "whole"), tmp_path / "small"
    kept = compare(core, small)
    assert small.stat().st_size - kept["image_bytes"] < 10**6
    assert answer("inspect", small)["faults"] == answer("inspect", core)["faults"]
    run("pack", core, "-o", tmp_path / "packed")
    assert answer("inspect", tmp_path / "packed") == answer("inspect", core)
    core.unlink()
