"""cuda-gdb opens what shrink writes, and tells the same story from it."""
import shutil

import pytest

from bench.cores import h100
from support import model, toolkit
from support.command import FIXTURES, ROOT, STAGED, answer, run
from support.library import write_core

from .test_independent_cores import FOLDER

with_reference = pytest.mark.skipif(not FOLDER.is_dir(), reason="CUDBG_CORE_REFERENCE is not set")


def story(core, *commands):
    return toolkit.cuda_gdb(core, commands).replace(str(core), "CORE").splitlines()


def compare(core, small, *options):
    kept = answer("shrink", core, "-o", small, *options)["kept"]
    focus = answer("bt", core)["thread"]
    commands = ["echo START\\n", "cuda device {device} sm {sm} warp {warp} lane {lane}".format(**focus), "echo AT\\n",
                "info registers", "p $errorpc", *([] if "--no-memory" in options else ["bt full"])]
    before, after = story(core, *commands), story(small, *commands)
    assert after[after.index("AT"):] == before[before.index("AT"):] and len(after) > after.index("AT") + 10
    assert [line for line in after if "CUDA Exception" in line] == [line for line in before if "CUDA Exception" in line]
    return kept


@pytest.mark.parametrize("options", [[], ["--no-memory"]], ids=str)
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


@with_reference
@pytest.mark.parametrize("name", ["old-driver", "future-driver", "compact-lanes", "headers-first"])
def test_the_rows_of_another_writer(tmp_path, name):
    core, small = shutil.copyfile(FOLDER / f"{name}.core", tmp_path / "whole"), tmp_path / "small"
    run("shrink", core, "-o", small)
    shown = story(small, "bt full", "p $R4")
    assert shown == story(core, "bt full", "p $R4") and "CUDA Exception: Warp Illegal Address" in shown


@with_reference
def test_every_core_of_another_writer_is_sound_and_stays_so(tmp_path):
    cores = sorted(FOLDER.rglob("*.core"))
    assert len(cores) > 50
    for core in cores:
        run("shrink", core, "-o", tmp_path / "small", "--force")
        before, after = answer("inspect", core), answer("inspect", tmp_path / "small")
        assert (after["signature"], after["faults"]) == (before["signature"], before["faults"]), core


def test_a_full_h100(tmp_path):
    core, small = write_core(h100(), tmp_path / "whole"), tmp_path / "small"
    kept = compare(core, small)
    assert small.stat().st_size - kept["image_bytes"] < 10**6
    assert answer("inspect", small)["faults"] == answer("inspect", core)["faults"]
    run("pack", core, "-o", tmp_path / "packed")
    assert answer("inspect", tmp_path / "packed") == answer("inspect", core)
    core.unlink()
